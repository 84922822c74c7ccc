/*
 * Writing lines in several threads. Time is cut into slices. Each thread has its own cursors, skims
 * the events of the slices that others took, and formats its own; they are written in order.
 * Skimming everything costs little, and gives each thread the very state that one alone would have.
 */
#include <pthread.h>

#include "export/lines.h"

enum {
	SLICE_BYTES = 512 << 10, /* of output: the width of slices is steered towards this */
	BUFFER_BYTES = 3 * SLICE_BYTES,
	SLOTS_PER_JOB = 2,
	MOST_HELD_MESSAGES = 1024,
	FIRST_WIDTH = 1000,
};

struct held_message {
	size_t offset; /* in the output of the slice */
	tsdl_diagnostic *diagnostic;
	uint64_t lost;
};

struct slice {
	struct job *job;
	uint64_t ticket;
	int64_t begin, last; /* keys, both included */
	struct buffer out;
	tsdl_sink spill; /* takes the output, once it is the slice's turn */
	GArray *messages;
	uint64_t size;
	bool is_finished;
};

struct job {
	tsdl_reader *reader;
	const GArray *plans;
	const struct line_writer *model;
	const tsdl_sink *sink;
	unsigned threads;
	struct slice *slices;
	bool has_told_of_failure; /* set in a slice's turn */

	pthread_mutex_t lock; /* of all that follows */
	pthread_cond_t turn_has_passed;
	uint64_t next_ticket, turn;
	int64_t next_begin;
	uint64_t width;
	bool is_over;
	atomic_int errno_value;
};

struct worker {
	struct job *job;
	bool is_first;
	struct merge merge;
	struct line_writer writer;
};

static struct slice *slice_of(const struct job *job, uint64_t ticket)
{
	return &job->slices[ticket % ((uint64_t)SLOTS_PER_JOB * job->threads)];
}

static void write_out(struct job *job, const char *bytes, size_t size)
{
	if (size && !job->errno_value)
		job->errno_value = job->sink->write(job->sink->data, bytes, size);
}

/* Only in the slice's turn. */
static void deliver(struct slice *slice, const char *bytes, size_t size)
{
	struct job *job = slice->job;
	size_t done = 0;

	for (guint i = 0; i < slice->messages->len; i++) {
		const struct held_message *message =
			&g_array_index(slice->messages, struct held_message, i);

		write_out(job, bytes + done, message->offset - done);
		done = message->offset;
		if (!job->errno_value)
			reporter_add(&job->reader->reporter, message->diagnostic, message->lost);
		job->has_told_of_failure |= message->diagnostic->check == CHECK_READ_FAILED;
		diagnostic_free(message->diagnostic);
	}
	g_array_set_size(slice->messages, 0);
	write_out(job, bytes + done, size - done);
}

/* A slice that outgrows its buffer waits for its turn, which bounds the memory. */
static int spill(void *data, const void *bytes, size_t size)
{
	struct slice *slice = data;
	struct job *job = slice->job;

	pthread_mutex_lock(&job->lock);
	while (job->turn != slice->ticket)
		pthread_cond_wait(&job->turn_has_passed, &job->lock);
	pthread_mutex_unlock(&job->lock);
	slice->size += size;
	deliver(slice, bytes, size);
	return job->errno_value;
}

static struct slice *claim_slice(struct job *job)
{
	struct slice *slice = NULL;

	pthread_mutex_lock(&job->lock);
	while (!job->is_over &&
	       job->next_ticket - job->turn >= (uint64_t)SLOTS_PER_JOB * job->threads)
		pthread_cond_wait(&job->turn_has_passed, &job->lock);
	if (!job->is_over && !job->errno_value) {
		slice = slice_of(job, job->next_ticket);
		slice->ticket = job->next_ticket++;
		slice->size = 0;
		slice->begin = job->next_begin;
		if (__builtin_add_overflow(slice->begin, job->width - 1, &slice->last))
			slice->last = INT64_MAX;
		job->is_over = slice->last == INT64_MAX;
		job->next_begin = slice->last + !job->is_over;
	}
	pthread_mutex_unlock(&job->lock);
	return slice;
}

static void hold_message(struct slice *slice, struct notice *notice)
{
	struct held_message message = { buffer_size(&slice->out),
					g_steal_pointer(&notice->diagnostic), notice->loss.count };

	g_array_append_val(slice->messages, message);
	if (slice->messages->len < MOST_HELD_MESSAGES)
		return;
	spill(slice, slice->out.begin, buffer_size(&slice->out));
	slice->out.next = slice->out.begin;
}

static void fill_slice(struct worker *worker, struct slice *slice)
{
	struct merge *merge = &worker->merge;
	struct passed_event passed = merge_skip_to(merge, slice->begin);
	struct line_writer *writer = &worker->writer;
	const struct job *job = worker->job;
	int64_t last = slice->last;

	if (passed.exists) {
		writer->has_last_time = !__builtin_sub_overflow(
			passed.time, job->reader->catalog.origin_ns, &writer->last_time);
		writer->last_cycles = passed.cycles;
	}
	while (merge->head->key <= last && merge->head->kind != TSDL_STEP_END &&
	       !slice->out.errno_value) {
		struct cursor *head = merge->head;

		if (G_LIKELY(head->kind == TSDL_STEP_EVENT)) {
			line_writer_put(writer, &slice->out, merge_take_event(merge));
		} else {
			if (head->decoder.notice.diagnostic)
				hold_message(slice, &head->decoder.notice);
			merge->head_is_new = false;
		}
		if (G_UNLIKELY(!merge->head_is_new))
			merge_advance(merge);
	}
}

static void steer(struct job *job, const struct slice *slice, const struct cursor *head)
{
	double size = (double)(slice->size + buffer_size(&slice->out));
	double width = ((double)((uint64_t)slice->last - (uint64_t)slice->begin) + 1) *
		       SLICE_BYTES / MAX(size, SLICE_BYTES / 4.0);

	job->width = (uint64_t)CLAMP(width, 1, (double)SATURATED);
	/* No step lies between this slice and the head. */
	job->is_over |= head->kind == TSDL_STEP_END;
	job->next_begin = MAX(job->next_begin, head->key);
}

/* Whoever finishes the slice whose turn it is writes it, and the finished ones after it. */
static void finish_slice(struct worker *worker, struct slice *slice)
{
	struct job *job = worker->job;

	pthread_mutex_lock(&job->lock);
	steer(job, slice, worker->merge.head);
	slice->is_finished = true;
	while (slice->ticket == job->turn && slice->is_finished) {
		slice->is_finished = false;
		pthread_mutex_unlock(&job->lock);
		deliver(slice, slice->out.begin, buffer_size(&slice->out));
		slice->out.next = slice->out.begin;
		pthread_mutex_lock(&job->lock);
		slice = slice_of(job, ++job->turn);
		pthread_cond_broadcast(&job->turn_has_passed);
	}
	pthread_mutex_unlock(&job->lock);
}

static void *work(void *data)
{
	struct worker *worker = data;
	struct job *job = worker->job;
	struct workspace *workspace = &worker->merge.workspace;

	workspace_init(workspace, &job->reader->catalog, &job->reader->selection,
		       descriptor_budget() / job->threads);
	workspace_own_engines(workspace);
	workspace->pool.progress = worker->is_first ? &job->reader->progress : NULL;
	workspace->pool.reports_progress = true;
	line_writer_init(&worker->writer, job->model);
	merge_open(&worker->merge, job->plans, job->threads);
	for (struct slice *slice; (slice = claim_slice(job));) {
		fill_slice(worker, slice);
		finish_slice(worker, slice);
	}
	line_writer_clear(&worker->writer);
	merge_close(&worker->merge);
	workspace_clear(workspace);
	return NULL;
}

/* Damage is the same for all threads, but a read can fail for one while it skims another's slice.
 */
static void collect_worker(struct job *job, struct worker *worker)
{
	g_autoptr(tsdl_diagnostic) error = worker->merge.skipped_error;
	tsdl_reader *reader = job->reader;

	reader->merge.workspace.has_selected |= worker->merge.workspace.has_selected;
	if (!error || job->errno_value)
		return;
	if (error->check == CHECK_READ_FAILED ? !job->has_told_of_failure
					      : !reader->reporter.first_error)
		reporter_add(&reader->reporter, error, 0);
	job->has_told_of_failure |= error->check == CHECK_READ_FAILED;
}

int export_slices(tsdl_reader *reader, const GArray *plans, unsigned jobs,
		  const struct line_writer *model, const tsdl_sink *sink)
{
	g_autofree struct worker *workers = g_new0(struct worker, jobs);
	g_autofree struct slice *slices = g_new0(struct slice, (size_t)SLOTS_PER_JOB * jobs);
	struct job job = {
		.reader = reader,
		.plans = plans,
		.model = model,
		.sink = sink,
		.threads = jobs,
		.slices = slices,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_has_passed = PTHREAD_COND_INITIALIZER,
		.next_begin = INT64_MIN,
		.width = FIRST_WIDTH,
	};

	for (unsigned i = 0; i < SLOTS_PER_JOB * jobs; i++) {
		slices[i].job = &job;
		slices[i].spill = (tsdl_sink){ spill, &slices[i] };
		slices[i].messages = g_array_new(FALSE, FALSE, sizeof(struct held_message));
		buffer_init(&slices[i].out, &slices[i].spill, BUFFER_BYTES);
	}
	for (unsigned i = 0; i < jobs; i++)
		workers[i] = (struct worker){ .job = &job, .is_first = !i };
	run_in_threads(work, workers, sizeof *workers, jobs);
	for (unsigned i = 0; i < jobs; i++)
		collect_worker(&job, &workers[i]);
	for (unsigned i = 0; i < SLOTS_PER_JOB * jobs; i++) {
		buffer_clear(&slices[i].out);
		g_array_unref(slices[i].messages);
	}
	return job.errno_value;
}

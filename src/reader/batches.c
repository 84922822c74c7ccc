#include "reader/batches.h"

#include "reader/scheduler.h"

enum {
	/* Batches double from here, so that the first output and the threads start at once. */
	FIRST_BATCH_ROWS = 16,
	MOST_KEPT_BYTES = 512 << 10,
	MOST_HELD_MESSAGES = 64,
	MANY_GROUPS = 48
};

struct batch_task {
	tsdl_batch batch;
	GArray *messages; /* that follow the rows */
	bool must_wait;   /* after those */
	void *state;
};

struct batch_run {
	tsdl_reader *reader;
	struct batch_job job;
	struct scheduler *scheduler;
	bool has_threads;
	bool keeps_rows; /* so that a batch can go on past the end of a block */
	struct batch_task *handed;
	atomic_size_t most_rows;
	size_t last_rows; /* that the last claim allowed */
	bool has_ended;
};

static void *new_task(void *data)
{
	const struct batch_job *job = &((struct batch_run *)data)->job;
	struct batch_task *task = g_new0(struct batch_task, 1);

	batch_init(&task->batch);
	task->messages = held_messages_new();
	task->state = job->new_state ? job->new_state(job->data) : NULL;
	return task;
}

static void free_task(void *data, void *own)
{
	const struct batch_job *job = &((struct batch_run *)data)->job;
	struct batch_task *task = own;

	if (job->free_state)
		job->free_state(task->state);
	batch_clear(&task->batch);
	g_array_unref(task->messages);
	g_free(task);
}

/* Unless it keeps its rows, a batch points into the windows, and so ends when one must move. */
static enum claim fill_task(struct batch_run *run, struct batch_task *task, size_t most_rows)
{
	tsdl_batch *batch = &task->batch;

	while (task->messages->len < MOST_HELD_MESSAGES && batch->count < most_rows &&
	       batch->kept_bytes < MOST_KEPT_BYTES) {
		const tsdl_step *step = reader_find_step(run->reader);
		size_t first = batch->count;

		run->has_ended = step->kind == TSDL_STEP_END;
		task->must_wait = step->kind == TSDL_STEP_AGAIN;
		if (step->diagnostic)
			held_messages_add(task->messages, step);
		if (run->has_ended || task->must_wait ||
		    (step->kind == TSDL_STEP_EVENT && task->messages->len))
			break;
		if (step->kind != TSDL_STEP_EVENT)
			continue;
		reader_add_rows(run->reader, batch, most_rows - first);
		if (!run->keeps_rows || !batch_keep(batch, first))
			return CLAIM_ALONE;
	}
	return CLAIM_TASK;
}

static enum claim claim_batch(void *data, void *own)
{
	struct batch_run *run = data;
	struct batch_task *task = own;
	size_t most_rows = run->most_rows;

	if (run->has_ended)
		return CLAIM_END;
	batch_reset(&task->batch);
	run->last_rows = MIN(most_rows, MAX(2 * run->last_rows, FIRST_BATCH_ROWS));

	enum claim claim = fill_task(run, task, run->last_rows);

	if (task->batch.count && run->job.take)
		run->job.take(run->job.data, task->state, &task->batch);
	return claim;
}

static void prepare_batch(void *data, void *own)
{
	const struct batch_job *job = &((struct batch_run *)data)->job;
	struct batch_task *task = own;

	if (task->batch.count && job->prepare)
		job->prepare(job->data, task->state, &task->batch);
}

struct batch_run *batch_run_start(tsdl_reader *reader, const struct batch_job *job)
{
	struct batch_run *run = g_new0(struct batch_run, 1);
	/*
	 * A live source changes the catalog as it is read, and its rows must not wait for others.
	 */
	unsigned threads = reader_is_live(reader) ? 1 : reader_job_count(reader);

	run->reader = reader;
	run->job = *job;
	run->has_threads = run->keeps_rows = threads > 1;
	run->most_rows = MOST_BATCH_ROWS;
	reader->merge.workspace.pool.reports_progress = !run->has_threads;
	run->scheduler = scheduler_new(
		&(struct job){ run, new_task, free_task, claim_batch, prepare_batch }, threads);
	return run;
}

static void finish_task(tsdl_reader *reader, struct batch_task *task)
{
	held_messages_report(task->messages, &reader->reporter);
	if (task->must_wait)
		reader_wait(reader);
}

tsdl_batch *batch_run_next(struct batch_run *run, void **state)
{
	/*
	 * Work that goes group by group needs large batches to fill many groups. But kept rows
	 * could outlive a trace that is forgotten.
	 */
	if (run->handed && !run->has_threads && !run->reader->catalog.ended_traces)
		run->keeps_rows = run->handed->batch.groups->len >= MANY_GROUPS;
	do {
		if (run->handed)
			finish_task(run->reader, run->handed);
		run->handed = scheduler_next(run->scheduler);
		progress_report(&run->reader->progress);
	} while (run->handed && !run->handed->batch.count);
	if (!run->handed)
		return NULL;
	if (state)
		*state = run->handed->state;
	return &run->handed->batch;
}

void batch_run_set_size(struct batch_run *run, size_t rows)
{
	run->most_rows = CLAMP(rows, 1, MOST_BATCH_ROWS);
}

bool batch_run_has_threads(const struct batch_run *run)
{
	return run->has_threads;
}

bool batch_run_end(struct batch_run *run, tsdl_error **error)
{
	tsdl_reader *reader = run->reader;

	scheduler_free(run->scheduler);
	g_free(run);
	reader->merge.workspace.pool.reports_progress = true;
	return reporter_finish(&reader->reporter, error);
}

#include "analysis/threads.h"

#include <inttypes.h>

#include "analysis/history.h"
#include "analysis/spelling.h"

#define UNKNOWN TSDL_UNKNOWN_ID

enum {
	/* Ids come in ranges, so one look-up that stays in the cache serves many threads. */
	THREADS_ON_PAGE = 256,
	RECENT_NAME_BITS = 10,
	/* More threads than these do not stay in the cache. */
	FEW_THREADS = 4096,
	PREFETCHED_ROWS = 16,
};

struct threads {
	struct stage stage;
	const tsdl_reader *reader;
	GPtrArray *clues; /* by class index; NULL before its first row */
	GStringChunk *names;
	tsdl_text recent_names[1 << RECENT_NAME_BITS]; /* by hash */
	size_t surveyed_classes;
	bool rows_suffice; /* each says all that is known of its thread */
	struct history history;
};

/* A row, and where it comes from. */
struct sighting {
	struct threads *threads;
	const struct clues *clues;
	tsdl_batch *batch;
	size_t index;
	struct stream_history *stream;
};

static void visit_cpu(struct history *history, struct stream_history *stream, struct cpu *cpu)
{
	void **slot = entry_slot(history, ENTRY_VISIT, stream, cpu->index);

	if (!*slot)
		*slot = stream->visits =
			arena_copy(&history->arena, &(struct visit){ cpu, stream->visits },
				   sizeof(struct visit));
	stream->cpu = cpu;
}

static NEVER_INLINE void find_cpu(const struct sighting *sighting, uint64_t packet_serial)
{
	struct history *history = &sighting->threads->history;
	struct stream_history *stream = sighting->stream;
	const struct clue *clue = &sighting->clues->cpu;
	uint64_t id = clue_number(clue, sighting->batch, sighting->index, UNKNOWN);
	const void *owner = clue->type ? (const void *)stream->trace->machine : stream;
	struct cpu **slot = (struct cpu **)entry_slot(history, ENTRY_CPU, owner, id);

	if (!*slot) {
		g_autofree char *name = id == UNKNOWN ? g_strdup(tsdl_stream_name(stream->source))
						      : g_strdup_printf("CPU %" PRIu64, id);

		*slot = arena_new(&history->arena, struct cpu, 1);
		**slot = (struct cpu){ .index = history->cpu_count++,
				       .id = id,
				       .name = arena_strdup(&history->arena, name),
				       .machine = stream->trace->machine };
	}
	if (stream->cpu != *slot)
		visit_cpu(history, stream, *slot);
	stream->packet_serial = packet_serial;
	stream->context_thread = NULL;
	stream->has_cpu_of_packet = clue->scope == TSDL_SCOPE_PACKET_CONTEXT;
}

static NEVER_INLINE tsdl_text store_name(struct threads *threads, tsdl_text text)
{
	g_autofree char *name = g_strndup(text.bytes, text.length);

	return text_of_string(g_string_chunk_insert_const(threads->names, name));
}

/* Each name is stored once, and stays. `text` is not empty. */
static ALWAYS_INLINE const char *keep_name(struct threads *threads, tsdl_text text)
{
	tsdl_text *recent = &threads->recent_names[hash_text(text) >> (32 - RECENT_NAME_BITS)];

	if (G_UNLIKELY(!texts_are_equal(*recent, text)))
		*recent = store_name(threads, text);
	return recent->bytes;
}

/* False if the row tells no name. Comparing with the old one would wait for a cold place. */
static ALWAYS_INLINE bool update_name(const struct sighting *sighting, struct place *place,
				      const struct clue *clue)
{
	tsdl_text text = clue_text(clue, sighting->batch, sighting->index);

	if (text.length)
		place->name = keep_name(sighting->threads, text);
	return text.length;
}

/* NULL for an unknown id. */
static struct process *obtain_process(const struct sighting *sighting, uint64_t id)
{
	struct history *history = &sighting->threads->history;
	const struct trace *trace = sighting->stream->trace;

	if (id == UNKNOWN)
		return NULL;
	struct process **slot =
		(struct process **)entry_slot(history, ENTRY_PROCESS, trace->machine, id);

	if (!*slot) {
		*slot = arena_new(&history->arena, struct process, 1);
		**slot = (struct process){ history->process_count++, id, NULL };
	}
	if (!(*slot)->name && id == trace->process_id)
		(*slot)->name = trace->process_name;
	return *slot;
}

static NEVER_INLINE struct place *new_place(struct history *history, uint64_t tid)
{
	struct place *place = arena_new(&history->arena, struct place, 1);

	place->index = history->place_count++;
	place->tid = tid;
	place->is_lane = tid == UNKNOWN;
	return place;
}

static ALWAYS_INLINE struct place **thread_slot(struct history *history,
						const struct machine *machine, uint64_t id)
{
	void **page = entry_slot(history, ENTRY_THREAD, machine, id / THREADS_ON_PAGE);

	if (G_UNLIKELY(!*page))
		*page = (void *)arena_new(&history->arena, struct place *, THREADS_ON_PAGE);
	return (struct place **)*page + id % THREADS_ON_PAGE;
}

static ALWAYS_INLINE struct place *obtain_thread(const struct sighting *sighting, uint64_t id,
						 uint64_t process_id)
{
	struct history *history = &sighting->threads->history;
	const struct stream_history *stream = sighting->stream;
	struct place **newest =
		id ? thread_slot(history, stream->trace->machine, id) : &stream->cpu->idle;
	struct place *thread = *newest;

	while (thread && id && process_id != UNKNOWN && thread->process &&
	       thread->process->id != process_id)
		thread = thread->namesake;
	if (!thread) {
		thread = new_place(history, id);
		thread->namesake = *newest;
		*newest = thread;
	}
	if (process_id != UNKNOWN &&
	    (!thread->process ||
	     (!thread->process->name && thread->process->id == stream->trace->process_id)))
		thread->process = obtain_process(sighting, thread->process ? thread->process->id
									   : process_id);
	return thread;
}

/* perf says -1, in 32 bits, of a thread that is being torn down. */
static ALWAYS_INLINE uint64_t read_id(const struct sighting *sighting, const struct clue *clue,
				      uint64_t otherwise)
{
	uint64_t id = clue_number(clue, sighting->batch, sighting->index, otherwise);

	return id == UINT32_MAX ? otherwise : id;
}

/* NULL if the clues name none. */
static struct place *read_thread(const struct sighting *sighting, const struct thread_clues *clues)
{
	uint64_t id = read_id(sighting, &clues->id, UNKNOWN);

	if (id == UNKNOWN)
		return NULL;
	struct place *thread = obtain_thread(
		sighting, id,
		read_id(sighting, &clues->process_id, sighting->stream->trace->process_id));

	if (update_name(sighting, thread, &clues->name) && thread->process &&
	    thread->process->id == id)
		thread->process->name = thread->name;
	return thread;
}

/* A thread emits many events in a row, so a stream's common context seldom changes. */
static ALWAYS_INLINE struct place *read_own_thread(const struct sighting *sighting)
{
	const struct layout_field *context = sighting->clues->thread_context;
	struct stream_history *stream = sighting->stream;
	struct place *thread = stream->context_thread;

	if (!context)
		return read_thread(sighting, &sighting->clues->thread);
	struct view view = row_view(sighting->batch->rows[sighting->index].row);
	const uint8_t *bytes = leaf_bytes(context, &view);
	size_t size = context->type->size / 8;

	if (thread && thread->name == stream->context_name &&
	    memcmp(stream->context, bytes, size) == 0)
		return thread;
	thread = stream->context_thread = read_thread(sighting, &sighting->clues->thread);
	stream->context_name = thread ? thread->name : NULL;
	memcpy(stream->context, bytes, size);
	return thread;
}

static struct mention read_mention(const struct sighting *sighting,
				   const struct thread_clues *clues)
{
	struct place *thread = read_thread(sighting, clues);

	return thread ? (struct mention){ thread, thread->process, thread->name }
		      : (struct mention){ 0 };
}

static struct place *obtain_lane(const struct sighting *sighting, uint64_t process_id)
{
	struct history *history = &sighting->threads->history;
	const struct clues *clues = sighting->clues;
	const struct stream_history *stream = sighting->stream;
	struct process *process = obtain_process(sighting, process_id);
	uint64_t number = process_id;
	const void *owner = stream;

	if (clues->lane.type) {
		/* A numbered lane is the same in all streams of its trace. */
		owner = stream->source->trace;
		number = clue_number(&clues->lane, sighting->batch, sighting->index, 0);
	} else if (stream->cpu->id != UNKNOWN && !clues->lane_name.type) {
		owner = process ? (const void *)process : stream->trace;
		number = stream->cpu->id;
	}
	struct place **slot = (struct place **)entry_slot(history, ENTRY_LANE, owner, number);

	if (!*slot) {
		*slot = new_place(history, UNKNOWN);
		(*slot)->process = process;
		(*slot)->name = stream->cpu->name;
	}
	update_name(sighting, *slot, &clues->lane_name);
	return *slot;
}

/* For a row whose thread is unknown. It may still tell its process, and the thread's name. */
static NEVER_INLINE void place_on_lane(const struct sighting *sighting, struct computed *computed)
{
	const struct thread_clues *clues = &sighting->clues->thread;
	uint64_t process_id =
		read_id(sighting, &clues->process_id, sighting->stream->trace->process_id);
	struct place *lane = obtain_lane(sighting, process_id);
	tsdl_text text = clue_text(&clues->name, sighting->batch, sighting->index);
	const char *name = text.length ? keep_name(sighting->threads, text) : NULL;

	if (process_id == UNKNOWN)
		computed->cpu->unclaimed = lane;
	else if (name && lane->process)
		lane->process->name = name;
	computed->place = lane;
	computed->thread = (tsdl_thread){ UNKNOWN, process_id, computed->cpu->id, name };
}

static const struct thread_news *read_news(const struct sighting *sighting)
{
	struct thread_news *news = scratch_new(&sighting->batch->room, struct thread_news, 1);
	struct cpu *cpu = sighting->stream->cpu;

	*news = (struct thread_news){ .kind = sighting->clues->news };
	news->previous = read_mention(sighting, &sighting->clues->previous);
	news->subject = read_mention(sighting, &sighting->clues->subject);
	if (news->kind == NEWS_SWITCH) {
		news->previous_has_exited =
			news->previous.thread && news->previous.thread->has_exited;
		news->unclaimed = cpu->running ? NULL : cpu->unclaimed;
		news->follows_switch = cpu->switch_stream;
		cpu->running = news->subject.thread;
		cpu->switch_stream = sighting->stream->source;
	} else if (news->subject.thread && news->kind != NEWS_DESCRIPTION) {
		news->subject.thread->has_exited = news->kind == NEWS_DEATH;
	}
	return news;
}

static bool is_in_common_context(const struct clue *clue)
{
	return !clue->type || clue->scope == TSDL_SCOPE_COMMON_CONTEXT;
}

static const struct layout_field *find_thread_context(const struct thread_clues *thread,
						      const struct row *row)
{
	const struct layout_field *root =
		layout_root(program_layout(row->program), TSDL_SCOPE_COMMON_CONTEXT);
	const tsdl_type *type = root ? root->type : NULL;
	bool is_suitable = type && type->is_static && type->alignment >= 8 && type->size % 8 == 0 &&
			   type->size / 8 <= LARGEST_REMEMBERED_CONTEXT;

	/* Without its process, an id may come to mean a namesake. */
	return is_suitable && thread->process_id.type && is_in_common_context(&thread->id) &&
			       is_in_common_context(&thread->process_id) &&
			       is_in_common_context(&thread->name)
		       ? root
		       : NULL;
}

static NEVER_INLINE struct clues *new_clues(const struct row *row)
{
	struct clues *clues = g_new(struct clues, 1);

	*clues = find_clues(row->program->event_class);
	clues_bind(clues, row);
	clues->thread_context = find_thread_context(&clues->thread, row);
	return clues;
}

static void place_row(struct threads *threads, tsdl_batch *batch, size_t index)
{
	const struct row *row = batch->rows[index].row;
	const tsdl_packet *packet = row_packet(row);
	void **slot = slot_at(threads->clues, row->program->class_index);
	const struct clues *clues = *slot ? *slot : (*slot = new_clues(row));
	struct stream_history *stream = obtain_stream(&threads->history, packet->origin.stream);
	const struct sighting sighting = { threads, clues, batch, index, stream };
	struct computed *computed = &batch->computed[index];

	if (!stream->has_cpu_of_packet || stream->packet_serial != packet->serial ||
	    clues->cpu.scope != TSDL_SCOPE_PACKET_CONTEXT)
		find_cpu(&sighting, packet->serial);

	struct place *running = stream->cpu->running;
	struct place *thread = clues->thread.id.type ? read_own_thread(&sighting) : NULL;

	computed->cpu = stream->cpu;
	computed->news = clues->news ? read_news(&sighting) : NULL;
	if (!thread)
		thread = computed->news && computed->news->previous.thread
				 ? computed->news->previous.thread
				 : running;
	if (!thread) {
		place_on_lane(&sighting, computed);
		return;
	}
	computed->place = thread;
	computed->thread =
		(tsdl_thread){ thread->tid, thread->process ? thread->process->id : UNKNOWN,
			       stream->cpu->id, thread->name };
}

/* Lets the waits for the threads that switches speak of overlap. It changes no result. */
static void prefetch_threads(struct threads *threads, tsdl_batch *batch, size_t first)
{
	struct history *history = &threads->history;
	struct place **slots[2 * PREFETCHED_ROWS];
	size_t count = 0;

	for (size_t i = first; i < MIN(first + PREFETCHED_ROWS, batch->count); i++) {
		const struct row *row = batch->rows[i].row;
		const struct clues *clues = *slot_at(threads->clues, row->program->class_index);

		if (!clues || clues->news != NEWS_SWITCH)
			continue;
		const struct machine *machine =
			obtain_stream(history, row_packet(row)->origin.stream)->trace->machine;

		for (int side = 0; side < 2; side++) {
			const struct clue *id = side ? &clues->subject.id : &clues->previous.id;

			slots[count] = thread_slot(history, machine, clue_number(id, batch, i, 0));
			__builtin_prefetch((const void *)slots[count++]);
		}
	}
	for (size_t i = 0; i < count; i++) {
		const struct place *thread = *slots[i];

		/* It may lie in two lines of the cache. */
		if (thread) {
			__builtin_prefetch(thread);
			__builtin_prefetch((const void *)&thread->name);
		}
	}
}

static void place_rows(struct stage *stage, tsdl_batch *batch)
{
	struct threads *threads = (struct threads *)stage;

	for (size_t i = 0; i < batch->count; i++) {
		if (i % PREFETCHED_ROWS == 0 && threads->history.place_count > FEW_THREADS)
			prefetch_threads(threads, batch, i);
		place_row(threads, batch, i);
	}
}

static void pass_gap(struct stage *stage, const struct gap *gap)
{
	struct stream_history *stream =
		obtain_stream(&((struct threads *)stage)->history, gap->stream);

	for (const struct visit *visit = stream->visits; visit; visit = visit->next) {
		visit->cpu->gap_count++;
		if (visit->cpu->switch_stream == gap->stream) {
			visit->cpu->switch_stream = NULL;
			visit->cpu->running = NULL;
		}
	}
}

/* Which of a thread's id, process and name the rows of a class tell, as three bits. */
static unsigned told_parts(const struct thread_clues *clues)
{
	return (clues->id.type ? 4 : 0) | (clues->process_id.type ? 2 : 0) |
	       (clues->name.type ? 1 : 0);
}

static void survey_classes(struct threads *threads)
{
	unsigned first = 0;

	threads->surveyed_classes = tsdl_reader_event_class_count(threads->reader);
	threads->rows_suffice = true;
	for (size_t i = 0; i < threads->surveyed_classes && threads->rows_suffice; i++) {
		struct clues clues = find_clues(tsdl_reader_event_class(threads->reader, i));

		first = i ? first : told_parts(&clues.thread);
		threads->rows_suffice = !clues.news && told_parts(&clues.thread) == first;
	}
}

static bool needs_class(struct stage *stage, const tsdl_event_class *event_class)
{
	struct threads *threads = (struct threads *)stage;

	if (threads->surveyed_classes != tsdl_reader_event_class_count(threads->reader))
		survey_classes(threads);
	if (threads->rows_suffice)
		return false;
	struct clues clues = find_clues(event_class);

	return clues.news ||
	       (clues.thread.id.type && (clues.thread.process_id.type || clues.thread.name.type));
}

static void restart(struct stage *stage)
{
	struct threads *threads = (struct threads *)stage;

	history_clear(&threads->history);
	history_init(&threads->history);
}

static void free_threads(struct stage *stage)
{
	struct threads *threads = (struct threads *)stage;

	history_clear(&threads->history);
	g_ptr_array_unref(threads->clues);
	g_string_chunk_free(threads->names);
	g_free(threads);
}

void tsdl_reader_track_threads(tsdl_reader *reader)
{
	if (!reader)
		return;
	if (reader_stage(reader, STAGE_THREADS))
		return;
	struct threads *threads = g_new0(struct threads, 1);

	threads->stage = (struct stage){ .needs = needs_class,
					 .run = place_rows,
					 .pass_gap = pass_gap,
					 .restart = restart,
					 .free = free_threads };
	threads->reader = reader;
	threads->clues = g_ptr_array_new_with_free_func(g_free);
	threads->names = g_string_chunk_new(1 << 12);
	history_init(&threads->history);
	reader_set_stage(reader, STAGE_THREADS, &threads->stage);
}

tsdl_thread tsdl_event_thread(const tsdl_event *event)
{
	if (event && event->computed && event->computed->place)
		return event->computed->thread;
	return (tsdl_thread){ UNKNOWN, UNKNOWN, UNKNOWN, NULL };
}

#include "analysis/slices.h"

#include <inttypes.h>

#include "analysis/callbacks.h"
#include "analysis/spelling.h"
#include "base/slots.h"
#include "decode/annotation.h"
#include "reader/reader.h"
#include "strings/glob.h"

enum {
	/* Beginnings that never end must not use up memory. */
	MOST_OPEN = 1 << 16,
	/* How far down a stack an end looks for its beginning. */
	DEEPEST_SEARCH = 4096,
	RECENT_NAME_BITS = 10,
};

/*
 * A gap may hide an end and the next beginning of any thread that was on the gap's CPU meanwhile.
 * So slices outlast a gap in their trace only if their thread has stayed on some other CPU. That is
 * decided when the thread is next seen, so that a gap costs nothing for each sleeping thread.
 */
struct whereabouts {
	const struct cpu *cpu; /* on which it was last seen; NULL if it has left that */
	uint64_t cpu_gap_count;
	int64_t time;
	uint64_t gap_count; /* of all traces */
	int64_t doubt_time; /* when the first gap since then began */
	bool is_listed;     /* in `seen_since_gap` */
};

struct place_state {
	struct stack stack;
	size_t capacity;
	struct whereabouts seen;
};

struct trace_gaps {
	uint64_t last_number; /* counted over all traces, from 1 */
	int64_t end;
};

struct class_state {
	struct slice_role role;
	struct callback_clues callback;
	size_t class_count; /* when the role was found */
	bool is_bound;
};

struct recent_name {
	const void *source; /* a given name, or else the role */
	uint64_t key;
	const struct slice_name *name;
};

struct slices {
	struct stage stage;
	tsdl_reader *reader;
	bool has_added_threads;
	struct slice_listener listener;
	struct pairing pairing;
	struct stopwatches stopwatches;
	GPtrArray *classes, *places; /* their states, by index */
	int64_t now;
	enum time_source worst_time_source;
	uint64_t selected_count, doubtful_count; /* those abandoned at gaps */

	uint64_t gap_count;
	int64_t gaps_end;
	GPtrArray *gaps; /* by trace index; NULL for a trace without any */
	GPtrArray *seen_since_gap;

	struct callbacks callbacks;
	GHashTable *names;
	GString *spelt_name;
	struct recent_name recent_names[1 << RECENT_NAME_BITS];
};

static void free_place_state(void *data)
{
	struct place_state *state = data;

	if (state)
		g_free(state->stack.slices);
	g_free(state);
}

static ALWAYS_INLINE struct place_state *state_of(struct slices *slices, const struct place *place)
{
	struct place_state **slot = (struct place_state **)slot_at(slices->places, place->index);

	if (G_UNLIKELY(!*slot)) {
		*slot = g_new0(struct place_state, 1);
		(*slot)->stack.place = place;
	}
	return *slot;
}

/* Metadata that arrives while reading may bring a partner. */
static struct class_state *obtain_class(struct slices *slices, const tsdl_event_class *event_class)
{
	void **slot = slot_at(slices->classes, event_class->index);
	struct class_state *state = *slot ? *slot : (*slot = g_new0(struct class_state, 1));
	size_t class_count = tsdl_reader_event_class_count(slices->reader);

	if (!state->role.begins || state->class_count != class_count)
		*state = (struct class_state){ pairing_find_role(&slices->pairing, event_class),
					       find_callback_clues(event_class), class_count,
					       false };
	return state;
}

static void abandon_marked(const struct slices *slices, struct stack *stack, enum abandonment why,
			   int64_t time)
{
	size_t kept = 0;

	if (slices->listener.abandon)
		slices->listener.abandon(slices->listener.data, stack, why, time);
	for (size_t i = 0; i < stack->count; i++)
		if (!stack->slices[i].is_abandoned)
			stack->slices[kept++] = stack->slices[i];
	stack->count = kept;
}

static void abandon_oldest(const struct slices *slices, struct stack *stack, size_t count,
			   enum abandonment why, int64_t time)
{
	for (size_t i = 0; i < count; i++)
		stack->slices[i].is_abandoned = true;
	if (count)
		abandon_marked(slices, stack, why, time);
}

/* For a thread that may have been on a CPU with a gap since it was last seen. */
static void abandon_doubtful(struct slices *slices, struct place_state *state)
{
	const struct whereabouts *seen = &state->seen;
	bool is_any = false;

	for (size_t i = 0; i < state->stack.count; i++) {
		struct slice *slice = &state->stack.slices[i];
		const struct trace_gaps *gaps =
			*slot_at(slices->gaps, tsdl_trace_index(slice->trace));

		slice->is_abandoned =
			gaps && (gaps->last_number > seen->gap_count || gaps->end > seen->time);
		is_any |= slice->is_abandoned;
		slices->doubtful_count += slice->is_abandoned && !slice->omissions;
	}
	if (is_any)
		abandon_marked(slices, &state->stack, ABANDONED_AT_GAP,
			       seen->is_listed ? seen->time : seen->doubt_time);
}

static ALWAYS_INLINE void settle_doubt(struct slices *slices, struct place_state *state,
				       const struct cpu *cpu)
{
	const struct whereabouts *seen = &state->seen;

	if (G_UNLIKELY(seen->gap_count != slices->gap_count || slices->gaps_end > seen->time) &&
	    (!cpu || seen->cpu != cpu || seen->cpu_gap_count != cpu->gap_count))
		abandon_doubtful(slices, state);
}

/* Notes that a thread or a lane is on this CPU now. */
static ALWAYS_INLINE struct place_state *meet(struct slices *slices, const struct place *place,
					      const struct cpu *cpu)
{
	struct place_state *state = state_of(slices, place);

	settle_doubt(slices, state, cpu);
	if (G_UNLIKELY(!state->seen.is_listed))
		g_ptr_array_add(slices->seen_since_gap, state);
	state->seen = (struct whereabouts){ .cpu = cpu,
					    .cpu_gap_count = cpu->gap_count,
					    .time = slices->now,
					    .gap_count = slices->gap_count,
					    .is_listed = true };
	return state;
}

static void pass_gap(struct stage *stage, const struct gap *gap)
{
	struct slices *slices = (struct slices *)stage;
	void **slot = slot_at(slices->gaps, tsdl_trace_index(tsdl_stream_trace(gap->stream)));
	const struct trace_gaps *last = *slot;
	struct trace_gaps gaps = { ++slices->gap_count,
				   last ? MAX(last->end, gap->end) : gap->end };

	g_free(*slot);
	*slot = g_memdup2(&gaps, sizeof gaps);
	slices->gaps_end = MAX(slices->gaps_end, gap->end);
	for (guint i = 0; i < slices->seen_since_gap->len; i++) {
		struct whereabouts *seen =
			&((struct place_state *)slices->seen_since_gap->pdata[i])->seen;

		seen->doubt_time = MAX(seen->time, slices->now);
		seen->is_listed = false;
	}
	g_ptr_array_set_size(slices->seen_since_gap, 0);
	if (gap->loss && slices->listener.lose)
		slices->listener.lose(slices->listener.data, gap->stream, gap->loss);
}

/* A switch tells, late, whose system call began while the running thread was unknown. */
static void hand_over(struct place_state *lane, struct place_state *thread)
{
	struct place_state empty = *thread;

	if (thread->stack.count)
		return;
	thread->stack = (struct stack){ empty.stack.place, lane->stack.slices, lane->stack.count };
	thread->capacity = lane->capacity;
	lane->stack = (struct stack){ lane->stack.place, empty.stack.slices, 0 };
	lane->capacity = empty.capacity;
}

/* The whereabouts of other threads do not matter. */
static ALWAYS_INLINE bool has_open_slices(const struct slices *slices, const struct place *thread)
{
	const struct place_state *state = thread && thread->index < slices->places->len
						  ? slices->places->pdata[thread->index]
						  : NULL;

	return state && state->stack.count;
}

static void follow_switch(struct slices *slices, const struct computed *computed)
{
	const struct thread_news *news = computed->news;

	if (has_open_slices(slices, news->previous.thread) ||
	    (news->previous.thread && news->unclaimed)) {
		struct place_state *previous = meet(slices, news->previous.thread, computed->cpu);

		if (news->unclaimed)
			hand_over(meet(slices, news->unclaimed, computed->cpu), previous);
		/* Its last system call does not return. */
		if (news->previous_has_exited)
			abandon_oldest(slices, &previous->stack, previous->stack.count,
				       ABANDONED_AT_END, slices->now);
		previous->seen.cpu = NULL;
	}
	if (has_open_slices(slices, news->subject.thread))
		meet(slices, news->subject.thread, computed->cpu);
}

static uint64_t read_key(const struct clue *key, const struct moment *moment)
{
	if (!key->type || key->type->kind != TSDL_KIND_STRING)
		return clue_number(key, moment->batch, moment->index, 0);
	tsdl_text text = clue_text(key, moment->batch, moment->index);
	uint64_t hash = 0;

	for (size_t i = 0; i < text.length; i++)
		hash = (hash ^ (uint8_t)text.bytes[i]) * UINT64_C(0x100000001B3);
	return hash;
}

/* Ends the innermost slice of the same pair and key, if there is one. */
static void close_slice(struct slices *slices, const struct moment *moment, struct stack *stack,
			const struct slice_role *role, uint64_t key)
{
	for (size_t inner = 0; inner < MIN(stack->count, DEEPEST_SEARCH); inner++) {
		size_t depth = stack->count - 1 - inner;
		struct slice *slice = &stack->slices[depth];
		const struct slice_role *begin = slice->role;

		if (!roles_are_paired(begin, role) ||
		    (slice->key != key && begin->key.type && role->key.type &&
		     begin->shows_key == role->shows_key))
			continue;
		slices->selected_count += slice_is_selected(slice, moment);
		slices->listener.close(slices->listener.data, moment, stack, depth);
		if (inner)
			memmove(slice, slice + 1, inner * sizeof *slice);
		stack->count--;
		return;
	}
}

static void open_slice(const struct slices *slices, const struct moment *moment,
		       struct place_state *state, const struct slice_role *role, uint64_t key)
{
	struct stack *stack = &state->stack;

	if (stack->count == MOST_OPEN)
		abandon_oldest(slices, stack, MOST_OPEN / 2, ABANDONED_AS_TOO_OLD, moment->time);
	if (stack->count == state->capacity) {
		state->capacity = MAX(2 * state->capacity, 2);
		stack->slices = g_renew(struct slice, stack->slices, state->capacity);
	}
	struct slice *slice = &stack->slices[stack->count++];

	*slice = (struct slice){ .role = role,
				 .key = key,
				 .begin = moment->time,
				 .omissions = moment->computed->omissions,
				 .depth = (uint32_t)stack->count - 1,
				 .trace = row_stream(moment_row(moment))->trace };
	if (slices->listener.open)
		slices->listener.open(slices->listener.data, moment, slice);
}

static ALWAYS_INLINE const struct class_state *class_of(struct slices *slices,
							const struct row *row)
{
	struct class_state *state = *slot_at(slices->classes, row->program->class_index);

	if (G_UNLIKELY(!state || !state->is_bound ||
		       state->class_count != slices->reader->catalog.event_classes->len)) {
		state = obtain_class(slices, row->program->event_class);
		clue_bind(&state->role.key, row);
		clue_bind(&state->callback.address, row);
		state->is_bound = true;
	}
	return state;
}

static void pass_row(struct slices *slices, const struct moment *moment)
{
	const struct slice_listener *listener = &slices->listener;
	const struct computed *computed = moment->computed;
	const struct slice_role *role = NULL;
	struct place_state *state = NULL;

	if (listener->close) {
		if (computed->news && computed->news->kind == NEWS_SWITCH)
			follow_switch(slices, computed);

		const struct class_state *class = class_of(slices, moment_row(moment));

		if (G_UNLIKELY(class->callback.symbol.type))
			callbacks_register(&slices->callbacks, &class->callback, moment->batch,
					   moment->index);
		role = *class->role.begins || *class->role.ends ? &class->role : NULL;
	}
	if (role)
		state = meet(slices, computed->place, computed->cpu);
	if (listener->enter_row)
		listener->enter_row(listener->data, moment);
	if (role) {
		uint64_t key = read_key(&role->key, moment);

		if (*role->ends)
			close_slice(slices, moment, &state->stack, role, key);
		if (*role->begins)
			open_slice(slices, moment, state, role, key);
	}
	if (listener->leave_row)
		listener->leave_row(listener->data, moment);
}

static void pass_rows(struct stage *stage, tsdl_batch *batch)
{
	struct slices *slices = (struct slices *)stage;

	for (size_t i = 0; i < batch->count; i++) {
		struct moment moment = { batch, i, &batch->computed[i], 0, TIME_OF_CLOCK };

		if (G_UNLIKELY(!batch_time(batch, i, &moment.time))) {
			moment.time_source =
				stopwatches_read(&slices->stopwatches, batch, i, &moment.time);
			slices->worst_time_source =
				MAX(slices->worst_time_source, moment.time_source);
		}
		slices->now = moment.time;
		pass_row(slices, &moment);
	}
}

static bool needs_class(struct stage *stage, const tsdl_event_class *event_class)
{
	struct slices *slices = (struct slices *)stage;
	const struct class_state *class =
		slices->listener.close ? obtain_class(slices, event_class) : NULL;

	/* A narrow time field is followed through each of its wraps. */
	return (class &&
		(*class->role.begins || *class->role.ends || class->callback.symbol.type)) ||
	       (!event_class->stream_class->clock && find_time_clue(event_class).type);
}

struct slices *slices_new(tsdl_reader *reader, const struct slice_listener *listener,
			  const tsdl_slice_pair *pairs, size_t pair_count)
{
	struct slices *slices = g_new0(struct slices, 1);

	slices->stage = (struct stage){ .needs = needs_class,
					.run = pass_rows,
					.pass_gap = pass_gap,
					.needs_future = listener->needs_future };
	slices->reader = reader;
	slices->has_added_threads = !reader_stage(reader, STAGE_THREADS);
	slices->listener = *listener;
	pairing_init(&slices->pairing, reader, pairs, pair_count);
	stopwatches_init(&slices->stopwatches);
	slices->classes = g_ptr_array_new_with_free_func(g_free);
	slices->places = g_ptr_array_new_with_free_func(free_place_state);
	slices->now = slices->gaps_end = INT64_MIN;
	slices->gaps = g_ptr_array_new_with_free_func(g_free);
	slices->seen_since_gap = g_ptr_array_new();
	callbacks_init(&slices->callbacks);
	slices->names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	slices->spelt_name = g_string_new(NULL);
	return slices;
}

void slices_start(struct slices *slices)
{
	tsdl_reader_track_threads(slices->reader);
	reader_set_stage(slices->reader, STAGE_SLICES, &slices->stage);
}

static void abandon_at_end(struct slices *slices, struct place_state *state)
{
	if (!state || !state->stack.count)
		return;
	settle_doubt(slices, state, state->seen.cpu);
	abandon_oldest(slices, &state->stack, state->stack.count, ABANDONED_AT_END, END_OF_READING);
}

void slices_abandon(struct slices *slices, const struct place *place)
{
	if (place)
		abandon_at_end(slices, *slot_at(slices->places, place->index));
	for (guint i = 0; !place && i < slices->places->len; i++)
		abandon_at_end(slices, slices->places->pdata[i]);
}

void slices_end(struct slices *slices)
{
	slices_abandon(slices, NULL);
	reader_set_stage(slices->reader, STAGE_SLICES, NULL);
	if (slices->has_added_threads)
		reader_set_stage(slices->reader, STAGE_THREADS, NULL);
	pairing_clear(&slices->pairing);
	stopwatches_clear(&slices->stopwatches);
	g_ptr_array_unref(slices->classes);
	g_ptr_array_unref(slices->places);
	g_ptr_array_unref(slices->gaps);
	g_ptr_array_unref(slices->seen_since_gap);
	callbacks_clear(&slices->callbacks);
	g_hash_table_unref(slices->names);
	g_string_free(slices->spelt_name, TRUE);
	g_free(slices);
}

/* The name of the function or the callback that the row begins, or NULL. It keeps its address. */
static const char *find_given_name(const struct slices *slices, const struct moment *moment)
{
	const struct class_state *class =
		slices->classes->pdata[moment_row(moment)->program->class_index];

	if (class->role.shows_key && moment->computed->symbols)
		return computed_function_name(moment->computed, class->role.key.scope,
					      class->role.key.index);
	return class->callback.address.type ? callbacks_find(&slices->callbacks, &class->callback,
							     moment->batch, moment->index)
					    : NULL;
}

void slices_append_name(struct slices *slices, const struct moment *moment,
			const struct slice *slice, GString *name)
{
	const char *given = find_given_name(slices, moment);

	if (given)
		g_string_append(name, given);
	else
		role_append_name(slice->role, moment->batch, moment->index, name);
}

static NEVER_INLINE const struct slice_name *
spell_name(struct slices *slices, const struct moment *moment, const struct slice *slice)
{
	GString *text = g_string_truncate(slices->spelt_name, 0);

	slices_append_name(slices, moment, slice, text);

	struct slice_name *name = g_hash_table_lookup(slices->names, text->str);

	if (name)
		return name;
	name = g_malloc(sizeof *name + text->len + 1);
	name->index = g_hash_table_size(slices->names);
	name->length = text->len;
	memcpy(name->text, text->str, text->len + 1);
	g_hash_table_insert(slices->names, name->text, name);
	return name;
}

const struct slice_name *slices_name(struct slices *slices, const struct moment *moment,
				     const struct slice *slice)
{
	const struct slice_role *role = slice->role;
	const char *given = find_given_name(slices, moment);
	const void *source = given ? (const void *)given : role;
	uint64_t key = role->shows_key ? slice->key : 0;
	struct recent_name *recent =
		&slices->recent_names[hash_pair(source, key, RECENT_NAME_BITS)];

	if (role->shows_key && role->key.type->kind == TSDL_KIND_STRING)
		return spell_name(slices, moment, slice);
	if (recent->source != source || recent->key != key)
		*recent = (struct recent_name){ source, key, spell_name(slices, moment, slice) };
	return recent->name;
}

static bool matches_class(const tsdl_reader *reader, const char *glob, bool must_be_selected)
{
	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++) {
		const tsdl_event_class *event_class = tsdl_reader_event_class(reader, i);

		if (glob_matches(glob, class_name(event_class)) &&
		    (!must_be_selected || tsdl_reader_selects(reader, event_class)))
			return true;
	}
	return false;
}

void slices_check_pairs(const struct slices *slices, bool must_be_selected)
{
	for (size_t i = 0; i < 2 * slices->pairing.pair_count; i++) {
		const tsdl_slice_pair *pair = &slices->pairing.pairs[i / 2];
		const char *glob = i % 2 ? pair->end : pair->begin;

		if (!matches_class(slices->reader, glob, must_be_selected))
			reader_warn(slices->reader,
				    diagnostic_new(must_be_selected ? CHECK_EXPORT_CHANGED
								    : CHECK_EMPTY_SELECTION,
						   NULL,
						   "no %sevent matches '%s' of the slice %s=%s",
						   must_be_selected ? "selected " : "", glob,
						   pair->begin, pair->end));
	}
}

static bool has_pairs(const struct slices *slices)
{
	for (guint i = 0; i < slices->classes->len; i++) {
		const struct class_state *state = slices->classes->pdata[i];

		if (state && *state->role.begins)
			return true;
	}
	return false;
}

void slices_report(const struct slices *slices)
{
	tsdl_reader *reader = slices->reader;
	uint64_t doubtful = slices->doubtful_count;

	slices_check_pairs(slices, false);
	if (slices->worst_time_source != TIME_OF_CLOCK)
		reader_warn(reader,
			    diagnostic_new(CHECK_EXPORT_CHANGED, NULL,
					   "events have no time, so durations %s",
					   slices->worst_time_source == TIME_OF_FIELD
						   ? "take their timestamp field for nanoseconds"
						   : "count them, one to a microsecond"));
	if (doubtful)
		reader_warn(
			reader,
			diagnostic_new(CHECK_EXPORT_CHANGED, NULL,
				       "%" PRIu64
				       " slice%s left out, because events were lost while %s open",
				       doubtful, doubtful == 1 ? " is" : "s are",
				       doubtful == 1 ? "it was" : "they were"));
	if (!slices->listener.close || slices->selected_count)
		return;
	if (has_pairs(slices))
		reader_warn_nothing_selected(reader,
					     "no slice both begins and ends within the selection");
	else
		reader_warn(reader, diagnostic_new(CHECK_EMPTY_SELECTION, NULL,
						   "there are no slices: no two event names differ "
						   "only in a word such as entry and exit; name a "
						   "pair as BEGIN=END"));
}

uint64_t slices_selected_count(const struct slices *slices)
{
	return slices->selected_count;
}

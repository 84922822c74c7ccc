/*
 * Slices are written whole ("X") when they end. Viewers pair "B" and "E" by position alone, so one
 * lost event would shift all the others.
 */
#include "export/timeline/timeline.h"

#include "base/digits.h"
#include "base/real_digits.h"
#include "export/escape.h"

enum {
	OUTPUT_CAPACITY = 1 << 18,
	/* Above every id that Linux gives out. */
	FIRST_INVENTED_ID = 1000000000,
	MOST_OPEN = 1 << 16
};

static const char unfinished_text[] = ",\"unfinished\":true";
static const struct description unfinished = { unfinished_text, sizeof unfinished_text - 1 };

static void process_free(void *data)
{
	struct process *process = data;

	g_free(process->name);
	g_free(process);
}

static void track_free(void *data)
{
	struct track *track = data;

	g_clear_pointer(&track->open, g_array_unref);
	g_free(track->name);
	g_free(track);
}

void timeline_begin(struct timeline *timeline, const tsdl_sink *sink)
{
	*timeline = (struct timeline){
		.processes = g_ptr_array_new_with_free_func(process_free),
		.tracks = g_ptr_array_new_with_free_func(track_free),
		.process_ids = g_hash_table_new(NULL, NULL),
		.track_ids = g_hash_table_new(NULL, NULL),
		.last_invented_id = FIRST_INVENTED_ID,
	};
	buffer_init(&timeline->out, sink, OUTPUT_CAPACITY);
	buffer_puts(&timeline->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

static uint32_t claim_id(struct timeline *timeline, GHashTable *taken, uint64_t id)
{
	while (!id || id > INT32_MAX || !g_hash_table_add(taken, GUINT_TO_POINTER(id)))
		id = ++timeline->last_invented_id;
	return (uint32_t)id;
}

struct process *timeline_add_process(struct timeline *timeline, uint64_t id)
{
	struct process *process = g_new0(struct process, 1);

	process->id = claim_id(timeline, timeline->process_ids, id);
	g_ptr_array_add(timeline->processes, process);
	return process;
}

struct track *timeline_add_track(struct timeline *timeline, uint64_t id)
{
	struct track *track = g_new0(struct track, 1);

	track->id = claim_id(timeline, timeline->track_ids, id);
	g_ptr_array_add(timeline->tracks, track);
	return track;
}

static void put_count(struct buffer *out, const char *key, uint64_t value)
{
	buffer_puts(out, key);
	out->next = put_unsigned(buffer_reserve(out, DIGITS_ROOM), value);
}

static void put_microseconds(struct buffer *out, uint64_t ns)
{
	char *at = put_unsigned(buffer_reserve(out, DIGITS_ROOM + 4), ns / 1000);

	*at++ = '.';
	for (unsigned unit = 100; unit; unit /= 10)
		*at++ = (char)('0' + ns % 1000 / unit % 10);
	out->next = at;
}

static void put_head(struct timeline *timeline, char phase, uint32_t process_id, uint32_t track_id,
		     int64_t time)
{
	struct buffer *out = &timeline->out;

	buffer_puts(out, timeline->has_events ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
	timeline->has_events = true;
	buffer_putc(out, phase);
	put_count(out, "\",\"pid\":", process_id);
	put_count(out, ",\"tid\":", track_id);
	buffer_puts(out, time < 0 ? ",\"ts\":-" : ",\"ts\":");
	put_microseconds(out, time < 0 ? -(uint64_t)time : (uint64_t)time);
}

static void put_tail(struct buffer *out, struct description description, struct description more)
{
	size_t skipped_comma = more.length && description.text[description.length - 1] == '{';

	buffer_putc(out, ',');
	buffer_put(out, description.text, description.length);
	if (more.length)
		buffer_put(out, more.text + skipped_comma, more.length - skipped_comma);
	buffer_puts(out, "}}");
}

static void touch(struct track *track, int64_t time)
{
	track->last_time = track->is_used ? MAX(track->last_time, time) : time;
	track->is_used = true;
}

/* Of the two phases for an instant, "I" is the one that DevTools knows too. */
void timeline_instant(struct timeline *timeline, struct track *track, int64_t time,
		      struct description description)
{
	touch(track, time);
	put_head(timeline, 'I', track->process->id, track->id, time);
	buffer_puts(&timeline->out, ",\"s\":\"t\"");
	put_tail(&timeline->out, description, (struct description){ 0 });
}

/* Beginnings that never end must not use up memory: the older half become instants. */
static void give_up_oldest(struct timeline *timeline, struct track *track)
{
	for (size_t i = 0; i < MOST_OPEN / 2; i++) {
		struct open_slice *slice = open_at(track, i);

		timeline_instant(timeline, track, slice->begin, slice->description);
		g_free((char *)slice->description.text);
	}
	g_array_remove_range(track->open, 0, MOST_OPEN / 2);
}

void timeline_open(struct timeline *timeline, struct track *track, struct open_slice slice)
{
	touch(track, slice.begin);
	if (!track->open)
		track->open = g_array_new(FALSE, FALSE, sizeof slice);
	if (track->open->len == MOST_OPEN)
		give_up_oldest(timeline, track);
	slice.description.text = g_memdup2(slice.description.text, slice.description.length);
	g_array_append_val(track->open, slice);
}

/*
 * DevTools adds `ts` and `dur` as doubles, and drops a slice that then overlaps another by a
 * rounding error. For slices that touch, digits far below a nanosecond make the sum come out right.
 */
static void put_duration(struct buffer *out, const struct open_slice *slice, int64_t end)
{
	uint64_t ns = (uint64_t)end - (uint64_t)slice->begin;
	double from = (double)slice->begin / 1000, to = (double)end / 1000;
	double duration = (double)ns / 1000, sum = from + duration;

	if (slice->may_touch && sum != to && slice->begin >= 0 && end < LONGEST_EXACT_TIME)
		out->next = put_shortest_double(buffer_reserve(out, REAL_ROOM), to - from);
	else
		put_microseconds(out, ns);
}

static void put_slice(struct timeline *timeline, const struct track *track,
		      const struct open_slice *slice, int64_t end, struct description more)
{
	put_head(timeline, 'X', track->process->id, track->id, slice->begin);
	buffer_puts(&timeline->out, ",\"dur\":");
	put_duration(&timeline->out, slice, MAX(end, slice->begin));
	put_tail(&timeline->out, slice->description, more);
}

/* Slices of a track must nest. One that does not becomes an asynchronous slice of the process. */
static void put_overlapping(struct timeline *timeline, const struct track *track,
			    const struct open_slice *slice, int64_t end, struct description more)
{
	timeline->overlap_count++;
	put_head(timeline, 'b', track->process->id, track->id, slice->begin);
	put_count(&timeline->out, ",\"id2\":{\"local\":\"", timeline->overlap_count);
	buffer_puts(&timeline->out, "\"}");
	put_tail(&timeline->out, slice->description, more);
	put_head(timeline, 'e', track->process->id, track->id, MAX(end, slice->begin));
	put_count(&timeline->out, ",\"id2\":{\"local\":\"", timeline->overlap_count);
	buffer_puts(&timeline->out, "\"}");
	put_tail(&timeline->out, slice->description, more);
}

void timeline_close(struct timeline *timeline, struct track *track, size_t index, int64_t time,
		    struct description more)
{
	struct open_slice *slice = open_at(track, index);

	slice->may_touch |= index + 1 < track->open->len;
	touch(track, time);
	if (slice->is_outlived && time > slice->cut) {
		put_overlapping(timeline, track, slice, time, more);
	} else {
		put_slice(timeline, track, slice, time, more);
		for (struct open_slice *inner = slice + 1; inner < open_at(track, track->open->len);
		     inner++) {
			inner->cut = inner->is_outlived ? inner->cut : time;
			inner->is_outlived = true;
		}
	}
	g_free((char *)slice->description.text);
	g_array_remove_index(track->open, index);
}

void timeline_abandon(struct timeline *timeline, struct track *track, int64_t time)
{
	for (size_t i = 0; i < open_count(track); i++) {
		struct open_slice *slice = open_at(track, i);

		slice->may_touch |= open_count(track) > 1 || slice->is_outlived;
		put_slice(timeline, track, slice, slice->is_outlived ? slice->cut : time,
			  unfinished);
		g_free((char *)slice->description.text);
	}
	g_clear_pointer(&track->open, g_array_unref);
}

static void put_name(struct timeline *timeline, const char *what, uint32_t process_id,
		     uint32_t track_id, const char *name)
{
	if (!name)
		return;
	put_head(timeline, 'M', process_id, track_id, 0);
	buffer_puts(&timeline->out, ",\"cat\":\"__metadata\",\"name\":");
	put_json_name(&timeline->out, what);
	buffer_puts(&timeline->out, ",\"args\":{\"name\":");
	put_json_name(&timeline->out, name);
	buffer_puts(&timeline->out, "}}");
}

void timeline_end(struct timeline *timeline, int64_t time, int64_t origin)
{
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	struct buffer *out = &timeline->out;

	for (guint i = 0; i < timeline->tracks->len; i++) {
		struct track *track = timeline->tracks->pdata[i];
		struct process *process = track->process;

		if (!track->is_used)
			continue;
		timeline_abandon(timeline, track, time);
		if (g_hash_table_add(named, process))
			put_name(timeline, "process_name", process->id, track->id,
				 process->name ? process->name : track->name);
		put_name(timeline, "thread_name", process->id, track->id, track->name);
	}
	buffer_puts(out, "\n],\"otherData\":{\"time_origin_ns\":\"");
	out->next = put_signed(buffer_reserve(out, DIGITS_ROOM + 1), origin);
	buffer_puts(out, "\"}}\n");
	g_ptr_array_unref(timeline->tracks);
	g_ptr_array_unref(timeline->processes);
	g_hash_table_unref(timeline->track_ids);
	g_hash_table_unref(timeline->process_ids);
}

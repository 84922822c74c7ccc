/* The timeline in Perfetto's own format. */
#include <inttypes.h>

#include "export/tables/cells.h"
#include "export/timeline/perfetto/arguments.h"
#include "export/timeline/perfetto/descriptors.h"
#include "export/timeline/timeline.h"

struct perfetto {
	struct timeline_encoder encoder;
	struct sequence sequence;
	struct arguments arguments;
	struct kernel kernel;
	struct descriptors descriptors;
	struct buffer mark;
	GPtrArray *headings; /* by class index */
};

/* The ids of the title and the category of a class's instants. */
struct class_ids {
	uint32_t title, category;
};

/* The fields of a track event that hold a mark. */
struct kept_mark {
	size_t size;
	char bytes[];
};

static ALWAYS_INLINE size_t open_event(struct perfetto *perfetto, enum track_event_type type,
				       uint64_t uuid, int64_t time)
{
	struct buffer *packet = sequence_begin_packet(&perfetto->sequence, time);
	size_t start = proto_open(packet, PACKET_TRACK_EVENT);

	proto_two_numbers(packet, TRACK_EVENT_TYPE, type, TRACK_EVENT_TRACK_UUID, uuid);
	return start;
}

static ALWAYS_INLINE void close_event(struct perfetto *perfetto, size_t start)
{
	proto_close(&perfetto->sequence.packet, start);
	sequence_end_packet(&perfetto->sequence);
}

static NEVER_INLINE struct class_ids *new_class_ids(struct sequence *sequence,
						    const struct mark *mark)
{
	struct class_ids heading = { sequence_intern(sequence, STRING_TITLE, mark->title),
				     sequence_intern(sequence, STRING_CATEGORY, mark->category) };

	return g_memdup2(&heading, sizeof heading);
}

static ALWAYS_INLINE void put_heading(struct perfetto *perfetto, struct buffer *out,
				      const struct mark *mark)
{
	struct sequence *sequence = &perfetto->sequence;

	if (mark->is_titled_by_class) {
		void **slot = slot_at(perfetto->headings, mark->event->body.program->class_index);
		const struct class_ids *heading =
			*slot ? *slot : (*slot = new_class_ids(sequence, mark));

		if (heading->title && heading->category) {
			proto_two_numbers(out, TRACK_EVENT_NAME_ID, heading->title,
					  TRACK_EVENT_CATEGORY_ID, heading->category);
			return;
		}
	}
	sequence_put_string(sequence, out, STRING_TITLE, mark->title);
	sequence_put_string(sequence, out, STRING_CATEGORY, mark->category);
}

static ALWAYS_INLINE void put_mark(struct perfetto *perfetto, struct buffer *out,
				   const struct mark *mark)
{
	put_heading(perfetto, out, mark);
	if (mark->event)
		put_event_arguments(&perfetto->arguments, out, mark->event);
	for (size_t i = 0; i < mark->note_count; i++)
		put_note_argument(&perfetto->arguments, out, &mark->notes[i]);
}

static void put_instant(struct timeline_encoder *encoder, const struct track *track, int64_t time,
			const struct mark *mark)
{
	struct perfetto *perfetto = (struct perfetto *)encoder;
	uint64_t uuid = uuid_of_track(&perfetto->descriptors, track, time);
	size_t start = open_event(perfetto, TRACK_EVENT_IS_INSTANT, uuid, time);

	put_mark(perfetto, &perfetto->sequence.packet, mark);
	close_event(perfetto, start);
}

static void *keep_mark(struct timeline_encoder *encoder, const struct mark *mark)
{
	struct perfetto *perfetto = (struct perfetto *)encoder;
	struct buffer *out = buffer_reuse(&perfetto->mark);

	put_mark(perfetto, out, mark);
	if (out->errno_value)
		encoder->out->errno_value = out->errno_value;

	struct kept_mark *kept = g_malloc(sizeof *kept + buffer_size(out));

	kept->size = buffer_size(out);
	memcpy(kept->bytes, out->begin, kept->size);
	return kept;
}

static void put_kept_mark(struct perfetto *perfetto, uint64_t uuid, const struct span *span,
			  const struct kept_mark *mark)
{
	struct buffer *packet = &perfetto->sequence.packet;
	size_t start = open_event(
		perfetto, span->shape == SPAN_INSTANT ? TRACK_EVENT_IS_INSTANT : TRACK_EVENT_BEGINS,
		uuid, span->begin);

	buffer_put(packet, mark->bytes, mark->size);
	if (span->shape == SPAN_UNFINISHED)
		put_flag_argument(&perfetto->arguments, packet, "unfinished");
	close_event(perfetto, start);
}

static void put_beginning(struct timeline_encoder *encoder, const struct span *span,
			  const void *mark)
{
	struct perfetto *perfetto = (struct perfetto *)encoder;

	put_kept_mark(perfetto, uuid_of_track(&perfetto->descriptors, span->track, span->begin),
		      span, mark);
}

static void put_slice(struct timeline_encoder *encoder, const struct span *span, const void *mark,
		      const tsdl_event *end)
{
	struct perfetto *perfetto = (struct perfetto *)encoder;
	uint64_t uuid = span->is_aside
				? uuid_beside_track(&perfetto->descriptors, span)
				: uuid_of_track(&perfetto->descriptors, span->track, span->begin);

	if (mark)
		put_kept_mark(perfetto, uuid, span, mark);
	if (span->shape == SPAN_INSTANT)
		return;
	size_t start = open_event(perfetto, TRACK_EVENT_ENDS, uuid, span->end);

	if (end)
		put_end_arguments(&perfetto->arguments, &perfetto->sequence.packet, end);
	close_event(perfetto, start);
}

static void put_run(struct timeline_encoder *encoder, const struct span *span,
		    const struct mention *thread)
{
	g_autofree char *numbered =
		thread->name ? NULL : g_strdup_printf("thread %" PRIu64, thread->thread->tid);
	struct note tid = { .name = "tid", .number = (int64_t)thread->thread->tid };
	struct mark mark = { .title = text_of_string(thread->name ? thread->name : numbered),
			     .category = text_of_string("sched"),
			     .notes = &tid,
			     .note_count = 1 };
	g_autofree void *kept = keep_mark(encoder, &mark);

	put_slice(encoder, span, kept, NULL);
}

static void put_sample(struct timeline_encoder *encoder, const struct track *track, int64_t time,
		       const tsdl_cell *value)
{
	struct perfetto *perfetto = (struct perfetto *)encoder;
	uint64_t uuid = uuid_of_track(&perfetto->descriptors, track, time);
	size_t start = open_event(perfetto, TRACK_EVENT_COUNTS, uuid, time);

	if (value->kind == TSDL_CELL_NEGATIVE ||
	    (value->kind == TSDL_CELL_UNSIGNED && value->as.uint <= INT64_MAX))
		proto_number(&perfetto->sequence.packet, TRACK_EVENT_INTEGER, value->as.uint);
	else
		proto_double(&perfetto->sequence.packet, TRACK_EVENT_DOUBLE, cell_to_double(value));
	close_event(perfetto, start);
}

static bool take_row(struct timeline_encoder *encoder, const struct moment *moment, int64_t time)
{
	return kernel_take_row(&((struct perfetto *)encoder)->kernel, moment, time);
}

static void describe_group(struct timeline_encoder *encoder, const struct track *track,
			   const char *name)
{
	name_group(&((struct perfetto *)encoder)->descriptors, track, name);
}

static void describe_track(struct timeline_encoder *encoder, const struct track *track,
			   const char *name)
{
	name_track(&((struct perfetto *)encoder)->descriptors, track, name);
}

static void finish(struct timeline_encoder *encoder, G_GNUC_UNUSED int64_t origin)
{
	kernel_finish(&((struct perfetto *)encoder)->kernel);
}

bool tsdl_export_perfetto(tsdl_reader *reader, const tsdl_timeline_options *options,
			  const tsdl_sink *sink, tsdl_error **error)
{
	g_autofree struct perfetto *perfetto = g_new(struct perfetto, 1);

	perfetto->encoder = (struct timeline_encoder){ .put_instant = put_instant,
						       .keep_mark = keep_mark,
						       .put_slice = put_slice,
						       .put_beginning = put_beginning,
						       .put_run = put_run,
						       .put_sample = put_sample,
						       .take_row = take_row,
						       .describe_group = describe_group,
						       .describe_track = describe_track,
						       .finish = finish,
						       .out = &perfetto->sequence.out,
						       .holds_dates = true,
						       .omits_doubtful_runs = true };
	perfetto->headings = g_ptr_array_new_with_free_func(g_free);
	sequence_init(&perfetto->sequence, sink);
	arguments_init(&perfetto->arguments, &perfetto->sequence);
	kernel_init(&perfetto->kernel, reader, &perfetto->sequence);
	descriptors_init(&perfetto->descriptors, &perfetto->sequence, &perfetto->kernel);
	buffer_init(&perfetto->mark, NULL, 0);

	bool is_sound = export_timeline(reader, options, &perfetto->encoder, error);

	buffer_clear(&perfetto->mark);
	descriptors_clear(&perfetto->descriptors);
	kernel_clear(&perfetto->kernel);
	arguments_clear(&perfetto->arguments);
	sequence_clear(&perfetto->sequence);
	g_ptr_array_unref(perfetto->headings);
	return is_sound;
}

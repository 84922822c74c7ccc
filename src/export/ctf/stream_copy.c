/*
 * The output of one stream. Runs of events are copied as they are stored wherever they mean the
 * same in their new place; any other event is encoded anew from its fields.
 *
 * Time never steps back in what is written, since other readers stop there. An event that does so
 * goes to another *lane*: a stream of its own, beside the first.
 */
#include "export/ctf/cut.h"

enum {
	LARGEST_PACKET = 4 << 20,
	MOST_LANES = 4096,
	NO_SEGMENT = 0, /* a cursor's place counts its segments from 1 */
};

struct lane {
	struct stream_encoder encoder;
	const struct conversion *conversion; /* that its stream class is of */
	uint64_t class_id, stream_id;        /* in the source: a pipe may carry several streams */
	struct stream_place packet;          /* that it was last told of */
	GHashTable *outputs;                 /* by the path of the source's file */
};

struct stream_copy {
	struct cut_pass *pass;
	const tsdl_stream *source;
	struct time_window window;
	GPtrArray *lanes;
	bool has_stepped_back;
};

static void free_lane(void *data)
{
	struct lane *lane = data;

	stream_encoder_clear(&lane->encoder);
	g_hash_table_unref(lane->outputs);
	g_free(lane);
}

struct stream_copy *stream_copy_new(struct cut_pass *pass, const tsdl_stream *stream,
				    struct time_window window)
{
	struct stream_copy *copy = g_new(struct stream_copy, 1);

	*copy = (struct stream_copy){ .pass = pass,
				      .source = stream,
				      .window = window,
				      .lanes = g_ptr_array_new_with_free_func(free_lane) };
	return copy;
}

/* `packet` and `event` may be NULL. */
static bool conclude(struct stream_copy *copy, const struct lane *lane, enum encode_result result,
		     const tsdl_packet *packet, const tsdl_event *event)
{
	const struct encode_failure *failure = &lane->encoder.encoder.failure;

	if (result == ENCODED)
		return true;
	tsdl_diagnostic *diagnostic =
		diagnostic_new(CHECK_BAD_VALUE, tsdl_stream_file(copy->source, 0),
			       "it cannot be written: %s", failure->reason);

	if (packet)
		packet_locate(packet, event ? event->start : 0, diagnostic);
	diagnostic->event = g_strdup(event ? event->event_class->identity.name : NULL);
	diagnostic->field = g_strdup(failure->path);
	return error_take(&copy->pass->cut->failure, diagnostic);
}

static struct lane *add_lane(struct stream_copy *copy, const tsdl_packet *packet)
{
	struct cut *cut = copy->pass->cut;
	const tsdl_trace *source = tsdl_stream_trace(copy->source);
	const struct cut_trace *trace = cut_trace_of(cut, source);

	if (copy->lanes->len == MOST_LANES)
		error_take(&cut->failure,
			   packet_locate(packet, 0,
					 diagnostic_new(CHECK_EXPORT_REFUSED, NULL,
							"its events need more than the limit of %d "
							"streams in which time never steps back",
							MOST_LANES)));
	if (cut->failure)
		return NULL;
	const tsdl_stream_class *stream_class =
		model_find_stream_class(trace->conversion->model, packet->tally.class_id);
	struct lane *lane = g_new(struct lane, 1);

	*lane = (struct lane){
		.conversion = trace->conversion,
		.class_id = packet->tally.class_id,
		.stream_id = packet->tally.stream_id,
		.packet.segment = NO_SEGMENT,
		.outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	stream_encoder_init(&lane->encoder, stream_class,
			    cut_pass_stream_id(copy->pass, source, stream_class, lane->stream_id),
			    NULL, LARGEST_PACKET);
	g_ptr_array_add(copy->lanes, lane);
	return lane;
}

static struct packet_output *output_for(struct stream_copy *copy, struct lane *lane,
					const tsdl_packet *packet)
{
	struct packet_output *output = g_hash_table_lookup(lane->outputs, tsdl_packet_file(packet));

	if (!output) {
		output = trace_folder_add_stream(copy->pass->folder,
						 cut_pass_subfolder(copy->pass,
								    tsdl_stream_trace(copy->source),
								    tsdl_packet_trace_name(packet)),
						 tsdl_packet_file_name(packet));
		g_hash_table_insert(lane->outputs, g_strdup(tsdl_packet_file(packet)), output);
	}
	return output;
}

/* The first value of the packet's clock that is not before `ns`. */
static uint64_t cycles_from(const tsdl_packet *packet, int64_t ns)
{
	return packet->program->time.clock ? time_base_cycles_before(&packet->program->time, ns)
					   : 0;
}

static uint64_t clip_to_window(const struct stream_copy *copy, const tsdl_packet *packet,
			       uint64_t cycles)
{
	uint64_t after =
		copy->window.end < INT64_MAX ? cycles_from(packet, copy->window.end + 1) : 0;
	uint64_t first = cycles_from(packet, copy->window.begin);

	return MAX(first, after ? MIN(cycles, after - 1) : cycles);
}

/* Makes the lane's next packet like the cursor's, unless it has been told of that one. */
static bool enter_packet(struct stream_copy *copy, struct lane *lane, const struct cursor *cursor)
{
	const tsdl_packet *packet = &cursor->decoder.packet;
	const struct packet_tally *tally = &packet->tally;
	struct cut_pass *pass = copy->pass;

	if (compare_places(lane->packet, cursor_place(cursor, 0)) == 0)
		return true;
	const struct blanking *const *blankings =
		cut_packet_blankings(pass->cut, packet->program->stream_class);
	struct scope_values values = { .expand = expand_field, .arena = &pass->arena };
	struct field_source sources[TSDL_SCOPE_EVENT_HEADER];

	if (!blankings)
		return false;
	lane->packet = cursor_place(cursor, 0);
	arena_reset(&pass->arena);
	for (tsdl_scope scope = 0; scope < TSDL_SCOPE_EVENT_HEADER; scope++) {
		sources[scope] = (struct field_source){ tsdl_packet_scope(packet, scope),
							blankings[scope], lane->conversion };
		values.roots[scope] = pending_field(&sources[scope]);
	}
	stream_encoder_break(
		&lane->encoder, output_for(copy, lane, packet),
		tally->has_begin ? clip_to_window(copy, packet, tally->begin) : NO_TIME,
		tally->has_end && !packet->was_left_open ? clip_to_window(copy, packet, tally->end)
							 : NO_TIME);
	return conclude(copy, lane, stream_encoder_describe(&lane->encoder, &values), packet, NULL);
}

/* The first lane of the cursor's packet that can take an event at `cycles`; NULL on failure. */
static struct lane *find_lane(struct stream_copy *copy, const struct cursor *cursor,
			      uint64_t cycles)
{
	const tsdl_packet *packet = &cursor->decoder.packet;
	struct lane *lane = NULL;
	bool steps_back = false;

	for (guint i = 0; !lane && i < copy->lanes->len; i++) {
		struct lane *own = copy->lanes->pdata[i];

		if (own->class_id != packet->tally.class_id ||
		    own->stream_id != packet->tally.stream_id)
			continue;
		steps_back = own->encoder.last_time > cycles;
		lane = steps_back ? NULL : own;
	}
	copy->has_stepped_back |= steps_back;
	if (!lane)
		lane = add_lane(copy, packet);
	return lane && enter_packet(copy, lane, cursor) ? lane : NULL;
}

void stream_copy_packet(struct stream_copy *copy, const struct cursor *cursor)
{
	find_lane(copy, cursor, NO_TIME);
}

void stream_copy_loss(struct stream_copy *copy, const struct cursor *cursor)
{
	const tsdl_loss *loss = &cursor->decoder.notice.loss;
	const tsdl_packet *packet = &cursor->decoder.packet;
	struct lane *lane = find_lane(copy, cursor, NO_TIME);
	int64_t begin =
		(int64_t)((uint64_t)loss->begin + copy->pass->cut->reader->catalog.origin_ns);

	if (!lane)
		return;
	/* A loss may lie anywhere between its two times, so those are not clipped to the window. */
	if (loss->kind == TSDL_LOSS_PACKETS && packet->tally.has_begin)
		lane->encoder.plan.begin = packet->tally.begin;
	if (loss->kind == TSDL_LOSS_EVENTS && packet->tally.has_end)
		lane->encoder.plan.end = packet->tally.end;
	stream_encoder_lose(&lane->encoder, loss->kind == TSDL_LOSS_EVENTS ? loss->count : 0,
			    loss->kind == TSDL_LOSS_PACKETS ? loss->count : 0,
			    loss->has_times ? cycles_from(packet, begin) : NO_TIME);
}

static bool encode_row(struct stream_copy *copy, struct lane *lane, const struct timed_row *timed)
{
	struct cut_pass *pass = copy->pass;
	const tsdl_event *event = row_event_show(&pass->viewer, timed);
	const struct cut_class *class = cut_known_class(pass->cut, event->event_class);
	struct scope_values values = { .expand = expand_field, .arena = &pass->arena };
	struct field_source sources[SCOPE_COUNT];

	if (!class)
		class = cut_plan_class(pass->cut, tsdl_stream_trace(copy->source),
				       event->event_class);
	if (!class)
		return false;
	arena_reset(&pass->arena);
	for (tsdl_scope scope = TSDL_SCOPE_EVENT_HEADER; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		const tsdl_type *header = event->event_class->stream_class->event_header;

		if (scope == TSDL_SCOPE_EVENT_HEADER && (!header || type_is_only_roles(header)))
			continue;
		sources[scope] = (struct field_source){
			tsdl_event_scope(event, scope), class->blankings[scope],
			scope < TSDL_SCOPE_EVENT_CONTEXT ? lane->conversion : class->conversion
		};
		values.roots[scope] = pending_field(&sources[scope]);
	}
	return conclude(
		copy, lane,
		stream_encoder_append(&lane->encoder, class->target, event->cycles, &values),
		event->packet, event);
}

/* Copies the longest run of neighbours from the first row on, and returns their number. */
static size_t copy_run(const struct cut *cut, struct stream_encoder *encoder,
		       const struct timed_row *rows, size_t count)
{
	const struct row *first = rows->row;
	struct copy_room room;
	size_t whole = 0; /* rows of the run that end with a byte */

	if (!stream_encoder_find_room(encoder, first->cycles, &room) || first->start % 8)
		return 0;
	/* No mask is wider than a position, but NEVER_COPIED has this bit too. */
	uint64_t difference = (room.start ^ first->start) | UINT64_C(1) << 63;
	uint64_t last_end = first->start + room.size;

	for (size_t i = 0; i < count && rows[i].row == first + i && first[i].end <= last_end; i++) {
		const struct cut_class *class = cut_known_class(cut, first[i].program->event_class);

		if (!class || difference & class->position_mask)
			break;
		whole = first[i].end % 8 ? whole : i + 1;
	}
	if (!whole)
		return 0;
	return stream_encoder_copy(encoder, room.start, row_bytes(first),
				   (first[whole - 1].end - first->start) / 8,
				   first[whole - 1].cycles)
		       ? whole
		       : 0;
}

void stream_copy_rows(struct stream_copy *copy, const struct cursor *cursor,
		      const struct timed_row *rows, size_t count)
{
	struct lane *lane = count ? find_lane(copy, cursor, rows->row->cycles) : NULL;

	for (size_t done = 0; lane && done < count;) {
		size_t copied =
			copy_run(copy->pass->cut, &lane->encoder, rows + done, count - done);

		if (!copied && !encode_row(copy, lane, &rows[done]))
			return;
		done += MAX(copied, 1);
	}
}

void stream_copy_finish(struct stream_copy *copy)
{
	struct cut *cut = copy->pass->cut;

	for (guint i = 0; i < copy->lanes->len && !cut->failure; i++) {
		struct lane *lane = copy->lanes->pdata[i];

		conclude(copy, lane, stream_encoder_finish(&lane->encoder), NULL, NULL);
	}
	if (copy->has_stepped_back && !cut->failure && !copy->pass->is_trial)
		reader_warn(cut->reader,
			    diagnostic_new(CHECK_EXPORT_CHANGED, tsdl_stream_file(copy->source, 0),
					   "time steps back, where other readers would stop, so "
					   "its events are shared out between %u streams",
					   copy->lanes->len));
	g_ptr_array_unref(copy->lanes);
	g_free(copy);
}

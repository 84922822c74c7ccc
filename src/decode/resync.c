#include "decode/resync.h"

#include "decode/readings.h"

/* In bits of evidence. */
enum {
	GAP_COST = 12,
	LOST_BYTES_COST = 8, /* of taking an event that decodes for one that has lost bytes */
	CUT_END_COST = 6,
};

enum {
	/* Rival readings are decided after this distance, or twice that at the latest. */
	HORIZON_BYTES = 4 << 10,
	LONGEST_EVENT_BYTES = 64 << 10,
	LONGEST_EVENT_AFTER_GAP_BYTES = 4 << 10,
	WINDOW_STEP_BYTES = 32 << 10,
	SAMPLE_BYTES = 1 << 10,
	MOST_PHASES = 8,
};

struct resync {
	struct examiner examiner;
	struct byte_source *source;
	uint64_t step;   /* from place to place */
	unsigned phases; /* the greatest alignment of a field, in bytes */
	bool has_clues;  /* the headers have an id or a time */

	uint64_t place, next_review;
	uint64_t filler_end; /* any event that starts before this place is filler */
	uint64_t awaited_end;
	bool has_all_bytes, is_finished, ends_in_gap;
	uint64_t zeros_from; /* the offset after the last other byte that was reviewed */

	struct readings readings;

	uint8_t sample[SAMPLE_BYTES]; /* the bytes after the root, once they may be dropped */
	size_t sample_size;
};

/* Bytes */

static uint64_t offset_of(const struct resync *resync, uint64_t place)
{
	return resync->examiner.origin + place / 8;
}

static uint64_t held_end(const struct resync *resync)
{
	uint64_t origin = resync->examiner.origin;

	return 8 * (MAX(window_end(resync->source), origin) - origin);
}

/* The window keeps every event that is not decided yet. */
static enum fill await_bytes(struct resync *resync)
{
	uint64_t behind = 2 * HORIZON_BYTES + LONGEST_EVENT_BYTES + MOST_PHASES;
	uint64_t first = MAX(resync->place / 8, behind) - behind;
	uint64_t end = offset_of(resync, MAX(resync->awaited_end, resync->place + 1) + 7);

	if (resync->has_all_bytes)
		return FILL_ENDED;
	first = resync->examiner.origin + MAX(first - first % WINDOW_STEP_BYTES,
					      resync->examiner.event.packet->header_end / 8);

	enum fill fill = window_require_most(resync->source, first, end - first);

	resync->has_all_bytes = fill == FILL_ENDED;
	return fill;
}

static void take_sample(struct resync *resync)
{
	uint64_t offset = offset_of(resync, resync->readings.root->next);

	if (resync->sample_size)
		return;
	resync->sample_size = MIN(window_left(resync->source, offset), SAMPLE_BYTES);
	if (resync->sample_size)
		memcpy(resync->sample, window_at(resync->source, offset), resync->sample_size);
}

/* Looks at the bytes since the last review. */
static void find_last_zeros(struct resync *resync, uint64_t end)
{
	uint64_t first = offset_of(resync, resync->next_review) - HORIZON_BYTES;

	while (end > first && !*window_at(resync->source, end - 1))
		end--;
	if (end > first)
		resync->zeros_from = end;
}

/* One place */

/* A long gap offers many places, and so more chances to look like an event. */
static int64_t score_after_gap(const struct reading_end *anchor, uint64_t place)
{
	int64_t score = anchor->score - GAP_COST;

	for (uint64_t length = (place - anchor->next) / 8; length >= 16; length /= 2)
		score -= 2;
	/* The gap starts like an event that would reach past here, which explains it. */
	if (place < anchor->successor_end)
		score += MAX(anchor->successor_evidence - LOST_BYTES_COST, 0);
	return score;
}

struct proposal {
	struct reading_end *parent; /* NULL if there is none yet */
	struct reading_end link;
};

static void propose(const struct resync *resync, struct proposal *best, struct reading_end *parent,
		    const struct sighting *event, unsigned phase)
{
	bool follows_gap = parent->next != resync->place;
	struct pace pace = parent->pace;
	struct weight weight = pace_weigh(&pace, event);
	uint64_t shift = 8 * (uint64_t)phase;
	int64_t score = weight.evidence +
			(follows_gap ? score_after_gap(parent, resync->place) : parent->score);

	if (!follows_gap) {
		parent->successor_end = event->end;
		parent->successor_evidence = weight.evidence;
	}
	if (weight.is_refuted || (best->parent && best->link.score >= score))
		return;
	best->parent = parent;
	best->link = (struct reading_end){
		.event = *event,
		.next = align_up(event->end - shift, resync->examiner.header_alignment) + shift,
		.phase = phase,
		.score = score,
		.pace = pace,
		.step_back = weight.step_back,
		.gaps = parent->gaps + follows_gap,
		.follows_gap = follows_gap,
	};
}

static bool may_follow_gap(const struct resync *resync, const struct reading_end *anchor,
			   const struct sighting *event)
{
	/* Where any bytes are an event, no place is better than the one that comes next anyway. */
	return anchor && anchor->next < resync->place && !event->is_filler &&
	       event->end - event->start <= 8 * (uint64_t)LONGEST_EVENT_AFTER_GAP_BYTES &&
	       (resync->has_clues ||
		(!resync->readings.arrived->len && !readings_first_open(&resync->readings)));
}

static struct reading_end *best_arrival(const struct resync *resync, unsigned phase)
{
	struct reading_end *best = NULL;

	for (guint i = 0; i < resync->readings.arrived->len; i++) {
		struct reading_end *link = resync->readings.arrived->pdata[i];

		if (link->phase == phase && (!best || link->score > best->score))
			best = link;
	}
	return best;
}

static bool is_unbroken(const struct resync *resync, const struct reading_end *link)
{
	return link->event.is_distinct && !link->pace.doubt &&
	       link->gaps == resync->readings.root->gaps;
}

/*
 * Two distinct events in a row, with no gap since the root, are no accident. This keeps a sound
 * stream whole even if its payloads are full of what looks like events.
 */
static void confirm_unbroken_reading(struct resync *resync, const struct sighting *event,
				     unsigned phase)
{
	for (guint i = 0; event->is_distinct && i < resync->readings.arrived->len; i++) {
		struct reading_end *link = resync->readings.arrived->pdata[i];
		struct pace pace = link->pace;
		struct weight weight = pace_weigh(&pace, event);

		if (link->phase == phase && is_unbroken(resync, link) && weight.evidence > 0 &&
		    !weight.step_back) {
			readings_decide(&resync->readings, link);
			return;
		}
	}
}

static void add_event(struct resync *resync, const struct sighting *event, unsigned phase)
{
	struct proposal best = { 0 };

	confirm_unbroken_reading(resync, event, phase);
	for (guint i = 0; i < resync->readings.arrived->len; i++) {
		struct reading_end *link = resync->readings.arrived->pdata[i];

		if (link->phase == phase)
			propose(resync, &best, link, event, phase);
	}
	if (may_follow_gap(resync, resync->readings.anchor, event))
		propose(resync, &best, resync->readings.anchor, event, phase);
	if (may_follow_gap(resync, resync->readings.origin, event))
		propose(resync, &best, resync->readings.origin, event, phase);
	if (best.parent)
		readings_add(&resync->readings, best.parent, &best.link);
}

static void add_cut_event(struct resync *resync, struct reading_end *parent)
{
	bool fills_last_byte = held_end(resync) - resync->place < 8;

	readings_add(&resync->readings, parent,
		     &(struct reading_end){ .next = UINT64_MAX,
					    .score = parent->score -
						     (fills_last_byte ? 0 : CUT_END_COST),
					    .is_cut = true });
}

/* Returns false if more bytes are needed. */
static bool sight(struct resync *resync, unsigned phase, struct sighting *sighting)
{
	uint64_t place = resync->place, held = held_end(resync);
	uint64_t reach =
		place + 8 * (uint64_t)(best_arrival(resync, phase) ? LONGEST_EVENT_BYTES
								   : LONGEST_EVENT_AFTER_GAP_BYTES);

	sighting->kind = SIGHTING_NONSENSE;
	if (place / 8 < phase || (place - 8 * (uint64_t)phase) % resync->examiner.header_alignment)
		return true;
	*sighting = examine(&resync->examiner, place, phase, MIN(reach, held));
	if (sighting->kind == SIGHTING_SHORT && sighting->end > reach)
		sighting->kind = SIGHTING_NONSENSE;
	if (sighting->kind != SIGHTING_SHORT || resync->has_all_bytes)
		return true;
	/* Each try starts over, so a long event is not tried for each byte that comes. */
	resync->awaited_end = MAX(sighting->end, MIN(held + (held - place) / 2048 * 256, reach));
	return false;
}

/* In a run of one byte, the same event would be found at each place. */
static void pass_filler(struct resync *resync, const struct sighting *filler)
{
	uint64_t offset = offset_of(resync, filler->start);
	const uint8_t *bytes = window_at(resync->source, offset);
	size_t run = 0, left = window_left(resync->source, offset);
	/* At another place, its fields may be padded more. */
	uint64_t longest =
		(filler->end - filler->start) * resync->phases + 8 * (uint64_t)MOST_PHASES;

	if (resync->place < resync->filler_end)
		return;
	while (run < left && bytes[run] == bytes[0])
		run++;
	if (8 * (uint64_t)run > longest && resync->step == 8)
		resync->filler_end = (filler->start + 8 * (uint64_t)run - longest) / 8 * 8;
}

static void visit_place(struct resync *resync)
{
	struct sighting sightings[MOST_PHASES];
	unsigned phases = resync->phases;

	for (unsigned phase = 0; phase < phases; phase++)
		if (!sight(resync, phase, &sightings[phase]))
			return;
	for (unsigned phase = 0; phase < phases; phase++) {
		struct reading_end *arrival = best_arrival(resync, phase);

		if (sightings[phase].kind == SIGHTING_EVENT && sightings[phase].is_filler)
			pass_filler(resync, &sightings[phase]);
		if (sightings[phase].kind == SIGHTING_EVENT)
			add_event(resync, &sightings[phase], phase);
		else if (sightings[phase].kind == SIGHTING_SHORT && arrival)
			add_cut_event(resync, arrival);
	}
	readings_leave_place(&resync->readings);
	resync->place += resync->step;
}

/* The pass */

/* The best reading that needs no gap here, unless one with such a gap is better. */
static struct reading_end *leader_without_gap(const struct resync *resync)
{
	struct reading_end *best = readings_best_unended(&resync->readings);

	return best && best->score > resync->readings.anchor->score - GAP_COST ? best : NULL;
}

/* Decides all events that ended beyond the horizon, which bounds the memory and the delay. */
static void review(struct resync *resync)
{
	uint64_t horizon = resync->place - 8 * (uint64_t)HORIZON_BYTES;
	struct reading_end *leader = leader_without_gap(resync);

	/* A first event whose time nothing has confirmed by now was an accident. */
	if (!leader)
		leader =
			resync->readings.origin ? resync->readings.origin : resync->readings.anchor;
	while (leader != resync->readings.root && leader->next > horizon)
		leader = parent_of(leader);
	readings_decide(&resync->readings, leader);
	for (GNode *child = leader->node.children, *next; child; child = next) {
		next = child->next;
		if (((struct reading_end *)child)->next <= horizon)
			readings_free_branch(&resync->readings, (struct reading_end *)child);
	}
	if (!resync->readings.anchor)
		resync->readings.anchor = leader;
	if (resync->readings.root->next <= horizon)
		take_sample(resync);
	find_last_zeros(resync, offset_of(resync, resync->place));
	resync->next_review += 8 * (uint64_t)HORIZON_BYTES;
}

static void finish(struct resync *resync)
{
	struct reading_end *leader = leader_without_gap(resync);

	/* To end with the stream confirms an event as another one after it would. */
	for (guint i = 0; i < resync->readings.arrived->len; i++)
		if (is_unbroken(resync, resync->readings.arrived->pdata[i]))
			leader = resync->readings.arrived->pdata[i];
	resync->is_finished = true;
	resync->ends_in_gap = !leader;
	if (!leader)
		leader = resync->readings.anchor;
	else if (leader->is_cut)
		leader = parent_of(leader);
	readings_decide(&resync->readings, leader);
	while (leader->node.children)
		readings_free_branch(&resync->readings,
				     (struct reading_end *)leader->node.children);
	resync->readings.anchor = leader;
	find_last_zeros(resync, offset_of(resync, held_end(resync)));
}

/* Most places can be passed without trying an event there. */
static uint64_t next_promising_place(const struct resync *resync, const struct reading_end *open)
{
	uint64_t end = MIN(resync->next_review, open ? open->next : UINT64_MAX);

	if (resync->readings.arrived->len)
		return resync->place;
	if (!resync->has_clues && open)
		return MIN(end, held_end(resync));
	return examiner_skip(&resync->examiner, MIN(MAX(resync->place, resync->filler_end), end),
			     resync->step, end);
}

/* The window holds the byte at `place`, or all that there are. */
static void advance(struct resync *resync)
{
	const struct reading_end *open = readings_arrive(&resync->readings, resync->place);

	if (resync->place >= held_end(resync)) {
		finish(resync);
		return;
	}
	if (resync->place >= resync->next_review) {
		review(resync);
		return;
	}
	uint64_t place = next_promising_place(resync, open);

	if (place == resync->place)
		visit_place(resync);
	else
		resync->place = place;
}

/* Handing out */

static void describe_gap(struct resync *resync, uint64_t end, struct resync_gap *gap)
{
	uint64_t offset = offset_of(resync, resync->readings.root->next);

	take_sample(resync);
	*gap = (struct resync_gap){
		.offset = offset,
		.size = offset_of(resync, end + 7) - offset,
		.after = resync->readings.root->event.event_class,
		.sample = resync->sample,
		.is_zeros = resync->zeros_from <= offset,
	};
	gap->sample_size = MIN(resync->sample_size, gap->size);
}

static void hand_out(struct resync *resync, struct reading_end *link, struct resync_event *event)
{
	readings_move_root(&resync->readings, link);
	resync->sample_size = 0;
	examiner_learn(&resync->examiner, &link->event);
	*event = (struct resync_event){
		.packet_offset = resync->examiner.origin + link->phase,
		.position = link->event.start - 8 * (uint64_t)link->phase,
		.step_back = link->step_back,
	};
}

enum resync_result resync_next(struct resync *resync, struct resync_event *event,
			       struct resync_gap *gap)
{
	struct reading_end *link;

	while (!(link = readings_agreed(&resync->readings)) && !resync->is_finished) {
		enum fill fill = await_bytes(resync);

		if (fill == FILL_LATER || fill == FILL_FAILED)
			return fill == FILL_LATER ? RESYNC_LATER : RESYNC_FAILED;
		advance(resync);
	}
	if (!link && !resync->ends_in_gap)
		return RESYNC_ENDED;
	if (link && !link->follows_gap) {
		hand_out(resync, link, event);
		return RESYNC_EVENT;
	}
	describe_gap(resync, link ? link->event.start : held_end(resync), gap);
	if (!link)
		return RESYNC_LAST_GAP;
	link->follows_gap = false;
	return RESYNC_GAP;
}

/* Bytes that are lost or added shift the origin of alignment by up to this many. */
static unsigned count_phases(const struct examiner *examiner)
{
	const tsdl_stream_class *stream_class = examiner->program->stream_class;
	const tsdl_metadata *metadata = examiner->event.packet->engine->metadata;
	uint64_t alignment = 8;

	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];

		if (event_class->stream_class->id != stream_class->id)
			continue;
		for (tsdl_scope scope = TSDL_SCOPE_EVENT_HEADER; scope <= TSDL_SCOPE_PAYLOAD;
		     scope++) {
			const tsdl_type *root =
				model_root(metadata, stream_class, event_class, scope);

			alignment = MAX(alignment, root ? root->alignment : 1);
		}
	}
	return (unsigned)MIN(alignment / 8, MOST_PHASES);
}

struct resync *resync_new(const tsdl_packet *packet, struct byte_source *source)
{
	const tsdl_type *header = packet->program->stream_class->event_header;
	struct resync *resync = g_new0(struct resync, 1);

	examiner_init(&resync->examiner, packet, source);
	resync->source = source;
	resync->step = MIN(resync->examiner.header_alignment, 8);
	resync->phases = count_phases(&resync->examiner);
	resync->has_clues = header && header->content & HOLDS_ROLE;
	resync->place = align_up(packet->header_end, resync->step);
	resync->next_review = resync->place + 8 * (uint64_t)HORIZON_BYTES;
	readings_init(&resync->readings,
		      align_up(packet->header_end, resync->examiner.header_alignment),
		      (struct pace){ .has_clock = packet->tally.has_begin,
				     .clock = packet->effects.clock });
	return resync;
}

void resync_free(struct resync *resync)
{
	if (!resync)
		return;
	readings_clear(&resync->readings);
	examiner_clear(&resync->examiner);
	g_free(resync);
}

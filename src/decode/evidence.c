#include "decode/evidence.h"

/* In bits of evidence. */
enum {
	MOST_FOR_ID = 8,
	FOR_ZERO_ID = 1, /* zeros are everywhere */
	FOR_TEXT = 6,
	FOR_LABEL = 2,
	FOR_SHARED_BYTE = 3,
	MOST_FOR_SHARED_BYTES = 24,
	MOST_FOR_TIME = 20,
	FOR_SUDDEN_STEP = -6,
	FOR_FURTHER_LONG_STEP = -2,
};

enum {
	HABIT_BYTES = 48,
	MOST_VOTES = 6,
	MOST_FIELDS_WEIGHED = 32,
	LONGEST_TEXT_WEIGHED = 256,
	DOUBTED_EVENTS = 3,
	QUARTERS = 4,
};

/* Logarithms of steps of the clock. */
enum {
	SUDDEN_RISE = 4,       /* a step of 16 times the longest recent one is sudden */
	WIDEST_USUAL = 44,     /* longer steps never become usual */
	WIDEST_EVIDENT = 36,   /* a wider timestamp's highest bytes are zeros, which prove little */
	NARROWEST_SUDDEN = 16, /* a narrower timestamp may take any step */
};

/* How the events of one class usually go on after the header. One odd event does not change it. */
struct habit {
	uint8_t bytes[HABIT_BYTES];
	uint8_t votes[HABIT_BYTES]; /* by how many recent events the byte leads */
	uint64_t longest;           /* in bits */
};

void examiner_init(struct examiner *examiner, const tsdl_packet *packet,
		   const struct byte_source *source)
{
	const tsdl_stream_class *stream_class = packet->program->stream_class;
	const GPtrArray *classes = packet->engine->metadata->event_classes;

	*examiner = (struct examiner){
		.program = packet->program,
		.source = source,
		.origin = packet->offset,
		.header_alignment =
			stream_class->event_header ? stream_class->event_header->alignment : 1,
		.habits = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	event_init(&examiner->event, &examiner->event.start);
	examiner->event.packet = packet;
	for (guint i = 0; i < classes->len; i++) {
		const tsdl_event_class *event_class = classes->pdata[i];

		if (event_class->stream_class->id != stream_class->id)
			continue;
		examiner->class_count++;
		examiner->may_be_id[event_class->id & 0xFF] = true;
	}
}

void examiner_clear(struct examiner *examiner)
{
	event_clear(&examiner->event);
	g_hash_table_unref(examiner->habits);
}

static const uint8_t *bytes_at(const struct examiner *examiner, uint64_t place)
{
	return window_at(examiner->source, examiner->origin + place / 8);
}

uint64_t examiner_skip(const struct examiner *examiner, uint64_t place, uint64_t step, uint64_t end)
{
	const struct header_shape *shape = &examiner->program->usual.shape;
	uint64_t held = 8 * (window_end(examiner->source) - examiner->origin);

	if (!shape->is_recognised || !shape->id.load.mask || step % 8)
		return place;
	for (; place < end && place + shape->size <= held; place += step) {
		uint64_t id = header_field_read(&shape->id, bytes_at(examiner, place));

		if (examiner->may_be_id[id & 0xFF] || id >= shape->id_limit)
			break;
	}
	return place;
}

static unsigned magnitude(uint64_t value)
{
	return value ? 64 - __builtin_clzll(value) : 0;
}

static int weigh_id(const struct examiner *examiner, const struct attempt *attempt)
{
	int bits = (int)role_bits(&attempt->effects, TSDL_ROLE_EVENT_CLASS_ID);

	if (!role_value(&attempt->effects, TSDL_ROLE_EVENT_CLASS_ID))
		return FOR_ZERO_ID;
	return CLAMP(bits - (int)magnitude(examiner->class_count), FOR_ZERO_ID, MOST_FOR_ID);
}

/* Tidy text is printable characters, and then only zeros. */
static void weigh_text(const tsdl_field *field, struct sighting *event)
{
	size_t size;
	const uint8_t *bytes = tsdl_field_bytes(field, &size);

	size = MIN(size, LONGEST_TEXT_WEIGHED);

	size_t length = ascii_text_length(bytes, size);

	if (length < size && !bytes_are_zero(bytes + length, size - length))
		event->is_distinct = false;
	else if (length >= 2)
		event->evidence += FOR_TEXT;
}

static void weigh_fields(const tsdl_field *parent, struct sighting *event, unsigned *budget)
{
	for (tsdl_field field = tsdl_field_child(parent, 0); field.type && *budget;
	     tsdl_field_next(parent, &field)) {
		--*budget;
		if (field.kind == TSDL_KIND_STRING)
			weigh_text(&field, event);
		else if (field.kind == TSDL_KIND_STRUCT || field.kind == TSDL_KIND_VARIANT)
			weigh_fields(&field, event, budget);
		else if (field.type->is_enumeration && tsdl_field_uint(&field) &&
			 tsdl_field_labels(&field, NULL, 0))
			event->evidence += FOR_LABEL;
	}
}

static size_t habit_size(const struct sighting *event)
{
	return MIN((MAX(event->end, event->header_end) - event->header_end) / 8, HABIT_BYTES);
}

static void weigh_habit(const struct examiner *examiner, struct sighting *event)
{
	const struct habit *habit = g_hash_table_lookup(examiner->habits, event->event_class);
	const uint8_t *bytes = bytes_at(examiner, event->header_end);
	int shared = 0, balance = 0;

	for (size_t i = 0; habit && i < habit_size(event); i++) {
		if (!habit->bytes[i])
			continue;
		shared += bytes[i] == habit->bytes[i];
		if (habit->votes[i] > 1)
			balance += bytes[i] == habit->bytes[i] ? 1 : -1;
	}
	event->evidence += MIN(FOR_SHARED_BYTE * shared, MOST_FOR_SHARED_BYTES);
	/* A damaged length may swallow whole events, and end where the next one starts. */
	event->is_distinct &=
		balance >= 0 && (!habit || event->end - event->start <= 2 * habit->longest);
}

void examiner_learn(struct examiner *examiner, const struct sighting *event)
{
	struct habit *habit = g_hash_table_lookup(examiner->habits, event->event_class);
	const uint8_t *bytes = bytes_at(examiner, event->header_end);

	if (!habit) {
		habit = g_new0(struct habit, 1);
		g_hash_table_insert(examiner->habits, (void *)event->event_class, habit);
	}
	habit->longest = MAX(habit->longest, event->end - event->start);
	for (size_t i = 0; i < habit_size(event); i++) {
		if (!habit->votes[i])
			habit->bytes[i] = bytes[i];
		if (habit->bytes[i] != bytes[i])
			habit->votes[i]--;
		else if (habit->votes[i] < MOST_VOTES)
			habit->votes[i]++;
	}
}

size_t ascii_text_length(const uint8_t *bytes, size_t size)
{
	size_t length = 0;

	while (length < size && (g_ascii_isprint(bytes[length]) || g_ascii_isspace(bytes[length])))
		length++;
	return length;
}

static bool is_filler(const struct examiner *examiner, const struct sighting *event)
{
	size_t size = (event->end + 7) / 8 - event->start / 8;
	const uint8_t *bytes = bytes_at(examiner, event->start);

	if (size >= SHORTEST_CONSOLE_TEXT && ascii_text_length(bytes, size) == size)
		return true;
	if (size > 1)
		return memcmp(bytes, bytes + 1, size - 1) == 0;
	return event->start >= examiner->event.packet->header_end + 8 && bytes[-1] == bytes[0];
}

static void weigh_event(const struct examiner *examiner, struct sighting *event)
{
	unsigned budget = MOST_FIELDS_WEIGHED;

	event->is_filler = is_filler(examiner, event);
	if (event->is_filler)
		return;
	event->is_distinct = event->id;
	for (tsdl_scope scope = TSDL_SCOPE_COMMON_CONTEXT; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		tsdl_field root = tsdl_event_scope(&examiner->event, scope);

		if (root.type)
			weigh_fields(&root, event, &budget);
	}
	weigh_habit(examiner, event);
}

struct sighting examine(struct examiner *examiner, uint64_t place, unsigned phase, uint64_t limit)
{
	tsdl_event *event = &examiner->event;
	uint64_t shift = 8 * (uint64_t)phase;
	struct attempt attempt;

	view_window(&event->body, examiner->source, examiner->origin + phase);
	attempt_event(&attempt, event, examiner->program,
		      (struct attempt_place){ .position = place - shift,
					      .limit = MAX(limit, place) - shift });

	struct sighting sighting = {
		.kind = SIGHTING_NONSENSE,
		.start = event->start + shift,
		.header_end = attempt.header_end + shift,
		.end = attempt.skim.position + shift,
		.event_class = event->event_class,
		.id = role_value(&attempt.effects, TSDL_ROLE_EVENT_CLASS_ID),
		.stamp = event->cycles,
		.time_bits = attempt.time_bits,
	};

	if (attempt_lacks_bytes(&attempt)) {
		sighting.kind = SIGHTING_SHORT;
		sighting.end = saturating_add(saturate(attempt.skim.fault.value), shift);
	} else if (attempt.verdict == EVENT_UNKNOWN) {
		sighting.kind = SIGHTING_UNKNOWN_ID;
	} else if (attempt.verdict == EVENT_SOUND && sighting.end > sighting.start) {
		sighting.kind = SIGHTING_EVENT;
		sighting.evidence = weigh_id(examiner, &attempt);
		weigh_event(examiner, &sighting);
	}
	return sighting;
}

struct pace pace_of_any_speed(void)
{
	return (struct pace){ .scale = QUARTERS * WIDEST_USUAL };
}

static bool is_usual(int scale, uint64_t step)
{
	return (int)magnitude(step) <= scale / QUARTERS + SUDDEN_RISE;
}

static int weigh_usual_step(uint64_t step, unsigned bits)
{
	/* With few bits, sound streams take steps of any size, and must not lose by it. */
	int spare = (int)MIN(bits, WIDEST_EVIDENT) - (int)magnitude(step) - (bits >= 24 ? 2 : 0);

	return step ? CLAMP(spare, bits > 32 ? 0 : -2, MOST_FOR_TIME) : 0;
}

static void remember_earlier(struct pace *pace)
{
	pace->earlier_clock = pace->clock;
	pace->earlier_scale = pace->scale;
}

/* Whether this event, or the one before it, is merely out of order. */
static bool steps_back(const struct pace *pace, const struct sighting *sighting)
{
	uint64_t mask = low_mask(sighting->time_bits),
		 back = (pace->clock - sighting->stamp) & mask;

	if (!back || back > pace->clock || is_usual(pace->earlier_scale, -back & mask))
		return false;
	return back <= pace->clock - pace->earlier_clock ||
	       (back <= mask >> 8 && is_usual(pace->scale, back));
}

static struct weight weigh_step(struct pace *pace, const struct sighting *sighting)
{
	unsigned bits = sighting->time_bits;
	uint64_t mask = low_mask(bits), step = (sighting->stamp - pace->clock) & mask;
	struct weight weight = { .evidence = sighting->evidence + weigh_usual_step(step, bits) };
	bool is_watched = bits >= NARROWEST_SUDDEN;

	if (!step)
		return weight;
	if (pace->doubt) {
		uint64_t direct_step = (sighting->stamp - pace->earlier_clock) & mask;

		if (!is_usual(pace->earlier_scale, step))
			weight.evidence = FOR_FURTHER_LONG_STEP;
		weight.is_refuted =
			direct_step < step && is_usual(pace->earlier_scale, direct_step);
		if (!--pace->doubt)
			remember_earlier(pace);
	} else if (is_watched && steps_back(pace, sighting)) {
		pace->earlier_clock = pace->clock -= -step & mask;
		return (struct weight){ .evidence = sighting->evidence / 2,
					.step_back = -step & mask };
	} else {
		remember_earlier(pace);
		if (is_watched && !is_usual(pace->scale, step)) {
			weight.evidence = FOR_SUDDEN_STEP;
			pace->doubt = DOUBTED_EVENTS;
		}
	}
	pace->clock += step;
	pace->scale = MAX(pace->scale - 1, QUARTERS * (int)MIN(magnitude(step), WIDEST_USUAL));
	return weight;
}

/* To begin with, a step is sudden if it is a good part of what the timestamp can count. */
static void expect_first_step(struct pace *pace, unsigned bits)
{
	int longest = (int)MIN(bits, WIDEST_EVIDENT) - (bits >= 24 ? 8 : 3);

	pace->has_step = true;
	pace->scale = MAX(pace->scale, QUARTERS * (longest - SUDDEN_RISE));
	remember_earlier(pace);
}

struct weight pace_weigh(struct pace *pace, const struct sighting *sighting)
{
	struct weight weight = { .evidence = sighting->evidence };

	if (sighting->time_bits && pace->has_clock) {
		if (!pace->has_step)
			expect_first_step(pace, sighting->time_bits);
		weight = weigh_step(pace, sighting);
	} else if (sighting->time_bits) {
		pace->has_clock = true;
		pace->clock = sighting->stamp;
	}
	if (sighting->is_filler)
		weight.evidence = MIN(weight.evidence, 0);
	return weight;
}

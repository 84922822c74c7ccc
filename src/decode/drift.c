#include "decode/drift.h"

#include "decode/evidence.h"

/* In bits of evidence. */
enum {
	LEAST_EVIDENCE = 14,
	FOR_EXACT_END = 8,
	FOR_RECURRENCE = 4, /* of an unknown id other than 0 */
	FURTHER_CLASS_COST = 4,
};

enum {
	SUSPECTS = 3, /* the bytes after a changed event may decode, wrongly, for a few more */
	LARGEST_CHANGE = 256,
	LONGEST_TRIAL = 256, /* events; enough for all trials to cover the same bytes */
	MOST_FITTING_CLASSES = 32,
};

struct inquiry {
	struct examiner examiner;
	struct drift_scene scene;
	GArray *history; /* of sightings: the events that lead to the error, and that itself */
	struct drift best;
	int best_evidence;
};

/* One change, tried on the events that follow. */
struct trial {
	struct drift drift;
	uint64_t new_id;
	const tsdl_event_class *fitting[MOST_FITTING_CLASSES];
	unsigned fitting_count;
	struct pace pace;
	int evidence;
};

static struct sighting look(struct inquiry *inquiry, uint64_t place)
{
	return examine(&inquiry->examiner, place, 0, inquiry->scene.end);
}

static const struct sighting *history_at(const struct inquiry *inquiry, guint index)
{
	return &g_array_index(inquiry->history, struct sighting, index);
}

/* The decoder keeps no starts, so this finds the earliest place from which events lead there. */
static void trace_history(struct inquiry *inquiry)
{
	struct drift_scene scene = inquiry->scene;
	g_autofree bool *was_tried = g_new0(bool, scene.error - scene.first + 1);
	uint64_t step = MIN(inquiry->examiner.header_alignment, 8), place = UINT64_MAX;

	for (uint64_t start = scene.first; place != scene.error; start += step) {
		g_array_set_size(inquiry->history, 0);
		for (place = MIN(start, scene.error);
		     place < scene.error && !was_tried[place - scene.first];) {
			struct sighting event = look(inquiry, place);

			was_tried[place - scene.first] = true;
			if (event.kind != SIGHTING_EVENT)
				break;
			g_array_append_val(inquiry->history, event);
			place = event.end;
		}
	}
	struct sighting failure = look(inquiry, scene.error);

	g_array_append_val(inquiry->history, failure);
}

static bool is_among(const tsdl_event_class *const *classes, unsigned count,
		     const tsdl_event_class *event_class)
{
	for (unsigned i = 0; i < count; i++)
		if (classes[i] == event_class)
			return true;
	return false;
}

static bool is_changed(const struct trial *trial, const tsdl_event_class *event_class)
{
	return trial->drift.kind == DRIFT_SIZE &&
	       is_among(trial->drift.classes, trial->drift.class_count, event_class);
}

static void note_fit(struct trial *trial, const tsdl_event_class *event_class)
{
	if (event_class && trial->fitting_count < MOST_FITTING_CLASSES &&
	    !is_among(trial->fitting, trial->fitting_count, event_class))
		trial->fitting[trial->fitting_count++] = event_class;
}

static uint64_t moved(uint64_t place, int bytes)
{
	return place + (uint64_t)(8 * (int64_t)bytes);
}

static bool ends_content(const struct inquiry *inquiry, uint64_t place)
{
	return inquiry->scene.ends_content && place <= inquiry->scene.end &&
	       inquiry->scene.end - place < 8;
}

/* What the trial makes of a place. Its event ends where the trial has it end. */
struct next_event {
	bool is_sound;
	int evidence;
	struct sighting event;
	struct pace pace;
};

static struct next_event read_changed(struct inquiry *inquiry, const struct trial *trial,
				      uint64_t place)
{
	struct next_event next = { .pace = trial->pace };
	struct sighting *event = &next.event;

	if (ends_content(inquiry, place))
		return (struct next_event){ .evidence = FOR_EXACT_END };
	if (place >= inquiry->scene.end)
		return next;
	*event = look(inquiry, place);
	if (event->kind == SIGHTING_UNKNOWN_ID && trial->drift.kind == DRIFT_NEW_EVENT &&
	    event->id == trial->new_id) {
		event->evidence = event->id ? FOR_RECURRENCE : 0;
		event->end = moved(event->header_end, trial->drift.bytes);
	} else if (event->event_class && event->kind != SIGHTING_NONSENSE &&
		   is_changed(trial, event->event_class)) {
		event->end = moved(event->end, trial->drift.bytes);
	} else if (event->kind != SIGHTING_EVENT) {
		return next;
	}
	struct weight weight = pace_weigh(&next.pace, event);

	next.is_sound = event->end > event->start && event->end <= inquiry->scene.end &&
			!event->is_filler && !weight.is_refuted;
	next.evidence = next.is_sound ? weight.evidence : 0;
	return next;
}

/* Classes that share a header or a member change alike. */
static struct next_event read_after(struct inquiry *inquiry, struct trial *trial,
				    const struct sighting *last)
{
	struct drift *drift = &trial->drift;
	struct next_event next = read_changed(inquiry, trial, last->end);
	uint64_t other_end = moved(last->end, drift->bytes);

	if (is_changed(trial, last->event_class) ||
	    is_among(trial->fitting, trial->fitting_count, last->event_class))
		return next;
	if (drift->kind == DRIFT_SIZE && drift->class_count < MOST_DRIFTED_CLASSES &&
	    other_end > last->start) {
		drift->classes[drift->class_count++] = last->event_class;

		struct next_event other = read_changed(inquiry, trial, other_end);

		if (other.evidence - FURTHER_CLASS_COST > MAX(next.evidence, 0)) {
			other.evidence -= FURTHER_CLASS_COST;
			return other;
		}
		drift->class_count--;
	}
	if (next.is_sound)
		note_fit(trial, last->event_class);
	return next;
}

/* `trial` has passed an event that ends at `place`. */
static void run_trial(struct inquiry *inquiry, struct trial trial, uint64_t place)
{
	struct next_event next = read_changed(inquiry, &trial, place);
	bool passes_error = false;
	int gained = 0;

	for (unsigned count = 0; count < LONGEST_TRIAL && gained + next.evidence > 0; count++) {
		gained += next.evidence;
		passes_error |=
			next.is_sound ? next.event.end > inquiry->scene.error : next.evidence > 0;
		if (!next.is_sound)
			break;
		trial.pace = next.pace;
		next = read_after(inquiry, &trial, &next.event);
	}
	if (!passes_error || trial.evidence + gained <= inquiry->best_evidence)
		return;
	/* Where headers have no time, a few more events are all the evidence there can be. */
	if (gained < (trial.pace.has_clock ? LEAST_EVIDENCE : FOR_EXACT_END))
		return;
	inquiry->best_evidence = trial.evidence + gained;
	inquiry->best = trial.drift;
	inquiry->best.others_fit = trial.fitting_count;
}

static bool is_text(const struct inquiry *inquiry, uint64_t place, int size)
{
	const uint8_t *bytes =
		window_at(inquiry->examiner.source, inquiry->examiner.origin + place / 8);

	return size >= SHORTEST_CONSOLE_TEXT && ascii_text_length(bytes, size) == (size_t)size;
}

static void try_size(struct inquiry *inquiry, struct trial trial, const struct sighting *suspect,
		     int bytes)
{
	uint64_t end = moved(suspect->end, bytes);

	if (end <= suspect->start || end > inquiry->scene.end)
		return;
	trial.drift =
		(struct drift){ DRIFT_SIZE, bytes, { suspect->event_class }, .class_count = 1 };
	if (!is_among(trial.fitting, trial.fitting_count, suspect->event_class))
		run_trial(inquiry, trial, end);
	/* If the class does not come again, a change is likelier, unless a console has printed. */
	trial.drift.kind = DRIFT_ONCE;
	trial.evidence += is_text(inquiry, suspect->end, bytes) ? 1 : -1;
	run_trial(inquiry, trial, end);
}

static void try_new_event(struct inquiry *inquiry, struct trial trial,
			  const struct sighting *failure)
{
	trial.evidence += pace_weigh(&trial.pace, failure).evidence;
	trial.new_id = failure->id;
	for (int bytes = 0; bytes <= LARGEST_CHANGE; bytes++) {
		trial.drift = (struct drift){ .kind = DRIFT_NEW_EVENT, .bytes = bytes };
		run_trial(inquiry, trial, moved(failure->header_end, bytes));
	}
}

/* Of changes that do equally well, the earliest and smallest wins. */
static void try_changes(struct inquiry *inquiry)
{
	struct trial trial = { .pace = pace_of_any_speed() };
	guint count = inquiry->history->len;

	for (guint i = 0; i < count; i++) {
		const struct sighting *event = history_at(inquiry, i);

		if (event->kind == SIGHTING_UNKNOWN_ID)
			try_new_event(inquiry, trial, event);
		if (!event->event_class || event->kind == SIGHTING_NONSENSE)
			break;
		trial.evidence += pace_weigh(&trial.pace, event).evidence;
		for (int bytes = 1; i + SUSPECTS + 1 >= count && bytes <= LARGEST_CHANGE; bytes++) {
			try_size(inquiry, trial, event, bytes);
			try_size(inquiry, trial, event, -bytes);
		}
		note_fit(&trial, event->event_class);
	}
}

/* If only one class is seen, a change to that is as good a guess, and likelier. */
static void try_headers(struct inquiry *inquiry, const tsdl_packet *packet,
			const struct byte_source *source)
{
	struct header_drift found = drift_find_header(packet, source, inquiry->scene);

	if (found.change.kind != HEADER_AS_DECLARED && found.evidence >= inquiry->best_evidence &&
	    (found.has_several_classes || inquiry->best.kind != DRIFT_SIZE))
		inquiry->best = (struct drift){ DRIFT_HEADER, found.bytes, .header = found.change };
}

struct drift drift_find(const tsdl_packet *packet, const struct byte_source *source,
			struct drift_scene scene)
{
	struct inquiry inquiry = { .scene = scene, .best_evidence = INT_MIN };
	g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(struct sighting));

	inquiry.history = history;
	examiner_init(&inquiry.examiner, packet, source);
	trace_history(&inquiry);
	/* Before the first event of a capture there may be anything. */
	if (packet->size != NO_SIZE || scene.error > packet->header_end)
		try_changes(&inquiry);
	try_headers(&inquiry, packet, source);
	if (history->len > 1)
		inquiry.best.previous = history_at(&inquiry, history->len - 2)->event_class;
	examiner_clear(&inquiry.examiner);
	return inquiry.best;
}

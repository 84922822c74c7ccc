/* Turns each event into an instant, or into the beginning or the end of a slice. */
#include "base/arithmetic.h"
#include "base/digits.h"
#include "export/escape.h"
#include "export/json_value.h"
#include "export/tables/cells.h"
#include "export/tables/pass.h"
#include "export/timeline/pairing.h"
#include "export/timeline/threads.h"

enum {
	SECOND = 1000000000,
	/* Between events that have no time at all. */
	UNTIMED_STEP = 1000,
	/* How far down a track's open slices an end looks for its beginning. */
	DEEPEST_SEARCH = 4096
};

struct event_plan {
	const tsdl_event_class *event_class;
	struct clues clues;
	struct slice_role role;
	size_t known_class_count; /* when the role was found */
};

/* The time of a stream without a clock. */
struct stopwatch {
	uint64_t time;
	bool has_read_field;
};

struct origin {
	bool is_set;
	int64_t time;
};

struct chrome {
	tsdl_reader *reader;
	struct timeline timeline;
	struct threads threads;
	struct pairing pairing;
	size_t known_class_count;
	GPtrArray *plans;       /* by class index */
	GPtrArray *stopwatches; /* by stream index */
	struct origin clock_origin, field_origin;
	bool has_warned_of_time;
	int64_t last_time;
	struct buffer text, value;
};

static void learn_classes(struct chrome *chrome)
{
	while (chrome->known_class_count < tsdl_reader_event_class_count(chrome->reader)) {
		const tsdl_event_class *event_class =
			tsdl_reader_event_class(chrome->reader, chrome->known_class_count++);

		if (tsdl_reader_selects(chrome->reader, event_class))
			pairing_add_class(&chrome->pairing, event_class);
	}
}

static const struct event_plan *obtain_plan(struct chrome *chrome,
					    const tsdl_event_class *event_class)
{
	struct event_plan **plan = (struct event_plan **)slot_at(chrome->plans, event_class->index);

	if (!*plan) {
		*plan = g_new(struct event_plan, 1);
		**plan = (struct event_plan){ .event_class = event_class,
					      .clues = find_clues(event_class) };
	}
	/* Metadata that arrives while reading may bring a partner. */
	if ((*plan)->known_class_count != tsdl_reader_event_class_count(chrome->reader)) {
		learn_classes(chrome);
		(*plan)->role = pairing_find_role(&chrome->pairing, event_class);
		(*plan)->known_class_count = chrome->known_class_count;
	}
	return *plan;
}

/* The first time decides: if it is too large to stay exact, all count from a second before it. */
static int64_t relative_time(struct origin *origin, int64_t time)
{
	int64_t relative;

	if (!origin->is_set && (time < 0 || time >= LONGEST_EXACT_TIME))
		origin->time = (MAX(time / SECOND, INT64_MIN / SECOND + 1) - (time % SECOND <= 0)) *
			       SECOND;
	origin->is_set = true;
	if (__builtin_sub_overflow(time, origin->time, &relative))
		return time < 0 ? INT64_MIN : INT64_MAX;
	return relative;
}

static void warn_of_time(struct chrome *chrome, const tsdl_event *event, bool has_field)
{
	if (chrome->has_warned_of_time)
		return;
	chrome->has_warned_of_time = true;
	warn_observer(chrome->reader,
		      diagnostic_new(CHECK_EXPORT_CHANGED,
				     tsdl_packet_file(tsdl_event_packet(event)),
				     "events have no time, so the timeline %s",
				     has_field ? "takes their timestamp field for nanoseconds"
					       : "shows their order, one to a microsecond"));
}

static int64_t invent_time(struct chrome *chrome, const struct clue *clue, const tsdl_event *event)
{
	size_t stream = tsdl_stream_index(tsdl_packet_stream(tsdl_event_packet(event)));
	struct stopwatch **slot = (struct stopwatch **)slot_at(chrome->stopwatches, stream);
	struct stopwatch *watch = *slot = *slot ? *slot : g_new0(struct stopwatch, 1);
	uint64_t value;

	warn_of_time(chrome, event, clue->type);
	if (clue_number(clue, event, &value)) {
		uint64_t mask = low_mask(clue->type->bits ? clue->type->bits : 64);

		/* A narrow field wraps. */
		watch->time = watch->has_read_field ? watch->time + ((value - watch->time) & mask)
						    : value;
		watch->has_read_field = true;
	} else if (!watch->has_read_field) {
		watch->time += UNTIMED_STEP;
		return (int64_t)watch->time;
	}
	return relative_time(&chrome->field_origin, (int64_t)watch->time);
}

static bool survives_double(const char *digits, size_t length)
{
	static const char most[] = "9007199254740992";

	return length < sizeof most - 1 ||
	       (length == sizeof most - 1 && memcmp(digits, most, length) <= 0);
}

static size_t json_string_length(const char *text)
{
	size_t length = 1;

	while (text[length] != '"')
		length += text[length] == '\\' ? 2 : 1;
	return length + 1;
}

/* Copies JSON, and quotes the integers that JavaScript would round, such as kernel addresses. */
static void put_exact_json(struct buffer *out, const char *text, size_t length)
{
	for (const char *end = text + length; text < end;) {
		size_t size = *text == '"' ? json_string_length(text) : 1;
		bool is_integer = *text == '-' || g_ascii_isdigit(*text);
		bool is_negative = *text == '-';

		for (bool is_number = is_integer; is_number && text + size < end;
		     size += is_number) {
			is_number = g_ascii_isdigit(text[size]) || strchr(".eE+-", text[size]);
			is_integer &= !is_number || g_ascii_isdigit(text[size]);
		}
		if (is_integer && !survives_double(text + is_negative, size - is_negative))
			put_json_string(out, text, size);
		else
			buffer_put(out, text, size);
		text += size;
	}
}

static void put_argument_value(struct chrome *chrome, const tsdl_field *field)
{
	if (field->kind == TSDL_KIND_STRING || (field->type->bits && field->type->bits <= 32)) {
		put_json_value(&chrome->text, field);
		return;
	}
	put_json_value(buffer_reuse(&chrome->value), field);
	if (!chrome->value.errno_value)
		put_exact_json(&chrome->text, chrome->value.begin, buffer_size(&chrome->value));
}

/* The payload's members go by their own names, and the others by their paths. */
static void put_arguments(struct chrome *chrome, const tsdl_event *event, const char *prefix)
{
	struct buffer *out = &chrome->text;

	for (int scope = TSDL_SCOPE_PAYLOAD; scope >= FIRST_SHOWN_SCOPE; scope--) {
		tsdl_field root = tsdl_event_scope(event, scope);

		for (tsdl_field field = tsdl_field_child(&root, 0); field.type;
		     tsdl_field_next(&root, &field)) {
			if (type_is_only_roles(field.type))
				continue;
			buffer_puts(out, buffer_size(out) && out->next[-1] == '{' ? "\"" : ",\"");
			buffer_puts(out, prefix);
			if (scope != TSDL_SCOPE_PAYLOAD) {
				buffer_puts(out, tsdl_scope_name(scope));
				buffer_putc(out, '.');
			}
			put_escaped(out, field.name, strlen(field.name), ESCAPE_JSON);
			buffer_puts(out, "\":");
			put_argument_value(chrome, &field);
		}
	}
}

static void put_key_text(struct buffer *out, const tsdl_field *key)
{
	size_t length;

	if (key->kind == TSDL_KIND_STRING) {
		const char *text = tsdl_field_string(key, &length);

		buffer_put(out, text, length);
	} else if (!key->type->is_enumeration) {
		buffer_puts(out, "0x");
		out->next = put_hexadecimal(buffer_reserve(out, DIGITS_ROOM), tsdl_field_uint(key));
	} else if (!put_labels(out, key)) {
		put_decimal(out, key);
	}
}

static struct description describe(struct chrome *chrome, const struct event_plan *plan,
				   const tsdl_event *event, bool is_slice)
{
	const char *name = class_name(plan->event_class);
	const char *colon = strchr(name, ':');
	struct buffer *title = buffer_reuse(&chrome->value);
	struct buffer *out = buffer_reuse(&chrome->text);

	buffer_puts(title, is_slice ? plan->role.stem : name);
	if (is_slice && plan->role.shows_key) {
		tsdl_field key = clue_field(&plan->role.key, event);

		if (buffer_size(title))
			buffer_putc(title, ' ');
		put_key_text(title, &key);
	}
	if (!buffer_size(title))
		buffer_puts(title, *name ? name : "(unnamed)");
	buffer_puts(out, "\"name\":");
	put_json_string(out, title->begin, buffer_size(title));
	buffer_puts(out, ",\"cat\":");
	if (colon && colon != name)
		put_json_string(out, name, colon - name);
	else
		buffer_puts(out, "\"event\"");
	buffer_puts(out, ",\"args\":{");
	put_arguments(chrome, event, "");
	return description_in(out);
}

/* A hash, if it is text. */
static uint64_t read_key(const struct clue *key, const tsdl_event *event)
{
	uint64_t value = 0;
	size_t length;

	if (!key->type || key->type->kind != TSDL_KIND_STRING) {
		clue_number(key, event, &value);
		return value;
	}
	const char *text = clue_text(key, event, &length);

	for (size_t i = 0; i < length; i++)
		value = (value ^ (uint8_t)text[i]) * UINT64_C(0x100000001B3);
	return value;
}

/* Ends the innermost slice of the same pair and key, if there is one. */
static bool end_slice(struct chrome *chrome, const struct event_plan *plan, const tsdl_event *event,
		      struct track *track, int64_t time)
{
	uint64_t key = read_key(&plan->role.key, event);
	size_t count = open_count(track);

	for (size_t depth = 1; depth <= MIN(count, DEEPEST_SEARCH); depth++) {
		const struct open_slice *slice = open_at(track, count - depth);
		const struct slice_role *begin = slice->opener;

		if (!roles_are_paired(begin, &plan->role) ||
		    (begin->key.type && plan->role.key.type &&
		     begin->shows_key == plan->role.shows_key && slice->key != key))
			continue;
		buffer_reuse(&chrome->text);
		put_arguments(chrome, event, "end.");
		timeline_close(&chrome->timeline, track, count - depth, time,
			       description_in(&chrome->text));
		return true;
	}
	return false;
}

static bool is_sound(struct chrome *chrome)
{
	struct buffer *out = &chrome->timeline.out;

	if (!out->errno_value)
		out->errno_value = MAX(chrome->text.errno_value, chrome->value.errno_value);
	return !out->errno_value;
}

static bool has_coarse_clock(const tsdl_event_class *event_class)
{
	const tsdl_clock *clock = event_class->stream_class->clock;

	return !clock || clock->frequency < SECOND;
}

static bool take_event(void *data, const tsdl_event *event)
{
	struct chrome *chrome = data;
	const struct event_plan *plan = obtain_plan(chrome, tsdl_event_get_class(event));
	int64_t time;

	time = tsdl_event_time(event, &time) ? relative_time(&chrome->clock_origin, time)
					     : invent_time(chrome, &plan->clues.time, event);
	chrome->last_time = MAX(chrome->last_time, time);

	struct track *track = threads_place(&chrome->threads, &plan->clues, event, time);
	bool has_ended = *plan->role.ends && end_slice(chrome, plan, event, track, time);

	if (*plan->role.begins)
		timeline_open(&chrome->timeline, track,
			      (struct open_slice){
				      .opener = &plan->role,
				      .key = read_key(&plan->role.key, event),
				      .begin = time,
				      .may_touch = *plan->role.ends ||
						   has_coarse_clock(plan->event_class),
				      .description = describe(chrome, plan, event, true),
			      });
	else if (!has_ended)
		timeline_instant(&chrome->timeline, track, time,
				 describe(chrome, plan, event, false));
	return is_sound(chrome);
}

static bool flush(void *data)
{
	struct chrome *chrome = data;

	buffer_flush(&chrome->timeline.out);
	return is_sound(chrome);
}

static void warn_of_unknown_names(struct chrome *chrome)
{
	learn_classes(chrome);
	for (size_t i = 0; i < 2 * chrome->pairing.pair_count; i++) {
		const tsdl_slice_pair *pair = &chrome->pairing.pairs[i / 2];
		const char *glob = i % 2 ? pair->end : pair->begin;

		if (!pairing_knows(&chrome->pairing, glob))
			warn_observer(
				chrome->reader,
				diagnostic_new(CHECK_EXPORT_CHANGED, NULL,
					       "no selected event matches '%s' of the slice %s=%s",
					       glob, pair->begin, pair->end));
	}
}

static bool import_options(tsdl_chrome_options *options, const tsdl_chrome_options *given,
			   tsdl_error **error)
{
	if (!options_import(options, sizeof *options, given, error))
		return false;
	for (size_t i = 0; i < options->pair_count; i++)
		if (!options->pairs || !options->pairs[i].begin || !options->pairs[i].end)
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "a slice needs the names of its beginning and its end");
	return true;
}

bool tsdl_export_chrome(tsdl_reader *reader, const tsdl_chrome_options *options,
			const tsdl_sink *sink, tsdl_error **error)
{
	tsdl_chrome_options chosen;

	if (!import_options(&chosen, options, error))
		return false;
	g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) stopwatches = g_ptr_array_new_with_free_func(g_free);
	struct chrome chrome = { .reader = reader, .plans = plans, .stopwatches = stopwatches };
	tsdl_error *failure = NULL;

	timeline_begin(&chrome.timeline, sink);
	threads_init(&chrome.threads, &chrome.timeline);
	pairing_init(&chrome.pairing, chosen.pairs, chosen.pair_count);
	buffer_init(&chrome.text, NULL, 0);
	buffer_init(&chrome.value, NULL, 0);

	tsdl_error *damage = run_pass(reader, &(struct pass){ take_event, flush, &chrome });

	warn_of_unknown_names(&chrome);
	timeline_end(&chrome.timeline, chrome.last_time,
		     chrome.clock_origin.is_set ? chrome.clock_origin.time
						: chrome.field_origin.time);
	buffer_finish(&chrome.timeline.out, &failure);
	buffer_clear(&chrome.timeline.out);
	buffer_clear(&chrome.text);
	buffer_clear(&chrome.value);
	pairing_clear(&chrome.pairing);
	threads_clear(&chrome.threads);
	return end_pass(failure, damage, error);
}

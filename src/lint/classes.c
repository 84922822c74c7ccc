/* The checks of clocks, stream classes and event classes. */
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "lint/linter.h"

static void check_clock(struct linter *linter, const tsdl_clock *clock)
{
	const double seconds_per_year = 31556952, most_seconds = (double)INT64_MAX / 1e9;
	double cycle_seconds = (double)clock->offset_cycles / (double)clock->frequency;
	double seconds = (double)clock->offset_seconds +
			 (clock->offset_cycles_is_negative ? -cycle_seconds : cycle_seconds);

	if (fabs(seconds) > most_seconds)
		lint_report(linter, CLOCK_OFFSET, span_first_word(linter->source, clock->span),
			    "the offset of clock '%s' is %" PRIu64
			    " years, and times reach only 292",
			    clock->id, (uint64_t)(fabs(seconds) / seconds_per_year));
}

/* The bits of the widest field that has the role, or 0. `widths` holds those known, plus 1. */
static unsigned widest(GHashTable *widths, const tsdl_type *type, tsdl_role role)
{
	if (!type || !(type->content & HOLDS_ROLE))
		return 0;
	if (type->roles & role)
		return type->bits ? type->bits : 64;

	unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(widths, type));

	if (known)
		return known - 1;

	unsigned bits = widest(widths, type->element, role);

	for (size_t i = 0; i < type->member_count; i++) {
		unsigned inner = widest(widths, type->members[i].type, role);

		bits = MAX(bits, inner);
	}
	g_hash_table_insert(widths, (void *)type, GUINT_TO_POINTER(bits + 1));
	return bits;
}

static void check_id(struct linter *linter, uint64_t id, unsigned bits, tsdl_span span,
		     const char *header)
{
	if (bits && id > low_mask(bits))
		lint_report(linter, ID_TOO_LARGE, span_first_word(linter->source, span),
			    "the id %" PRIu64
			    " does not fit in the %u bits that the %s header has for it",
			    id, bits, header);
}

static void check_stream_ids(struct linter *linter)
{
	const tsdl_metadata *metadata = linter->metadata;
	g_autoptr(GHashTable) widths = g_hash_table_new(NULL, NULL);
	unsigned bits = widest(widths, metadata->packet_header, TSDL_ROLE_STREAM_CLASS_ID);

	for (unsigned i = 0; i < metadata->stream_classes->len; i++) {
		const tsdl_stream_class *stream_class = metadata->stream_classes->pdata[i];

		check_id(linter, stream_class->id, bits, stream_class->span, "packet");
	}
}

static bool is_empty(const tsdl_event_class *event_class)
{
	for (int scope = TSDL_SCOPE_EVENT_HEADER; scope < SCOPE_COUNT; scope++) {
		const tsdl_type *root =
			model_root(NULL, event_class->stream_class, event_class, (tsdl_scope)scope);

		if (root && (!root->is_static || root->size))
			return false;
	}
	return true;
}

static void check_events(struct linter *linter)
{
	const GPtrArray *events = linter->metadata->event_classes;
	g_autoptr(GHashTable) widths = g_hash_table_new(NULL, NULL);
	/* An error may have cost an event its fields. */
	bool is_whole = tsdl_metadata_is_usable(linter->metadata);

	for (unsigned i = 0; i < events->len; i++) {
		const tsdl_event_class *event_class = events->pdata[i];
		const tsdl_stream_class *stream_class = event_class->stream_class;
		unsigned bits =
			widest(widths, stream_class->event_header, TSDL_ROLE_EVENT_CLASS_ID);

		check_id(linter, event_class->id, bits, event_class->span, "event");
		if (is_whole && is_empty(event_class))
			lint_report(linter, EMPTY_EVENT,
				    span_first_word(linter->source, event_class->span),
				    "this event occupies no bits, so a stream cannot hold it");
	}
}

static guint hash_name(const void *key)
{
	const tsdl_event_class *event_class = key;
	const struct identity *identity = &event_class->identity;

	return g_direct_hash(event_class->stream_class) + 31 * g_str_hash(identity->name) +
	       (identity->namespace ? g_str_hash(identity->namespace) : 0);
}

static gboolean has_same_name(const void *a, const void *b)
{
	const tsdl_event_class *first = a, *second = b;

	return first->stream_class == second->stream_class &&
	       strcmp(first->identity.name, second->identity.name) == 0 &&
	       g_strcmp0(first->identity.namespace, second->identity.namespace) == 0;
}

static void check_event_names(struct linter *linter)
{
	const GPtrArray *events = linter->metadata->event_classes;
	const tsdl_attribute *tracer = attribute_find(linter->metadata->environment, "tracer_name");

	/* LTTng declares a tracepoint again for each of its versions and log levels. */
	if (tracer && tracer->text && g_str_has_prefix(tracer->text, "lttng"))
		return;

	g_autoptr(GHashTable) named = g_hash_table_new(hash_name, has_same_name);

	for (unsigned i = 0; i < events->len; i++) {
		const tsdl_event_class *event_class = events->pdata[i];

		if (!event_class->identity.name)
			continue;

		const tsdl_event_class *first = g_hash_table_lookup(named, event_class);

		if (!first) {
			g_hash_table_add(named, (void *)event_class);
			continue;
		}
		diagnostic_add_note(lint_report(linter, REPEATED_EVENT_NAME,
						span_first_word(linter->source, event_class->span),
						"the events %" PRIu64 " and %" PRIu64
						" are both named '%s'",
						first->id, event_class->id, first->identity.name),
				    linter->source, span_first_word(linter->source, first->span),
				    "the first one is declared here");
	}
}

void lint_classes(struct linter *linter)
{
	for (unsigned i = 0; i < linter->metadata->clocks->len; i++)
		check_clock(linter, linter->metadata->clocks->pdata[i]);
	check_stream_ids(linter);
	check_events(linter);
	check_event_names(linter);
}

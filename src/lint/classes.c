/* The checks of clocks, stream classes and event classes. */
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "lint/linter.h"

/* The first word of a block, which is enough to point at it. */
static tsdl_span head_of(const struct linter *linter, tsdl_span span)
{
	const char *text = linter->source->text + span.begin;

	span.end = MIN(span.end, span.begin + (uint32_t)strcspn(text, " \t\r\n{"));
	return span;
}

static void check_clock(struct linter *linter, const tsdl_clock *clock)
{
	const double seconds_per_year = 31556952, most_seconds = (double)INT64_MAX / 1e9;
	double cycle_seconds = (double)clock->offset_cycles / (double)clock->frequency;
	double seconds = (double)clock->offset_seconds +
			 (clock->offset_cycles_is_negative ? -cycle_seconds : cycle_seconds);

	if (fabs(seconds) > most_seconds)
		lint_report(linter, CLOCK_OFFSET, head_of(linter, clock->span),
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
		lint_report(linter, ID_TOO_LARGE, head_of(linter, span),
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
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	/* An error may have cost a header its id, or an event its fields. */
	bool is_whole = tsdl_metadata_is_usable(linter->metadata);

	for (unsigned i = 0; i < events->len; i++) {
		const tsdl_event_class *event_class = events->pdata[i];
		const tsdl_stream_class *stream_class = event_class->stream_class;
		unsigned bits =
			widest(widths, stream_class->event_header, TSDL_ROLE_EVENT_CLASS_ID);
		unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stream_class)) + 1;

		g_hash_table_insert(counts, (void *)stream_class, GUINT_TO_POINTER(count));
		check_id(linter, event_class->id, bits, event_class->span, "event");
		if (is_whole && !bits && count == 2)
			lint_report(
				linter, MISSING_EVENT_ID, head_of(linter, event_class->span),
				"this is the second event of its stream, whose event header has no "
				"id to tell them apart");
		if (is_whole && is_empty(event_class))
			lint_report(linter, EMPTY_EVENT, head_of(linter, event_class->span),
				    "this event occupies no bits, so a stream cannot hold it");
	}
}

void lint_classes(struct linter *linter)
{
	for (unsigned i = 0; i < linter->metadata->clocks->len; i++)
		check_clock(linter, linter->metadata->clocks->pdata[i]);
	check_stream_ids(linter);
	check_events(linter);
}

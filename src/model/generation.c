#include "model/generation.h"

/* A generation that adds less than this share of the event classes is not worth keeping whole. */
enum {
	WHOLE_SHARE = 4
};

static bool types_agree(GHashTable *proven, const tsdl_type *a, const tsdl_type *b);

static bool ranges_agree(const tsdl_range *a, size_t a_count, const tsdl_range *b, size_t b_count)
{
	return a_count == b_count && (!a_count || memcmp(a, b, a_count * sizeof *a) == 0);
}

static bool parts_agree(GHashTable *proven, const tsdl_type *a, const tsdl_type *b)
{
	for (size_t i = 0; i < a->mapping_count; i++) {
		const tsdl_mapping *first = &a->mappings[i], *second = &b->mappings[i];

		if (strcmp(first->label, second->label) != 0 ||
		    !ranges_agree(first->ranges, first->range_count, second->ranges,
				  second->range_count))
			return false;
	}
	for (size_t i = 0; i < a->member_count; i++) {
		const tsdl_member *first = &a->members[i], *second = &b->members[i];

		if (g_strcmp0(first->declared_name, second->declared_name) != 0 ||
		    first->gap != second->gap ||
		    !ranges_agree(first->ranges, first->range_count, second->ranges,
				  second->range_count) ||
		    !types_agree(proven, first->type, second->type))
			return false;
	}
	return types_agree(proven, a->element, b->element);
}

/* `proven` remembers the pairs found equal, since shared types would be compared without end. */
static bool types_agree(GHashTable *proven, const tsdl_type *a, const tsdl_type *b)
{
	if (!a || !b || g_hash_table_lookup(proven, a) == b)
		return !a == !b;
	bool agree =
		a->kind == b->kind && a->extent == b->extent && a->alignment == b->alignment &&
		a->bits == b->bits && a->exponent_bits == b->exponent_bits &&
		a->byte_order == b->byte_order && a->reverses_bits == b->reverses_bits &&
		a->base == b->base && a->roles == b->roles && a->encoding == b->encoding &&
		a->length == b->length && a->mapping_count == b->mapping_count &&
		a->member_count == b->member_count &&
		g_strcmp0(a->clock ? a->clock->id : NULL, b->clock ? b->clock->id : NULL) == 0 &&
		g_strcmp0(a->reference ? a->reference->text : NULL,
			  b->reference ? b->reference->text : NULL) == 0 &&
		ranges_agree(a->ranges, a->range_count, b->ranges, b->range_count) &&
		parts_agree(proven, a, b);

	if (agree)
		g_hash_table_insert(proven, (void *)a, (void *)b);
	return agree;
}

static bool clocks_agree(const tsdl_clock *a, const tsdl_clock *b, bool any_offset)
{
	if (!a || !b)
		return a == b;
	if (any_offset)
		return a->frequency == b->frequency;
	return a->frequency == b->frequency && a->offset_seconds == b->offset_seconds &&
	       a->offset_cycles == b->offset_cycles &&
	       a->offset_cycles_is_negative == b->offset_cycles_is_negative;
}

const char *const model_naming_entries[] = { "hostname", "domain", "procname", "vpid", NULL };

static bool environments_agree(const tsdl_metadata *a, const tsdl_metadata *b)
{
	for (const char *const *name = model_naming_entries; *name; name++) {
		const tsdl_attribute *first = attribute_find(a->environment, *name);
		const tsdl_attribute *second = attribute_find(b->environment, *name);

		if (!first != !second || (first && (first->integer != second->integer ||
						    g_strcmp0(first->text, second->text) != 0)))
			return false;
	}
	return true;
}

bool model_describes(const tsdl_metadata *whole, const tsdl_metadata *part, bool any_clock_offset)
{
	g_autoptr(GHashTable) proven = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < part->stream_classes->len; i++) {
		const tsdl_stream_class *a = part->stream_classes->pdata[i];
		const tsdl_stream_class *b = model_find_stream_class(whole, a->id);

		if (!a->is_implicit &&
		    (!b || !clocks_agree(a->clock, b->clock, any_clock_offset) ||
		     !types_agree(proven, a->packet_context, b->packet_context) ||
		     !types_agree(proven, a->event_header, b->event_header) ||
		     !types_agree(proven, a->common_context, b->common_context)))
			return false;
	}
	for (guint i = 0; i < part->event_classes->len; i++) {
		const tsdl_event_class *a = part->event_classes->pdata[i];
		const tsdl_event_class *b =
			model_find_event_class(whole, a->stream_class->id, a->id);

		if (!b || a->stream_class->is_implicit != b->stream_class->is_implicit ||
		    g_strcmp0(a->identity.name, b->identity.name) != 0 ||
		    !types_agree(proven, a->context, b->context) ||
		    !types_agree(proven, a->payload, b->payload))
			return false;
	}
	return types_agree(proven, part->packet_header, whole->packet_header) &&
	       environments_agree(whole, part);
}

/* Returns whether `fresh` has none of its own left. */
static bool share_stream_classes(tsdl_metadata *fresh, const tsdl_metadata *last)
{
	bool shares_all = true;

	for (guint i = 0; i < fresh->stream_classes->len; i++) {
		const tsdl_stream_class *own = fresh->stream_classes->pdata[i];
		tsdl_stream_class *old =
			(tsdl_stream_class *)model_find_stream_class(last, own->id);

		if (old && (!old->is_implicit || own->is_implicit)) {
			fresh->stream_classes->pdata[i] = old;
			g_hash_table_replace(fresh->stream_classes_by_id, &old->id, old);
		} else {
			shares_all = false;
		}
	}
	return shares_all;
}

/*
 * Each generation holds the whole text and all types again. So that they do not pile up, the few
 * classes that one adds are copied to a small keeper, on which the later generations then depend.
 */
static tsdl_metadata *link_to(tsdl_metadata *fresh, tsdl_metadata *last)
{
	guint count = fresh->event_classes->len;
	bool needs_keeper = share_stream_classes(fresh, last) &&
			    count - MIN(last->event_classes->len, count) < count / WHOLE_SHARE;

	fresh->previous = tsdl_metadata_ref(last->has_keeper ? last->previous : last);
	if (!needs_keeper)
		return NULL;
	tsdl_metadata *keeper = model_new("", "", 0);

	keeper->previous = fresh->previous;
	fresh->previous = keeper;
	fresh->has_keeper = true;
	return keeper;
}

void model_continue(tsdl_metadata *fresh, tsdl_metadata *last, GPtrArray *numbered)
{
	tsdl_metadata *keeper = last ? link_to(fresh, last) : NULL;
	g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < fresh->event_classes->len; i++) {
		tsdl_event_class *own = fresh->event_classes->pdata[i];
		tsdl_event_class *kept = last ? (tsdl_event_class *)model_find_event_class(
							last, own->stream_class->id, own->id)
					      : NULL;

		if (!kept) {
			own->stream_class = model_find_stream_class(fresh, own->stream_class->id);
			own->index = numbered->len;
			kept = keeper ? event_class_copy(&keeper->arena, copies, own) : own;
			g_ptr_array_add(numbered, kept);
		}
		if (kept != own) {
			fresh->event_classes->pdata[i] = kept;
			g_hash_table_add(fresh->event_classes_by_id, kept);
		}
	}
}

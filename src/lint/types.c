/* The checks of single types. */
#include <stdlib.h>

#include "base/arithmetic.h"
#include "lint/linter.h"

struct walk {
	struct linter *linter;
	GHashTable *visited; /* types, and the mappings that their copies share */
	GHashTable *said;    /* each copy of a type has the same spans: check and offset */
};

static bool is_new(struct walk *walk, enum check check, tsdl_span span)
{
	gint64 key = (gint64)check << 32 | span.begin;

	return g_hash_table_add(walk->said, g_memdup2(&key, sizeof key));
}

static const char *name_of(const tsdl_member *member)
{
	return member->declared_name ? member->declared_name : "";
}

/* A label, or an option of a variant. */
static tsdl_mapping owner_of(const tsdl_type *type, uint32_t index)
{
	if (type->kind != TSDL_KIND_VARIANT)
		return type->mappings[index];
	return (tsdl_mapping){ .label = name_of(&type->members[index]),
			       .span = type->members[index].span };
}

static void report_overlap(struct walk *walk, const tsdl_type *type, uint32_t one, uint32_t other,
			   uint64_t key)
{
	tsdl_mapping first = owner_of(type, MIN(one, other)),
		     second = owner_of(type, MAX(one, other));
	bool is_signed = type->kind == TSDL_KIND_SIGNED || type->has_signed_ranges;
	uint64_t value = range_key(key, is_signed);
	bool is_negative = is_signed && (int64_t)value < 0;

	if (!is_new(walk, CHECK_OVERLAPPING_RANGES, second.span))
		return;
	diagnostic_add_note(
		lint_report(walk->linter, OVERLAPPING_RANGES, second.span,
			    "'%s' shares the value %s%" PRIu64 " with '%.200s'%s", second.label,
			    is_negative ? "-" : "", is_negative ? 0 - value : value, first.label,
			    type->kind == TSDL_KIND_VARIANT ? ", so that option is chosen for it"
							    : ""),
		walk->linter->source, first.span, "'%.200s' is declared here", first.label);
}

static int compare_outer_first(const void *a, const void *b)
{
	const struct indexed_range *first = a, *second = b;

	if (first->lower != second->lower)
		return first->lower < second->lower ? -1 : 1;
	if (first->upper != second->upper)
		return first->upper > second->upper ? -1 : 1;
	return (first->owner > second->owner) - (first->owner < second->owner);
}

/*
 * A range inside a wider one names a special case, as 404 does among 400 to 499, and matters only
 * where both choose options. Ranges that cross or are equal are reported at their enumeration.
 */
static void check_overlaps(struct walk *walk, const tsdl_type *type)
{
	size_t count = type->by_value.count, depth = 0;

	if (count < 2)
		return;
	/* Its start doubles as the stack of the ranges around the current one. */
	g_autofree struct indexed_range *ranges =
		g_memdup2(type->by_value.ranges, count * sizeof *ranges);

	qsort(ranges, count, sizeof *ranges, compare_outer_first);
	for (size_t i = 0; i < count; i++) {
		struct indexed_range range = ranges[i];

		while (depth && ranges[depth - 1].upper < range.lower)
			depth--;
		if (depth && ranges[depth - 1].owner != range.owner) {
			const struct indexed_range *outer = &ranges[depth - 1];
			bool is_inside =
				range.upper < outer->upper ||
				(range.upper == outer->upper && range.lower > outer->lower);

			if (is_inside == (type->kind == TSDL_KIND_VARIANT))
				report_overlap(walk, type, outer->owner, range.owner, range.lower);
		}
		ranges[depth++] = range;
	}
}

static bool chooses_option(const tsdl_type *variant, const tsdl_mapping *mapping)
{
	return !mapping->range_count || type_choose(variant, mapping->ranges[0].lower) != NO_OWNER;
}

static bool has_idle_option(const tsdl_type *variant)
{
	for (size_t i = 0; i < variant->member_count; i++)
		if (!variant->members[i].range_count)
			return true;
	return false;
}

static void check_labels(struct walk *walk, const tsdl_type *variant)
{
	const tsdl_reference *reference = variant->reference;
	const tsdl_type *tag = reference ? reference->target : NULL;

	/* A slip in one name leaves both an option and a label alone, and is reported once. */
	if (!tag || !kind_is_integer(tag->kind) || !variant->member_count ||
	    has_idle_option(variant))
		return;
	for (size_t i = 0; i < tag->mapping_count; i++) {
		const tsdl_mapping *mapping = &tag->mappings[i];

		if (chooses_option(variant, mapping))
			continue;
		if (is_new(walk, CHECK_LABEL_WITHOUT_OPTION, reference->span))
			diagnostic_add_note(
				lint_report(walk->linter, LABEL_WITHOUT_OPTION, reference->span,
					    "this variant has no option for the label '%s'",
					    mapping->label),
				walk->linter->source, mapping->span, "the label is declared here");
		return;
	}
}

static void check_names(struct walk *walk, const tsdl_type *type)
{
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		const tsdl_member *rival =
			*name_of(member) == '_' && member->name == member->declared_name
				? type_find_declared(type, member->name + 1)
				: NULL;

		if (rival && is_new(walk, CHECK_NAME_CLASH, member->span))
			diagnostic_add_note(
				lint_report(walk->linter, NAME_CLASH, member->span,
					    "without its underscore, '%s' is named like "
					    "another member, so it keeps it",
					    member->name),
				walk->linter->source, rival->span, "'%s' is declared here",
				rival->declared_name);
	}
}

/* The number with which a type starts or ends, if that is certain. */
static const tsdl_type *edge_of(const tsdl_type *type, bool is_end)
{
	for (;;) {
		if (type->kind == TSDL_KIND_ARRAY && type->length)
			type = type->element;
		else if (type->kind == TSDL_KIND_STRUCT && type->member_count)
			type = type->members[is_end ? type->member_count - 1 : 0].type;
		else
			return kind_is_number(type->kind) ? type : NULL;
	}
}

static const char *order_name(const tsdl_type *type)
{
	return type->byte_order == TSDL_BIG_ENDIAN ? "big-endian" : "little-endian";
}

static void check_byte_orders(struct walk *walk, const tsdl_type *type)
{
	const tsdl_type *last = NULL;
	uint64_t bit = 0; /* within its byte */

	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		uint64_t start = align_up(bit + member->gap, member->type->alignment);
		const tsdl_type *first = start < 8 && start ? edge_of(member->type, false) : NULL;

		if (first && last && first->byte_order != last->byte_order &&
		    is_new(walk, CHECK_BYTE_ORDER_CHANGE, member->span))
			lint_report(walk->linter, BYTE_ORDER_CHANGE, member->span,
				    "'%s' is %s, but starts %" PRIu64
				    " bits into a byte that a %s field began",
				    name_of(member), order_name(first), start, order_name(last));
		bit = member->type->is_static ? (start + member->type->size) % 8 : 0;
		last = bit ? edge_of(member->type, true) : NULL;
	}
}

static void check_type(void *data, const tsdl_type *type)
{
	struct walk *walk = data;

	if (!type || (!kind_is_compound(type->kind) && !type->mapping_count) ||
	    !g_hash_table_add(walk->visited,
			      type->mapping_count ? (void *)type->mappings : (void *)type))
		return;
	if (kind_is_integer(type->kind) ||
	    (type->kind == TSDL_KIND_VARIANT && walk->linter->metadata->format == TSDL_FORMAT_CTF1))
		check_overlaps(walk, type);
	if (type->kind == TSDL_KIND_VARIANT)
		check_labels(walk, type);
	if (type->kind == TSDL_KIND_STRUCT && (type->content & HOLDS_ODD_START))
		check_byte_orders(walk, type);
	if (walk->linter->metadata->format == TSDL_FORMAT_CTF1)
		check_names(walk, type);
	check_type(walk, type->element);
	for (size_t i = 0; i < type->member_count; i++)
		check_type(walk, type->members[i].type);
}

void each_root_type(const tsdl_metadata *metadata, void (*visit)(void *data, const tsdl_type *type),
		    void *data)
{
	visit(data, metadata->packet_header);
	for (unsigned i = 0; i < metadata->stream_classes->len; i++) {
		const tsdl_stream_class *stream_class = metadata->stream_classes->pdata[i];

		visit(data, stream_class->packet_context);
		visit(data, stream_class->event_header);
		visit(data, stream_class->common_context);
	}
	for (unsigned i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];

		visit(data, event_class->context);
		visit(data, event_class->payload);
	}
	for (unsigned i = 0; i < metadata->declarations->len; i++)
		visit(data, ((const struct declaration *)metadata->declarations->pdata[i])->type);
}

void lint_types(struct linter *linter)
{
	const tsdl_metadata *metadata = linter->metadata;
	g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) said =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	struct walk walk = { linter, visited, said };

	each_root_type(metadata, check_type, &walk);
}

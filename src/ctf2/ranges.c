/* Sets of integer ranges: mappings, flags and selector values. */
#include "ctf2/compiler.h"

/* Bounds run from -2^63 to 2^64 - 1, so each keeps its sign apart from its bits. */
struct bounds {
	json_value lower, upper;
};

static bool is_negative(const json_value *bound)
{
	return bound->kind == TSDL_ATTRIBUTE_SIGNED;
}

static bool is_below(const json_value *a, const json_value *b)
{
	return is_negative(a) != is_negative(b) ? is_negative(a) : a->integer < b->integer;
}

static bool find_bounds(struct ctf2 *ctf2, const json_value *range, const json_value **lower,
			const json_value **upper)
{
	struct object object;

	*lower = *upper = range;
	if (ctf2->is_proposal &&
	    (attribute_find(range, "lower") || attribute_find(range, "upper"))) {
		object_open(&object, ctf2, range, "range");
		*lower = object_any(&object, "lower", REQUIRED);
		*upper = object_any(&object, "upper", REQUIRED);
		object_close(&object);
	} else if (!ctf2->is_proposal) {
		if (range->kind != TSDL_ATTRIBUTE_ARRAY || range->child_count != 2) {
			value_refuse(ctf2, range, "range", "an array of two integers");
			return false;
		}
		*lower = &range->children[0];
		*upper = &range->children[1];
	}
	return *lower && *upper;
}

static bool read_bounds(struct ctf2 *ctf2, const json_value *range, struct bounds *bounds)
{
	const json_value *lower, *upper;

	if (!find_bounds(ctf2, range, &lower, &upper) ||
	    !value_exact(ctf2, lower, "bound", &bounds->lower) ||
	    !value_exact(ctf2, upper, "bound", &bounds->upper))
		return false;
	if (!is_below(&bounds->upper, &bounds->lower))
		return true;
	report(ctf2, INVALID_VALUE, range->span, "this range's lower bound is above its upper one");
	return false;
}

static tsdl_range *new_ranges(struct ctf2 *ctf2, const json_value *set)
{
	if (set->kind == TSDL_ATTRIBUTE_ARRAY && set->child_count)
		return arena_new(ctf2->arena, tsdl_range, set->child_count);
	value_refuse(ctf2, set, NULL, "an array of one range or more");
	return NULL;
}

/* Cuts off what the type cannot hold. Returns whether anything is left. */
static bool clip(struct ctf2 *ctf2, const tsdl_type *type, const json_value *range,
		 struct bounds *bounds)
{
	json_value least = { .kind = TSDL_ATTRIBUTE_UNSIGNED }, most = least;
	const char *reason = "an unsigned integer is never negative";

	most.integer = UINT64_MAX;
	if (type->kind == TSDL_KIND_SIGNED) {
		least = (json_value){ .kind = TSDL_ATTRIBUTE_SIGNED, .integer = UINT64_C(1) << 63 };
		most.integer = INT64_MAX;
		reason = "the mappings of a signed integer end at 2^63 - 1";
	} else if (type->kind == TSDL_KIND_BIT_MAP) {
		most.integer = (uint64_t)type->bits - 1;
		reason = "a flag names bits from 0 to the bit map's length less 1";
	}
	if (!is_below(&bounds->lower, &least) && !is_below(&most, &bounds->upper))
		return true;
	report(ctf2, LABEL_OUT_OF_RANGE, range->span, "this range goes too far: %s", reason);
	if (is_below(&bounds->lower, &least))
		bounds->lower = least;
	if (is_below(&most, &bounds->upper))
		bounds->upper = most;
	return !is_below(&bounds->upper, &bounds->lower);
}

static void compile_mapping(struct ctf2 *ctf2, const json_value *set, const tsdl_type *type,
			    tsdl_mapping *mapping)
{
	tsdl_range *ranges = new_ranges(ctf2, set);
	struct bounds bounds;

	mapping->label = arena_strdup(ctf2->arena, set->name);
	mapping->span = json_name_span(&ctf2->metadata->source, set);
	mapping->ranges = ranges;
	for (size_t i = 0; ranges && i < set->child_count; i++)
		if (read_bounds(ctf2, &set->children[i], &bounds) &&
		    clip(ctf2, type, &set->children[i], &bounds))
			ranges[mapping->range_count++] =
				(tsdl_range){ bounds.lower.integer, bounds.upper.integer };
}

void compile_mappings(struct ctf2 *ctf2, const json_value *labels, tsdl_type *type)
{
	if (!labels || !labels->child_count)
		return;
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	tsdl_mapping *mappings = arena_new(ctf2->arena, tsdl_mapping, labels->child_count);

	for (size_t i = 0; i < labels->child_count; i++) {
		compile_mapping(ctf2, &labels->children[i], type, &mappings[i]);
		is_new_name(ctf2, names, mappings[i].label, &mappings[i].span, "label");
	}
	type->mappings = mappings;
	type->mapping_count = labels->child_count;
	type->is_enumeration = true;
}

const tsdl_range *compile_selector_ranges(struct ctf2 *ctf2, const json_value *set,
					  tsdl_type *choice, size_t *count)
{
	tsdl_range *ranges = set ? new_ranges(ctf2, set) : NULL;
	struct bounds bounds;

	for (size_t i = 0; ranges && i < set->child_count; i++) {
		if (!read_bounds(ctf2, &set->children[i], &bounds))
			continue;
		ranges[(*count)++] = (tsdl_range){ bounds.lower.integer, bounds.upper.integer };
		choice->has_signed_ranges |= is_negative(&bounds.lower);
		if (choice->reference && !is_negative(&bounds.upper) &&
		    bounds.upper.integer > INT64_MAX)
			location_of(choice->reference)->has_huge_bound = true;
	}
	return ranges;
}

void check_options_apart(struct ctf2 *ctf2, const tsdl_type *variant)
{
	const struct indexed_range *farthest = variant->by_value.ranges;

	/* Such ranges have no order, and every selector refuses them. */
	if (variant->has_signed_ranges && location_of(variant->reference)->has_huge_bound)
		return;
	for (size_t i = 1; i < variant->by_value.count; i++) {
		const struct indexed_range *range = &variant->by_value.ranges[i];

		if (range->lower <= farthest->upper && range->owner != farthest->owner)
			add_note(ctf2,
				 report(ctf2, OVERLAPPING_OPTIONS,
					variant->members[MAX(range->owner, farthest->owner)].span,
					"some values of the selector choose this option and "
					"another"),
				 variant->members[MIN(range->owner, farthest->owner)].span,
				 "the other option is here");
		if (range->upper > farthest->upper)
			farthest = range;
	}
}

/*
 * Converted metadata is compiled again and compared with its source, so that no rule of the target
 * language, such as a special name or the search for a tag, can change the events unnoticed.
 */
#include <string.h>

#include "metadata/full_times.h"
#include "metadata/write.h"

struct comparison {
	struct rewriter *rewriter;
	struct trail result_trail;
	const tsdl_stream_class *stream_class;
	bool has_full_times; /* every event header sets all the bits of the clock */
	GHashTable *seen;    /* closed type -> the one that it was compared with */
	GHashTable *seen_in_root;
	GHashTable *full_setters; /* type -> itself or NULL */
};

static void compare_types(struct comparison *comparison, const tsdl_type *source,
			  const tsdl_type *result, tsdl_span place, bool is_placed);

/* No output shows such a field, nor therefore its name or its labels. */
static bool is_hidden(const struct comparison *comparison, const tsdl_type *type)
{
	return comparison->rewriter->trail.scope == TSDL_SCOPE_PACKET_HEADER ||
	       type_is_only_roles(type);
}

static const char *role_difference(const struct comparison *comparison, const tsdl_type *source,
				   const tsdl_type *result)
{
	unsigned ignored = comparison->rewriter->metadata->has_uuid ? 0 : TSDL_ROLE_UUID;
	const tsdl_clock *clock = comparison->stream_class ? comparison->stream_class->clock : NULL;
	unsigned lost = source->roles & ~result->roles & ~ignored;

	if (lost & (TSDL_ROLE_CHECKSUM | TSDL_ROLE_CHECKSUM_SCHEME | TSDL_ROLE_COMPRESSION_SCHEME |
		    TSDL_ROLE_ENCRYPTION_SCHEME))
		return "the checksum, compression or encryption of packets";
	if (lost)
		return "the role of this field in this place";
	if (result->roles & ~source->roles & ~ignored)
		return "an ordinary field of this name in this scope";
	if (!source->clock || result->clock)
		return NULL;
	if ((source->roles & TIME_ROLES) && source->clock != clock)
		return "a second clock in one stream";
	if (!(source->roles & TIME_ROLES) && source->clock == clock && !comparison->has_full_times)
		return "a field that moves the clock for the events after it";
	return NULL;
}

static bool have_same_labels(const tsdl_type *source, const tsdl_type *result)
{
	size_t next = 0;

	for (size_t i = 0; i < source->mapping_count; i++) {
		const tsdl_mapping *mapping = &source->mappings[i];

		if (!mapping->range_count)
			continue;
		if (next == result->mapping_count ||
		    strcmp(mapping->label, result->mappings[next].label) != 0 ||
		    mapping->range_count != result->mappings[next].range_count ||
		    memcmp(mapping->ranges, result->mappings[next].ranges,
			   mapping->range_count * sizeof(tsdl_range)) != 0)
			return false;
		next++;
	}
	return source->is_enumeration == result->is_enumeration && next == result->mapping_count;
}

static const char *shape_difference(const struct comparison *comparison, const tsdl_type *source,
				    const tsdl_type *result, bool is_placed)
{
	bool is_same_kind = source->kind == result->kind || (source->kind == TSDL_KIND_BIT_ARRAY &&
							     result->kind == TSDL_KIND_UNSIGNED);

	if (!is_placed && source->alignment != result->alignment)
		return "the alignment of this field";
	if (source->roles & TSDL_ROLE_UUID)
		return NULL;
	if (!is_same_kind || source->extent != result->extent || source->bits != result->bits ||
	    source->length != result->length ||
	    (source->kind == TSDL_KIND_STRUCT && source->member_count != result->member_count))
		return "this kind of field";
	if (source->tail_gap != result->tail_gap)
		return "the padding of unnamed bitfields at the end of this structure";
	if (!is_hidden(comparison, source) && !have_same_labels(source, result))
		return "these labels and their ranges";
	return NULL;
}

/* Both must leave the trail at the same step, and then take the same members. */
static bool lead_alike(struct comparison *comparison, const tsdl_reference *source,
		       const tsdl_reference *result)
{
	GPtrArray *targets = comparison->rewriter->targets;
	struct route first = trail_follow(&comparison->rewriter->trail, source, targets);
	struct route second = trail_follow(&comparison->result_trail, result, targets);

	if (first.fault || second.fault || first.fork != second.fork ||
	    (first.fork < 0 && source->origin != result->origin) ||
	    source->path_length - first.fork_element != result->path_length - second.fork_element)
		return false;
	const tsdl_member *ends[] = {
		type_find_declared(first.holder, source->path[source->path_length - 1]),
		type_find_declared(second.holder, result->path[result->path_length - 1])
	};

	return first.crosses_choice ||
	       ends[0] - first.holder->members == ends[1] - second.holder->members;
}

/* Whether a member of a structure starts on its alignment without any padding. */
static bool needs_no_padding(const tsdl_type *structure, size_t index)
{
	uint64_t alignment = structure->members[index].type->alignment;

	if (structure->kind != TSDL_KIND_STRUCT || structure->members[index].gap)
		return false;
	if (!index)
		return true;

	const tsdl_member *previous = &structure->members[index - 1];
	const tsdl_type *type = previous->type;

	if (!type->is_static)
		return type->kind == TSDL_KIND_STRING && alignment <= 8;
	if (previous->has_offset)
		return (previous->offset + type->size) % alignment == 0;
	return type->alignment >= alignment && type->size % alignment == 0;
}

static void compare_children(struct comparison *comparison, const tsdl_type *source,
			     size_t source_index, const tsdl_type *result, size_t result_index,
			     tsdl_span place)
{
	struct trail *trails[] = { &comparison->rewriter->trail, &comparison->result_trail };
	bool is_placed = false;

	if (source->member_count) {
		const tsdl_member *first = &source->members[source_index],
				  *second = &result->members[result_index];

		place = first->span;
		is_placed = first->gap && first->has_offset && second->has_offset &&
			    first->offset == second->offset;
		if (!is_placed && first->gap != second->gap)
			rewriter_refuse(comparison->rewriter, place,
					"the padding of bitfields before this field");
		is_placed |= second->type->alignment < first->type->alignment &&
			     needs_no_padding(source, source_index);
		if (!is_hidden(comparison,
			       source->kind == TSDL_KIND_VARIANT ? source : first->type) &&
		    g_strcmp0(first->name, second->name) != 0)
			rewriter_refuse(comparison->rewriter, place,
					"this name here: it would be shown as '%s'", second->name);
	}
	trails[0]->steps[trails[0]->depth++] = (struct trail_step){ source, source_index };
	trails[1]->steps[trails[1]->depth++] = (struct trail_step){ result, result_index };
	compare_types(comparison, type_child(source, source_index),
		      type_child(result, result_index), place, is_placed);
	trails[0]->depth--;
	trails[1]->depth--;
}

/* The choice changes only at the ends of ranges, so those are the values to try. */
static void compare_options(struct comparison *comparison, const tsdl_type *source,
			    const tsdl_type *result)
{
	g_autofree uint32_t *partners = g_new0(uint32_t, source->member_count + 1);
	size_t own_count = source->by_value.count;

	for (size_t i = 0; i < 4 * (own_count + result->by_value.count); i++) {
		const tsdl_type *owner = i / 4 < own_count ? source : result;
		const struct indexed_range *range =
			&owner->by_value.ranges[i / 4 - (i / 4 < own_count ? 0 : own_count)];
		uint64_t keys[] = { range->lower, range->upper, range->lower - 1,
				    range->upper + 1 };
		uint64_t value = range_key(keys[i % 4], owner->has_signed_ranges);
		uint32_t first = type_choose(source, value), second = type_choose(result, value);

		if ((first == NO_OWNER) != (second == NO_OWNER) ||
		    (first != NO_OWNER && partners[first] && partners[first] != second + 1)) {
			rewriter_refuse(comparison->rewriter, source->reference->span,
					"options whose ranges are not those of the selector's "
					"mappings of the same names");
			return;
		}
		if (first != NO_OWNER && !partners[first]) {
			partners[first] = second + 1;
			compare_children(comparison, source, first, result, second, source->span);
		}
	}
}

static void compare_types(struct comparison *comparison, const tsdl_type *source,
			  const tsdl_type *result, tsdl_span place, bool is_placed)
{
	struct rewriter *rewriter = comparison->rewriter;
	bool is_context_free =
		type_is_closed(source) && type_is_closed(result) &&
		!((source->content | result->content) & (HOLDS_ROLE | HOLDS_CLOCK)) &&
		rewriter->trail.scope != TSDL_SCOPE_PACKET_HEADER;
	GHashTable *seen = is_context_free ? comparison->seen : comparison->seen_in_root;

	if (g_hash_table_lookup(seen, source) == result ||
	    !rewriter_spend(rewriter, source->by_value.count + source->member_count, place))
		return;
	const char *difference = role_difference(comparison, source, result);

	difference =
		difference ? difference : shape_difference(comparison, source, result, is_placed);
	if (difference)
		rewriter_refuse(rewriter, place, "%s", difference);
	else if (source->reference && !lead_alike(comparison, source->reference, result->reference))
		rewriter_refuse(rewriter, source->reference->span,
				"'%s': another field would be found in its place",
				source->reference->text);
	else if (source->reference && source->kind == TSDL_KIND_VARIANT)
		compare_options(comparison, source, result);
	else if (!(source->roles & TSDL_ROLE_UUID))
		for (size_t i = 0; i < type_child_count(source); i++)
			compare_children(comparison, source, i, result, i, place);
	if (!is_placed)
		g_hash_table_insert(seen, (void *)source, (void *)result);
}

static void compare_roots(struct comparison *comparison, const tsdl_event_class *event_class,
			  const tsdl_stream_class *result_stream,
			  const tsdl_event_class *result_event, const tsdl_metadata *result,
			  tsdl_scope scope)
{
	const tsdl_type *root =
		rewriter_enter(comparison->rewriter, comparison->stream_class, event_class, scope);

	g_hash_table_remove_all(comparison->seen_in_root);
	trail_start(&comparison->result_trail, result, result_stream, result_event, scope);
	if (root)
		compare_types(comparison, root, comparison->result_trail.roots[scope], root->span,
			      false);
}

static void enter_stream(struct comparison *comparison, const tsdl_stream_class *stream_class)
{
	comparison->stream_class = stream_class;
	comparison->has_full_times =
		sets_full_clock(comparison->full_setters, stream_class->event_header);
}

static void compare_clocks(struct comparison *comparison, const tsdl_stream_class *result)
{
	const tsdl_stream_class *source = comparison->stream_class;
	tsdl_span place = source->packet_context ? source->packet_context->span : source->span;

	if (!source->clock != !result->clock)
		rewriter_refuse(comparison->rewriter, source->span,
				"a clock that no field of its stream sets");
	else if (source->clock && source->clock_carries != result->clock_carries &&
		 clock_carry_matters(comparison->full_setters, source))
		rewriter_refuse(comparison->rewriter, place,
				"a clock that %s: neither packets nor events state all 64 bits of "
				"their time",
				source->clock_carries ? "runs on from packet to packet"
						      : "restarts in every packet");
}

void check_conversion(struct rewriter *rewriter, const tsdl_metadata *result)
{
	const tsdl_metadata *source = rewriter->metadata;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) seen_in_root = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) full_setters = g_hash_table_new(NULL, NULL);
	struct comparison comparison = {
		.rewriter = rewriter,
		.seen = seen,
		.seen_in_root = seen_in_root,
		.full_setters = full_setters,
	};

	compare_roots(&comparison, NULL, NULL, NULL, result, TSDL_SCOPE_PACKET_HEADER);
	for (guint i = 0; i < source->stream_classes->len; i++) {
		enter_stream(&comparison, source->stream_classes->pdata[i]);
		compare_clocks(&comparison, result->stream_classes->pdata[i]);
		for (int scope = TSDL_SCOPE_PACKET_CONTEXT; scope <= TSDL_SCOPE_COMMON_CONTEXT;
		     scope++)
			compare_roots(&comparison, NULL, result->stream_classes->pdata[i], NULL,
				      result, (tsdl_scope)scope);
	}
	for (guint i = 0; i < source->event_classes->len; i++) {
		const tsdl_event_class *event_class = source->event_classes->pdata[i],
				       *partner = result->event_classes->pdata[i];

		enter_stream(&comparison, event_class->stream_class);
		if (g_strcmp0(event_class->identity.name, partner->identity.name) != 0)
			rewriter_refuse(rewriter, event_class->span, "the name of this event");
		for (int scope = TSDL_SCOPE_EVENT_CONTEXT; scope <= TSDL_SCOPE_PAYLOAD; scope++)
			compare_roots(&comparison, event_class, partner->stream_class, partner,
				      result, (tsdl_scope)scope);
	}
}

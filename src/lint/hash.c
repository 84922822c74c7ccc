/*
 * A hash of all that decides how streams decode: what tsdl_metadata_compare() calls a break changes
 * it, and so does an addition. Firmware keeps it, so its value must be the same in every release
 * and on every host. Each type is hashed by itself, and its parent takes in the result.
 */
#include <string.h>
#include <tsdl/lint.h>

#include "base/arithmetic.h"
#include "lint/compare.h"
#include "metadata/full_times.h"
#include "model/rewriter.h"

struct hasher {
	struct trail trail;
	const tsdl_stream_class *stream_class;
	bool has_full_times;
	GHashTable *phases, *full_setters;
	GHashTable *known; /* a type in a setting -> 1 + its index in `hashes` */
	GArray *hashes;
	GPtrArray *targets;
};

static GChecksum *start_sum(void)
{
	return g_checksum_new(G_CHECKSUM_SHA256);
}

static void add_number(GChecksum *sum, uint64_t number)
{
	number = GUINT64_TO_BE(number);
	g_checksum_update(sum, (const guchar *)&number, sizeof number);
}

static void add_text(GChecksum *sum, const char *text)
{
	text = text ? text : "";
	g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static uint64_t finish_sum(GChecksum *sum)
{
	uint64_t words[4];
	gsize size = sizeof words;

	g_checksum_get_digest(sum, (guint8 *)words, &size);
	g_checksum_free(sum);
	return GUINT64_FROM_BE(words[0]);
}

/* The sum of its members' hashes stands for a set, whose order must not matter. */
static uint64_t hash_entry(uint64_t id, const char *name, uint64_t content)
{
	GChecksum *sum = start_sum();

	add_number(sum, id);
	add_text(sum, name);
	add_number(sum, content);
	return finish_sum(sum);
}

static uint64_t hash_ranges(const tsdl_range *ranges, size_t count, bool is_signed)
{
	tsdl_mapping mapping = { .ranges = ranges, .range_count = count };
	g_autoptr(GArray) keys = keys_of(&mapping, 1, is_signed);
	uint64_t set = 0;

	for (guint i = 0; i < keys->len; i++)
		set += hash_entry(g_array_index(keys, tsdl_range, i).lower, NULL,
				  g_array_index(keys, tsdl_range, i).upper);
	return set;
}

static void add_clock(GChecksum *sum, const tsdl_clock *clock)
{
	struct clock_offset offset = clock ? offset_of(clock) : (struct clock_offset){ 0 };

	add_number(sum, clock ? clock->frequency : 0);
	add_number(sum, offset.seconds);
	add_number(sum, offset.cycles);
}

static bool is_hidden(const struct hasher *hasher, const tsdl_type *type)
{
	return hasher->trail.scope == TSDL_SCOPE_PACKET_HEADER || type_is_only_roles(type);
}

static void add_number_type(const struct hasher *hasher, GChecksum *sum, const tsdl_type *type,
			    struct phase start)
{
	bool is_one_byte = type->bits == 8 && start.modulus >= 8 && start.remainder % 8 == 0;
	const tsdl_clock *clock = hasher->stream_class ? hasher->stream_class->clock : NULL;
	bool has_labels = type->is_enumeration && !is_hidden(hasher, type);
	uint64_t labels = has_labels;

	add_number(sum, type->bits);
	add_number(sum, type->exponent_bits);
	add_number(sum, type->bits && !is_one_byte && type->byte_order == TSDL_BIG_ENDIAN);
	add_number(sum, type->reverses_bits);
	if (type->roles & TIME_ROLES)
		add_clock(sum, type->clock ? type->clock : clock);
	else
		add_number(sum, clock && type->clock == clock && !hasher->has_full_times);
	for (size_t i = 0; has_labels && i < type->mapping_count; i++) {
		const tsdl_mapping *mapping = &type->mappings[i];

		if (mapping->range_count)
			labels += hash_entry(0, mapping->label,
					     hash_ranges(mapping->ranges, mapping->range_count,
							 type->kind == TSDL_KIND_SIGNED));
	}
	add_number(sum, labels);
}

/* However it is written: where its way parts from that to the field, and the names from there. */
static void add_reference(struct hasher *hasher, GChecksum *sum, const tsdl_reference *reference)
{
	struct route route = trail_follow(&hasher->trail, reference, hasher->targets);

	add_number(sum, route.fork < 0
				? (uint64_t)reference->origin
				: (uint64_t)(SCOPE_COUNT + hasher->trail.depth - route.fork));
	add_number(sum, reference->path_length - route.fork_element);
	for (size_t i = route.fork_element; i < reference->path_length; i++)
		add_text(sum, i + 1 == reference->path_length && reference->member
				      ? reference->member->name
				      : reference->path[i] + (*reference->path[i] == '_'));
}

static uint64_t hash_field(struct hasher *hasher, const tsdl_type *type, uint64_t gap,
			   struct phase before);

static uint64_t hash_child(struct hasher *hasher, const tsdl_type *type, size_t index,
			   struct phase before)
{
	hasher->trail.steps[hasher->trail.depth++] = (struct trail_step){ type, index };

	uint64_t hash = hash_field(hasher, type_child(type, index),
				   type->element ? 0 : type->members[index].gap, before);

	hasher->trail.depth--;
	return hash;
}

static void add_members(struct hasher *hasher, GChecksum *sum, const tsdl_type *type,
			struct phase phase)
{
	add_number(sum, type->member_count);
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];

		add_text(sum, is_hidden(hasher, member->type) ? NULL : member->name);
		add_number(sum, hash_child(hasher, type, i, phase));
		if (type->kind == TSDL_KIND_STRUCT)
			phase = phase_after(hasher->phases, member->type,
					    phase_add(phase, member->gap));
	}
	add_number(sum, type->tail_gap);
}

static bool options_overlap(const tsdl_type *variant)
{
	const struct indexed_range *ranges = variant->by_value.ranges;

	for (size_t i = 1; i < variant->by_value.count; i++)
		if (ranges[i].lower <= ranges[i - 1].upper)
			return true;
	return false;
}

/* Their order matters only where ranges overlap. */
static void add_options(struct hasher *hasher, GChecksum *sum, const tsdl_type *type,
			struct phase start)
{
	bool has_order = options_overlap(type);
	uint64_t set = 0;

	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *option = &type->members[i];
		uint64_t values =
			hash_ranges(option->ranges, option->range_count, type->has_signed_ranges);

		if (option->range_count)
			set += hash_entry(values + (has_order ? i : 0),
					  is_hidden(hasher, type) ? NULL : option->name,
					  hash_child(hasher, type, i, start));
	}
	add_number(sum, set);
}

static uint64_t hash_type(struct hasher *hasher, const tsdl_type *type, struct phase start)
{
	/* A UUID is an array in TSDL and a BLOB in CTF 2, and changes no event. */
	if (type->roles & TSDL_ROLE_UUID)
		return type->size;
	GChecksum *sum = start_sum();

	add_number(sum, type->kind == TSDL_KIND_BIT_ARRAY ? TSDL_KIND_UNSIGNED : type->kind);
	add_number(sum, kind_is_choice(type->kind) ? 0 : type->extent);
	add_number(sum, type->roles);
	add_number(sum, type->extent == TSDL_EXTENT_FIXED ? type->length : 0);
	if (type->reference)
		add_reference(hasher, sum, type->reference);
	if (kind_is_number(type->kind)) {
		add_number_type(hasher, sum, type, start);
	} else if (type->kind == TSDL_KIND_STRING) {
		add_number(sum, MAX(type->encoding, TSDL_ENCODING_UTF8));
		add_number(sum, type->stride);
	} else if (type->kind == TSDL_KIND_ARRAY) {
		add_number(sum, hash_child(hasher, type, 0,
					   phase_among(hasher->phases, type->element, start)));
	} else if (type->kind == TSDL_KIND_OPTIONAL) {
		add_number(sum,
			   hash_ranges(type->ranges, type->range_count, type->has_signed_ranges));
		add_number(sum, hash_child(hasher, type, 0, start));
	} else if (type->kind == TSDL_KIND_VARIANT) {
		add_options(hasher, sum, type, start);
	} else {
		add_members(hasher, sum, type, start);
	}
	return finish_sum(sum);
}

/* All that a type's hash depends on, besides the type. */
static struct memo_key setting_of(const struct hasher *hasher, const tsdl_type *type,
				  struct phase start)
{
	const struct trail *trail = &hasher->trail;
	uint32_t place = type_is_closed(type)
				 ? trail->scope == TSDL_SCOPE_PACKET_HEADER
				 : 2 + (uint32_t)trail->depth * SCOPE_COUNT + trail->scope;

	return (struct memo_key){ type,
				  type->content & (HOLDS_CLOCK | HOLDS_ROLE) ? hasher->stream_class
									     : NULL,
				  place * 2 * PACKET_START.modulus + phase_number(start) };
}

/* An alignment counts by the padding that it causes, where the metadata fixes that. */
static uint64_t hash_field(struct hasher *hasher, const tsdl_type *type, uint64_t gap,
			   struct phase before)
{
	struct phase start = phase_align(phase_add(before, gap), type->alignment);
	struct memo_key setting = setting_of(hasher, type, start);
	uint32_t number = memo_get(hasher->known, setting);
	bool is_fixed = type->alignment <= before.modulus;

	if (!number) {
		uint64_t hash = hash_type(hasher, type, start);

		number = g_array_append_val(hasher->hashes, hash)->len;
		memo_put(hasher->known, setting, number);
	}
	GChecksum *sum = start_sum();

	add_number(sum, is_fixed ? 0 : type->alignment);
	add_number(sum,
		   is_fixed ? align_up(before.remainder + gap, type->alignment) - before.remainder
			    : gap);
	add_number(sum, g_array_index(hasher->hashes, uint64_t, number - 1));
	return finish_sum(sum);
}

/* Returns where the root ends. An absent one is like an empty one. */
static struct phase add_root(struct hasher *hasher, GChecksum *sum, const tsdl_metadata *metadata,
			     const tsdl_event_class *event_class, tsdl_scope scope,
			     struct phase before)
{
	static const tsdl_type absent = { .kind = TSDL_KIND_STRUCT,
					  .alignment = 1,
					  .is_static = true };

	trail_start(&hasher->trail, metadata, hasher->stream_class, event_class, scope);

	const tsdl_type *root = hasher->trail.roots[scope] ? hasher->trail.roots[scope] : &absent;

	add_number(sum, hash_field(hasher, root, 0, before));
	return phase_after(hasher->phases, root, before);
}

/* The id of the only class means nothing if no field holds one. */
static uint64_t id_on_wire(const tsdl_metadata *metadata, const tsdl_type *header, tsdl_role role,
			   size_t class_count, uint64_t id)
{
	return metadata->picks_only_class && class_count == 1 && !(roles_within(header) & role)
		       ? 0
		       : id;
}

static uint64_t hash_stream(struct hasher *hasher, const tsdl_stream_class *class,
			    const GPtrArray *events, struct phase phase)
{
	const tsdl_metadata *metadata = class->metadata;
	GChecksum *sum = start_sum();
	uint64_t set = 0;

	hasher->stream_class = class;
	hasher->has_full_times = sets_full_clock(hasher->full_setters, class->event_header);
	add_clock(sum, class->clock);
	add_number(sum, class->clock && class->clock_carries &&
				clock_carry_matters(hasher->full_setters, class));
	phase = add_root(hasher, sum, metadata, NULL, TSDL_SCOPE_PACKET_CONTEXT, phase);
	phase = phase_of_events(hasher->phases, class, events, phase);
	phase = add_root(hasher, sum, metadata, NULL, TSDL_SCOPE_EVENT_HEADER, phase);
	phase = add_root(hasher, sum, metadata, NULL, TSDL_SCOPE_COMMON_CONTEXT, phase);
	for (guint i = 0; i < events->len; i++) {
		const tsdl_event_class *event = events->pdata[i];
		GChecksum *roots = start_sum();

		add_root(hasher, roots, metadata, event, TSDL_SCOPE_PAYLOAD,
			 add_root(hasher, roots, metadata, event, TSDL_SCOPE_EVENT_CONTEXT, phase));
		set += hash_entry(id_on_wire(metadata, class->event_header,
					     TSDL_ROLE_EVENT_CLASS_ID, events->len, event->id),
				  event->identity.name, finish_sum(roots));
	}
	add_number(sum, set);
	return hash_entry(id_on_wire(metadata, metadata->packet_header, TSDL_ROLE_STREAM_CLASS_ID,
				     metadata->stream_classes->len, class->id),
			  NULL, finish_sum(sum));
}

uint64_t tsdl_metadata_hash(const tsdl_metadata *metadata)
{
	if (!metadata)
		return 0;
	if (!tsdl_metadata_is_usable(metadata))
		return 0;
	g_autoptr(GHashTable) phases = memo_new(), known = memo_new();
	g_autoptr(GHashTable) full_setters = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) groups = groups_new();
	g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GPtrArray) targets = g_ptr_array_new();
	struct hasher hasher = { .phases = phases,
				 .full_setters = full_setters,
				 .known = known,
				 .hashes = hashes,
				 .targets = targets };
	GChecksum *sum = start_sum();
	struct phase phase =
		add_root(&hasher, sum, metadata, NULL, TSDL_SCOPE_PACKET_HEADER, PACKET_START);
	uint64_t set = 0;

	group_events(groups, metadata);
	for (guint i = 0; i < metadata->stream_classes->len; i++) {
		const tsdl_stream_class *class = metadata->stream_classes->pdata[i];

		set += hash_stream(&hasher, class, g_hash_table_lookup(groups, class), phase);
	}
	add_number(sum, set);
	return finish_sum(sum);
}

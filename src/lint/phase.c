#include "lint/phase.h"

#include "base/arithmetic.h"

static guint hash_key(const void *data)
{
	const struct memo_key *key = data;

	return (g_direct_hash(key->first) * 31 + g_direct_hash(key->second)) * 31 + key->number;
}

static gboolean is_same_key(const void *a, const void *b)
{
	const struct memo_key *one = a, *other = b;

	return one->first == other->first && one->second == other->second &&
	       one->number == other->number;
}

GHashTable *memo_new(void)
{
	return g_hash_table_new_full(hash_key, is_same_key, g_free, NULL);
}

bool memo_put(GHashTable *memo, struct memo_key key, uint32_t value)
{
	return g_hash_table_insert(memo, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(value));
}

uint32_t memo_get(GHashTable *memo, struct memo_key key)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(memo, &key));
}

struct phase phase_add(struct phase phase, uint64_t bits)
{
	phase.remainder = (uint32_t)(phase.remainder + bits) & (phase.modulus - 1);
	return phase;
}

struct phase phase_align(struct phase phase, uint64_t alignment)
{
	if (alignment > phase.modulus)
		return (struct phase){ (uint32_t)MIN(alignment, PACKET_START.modulus), 0 };
	return phase_add(phase, align_up(phase.remainder, alignment) - phase.remainder);
}

struct phase phase_meet(struct phase a, struct phase b)
{
	uint32_t modulus = MIN(a.modulus, b.modulus);

	while ((a.remainder ^ b.remainder) & (modulus - 1))
		modulus /= 2;
	return (struct phase){ modulus, a.remainder & (modulus - 1) };
}

struct phase phase_among(GHashTable *memo, const tsdl_type *element, struct phase before)
{
	for (;;) {
		struct phase next = phase_meet(before, phase_after(memo, element, before));

		if (next.modulus == before.modulus)
			return next;
		before = next;
	}
}

static struct phase after_compound(GHashTable *memo, const tsdl_type *type, struct phase start)
{
	struct phase end = start;

	if (type->element)
		return phase_among(memo, type->element, start);
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		bool follows = type->kind == TSDL_KIND_STRUCT;
		struct phase after = phase_after(memo, member->type,
						 follows ? phase_add(end, member->gap) : start);

		end = follows || !i ? after : phase_meet(end, after);
	}
	return phase_add(end, type->tail_gap);
}

struct phase phase_after(GHashTable *memo, const tsdl_type *type, struct phase before)
{
	if (!type)
		return before;

	struct phase start = phase_align(before, type->alignment);

	if (type->is_static)
		return phase_add(start, type->size);
	/* Strings, BLOBs and numbers of variable length take whole bytes. */
	if (!kind_is_compound(type->kind))
		return phase_meet(start, phase_add(start, 8));

	struct memo_key key = { type, NULL, phase_number(start) };
	uint32_t known = memo_get(memo, key);

	if (!known) {
		known = phase_number(after_compound(memo, type, start));
		memo_put(memo, key, known);
	}

	uint32_t modulus = PACKET_START.modulus;

	while (modulus > known)
		modulus /= 2;
	return (struct phase){ modulus, known - modulus };
}

struct phase phase_of_events(GHashTable *memo, const tsdl_stream_class *stream_class,
			     const GPtrArray *events, struct phase start)
{
	for (uint32_t modulus = 0; modulus != start.modulus;) {
		struct phase body = phase_after(memo, stream_class->event_header, start);

		modulus = start.modulus;
		body = phase_after(memo, stream_class->common_context, body);
		for (unsigned i = 0; i < events->len; i++) {
			const tsdl_event_class *each = events->pdata[i];

			start = phase_meet(start,
					   phase_after(memo, each->payload,
						       phase_after(memo, each->context, body)));
		}
	}
	return start;
}

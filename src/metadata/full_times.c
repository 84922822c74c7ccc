#include "metadata/full_times.h"

#include "model/rewriter.h"

bool sets_full_clock(GHashTable *known, const tsdl_type *type)
{
	void *answer;

	if (!type || !(type->content & HOLDS_ROLE))
		return false;
	if (g_hash_table_lookup_extended(known, type, NULL, &answer))
		return answer != NULL;
	bool is_variant = type->kind == TSDL_KIND_VARIANT;
	bool sets = is_variant || ((type->roles & TSDL_ROLE_TIME) && type->bits >= 64);

	for (size_t i = 0; i < type->member_count && sets == is_variant; i++)
		sets = sets_full_clock(known, type->members[i].type);
	g_hash_table_insert(known, (void *)type, sets ? (void *)type : NULL);
	return sets;
}

bool clock_carry_matters(GHashTable *known, const tsdl_stream_class *stream_class)
{
	bool has_packets = roles_within(stream_class->packet_context) &
			   (TSDL_ROLE_PACKET_SIZE | TSDL_ROLE_CONTENT_SIZE);

	return has_packets && !sets_full_clock(known, stream_class->event_header) &&
	       !sets_full_clock(known, stream_class->packet_context);
}

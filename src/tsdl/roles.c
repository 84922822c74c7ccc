/* The special fields of headers and packet contexts, which TSDL knows by their names. */
#include "tsdl/compile.h"
#include "tsdl/compiler.h"

static const struct {
	const char *name;
	tsdl_scope scope;
	tsdl_role role;
} special_fields[] = {
	{ "magic", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_MAGIC },
	{ "uuid", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_UUID },
	{ "stream_id", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_STREAM_CLASS_ID },
	{ "stream_instance_id", TSDL_SCOPE_PACKET_HEADER, TSDL_ROLE_STREAM_ID },
	{ "timestamp_begin", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_TIME },
	{ "timestamp_end", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_END_TIME },
	{ "content_size", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_CONTENT_SIZE },
	{ "packet_size", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_PACKET_SIZE },
	{ "events_discarded", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_DISCARDED_EVENTS },
	{ "packet_seq_num", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_SEQUENCE_NUMBER },
	{ "stream_packet_count", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_SEQUENCE_NUMBER },
	{ "stream_packet_count_bits", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_SEQUENCE_NUMBER_BITS },
	{ "checksum", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_CHECKSUM },
	{ "checksum_scheme", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_CHECKSUM_SCHEME },
	{ "compression_scheme", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_COMPRESSION_SCHEME },
	{ "encryption_scheme", TSDL_SCOPE_PACKET_CONTEXT, TSDL_ROLE_ENCRYPTION_SCHEME },
	{ "id", TSDL_SCOPE_EVENT_HEADER, TSDL_ROLE_EVENT_CLASS_ID },
	{ "timestamp", TSDL_SCOPE_EVENT_HEADER, TSDL_ROLE_TIME },
};

/* A structure or variant in one setting, and its copy with the roles that it has there. */
struct role_copy {
	const tsdl_type *type;
	const tsdl_clock *clock;
	tsdl_scope scope;
	bool knows_names; /* in a packet's scopes, only the root's own members are special */
	const tsdl_type *result;
};

static guint hash_copy(const void *key)
{
	const struct role_copy *copy = key;

	return g_direct_hash(copy->type) + 31 * g_direct_hash(copy->clock) + copy->scope;
}

static gboolean is_same_copy(const void *a, const void *b)
{
	const struct role_copy *first = a, *second = b;

	return first->type == second->type && first->clock == second->clock &&
	       first->scope == second->scope && first->knows_names == second->knows_names;
}

GHashTable *role_copies_new(void)
{
	return g_hash_table_new(hash_copy, is_same_copy);
}

const tsdl_clock *first_clock(struct compiler *compiler, const tsdl_type *type)
{
	if (!type || !(type->content & HOLDS_CLOCK))
		return NULL;
	if (type->clock)
		return type->clock;

	const tsdl_clock *clock = g_hash_table_lookup(compiler->first_clocks, type);

	if (!clock)
		clock = first_clock(compiler, type->element);
	for (size_t i = 0; !clock && i < type->member_count; i++)
		clock = first_clock(compiler, type->members[i].type);
	g_hash_table_insert(compiler->first_clocks, (void *)type, (void *)clock);
	return clock;
}

unsigned special_field_role(tsdl_scope scope, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(special_fields); i++)
		if (special_fields[i].scope == scope && strcmp(special_fields[i].name, name) == 0)
			return special_fields[i].role;
	return 0;
}

static unsigned role_by_clock(tsdl_scope scope, const tsdl_member *member)
{
	if (!member->type->clock || scope == TSDL_SCOPE_PACKET_HEADER)
		return 0;
	if (scope == TSDL_SCOPE_EVENT_HEADER || g_str_has_suffix(member->name, "_begin"))
		return TSDL_ROLE_TIME;
	return g_str_has_suffix(member->name, "_end") ? TSDL_ROLE_END_TIME : 0;
}

/* NULL if the type suits the role, or else what it should be. */
static const char *wanted_type(const tsdl_type *type, unsigned role)
{
	const tsdl_type *element = type->element;

	if (role == TSDL_ROLE_UUID)
		return element && type->is_static && type->length == UUID_SIZE &&
				       kind_is_integer(element->kind) && element->bits == 8 &&
				       element->alignment == 8
			       ? NULL
			       : "an array of 16 bytes";
	if (role == TSDL_ROLE_MAGIC)
		return type->kind == TSDL_KIND_UNSIGNED && type->bits == 32
			       ? NULL
			       : "a 32-bit unsigned integer";
	if (role == TSDL_ROLE_EVENT_CLASS_ID && type->kind == TSDL_KIND_SIGNED && type->bits <= 64)
		return NULL;
	return type->kind == TSDL_KIND_UNSIGNED && type->bits <= 64
		       ? NULL
		       : "an unsigned integer of up to 64 bits";
}

static const tsdl_clock *implicit_clock(struct compiler *compiler)
{
	if (!compiler->implicit_clock) {
		tsdl_clock *clock = arena_new(compiler->arena, tsdl_clock, 1);

		clock->id = clock->identity.name = "default";
		clock->frequency = 1000000000;
		clock->is_implicit = true;
		g_ptr_array_add(compiler->metadata->clocks, clock);
		compiler->implicit_clock = clock;
	}
	return compiler->implicit_clock;
}

static const tsdl_clock *guess_clock(struct compiler *compiler, const tsdl_member *member,
				     const tsdl_clock *stream_clock)
{
	const GPtrArray *clocks = compiler->metadata->clocks;

	if (!clocks->len || compiler->implicit_clock)
		return implicit_clock(compiler);

	const tsdl_clock *clock = clocks->len == 1 ? clocks->pdata[0] : stream_clock;

	if (clock)
		report(compiler, UNMAPPED_TIMESTAMP, member->span,
		       "'%s' is mapped to no clock; its type should have 'map = "
		       "clock.%.200s.value;'",
		       member->declared_name, clock->id);
	else
		report(compiler, AMBIGUOUS_CLOCK, member->span,
		       "'%s' is mapped to none of the %u clocks, so it gives no time",
		       member->declared_name, clocks->len);
	return clock;
}

static const tsdl_type *with_roles(struct compiler *compiler, const struct role_copy *setting,
				   const tsdl_member *member)
{
	const tsdl_type *type = member->type;
	const tsdl_clock *clock = type->clock;
	unsigned roles =
		setting->knows_names ? special_field_role(setting->scope, member->name) : 0;
	const char *wanted = roles ? wanted_type(type, roles) : NULL;

	if (roles == TSDL_ROLE_CHECKSUM && !type_find_displayed(setting->type, "checksum_scheme"))
		return type;
	if (roles && member->is_repeated) {
		report(compiler, REDEFINITION, member->span,
		       "several members are named '%s', and only one can have its special meaning",
		       member->declared_name);
		return compiler->broken;
	}
	if (roles && !wanted && type->kind == TSDL_KIND_SIGNED)
		report(compiler, SPECIAL_FIELD_TYPE, member->span,
		       "'%s' is signed; it still selects the event class, but babeltrace2 refuses "
		       "this",
		       member->declared_name);
	if (wanted && type != compiler->broken)
		report(compiler, SPECIAL_FIELD_TYPE, member->span,
		       "'%s' must be %s to have its special meaning; here it is an ordinary field",
		       member->declared_name, wanted);
	roles = (wanted ? 0 : roles) | role_by_clock(setting->scope, member);
	if ((roles & TIME_ROLES) && !clock)
		clock = guess_clock(compiler, member, setting->clock);
	if (roles == TSDL_ROLE_MAGIC && member != setting->type->members)
		unportable(compiler, member->span, "a 'magic' that is not the first member");
	if (clock && setting->clock && clock != setting->clock)
		unportable(compiler, member->span, "two clocks in one stream");
	if (!clock)
		roles &= ~(unsigned)TIME_ROLES;
	if (!roles || !spend(compiler, type->mapping_count, member->span))
		return type;

	tsdl_type *copy = type_copy(compiler->arena, type);

	copy->roles = roles;
	copy->clock = clock;
	return finish_type(compiler, copy);
}

static const tsdl_type *assign(struct compiler *compiler, struct role_copy setting)
{
	const struct role_copy *known = g_hash_table_lookup(compiler->role_copies, &setting);
	const tsdl_type *type = setting.type;
	tsdl_type *copy = NULL;

	if (known)
		return known->result;
	if (!spend(compiler, type->member_count, type->span))
		return type;
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_type *member = with_roles(compiler, &setting, &type->members[i]);
		struct role_copy inner = setting;

		inner.type = member;
		inner.knows_names = setting.scope == TSDL_SCOPE_EVENT_HEADER;
		if (member->member_count && (inner.knows_names || (member->content & HOLDS_CLOCK)))
			member = assign(compiler, inner);
		if (member == type->members[i].type)
			continue;
		copy = copy ? copy : type_copy(compiler->arena, type);
		copy->members[i].type = member;
	}
	setting.result = copy ? finish_type(compiler, copy) : type;
	g_hash_table_add(compiler->role_copies,
			 arena_copy(&compiler->scratch, &setting, sizeof setting));
	return setting.result;
}

const tsdl_type *assign_roles(struct compiler *compiler, const tsdl_type *root, tsdl_scope scope,
			      const tsdl_clock *stream_clock)
{
	return root ? assign(compiler, (struct role_copy){ root, stream_clock, scope, true, NULL })
		    : NULL;
}

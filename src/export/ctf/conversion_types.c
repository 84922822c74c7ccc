/* Compound types in the target format: their members' names, and the helpers that they need. */
#include "export/ctf/converter.h"
#include "model/trail.h"
#include "tsdl/compile.h"
#include "tsdl/write.h"

enum {
	PACKING_ROLES = TSDL_ROLE_CHECKSUM | TSDL_ROLE_CHECKSUM_SCHEME |
			TSDL_ROLE_COMPRESSION_SCHEME | TSDL_ROLE_ENCRYPTION_SCHEME |
			TSDL_ROLE_SEQUENCE_NUMBER_BITS
};

/* Where a type is converted. */
struct setting {
	struct converter *converter;
	tsdl_scope scope;
	bool simplifies;
};

/* A structure that is being put together. */
struct structure {
	GArray *members, *origins;
	GHashTable *names; /* that are taken */
	bool is_rearranged, is_moved;
};

static const tsdl_type *convert(struct setting setting, const tsdl_type *type);

static bool is_to_tsdl(struct setting setting)
{
	return setting.converter->request.format == TSDL_FORMAT_CTF1;
}

static bool is_from_tsdl(struct setting setting)
{
	return setting.converter->source->format == TSDL_FORMAT_CTF1;
}

static bool is_moved(struct setting setting, const tsdl_type *type)
{
	return g_hash_table_contains(setting.converter->result->moved, type);
}

static const tsdl_type *finish(struct setting setting, const tsdl_type *draft, bool has_moved)
{
	const tsdl_type *type = converter_seal(setting.converter, draft);

	if (has_moved)
		g_hash_table_add(setting.converter->result->moved, (void *)type);
	return type;
}

static void take_name(struct setting setting, GHashTable *names, const char *name)
{
	if (name)
		g_hash_table_insert(names, (void *)name,
				    arena_new(setting.converter->arena, unsigned, 1));
}

static GHashTable *names_in(struct setting setting, const tsdl_type *type)
{
	GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < type->member_count; i++) {
		take_name(setting, names, type->members[i].name);
		take_name(setting, names, type->members[i].declared_name);
	}
	return names;
}

static void rename_if_needed(struct setting setting, GHashTable *names, tsdl_member *member)
{
	const char *name = member->name;
	g_autofree char *guarded = g_strconcat("_", name, NULL);
	bool is_special = name && !member->type->roles && special_field_role(setting.scope, name) &&
			  (setting.converter->request.reframes ||
			   (is_to_tsdl(setting) && !is_from_tsdl(setting)));
	bool is_unspellable = is_to_tsdl(setting) && !type_is_only_roles(member->type) &&
			      !(name && *name && is_tsdl_identifier(guarded));

	if (!is_special && !is_unspellable)
		return;
	converter_note(setting.converter, CHANGED_NAME, member->span);
	member->name = converter_new_name(setting.converter, names, name ? name : "option", "");
	/* TSDL is written by its declared names. A reference to the old one has all simplified. */
	if (is_from_tsdl(setting) || !name)
		member->declared_name = member->name;
}

static bool labels_option(const tsdl_type *tag, const tsdl_member *option)
{
	g_autofree char *guarded = g_strconcat("_", option->name, NULL);

	for (size_t i = 0; option->name && is_tsdl_identifier(guarded) && i < tag->mapping_count;
	     i++) {
		const tsdl_mapping *mapping = &tag->mappings[i];

		if (strcmp(mapping->label, option->name) == 0 ||
		    strcmp(mapping->label, guarded) == 0)
			return mapping->range_count == option->range_count &&
			       memcmp(mapping->ranges, option->ranges,
				      option->range_count * sizeof *option->ranges) == 0;
	}
	return false;
}

/* TSDL chooses an option by the label of its tag, and babeltrace2 2.0 finds a tag by one name. */
static bool has_tsdl_tag(const tsdl_type *choice)
{
	const tsdl_type *tag = choice->reference->target;

	if (!tag || choice->reference->path_length != 1 || choice->kind == TSDL_KIND_OPTIONAL)
		return tag && choice->reference->path_length == 1 &&
		       tag->kind == TSDL_KIND_BOOLEAN && tag->bits && tag->bits <= 64;
	for (size_t i = 0; !tag->roles && i < choice->member_count; i++)
		if (!labels_option(tag, &choice->members[i]))
			return false;
	return true;
}

static bool needs_helper(struct setting setting, const tsdl_type *source)
{
	if (!source->reference || type_is_only_roles(source) ||
	    (is_to_tsdl(setting) && code_unit_bytes(source->encoding) > 1))
		return false;
	return setting.simplifies || (kind_is_choice(source->kind) && is_to_tsdl(setting) &&
				      !is_from_tsdl(setting) && !has_tsdl_tag(source));
}

/* Gives the options of `variant`, an unsealed copy, the values 0, 1 and so on. */
static const tsdl_type *make_tag(struct setting setting, tsdl_type *variant)
{
	struct converter *converter = setting.converter;
	size_t count = variant->member_count;
	tsdl_type tag = converter_integer(converter, count > UINT8_MAX ? 32 : 8);
	tsdl_mapping *mappings = arena_new(converter->arena, tsdl_mapping, count);
	tsdl_range *ranges = arena_new(converter->arena, tsdl_range, count);
	g_autoptr(GHashTable) names = names_in(setting, variant);

	variant->has_signed_ranges = false;
	for (size_t i = 0; i < count; i++) {
		tsdl_member *option = &variant->members[i];

		if (is_to_tsdl(setting) && (!option->name || !g_ascii_isalpha(*option->name) ||
					    is_tsdl_keyword(option->name)))
			option->name = converter_new_name(converter, names,
							  option->name ? option->name : "", "");
		ranges[i] = (tsdl_range){ i, i };
		option->declared_name = option->name;
		option->ranges = &ranges[i];
		option->range_count = 1;
		mappings[i] = (tsdl_mapping){ .label = option->name ? option->name : "",
					      .ranges = &ranges[i],
					      .range_count = 1 };
	}
	tag.is_enumeration = true;
	tag.mappings = mappings;
	tag.mapping_count = count;
	tag.span = variant->span;
	return converter_seal(converter, &tag);
}

static void add_member(struct structure *structure, const tsdl_member *member, uint32_t origin)
{
	structure->is_rearranged |= origin != structure->members->len;
	g_array_append_vals(structure->members, member, 1);
	g_array_append_val(structure->origins, origin);
}

/* Adds a length or a tag for `member`, and makes its type refer to that. */
static void add_helper(struct setting setting, struct structure *structure, tsdl_member *member)
{
	struct converter *converter = setting.converter;
	tsdl_type *user = type_copy(converter->arena, member->type);
	bool is_choice = kind_is_choice(user->kind);
	tsdl_type number = converter_integer(converter, is_choice ? 8 : 32);
	const char *name = converter_new_name(converter, structure->names, member->name,
					      is_choice ? "_tag" : "_length");
	tsdl_reference *reference = arena_new(converter->arena, tsdl_reference, 1);

	converter_note(converter, is_choice ? CHANGED_SELECTOR : CHANGED_LENGTH, user->span);
	if (user->kind == TSDL_KIND_OPTIONAL) {
		number.kind = TSDL_KIND_BOOLEAN;
		user->range_count = 0;
	}
	*reference = (tsdl_reference){
		.path = arena_copy(converter->arena, &name, sizeof name),
		.path_length = 1,
		.text = name,
		.span = user->span,
		.target = user->kind == TSDL_KIND_VARIANT ? make_tag(setting, user)
							  : converter_seal(converter, &number),
	};
	user->reference = reference;
	member->type = finish(setting, user, true);
	add_member(structure,
		   &(tsdl_member){ .declared_name = name, .name = name, .type = reference->target },
		   ORIGIN_HELPER);
}

static void structure_init(struct structure *structure, struct setting setting,
			   const tsdl_type *source)
{
	*structure = (struct structure){
		.members = g_array_new(FALSE, FALSE, sizeof(tsdl_member)),
		.origins = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.names = names_in(setting, source),
	};
}

/* `draft` gives all but the members. */
static const tsdl_type *structure_finish(struct structure *structure, struct setting setting,
					 tsdl_type draft)
{
	draft.kind = TSDL_KIND_STRUCT;
	draft.members = (tsdl_member *)structure->members->data;
	draft.member_count = structure->members->len;

	const tsdl_type *type =
		finish(setting, &draft, structure->is_moved || structure->is_rearranged);

	if (structure->is_rearranged)
		g_hash_table_insert(setting.converter->result->origins, (void *)type,
				    arena_copy(setting.converter->arena, structure->origins->data,
					       structure->origins->len * sizeof(uint32_t)));
	g_array_unref(structure->members);
	g_array_unref(structure->origins);
	g_hash_table_unref(structure->names);
	return type;
}

/* An element or an option has no place for a helper beside it, so a structure holds the two. */
static const tsdl_type *convert_content(struct setting setting, const tsdl_type *source)
{
	if (!needs_helper(setting, source))
		return convert(setting, source);
	const tsdl_type empty = { .span = source->span };
	struct structure wrapper;

	/* That structure would be in the way of the references from within. */
	setting.simplifies = true;

	tsdl_member content = { .declared_name = "value",
				.name = "value",
				.type = convert(setting, source) };

	structure_init(&wrapper, setting, &empty);
	add_helper(setting, &wrapper, &content);
	add_member(&wrapper, &content, ORIGIN_WRAPPED);
	return structure_finish(&wrapper, setting, empty);
}

static bool is_dropped(struct setting setting, const tsdl_type *member)
{
	if (setting.converter->request.reframes)
		return type_is_only_roles(member);
	return member->roles & PACKING_ROLES && !is_to_tsdl(setting);
}

static const tsdl_type *convert_structure(struct setting setting, const tsdl_type *source,
					  const tsdl_member *added, size_t added_count)
{
	bool drops_gaps = setting.simplifies || setting.converter->request.reframes;
	tsdl_type draft = *source;
	struct structure structure;

	structure_init(&structure, setting, source);
	for (size_t i = 0; i < added_count; i++) {
		take_name(setting, structure.names, added[i].name);
		add_member(&structure, &added[i], ORIGIN_HELPER);
	}
	for (size_t i = 0; i < source->member_count; i++) {
		tsdl_member member = source->members[i];

		if (is_dropped(setting, member.type)) {
			structure.is_moved = true;
			continue;
		}
		rename_if_needed(setting, structure.names, &member);
		member.type = convert(setting, member.type);
		member.named_type = NULL; /* which is the source's */
		if (needs_helper(setting, source->members[i].type))
			add_helper(setting, &structure, &member);
		structure.is_moved |= is_moved(setting, member.type) || (drops_gaps && member.gap);
		member.gap = drops_gaps ? 0 : member.gap;
		add_member(&structure, &member, (uint32_t)i);
	}
	if (source->kind == TSDL_KIND_UNION)
		converter_note(setting.converter, CHANGED_UNION, source->span);
	structure.is_moved |= source->kind == TSDL_KIND_UNION || (drops_gaps && draft.tail_gap);
	draft.tail_gap = drops_gaps ? 0 : draft.tail_gap;
	return structure_finish(&structure, setting, draft);
}

/* Its options are named as a boolean's values are. */
static void make_optional_a_variant(struct setting setting, tsdl_type *type)
{
	struct converter *converter = setting.converter;
	const tsdl_type *tag = type->reference ? type->reference->target : NULL;
	bool is_boolean = tag && tag->mapping_count == 2;
	const tsdl_type nothing = { .kind = TSDL_KIND_STRUCT, .span = type->span };

	converter_note(converter, CHANGED_OPTIONAL, type->span);
	type->kind = TSDL_KIND_VARIANT;
	type->members = arena_new(converter->arena, tsdl_member, 2);
	type->member_count = 2;
	for (size_t i = 0; i < 2; i++)
		type->members[i] = (tsdl_member){
			.declared_name = i ? "true" : "false",
			.name = i ? "true" : "false",
			.type = i ? type->element : converter_seal(converter, &nothing),
			.ranges = is_boolean ? tag->mappings[i].ranges : NULL,
			.range_count = is_boolean ? tag->mappings[i].range_count : 0,
		};
	type->element = NULL;
	type->range_count = 0;
}

/* Returns whether the stored bits change. */
static bool convert_children(struct setting setting, tsdl_type *type)
{
	g_autoptr(GHashTable) names = names_in(setting, type);
	bool has_moved = false;

	for (size_t i = 0; i < type->member_count; i++) {
		rename_if_needed(setting, names, &type->members[i]);
		type->members[i].type = convert_content(setting, type->members[i].type);
		type->members[i].named_type = NULL;
		has_moved |= is_moved(setting, type->members[i].type);
	}
	if (!type->element)
		return has_moved;
	type->element = convert_content(setting, type->element);
	has_moved = is_moved(setting, type->element);
	if (is_to_tsdl(setting) && type->kind == TSDL_KIND_OPTIONAL) {
		make_optional_a_variant(setting, type);
	} else if (is_to_tsdl(setting) && type->declared_alignment > type->element->alignment) {
		converter_note(setting.converter, CHANGED_PADDING, type->span);
		type->declared_alignment = 0;
		has_moved = true;
	}
	return has_moved;
}

static const tsdl_type *convert_anew(struct setting setting, const tsdl_type *source)
{
	struct arena *arena = setting.converter->arena;

	if (kind_has_fields(source->kind))
		return convert_structure(setting, source, NULL, 0);

	tsdl_type *type = type_copy(arena, source);

	type->named_container = NULL;
	if (type->reference && type->reference->target) {
		tsdl_reference *reference = arena_copy(arena, type->reference, sizeof *reference);

		reference->target = convert(setting, reference->target);
		type->reference = reference;
	}
	return finish(setting, type,
		      kind_is_compound(type->kind)
			      ? convert_children(setting, type)
			      : convert_leaf(setting.converter, type, setting.simplifies));
}

static const tsdl_type *convert(struct setting setting, const tsdl_type *type)
{
	/* Only in the first three scopes do names have a meaning. */
	GHashTable **known =
		&setting.converter
			 ->types[MIN(setting.scope, TSDL_SCOPE_COMMON_CONTEXT)][setting.simplifies];

	if (!*known)
		*known = g_hash_table_new(NULL, NULL);

	const tsdl_type *result = g_hash_table_lookup(*known, type);

	if (!result) {
		result = convert_anew(setting, type);
		g_hash_table_insert(*known, (void *)type, (void *)result);
	}
	return result;
}

const tsdl_type *convert_root(struct converter *converter, const tsdl_type *root, tsdl_scope scope,
			      const tsdl_member *added, size_t added_count)
{
	struct setting setting = { converter, scope, converter->simplifies };
	const tsdl_type empty = { .kind = TSDL_KIND_STRUCT };

	if (added_count)
		return convert_structure(setting, root ? root : &empty, added, added_count);
	return root ? convert(setting, root) : NULL;
}

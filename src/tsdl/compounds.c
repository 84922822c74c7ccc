/* Structures and variants. */
#include "model/mending.h"
#include "tsdl/links.h"

enum {
	MANY_MEMBERS = 16
};

struct compound {
	struct frame *frame;
	tsdl_member *members; /* with room for all, as references point to them */
	struct packing packing;
	tsdl_span entry; /* the declaration that is being compiled */
	const char *comment;
	bool has_repeated_name;
};

static void append_member(struct compound *compound, const tsdl_member *member)
{
	struct frame *frame = compound->frame;
	size_t unindexed = frame->indexes ? frame->member_count : 0;

	compound->members[frame->member_count++] = *member;
	if (frame->member_count < MANY_MEMBERS)
		return;
	if (!frame->indexes)
		frame->indexes = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = unindexed; i < frame->member_count; i++)
		g_hash_table_insert(frame->indexes, (void *)frame->members[i].declared_name,
				    GUINT_TO_POINTER(i + 1));
}

static bool lacks_tag(const tsdl_type *type)
{
	while (type->kind == TSDL_KIND_ARRAY)
		type = type->element;
	return type->kind == TSDL_KIND_VARIANT && !type->reference;
}

static void add_member(struct compiler *compiler, struct compound *compound,
		       const struct declared *declared)
{
	if (compound->frame->is_variant)
		compound->packing = (struct packing){ .is_lost = true };
	if (!declared->name) {
		pack_member(compiler, &compound->packing, declared, NULL);
		return;
	}

	const char *name = declared->name->symbol->text;
	const tsdl_member *rival = frame_find(compound->frame, name);
	tsdl_member member = {
		.declared_name = name,
		.name = name,
		.span = declared->name->span,
		.named_type = declared->named_type,
		.declaration_span = compound->entry,
		.comment = compound->comment,
	};

	/* The options of a variant are chosen by their names. */
	if (rival && compiler->metadata->is_salvaging && !compound->frame->is_variant) {
		compound->members[rival - compound->members].is_repeated = true;
		compound->has_repeated_name = member.is_repeated = true;
	} else if (rival) {
		add_note(compiler,
			 report(compiler, REDEFINITION, member.span, "duplicate %s '%s'",
				compound->frame->is_variant ? "option" : "member", name),
			 rival->span, "first declared here");
		return;
	}
	if (!declared->name->symbol->keyword && find_type_name(compiler, declared->name->symbol))
		unportable(compiler, member.span, "a member that is named like a type");
	pack_member(compiler, &compound->packing, declared, &member);
	if (lacks_tag(member.type)) {
		report(compiler, INVALID_VARIANT, member.span,
		       "the variant '%s' has no tag; name an enumeration field in 'variant <TAG>'",
		       name);
		member.type = compiler->broken;
	}
	append_member(compound, &member);
	compiler->place.index = compound->frame->member_count;
}

/* "_a" is shown as "a" unless that name is taken, perhaps by an "_a" that had to stay as it is. */
static bool keeps_underscore(const struct frame *frame, const char *name)
{
	while (*name == '_')
		if (!frame_find(frame, ++name))
			return false;
	return true;
}

static void close_frame(struct compound *compound, tsdl_type *type)
{
	struct frame *frame = compound->frame;

	type->member_count = frame->member_count;
	type->members = compound->members;
	for (size_t i = 0; i < type->member_count; i++)
		if (!keeps_underscore(frame, type->members[i].name))
			type->members[i].name++;
	frame->type = type;
	g_clear_pointer(&frame->indexes, g_hash_table_unref);
}

static size_t count_declarators(const struct body *body)
{
	size_t count = 0;

	for (const struct entry *entry = body->entries; entry; entry = entry->next)
		for (const struct declarator *each = entry->left.declarators; each;
		     each = each->next)
			count++;
	return count;
}

/* Fills in the members of `type`, which the caller seals. */
static void compile_members(struct compiler *compiler, const struct body *body, tsdl_type *type)
{
	tsdl_member *members = arena_new(compiler->arena, tsdl_member, count_declarators(body));
	g_autoptr(GArray) declared = g_array_new(FALSE, FALSE, sizeof(struct declared));
	struct frame *frame = arena_new(&compiler->scratch, struct frame, 1);
	struct compound compound = { .frame = frame, .members = members };
	struct scope scope;

	frame->members = members;
	frame->outer = compiler->place;
	frame->is_variant = type->kind == TSDL_KIND_VARIANT;
	frame->is_damaged = body->is_damaged;
	frame->structure_count = structures_around(frame->outer) + !frame->is_variant;
	compiler->place = (struct member_place){ frame, 0 };
	enter_scope(compiler, &scope);
	for (const struct entry *entry = body->entries; entry; entry = entry->next) {
		g_array_set_size(declared, 0);
		compound.entry = entry->span;
		compound.comment = comment_of(compiler, entry->span);
		if (entry->kind == ENTRY_VALUE || entry->kind == ENTRY_TYPE)
			report_misplaced(compiler, entry);
		else
			compile_declaration(compiler, entry, declared);
		for (unsigned i = 0; i < declared->len; i++)
			add_member(compiler, &compound,
				   &g_array_index(declared, struct declared, i));
	}
	leave_scope(compiler);
	compiler->place = frame->outer;
	close_frame(&compound, type);
	if (compound.has_repeated_name)
		rename_repeated_members(compiler->metadata, type);
	if (!frame->is_variant) {
		type->tail_gap = compound.packing.gap;
		type->declared_alignment = compound.packing.alignment;
	}
}

static const tsdl_type *define(struct compiler *compiler, const struct specifier *specifier,
			       tsdl_type *unsealed, bool is_sound)
{
	const tsdl_type *type = finish_type(compiler, unsealed);

	/* What is left of it would only mislead. */
	if (!is_sound)
		type = compiler->broken;
	if (specifier->name)
		declare_type(compiler, tagged_name(compiler, specifier), type,
			     specifier->name->span);
	return type;
}

/* An unsealed copy of a named type, or NULL after a mistake. */
static tsdl_type *copy_named(struct compiler *compiler, const struct specifier *specifier,
			     const tsdl_type *named, tsdl_kind kind)
{
	if (named == compiler->broken)
		return NULL;
	if (named->kind == kind)
		return spend(compiler, named->member_count, specifier->span)
			       ? type_copy(compiler->arena, named)
			       : NULL;
	report(compiler, INVALID_VALUE, specifier->argument->span, "this does not apply to %s",
	       describe_type(named));
	return NULL;
}

const tsdl_type *compile_structure(struct compiler *compiler, const struct specifier *specifier)
{
	uint64_t alignment = 0;
	tsdl_type *type;

	if (specifier->body) {
		type = new_type(compiler, TSDL_KIND_STRUCT, specifier->span);
		compile_members(compiler, specifier->body, type);
	} else {
		const tsdl_type *named =
			use_type(compiler, tagged_name(compiler, specifier), specifier->span);

		if (!specifier->argument)
			return named;
		unportable(compiler, specifier->argument->span,
			   "align() on a structure that is only named");
		type = copy_named(compiler, specifier, named, TSDL_KIND_STRUCT);
		if (!type)
			return compiler->broken;
	}
	value_alignment(compiler, specifier->argument, &alignment);
	type->declared_alignment = MAX(type->declared_alignment, alignment);
	return specifier->body ? define(compiler, specifier, type, !specifier->body->is_damaged)
			       : finish_type(compiler, type);
}

static bool set_tag(struct compiler *compiler, tsdl_type *variant, const struct expression *tag)
{
	if (tag->kind == EXPRESSION_PATH && tag->path->next)
		unportable(compiler, tag->span, "a tag that is a path, and not a single name");
	if (tag->kind == EXPRESSION_PATH)
		link_type(compiler, variant, tag);
	else if (tag->kind != EXPRESSION_INVALID)
		report(compiler, INVALID_VARIANT, tag->span,
		       "a tag must be the name of an enumeration field, not %.*s",
		       SOURCE_OF(compiler, tag->span));
	return tag->kind == EXPRESSION_PATH;
}

static const tsdl_type *define_variant(struct compiler *compiler, const struct specifier *specifier)
{
	tsdl_type *type = new_type(compiler, TSDL_KIND_VARIANT, specifier->span);
	size_t fatal_count = compiler->metadata->diagnostics->fatal_count;
	bool is_sound = !specifier->body->is_damaged;

	compile_members(compiler, specifier->body, type);
	if (is_sound && !type->member_count &&
	    fatal_count == compiler->metadata->diagnostics->fatal_count)
		report(compiler, INVALID_VARIANT, specifier->body->span,
		       "a variant needs at least one option");
	if (is_sound && specifier->argument)
		is_sound = set_tag(compiler, type, specifier->argument);
	return define(compiler, specifier, type, is_sound);
}

const tsdl_type *compile_variant(struct compiler *compiler, const struct specifier *specifier)
{
	if (specifier->body)
		return define_variant(compiler, specifier);

	const tsdl_type *named =
		use_type(compiler, tagged_name(compiler, specifier), specifier->span);

	if (!specifier->argument)
		return named;

	tsdl_type *type = copy_named(compiler, specifier, named, TSDL_KIND_VARIANT);

	if (type && type->reference)
		link_of(type->reference)->is_settled = true;
	return type && set_tag(compiler, type, specifier->argument) ? finish_type(compiler, type)
								    : compiler->broken;
}

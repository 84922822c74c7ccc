#include "tsdl/links.h"

/* Returns how many words of the path name a scope. */
static size_t read_origin(tsdl_reference *reference)
{
	for (int scope = 0; scope < SCOPE_COUNT; scope++) {
		const char *prefix = scope_prefix((tsdl_scope)scope);

		if (g_str_has_prefix(reference->text, prefix) &&
		    reference->text[strlen(prefix)] == '.') {
			reference->is_absolute = true;
			reference->origin = (tsdl_scope)scope;
			return scope < TSDL_SCOPE_EVENT_CONTEXT ? 3 : 2;
		}
	}
	reference->up = OPEN_UP;
	return 0;
}

static const tsdl_reference *new_link(struct compiler *compiler, const struct expression *path,
				      bool is_tag)
{
	struct linked_reference *linked = arena_new(compiler->arena, struct linked_reference, 1);
	struct link *link = arena_new(&compiler->scratch, struct link, 1);
	tsdl_reference *reference = &linked->reference;
	size_t count = 0;

	for (const struct word *word = path->path; word; word = word->next)
		count++;

	const char **names = arena_new(compiler->arena, const char *, count);

	count = 0;
	for (const struct word *word = path->path; word; word = word->next) {
		names[count++] = word->symbol->text;
		link->is_suspect |= word->symbol->is_suspect && !word->symbol->keyword;
	}
	reference->text = path_text(compiler, path);
	reference->span = path->span;

	size_t prefix_length = read_origin(reference);

	link->path = reference->path = names + prefix_length;
	link->path_length = reference->path_length = count - prefix_length;
	link->first = linked;
	link->place = compiler->place;
	link->is_tag = is_tag;
	link->names_type = !is_tag && count == 1 && find_type_name(compiler, path->path->symbol);
	linked->link = link;
	g_ptr_array_add(compiler->links, link);
	return reference;
}

void link_type(struct compiler *compiler, tsdl_type *type, const struct expression *path)
{
	type->reference = new_link(compiler, path, type->kind == TSDL_KIND_VARIANT);
	for (size_t i = 0; i < type->member_count; i++)
		type->members[i].range_count = 0;
	if (type->reference->is_absolute)
		return;

	struct resolution resolution = resolve(compiler, type->reference, compiler->place, NULL);

	if (resolution.outcome >= OUTCOME_WRONG_TYPE)
		bind_type(compiler, type, &resolution, compiler->place, NULL);
}

void bind_type(struct compiler *compiler, tsdl_type *type, const struct resolution *resolution,
	       struct member_place place, const struct roots *roots)
{
	struct linked_reference *bound = arena_new(compiler->arena, struct linked_reference, 1);

	bound->link = link_of(type->reference);
	bound->link->is_settled = true;
	bound->reference = resolution->reference;
	if (resolution->outcome != OUTCOME_FOUND || resolution->left_its_scope)
		report_link(compiler, type->reference, resolution, place, roots);
	if (resolution->outcome != OUTCOME_FOUND) {
		compiler->unreported_faults++;
		/* It is closed, so that no use of the type tries again. */
		bound->reference = *type->reference;
		bound->reference.is_absolute = false;
		bound->reference.up = 0;
		bound->reference.target = NULL;
		bound->reference.member = NULL;
	}
	type->reference = &bound->reference;
	if (resolution->outcome == OUTCOME_FOUND && resolution->skips_option)
		unportable(compiler, bound->reference.span,
			   "a path that crosses a variant without naming an option");
	if (resolution->outcome == OUTCOME_FOUND && type->kind == TSDL_KIND_VARIANT)
		select_options(compiler, type, bound->reference.target);
}

void settle_links(struct compiler *compiler)
{
	for (unsigned i = 0; i < compiler->links->len; i++) {
		struct link *link = compiler->links->pdata[i];
		tsdl_reference *reference = &link->first->reference;

		if (!link->is_settled && !reference->is_absolute &&
		    !compiler->is_expansion_reported) {
			struct resolution resolution =
				resolve(compiler, reference, link->place, NULL);

			if (resolution.outcome != OUTCOME_FOUND)
				report_link(compiler, reference, &resolution, link->place, NULL);
		}
		reference->up = 0;
	}
}

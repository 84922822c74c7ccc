/*
 * Finds the field that a path names. A path may name the options of the variants that it crosses,
 * as Babeltrace wants, or leave them out, as CTF 2 does. The result always leaves them out.
 */
#include "tsdl/links.h"

struct search {
	struct compiler *compiler;
	const struct link *link;
	const char **names; /* of the members passed so far */
	size_t name_count;
	struct resolution result;
};

const char *scope_prefix(tsdl_scope scope)
{
	static const char *const prefixes[SCOPE_COUNT] = {
		"trace.packet.header",  "stream.packet.context", "stream.event.header",
		"stream.event.context", "event.context",         "event.fields",
	};

	return prefixes[scope];
}

const tsdl_member *frame_find(const struct frame *frame, const char *name)
{
	if (frame->type)
		return type_find_declared(frame->type, name);
	if (frame->indexes) {
		unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(frame->indexes, name));

		return index ? &frame->members[index - 1] : NULL;
	}
	for (size_t i = 0; i < frame->member_count; i++)
		if (*frame->members[i].declared_name == *name &&
		    strcmp(frame->members[i].declared_name, name) == 0)
			return &frame->members[i];
	return NULL;
}

static enum outcome check_target(struct search *search, const tsdl_type *type)
{
	const tsdl_type **target = &search->result.reference.target;

	if (type->bits > 64 ||
	    !(search->link->is_tag ? type->is_enumeration : type->kind == TSDL_KIND_UNSIGNED)) {
		*target = type;
		return OUTCOME_WRONG_TYPE;
	}
	if (!*target) {
		*target = type;
		search->result.reference.member = search->result.member;
	}
	return search->link->is_tag && (*target)->mappings != type->mappings ? OUTCOME_VARIES
									     : OUTCOME_FOUND;
}

static enum outcome descend(struct search *search, const tsdl_type *type, size_t step);

static enum outcome descend_options(struct search *search, const tsdl_type *variant, size_t step)
{
	const struct link *link = search->link;
	const tsdl_member *named =
		step < link->path_length ? type_find_declared(variant, link->path[step]) : NULL;
	const tsdl_member *member = search->result.member;
	size_t name_count = search->name_count, found_count = 0;
	enum outcome outcome = named ? descend(search, named->type, step + 1) : OUTCOME_NO_FIELD;

	if (outcome >= OUTCOME_WRONG_TYPE)
		return outcome;
	search->result.skips_option = true;
	if (!spend(search->compiler, variant->member_count, link->first->reference.span))
		return OUTCOME_SILENT;
	for (size_t i = 0; i < variant->member_count; i++) {
		search->name_count = name_count;
		search->result.member = member;
		outcome = descend(search, variant->members[i].type, step);
		if (outcome != OUTCOME_FOUND)
			return outcome;
		if (i && search->name_count != found_count)
			return OUTCOME_NO_FIELD;
		found_count = search->name_count;
	}
	return variant->member_count ? OUTCOME_FOUND : OUTCOME_SILENT;
}

/* Follows the rest of the path into a field that has been read whole. */
static enum outcome descend(struct search *search, const tsdl_type *type, size_t step)
{
	search->result.step = step;
	if (type == search->compiler->broken)
		return OUTCOME_SILENT;
	if (type->kind == TSDL_KIND_VARIANT)
		return descend_options(search, type, step);
	if (step == search->link->path_length)
		return check_target(search, type);
	if (type->kind != TSDL_KIND_STRUCT)
		return type->element ? OUTCOME_IN_ARRAY : OUTCOME_NO_FIELD;

	const tsdl_member *member = type_find_declared(type, search->link->path[step]);

	if (!member)
		return OUTCOME_NO_FIELD;
	search->result.member = member;
	if (member->is_repeated)
		return OUTCOME_AMBIGUOUS;
	search->names[search->name_count++] = member->declared_name;
	return descend(search, member->type, step + 1);
}

/* The place in the next frame inside `frame`, on the way to `place`; its frame is NULL if none. */
static struct member_place inside(const struct frame *frame, struct member_place place)
{
	while (place.frame && place.frame->outer.frame != frame)
		place = place.frame->outer;
	return place;
}

/* Follows the path from `start`, which is `place` or encloses it. */
static enum outcome follow(struct search *search, struct member_place start,
			   struct member_place place)
{
	const struct link *link = search->link;
	size_t step = 0;

	for (; start.frame; start = inside(start.frame, place)) {
		const tsdl_member *member = frame_find(start.frame, link->path[step]);
		size_t index = member ? (size_t)(member - start.frame->members) : SIZE_MAX;

		search->result.step = step;
		if (start.frame->is_variant) {
			bool is_named = index == start.index && step + 1 < link->path_length;

			search->result.skips_option |= !is_named;
			step += is_named;
			continue;
		}
		if (!member)
			return OUTCOME_NO_FIELD;
		search->result.member = member;
		if (member->is_repeated)
			return OUTCOME_AMBIGUOUS;
		search->names[search->name_count++] = member->declared_name;
		if (index < start.index)
			return descend(search, member->type, step + 1);
		if (index > start.index)
			return OUTCOME_TOO_LATE;
		search->result.depends_on_place = true;
		if (++step == link->path_length)
			break;
	}
	return OUTCOME_ENCLOSING;
}

static void restart(struct search *search, const tsdl_reference *reference)
{
	search->name_count = 0;
	search->result = (struct resolution){ .reference = *reference };
	search->result.reference.target = NULL;
	search->result.reference.member = NULL;
	search->result.reference.up = 0;
}

static enum outcome search_root(struct search *search, tsdl_scope scope, struct member_place place,
				const struct roots *roots)
{
	search->result.reference.is_absolute = true;
	search->result.reference.origin = scope;
	if (scope < roots->scope && (roots->damaged >> scope & 1) && !roots->types[scope])
		return OUTCOME_SILENT;
	if (scope > roots->scope || !roots->types[scope])
		return OUTCOME_NO_SCOPE;
	if (scope < roots->scope)
		return descend(search, roots->types[scope], 0);
	return follow(search, inside(NULL, place), place);
}

/* Of two failures, the one that got further says more. */
static bool keep_better(struct resolution *best, const struct resolution *result)
{
	if (result->outcome >= OUTCOME_WRONG_TYPE || (result->member && !best->member))
		*best = *result;
	return result->outcome >= OUTCOME_WRONG_TYPE;
}

static struct resolution search_outward(struct search *search, const tsdl_reference *reference,
					struct member_place place, const struct roots *roots)
{
	struct resolution best = { .outcome = OUTCOME_NO_FIELD };

	for (struct member_place start = place; start.frame; start = start.frame->outer) {
		if (start.frame->is_variant)
			continue;
		restart(search, reference);
		search->result.reference.up = structures_around(place) - structures_around(start);
		search->result.outcome = follow(search, start, place);
		search->result.depends_on_place = true;
		if (keep_better(&best, &search->result))
			return best;
	}
	for (int scope = roots ? (int)roots->scope - 1 : -1; scope >= 0; scope--) {
		restart(search, reference);
		search->result.outcome = search_root(search, (tsdl_scope)scope, place, roots);
		search->result.left_its_scope = true;
		if (keep_better(&best, &search->result))
			break;
	}
	return best;
}

struct resolution resolve(struct compiler *compiler, const tsdl_reference *reference,
			  struct member_place place, const struct roots *roots)
{
	const struct link *link = link_of(reference);
	/* No path gets further than the types are deep. */
	const char *names[2 * LIMIT_NESTING + 16];
	struct search search = { .compiler = compiler, .link = link, .names = names };
	struct resolution result;

	if (reference->is_absolute) {
		restart(&search, reference);
		search.result.outcome = search_root(&search, reference->origin, place, roots);
		result = search.result;
	} else {
		result = search_outward(&search, reference, place, roots);
	}
	if (result.outcome == OUTCOME_FOUND && search.name_count != link->path_length) {
		result.reference.path =
			arena_copy(compiler->arena, names, search.name_count * sizeof *names);
		result.reference.path_length = search.name_count;
	}
	return result;
}

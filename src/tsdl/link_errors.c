/* Says why a length or tag leads nowhere, and where it was probably meant to lead. */
#include "tsdl/links.h"

enum {
	DEEPEST_SUGGESTION = 6
};

/* Looks for a field of the right type whose name is, or is like, the last of the path. */
struct hunt {
	struct compiler *compiler;
	const struct link *link;
	struct guess guess;
	GString *path, *best;
	bool is_exact;
};

static void hunt_members(struct hunt *hunt, const tsdl_member *members, size_t count,
			 unsigned depth)
{
	size_t length = hunt->path->len;

	for (size_t i = count; i-- && !hunt->is_exact;) {
		const tsdl_type *type = members[i].type;
		const char *name = members[i].declared_name, *earlier = hunt->guess.best;
		bool fits = hunt->link->is_tag ? type->is_enumeration
					       : type->kind == TSDL_KIND_UNSIGNED;

		if (!weigh_candidate(hunt->compiler, &hunt->guess, fits ? name : "") ||
		    strnlen(name, 256) == 256)
			return;
		g_string_append(hunt->path, name);
		hunt->is_exact = fits && (strcmp(name, hunt->guess.written) == 0 ||
					  strcmp(members[i].name, hunt->guess.written) == 0);
		if (hunt->is_exact || hunt->guess.best != earlier)
			g_string_assign(hunt->best, hunt->path->str);
		g_string_append_c(hunt->path, '.');
		if (type->kind == TSDL_KIND_STRUCT && depth < DEEPEST_SUGGESTION)
			hunt_members(hunt, type->members, type->member_count, depth + 1);
		g_string_truncate(hunt->path, length);
	}
}

static char *nearest_path(struct compiler *compiler, const struct link *link,
			  struct member_place place, const struct roots *roots)
{
	g_autoptr(GString) path = g_string_new(NULL);
	struct hunt hunt = {
		.compiler = compiler,
		.link = link,
		.guess.written = link->path[link->path_length - 1],
		.path = path,
		.best = g_string_new(NULL),
	};

	for (; place.frame; place = place.frame->outer)
		if (!place.frame->is_variant)
			hunt_members(&hunt, place.frame->members, place.index, 0);
	for (int scope = roots ? (int)roots->scope - 1 : -1; scope >= 0; scope--) {
		const tsdl_type *root = roots->types[scope];

		g_string_printf(path, "%s.", scope_prefix((tsdl_scope)scope));
		if (root)
			hunt_members(&hunt, root->members, root->member_count, 0);
	}
	if (strcmp(hunt.best->str, link->first->reference.text) == 0)
		g_string_truncate(hunt.best, 0);
	return g_string_free(hunt.best, !hunt.best->len);
}

static char *explain(const struct link *link, const tsdl_reference *reference,
		     const struct resolution *resolution, const struct roots *roots)
{
	const char *member = resolution->member ? resolution->member->declared_name : NULL;
	const char *name = link->path[MIN(resolution->step, link->path_length - 1)];
	const tsdl_type *target = resolution->reference.target;

	switch (resolution->outcome) {
	case OUTCOME_TOO_LATE:
		return g_strdup_printf("'%s' comes later, and must be read first", member);
	case OUTCOME_ENCLOSING:
		return g_strdup_printf("'%s' is not read before the field that needs it", member);
	case OUTCOME_IN_ARRAY:
		return g_strdup_printf("a path cannot lead into the array '%s'", member);
	case OUTCOME_NO_SCOPE:
		return g_strdup_printf(reference->origin > roots->scope ? "%s is read later"
									: "there is no %s",
				       scope_prefix(reference->origin));
	case OUTCOME_AMBIGUOUS:
		return g_strdup_printf("several members are named '%s'", name);
	case OUTCOME_VARIES:
		return g_strdup(
			"the options of the variant on its way hold different enumerations");
	case OUTCOME_WRONG_TYPE:
		if (target->bits > 64)
			return g_strdup("it is wider than 64 bits");
		return g_strdup_printf("it is %s, not %s", describe_type(target),
				       link->is_tag ? "an enumeration" : "an unsigned integer");
	default:
		if (member && resolution->member->type->kind == TSDL_KIND_VARIANT)
			return g_strdup_printf("not every option of '%s' has a member '%s'", member,
					       name);
		if (member || reference->is_absolute)
			return g_strdup_printf("'%s' has no member '%s'",
					       member ? member : scope_prefix(reference->origin),
					       name);
		return g_strdup_printf("no earlier field is named '%s'", name);
	}
}

static void report_other_scope(struct compiler *compiler, const tsdl_reference *reference,
			       tsdl_scope origin)
{
	g_autofree char *fix = g_strdup_printf("%s.%s", scope_prefix(origin), reference->text);

	diagnostic_set_fix(
		report(compiler, RELATIVE_PATH_LEAVES_SCOPE, reference->span,
		       "'%s' is a field of another scope, which takes the absolute path '%s'",
		       reference->text, fix),
		fix);
}

static bool is_in_damaged_frame(struct member_place place)
{
	while (place.frame && !place.frame->is_damaged)
		place = place.frame->outer;
	return place.frame != NULL;
}

static void report_failure(struct compiler *compiler, const tsdl_reference *reference,
			   const struct resolution *resolution, struct member_place place,
			   const struct roots *roots)
{
	const struct link *link = link_of(reference);
	bool is_found = resolution->outcome >= OUTCOME_WRONG_TYPE;
	enum check check = is_found           ? CHECK_REFERENCE_TYPE
			   : link->is_settled ? CHECK_UNKNOWN_FIELD
					      : CHECK_UNBOUND_REFERENCE;
	g_autofree char *reason = explain(link, reference, resolution, roots);
	g_autofree char *nearest =
		resolution->outcome == OUTCOME_NO_FIELD || resolution->outcome == OUTCOME_NO_SCOPE
			? nearest_path(compiler, link, place, roots)
			: NULL;
	tsdl_diagnostic *diagnostic = suggest(
		model_report(compiler->metadata, check, reference->span, "invalid %s '%s': %s",
			     link->is_tag ? "tag" : "length", reference->text, reason),
		nearest);

	if (resolution->member && resolution->outcome != OUTCOME_ENCLOSING)
		add_note(compiler, diagnostic, resolution->member->span, "'%s' is declared here",
			 resolution->member->declared_name);
}

void report_link(struct compiler *compiler, const tsdl_reference *reference,
		 const struct resolution *resolution, struct member_place place,
		 const struct roots *roots)
{
	struct link *link = link_of(reference);
	bool is_missing = resolution->outcome == OUTCOME_NO_FIELD;

	if (resolution->outcome == OUTCOME_FOUND) {
		if (!link->is_advised)
			report_other_scope(compiler, reference, resolution->reference.origin);
		link->is_advised = true;
		return;
	}
	if (link->is_reported || resolution->outcome == OUTCOME_SILENT ||
	    (is_missing && (link->is_suspect || (!link->is_settled && is_in_damaged_frame(place)))))
		return;
	link->is_reported = true;
	if (is_missing && link->names_type)
		report_draft_length(compiler, reference->span);
	else
		report_failure(compiler, reference, resolution, place, roots);
}

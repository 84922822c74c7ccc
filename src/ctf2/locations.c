/* Field locations: from JSON to "so many structures up, then these names", and following them. */
#include "ctf2/compiler.h"

struct location *new_location(struct ctf2 *ctf2, const tsdl_reference *reference,
			      const struct term *origins)
{
	struct location *location = arena_new(ctf2->arena, struct location, 1);
	g_autoptr(GString) text =
		g_string_new(reference->is_absolute ? term_word(origins, reference->origin) : NULL);

	for (uint32_t i = 0; i < reference->up; i++)
		g_string_append(text, i ? "/.." : "..");
	for (size_t i = 0; i < reference->path_length; i++) {
		g_string_append(text, text->len ? "/" : "");
		g_string_append(text, reference->path[i]);
	}
	location->reference = *reference;
	location->reference.text = arena_strdup(ctf2->arena, text->str);
	if (reference->path_length)
		location->reference.path =
			arena_copy(ctf2->arena, reference->path,
				   reference->path_length * sizeof *reference->path);
	return location;
}

static bool check_path(struct ctf2 *ctf2, const json_value *path)
{
	if (!path->child_count ||
	    path->children[path->child_count - 1].kind == TSDL_ATTRIBUTE_NULL) {
		value_refuse(ctf2, path, NULL, "an array that ends in a member's name");
		return false;
	}
	if (path->child_count > (size_t)2 * LIMIT_NESTING) {
		report(ctf2, LIMIT, path->span, "a path is limited to %d elements",
		       2 * LIMIT_NESTING);
		return false;
	}
	for (size_t i = 0; i < path->child_count; i++) {
		if (path->children[i].kind != TSDL_ATTRIBUTE_NULL &&
		    path->children[i].kind != TSDL_ATTRIBUTE_STRING) {
			value_refuse(ctf2, &path->children[i], "path element", "a string or null");
			return false;
		}
	}
	return true;
}

/* A null undoes the name before it, or else climbs one structure. */
static const tsdl_reference *normalise(struct ctf2 *ctf2, tsdl_reference reference,
				       const json_value *path)
{
	const char **names = arena_new(&ctf2->scratch, const char *, path->child_count);
	struct location *detours = NULL;

	reference.path = names;
	for (size_t i = 0; i < path->child_count; i++) {
		const json_value *element = &path->children[i];

		if (element->kind == TSDL_ATTRIBUTE_STRING) {
			names[reference.path_length++] = arena_strdup(ctf2->arena, element->text);
		} else if (reference.path_length) {
			struct location *detour = new_location(ctf2, &reference, ctf2_origins);

			if (!ctf2_spend(ctf2, strlen(detour->reference.text), path->span))
				return NULL;
			detour->detour = detours;
			detours = detour;
			reference.path_length--;
		} else if (reference.is_absolute) {
			report(ctf2, UNKNOWN_FIELD, element->span,
			       "this null climbs above the root '%s'",
			       term_word(ctf2_origins, reference.origin));
			return NULL;
		} else {
			reference.up++;
		}
	}
	struct location *location = new_location(ctf2, &reference, ctf2_origins);

	location->detour = detours;
	return &location->reference;
}

const tsdl_reference *compile_location(struct ctf2 *ctf2, const json_value *json)
{
	struct object object;
	unsigned origin = 0;

	if (json && json->child_count && json->kind == TSDL_ATTRIBUTE_ARRAY &&
	    json->children[0].kind == TSDL_ATTRIBUTE_STRING) {
		report(ctf2, CTF2_DRAFT, json->span,
		       "a field location that is an array comes from a release candidate of CTF 2; "
		       "the final version has an object with 'origin' and 'path'");
		return NULL;
	}
	if (!object_open(&object, ctf2, json, "field location"))
		return NULL;
	size_t mistakes = ctf2->metadata->diagnostics->fatal_count;
	bool is_absolute = object_term(&object, "origin", OPTIONAL, ctf2_origins, &origin);
	const json_value *path = object_get(&object, "path", REQUIRED, TSDL_ATTRIBUTE_ARRAY);

	object_close(&object);
	if (!path || !check_path(ctf2, path) ||
	    mistakes != ctf2->metadata->diagnostics->fatal_count)
		return NULL;
	return normalise(ctf2,
			 (tsdl_reference){ .is_absolute = is_absolute,
					   .origin = (tsdl_scope)origin,
					   .span = path->span },
			 path);
}

static void report_no_member(struct ctf2 *ctf2, const tsdl_reference *reference,
			     const struct route *route)
{
	const tsdl_type *holder = route->holder;
	const char *name = reference->path[route->element];
	struct guess guess = { .written = name };

	if (holder->kind == TSDL_KIND_ARRAY) {
		report(ctf2, UNKNOWN_FIELD, reference->span,
		       "'%s' enters an array that does not hold this field", reference->text);
		return;
	}
	for (size_t i = 0;
	     i < holder->member_count && guess_try(ctf2, &guess, holder->members[i].name); i++)
		continue;
	g_autofree char *hint =
		guess.best ? g_strdup_printf("; did you mean '%s'?", guess.best) : NULL;

	add_note(ctf2,
		 report(ctf2, UNKNOWN_FIELD, reference->span,
			"'%s' leads nowhere: there is no member '%s'%s", reference->text, name,
			hint ? hint : ""),
		 first_character(holder->span), "looked for in this %s",
		 tsdl_kind_name(holder->kind));
}

static void report_route(struct ctf2 *ctf2, const struct trail *trail,
			 const tsdl_reference *reference, const struct route *route)
{
	if (route->fault == ROUTE_NO_MEMBER)
		report_no_member(ctf2, reference, route);
	else if (route->fault == ROUTE_NO_ROOT)
		report(ctf2, UNKNOWN_FIELD, reference->span, "'%s' starts in a scope that %s",
		       reference->text,
		       reference->origin > trail->scope ? "is decoded later"
							: "has no field class");
	else if (route->fault == ROUTE_ABOVE_ROOT)
		report(ctf2, UNKNOWN_FIELD, reference->span,
		       "'%s' climbs above the root of its scope", reference->text);
	else
		add_note(ctf2,
			 report(ctf2, UNKNOWN_FIELD, reference->span,
				"'%s' is not decoded before the field that needs it",
				reference->text),
			 type_find_declared(route->holder, reference->path[route->element])->span,
			 "it is declared here");
}

struct route follow_location(struct ctf2 *ctf2, const struct trail *trail,
			     struct location *location)
{
	struct route route = trail_follow(trail, &location->reference, ctf2->targets);

	ctf2_spend(ctf2, route.cost, location->reference.span);
	if (!route.fault && route.is_ambiguous) {
		report(ctf2, UNKNOWN_FIELD, location->reference.span,
		       "'%s' passes a name that several members have", location->reference.text);
		location->is_reported = true;
	}
	if (route.fault && !location->is_reported && route.holder != ctf2->broken) {
		report_route(ctf2, trail, &location->reference, &route);
		location->is_reported = true;
	}
	return route;
}

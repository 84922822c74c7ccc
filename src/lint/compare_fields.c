/* Walks the types of one scope in two schemas together, pairing members by their names. */
#include <string.h>

#include "base/arithmetic.h"
#include "lint/compare.h"

/* A member, an option, an element or a root, in one of the schemas. */
struct field {
	const tsdl_type *type;
	uint64_t gap;
	tsdl_span span;
};

static void compare_fields(struct comparison *comparison, struct field old, struct field new,
			   struct phase before);

static const char *name_of(const tsdl_member *member)
{
	return member->name ? member->name : "";
}

/* No output shows such a field, nor therefore its name or its labels. */
static bool is_hidden(const struct comparison *comparison, const tsdl_type *type)
{
	return comparison->old.trail.scope == TSDL_SCOPE_PACKET_HEADER || type_is_only_roles(type);
}

/* Returns the length to cut the path back to. */
static size_t enter(struct comparison *comparison, const char *name)
{
	size_t length = comparison->path->len;

	if (!name)
		g_string_append(comparison->path, "[]");
	else if (*name)
		g_string_append_printf(comparison->path, ".%.100s", name);
	return length;
}

static struct field child_of(const tsdl_type *type, size_t index, tsdl_span place)
{
	if (type->element)
		return (struct field){ type->element, 0, place };

	const tsdl_member *member = &type->members[index];

	return (struct field){ member->type, member->gap, member->span.end ? member->span : place };
}

static void compare_children(struct comparison *comparison, struct field old, size_t old_index,
			     struct field new, size_t new_index, struct phase before)
{
	struct trail *old_trail = &comparison->old.trail, *new_trail = &comparison->new.trail;
	size_t length =
		enter(comparison, old.type->kind == TSDL_KIND_ARRAY ? NULL
				  : old.type->element               ? ""
						      : name_of(&old.type->members[old_index]));

	old_trail->steps[old_trail->depth++] = (struct trail_step){ old.type, old_index };
	new_trail->steps[new_trail->depth++] = (struct trail_step){ new.type, new_index };
	compare_fields(comparison, child_of(old.type, old_index, old.span),
		       child_of(new.type, new_index, new.span), before);
	old_trail->depth--;
	new_trail->depth--;
	g_string_truncate(comparison->path, length);
}

static void report_member(struct comparison *comparison, enum check check, const tsdl_member *old,
			  const tsdl_member *new, const char *what, const tsdl_member *other)
{
	size_t length = enter(comparison, name_of(old ? old : new));

	report_change(comparison, check,
		      (struct places){ old ? old->span : NOWHERE, new ? new->span : NOWHERE },
		      "%s%s %s%s%.200s%s", comparison->path->str, comparison->owner->str, what,
		      other ? " '" : "", other ? name_of(other) : "", other ? "'" : "");
	g_string_truncate(comparison->path, length);
}

static void compare_names(struct comparison *comparison, const tsdl_member *old,
			  const tsdl_member *new, bool is_shown)
{
	if (strcmp(name_of(old), name_of(new)) != 0)
		report_member(comparison, is_shown ? CHECK_CHANGED_NAME : CHECK_COMPATIBLE_CHANGE,
			      old, new, "is now named", new);
}

/* The phase before each member of the old type. */
static struct phase *member_phases(struct comparison *comparison, const tsdl_type *type,
				   struct phase start)
{
	struct phase *phases = g_new(struct phase, type->member_count + 1);

	for (size_t i = 0; i < type->member_count; i++) {
		phases[i] = start;
		if (type->kind == TSDL_KIND_STRUCT)
			start = phase_after(comparison->phases, type->members[i].type,
					    phase_add(start, type->members[i].gap));
	}
	return phases;
}

/* Where each side has a name that the other lacks, the member was renamed. */
static void compare_members(struct comparison *comparison, struct field old, struct field new,
			    struct phase start)
{
	const tsdl_member *olds = old.type->members, *news = new.type->members;
	size_t old_count = old.type->member_count, new_count = new.type->member_count;
	g_autofree struct phase *phases = member_phases(comparison, old.type, start);
	g_autofree bool *is_done = g_new0(bool, old_count + 1);

	for (size_t i = 0, j = 0; i < old_count || j < new_count;) {
		if (is_done[i]) {
			i++;
			continue;
		}

		bool is_gone = i < old_count && !type_find_displayed(new.type, olds[i].name);
		const tsdl_member *origin =
			j < new_count ? type_find_displayed(old.type, news[j].name) : NULL;
		bool is_added = j < new_count && !origin;

		if (is_gone && is_added) {
			origin = &olds[i];
			compare_names(comparison, origin, &news[j],
				      !is_hidden(comparison, origin->type));
		} else if (is_gone || j == new_count) {
			report_member(comparison, CHECK_CHANGED_LAYOUT, &olds[i++], NULL,
				      "is removed", NULL);
			continue;
		} else if (is_added || i == old_count) {
			report_member(comparison, CHECK_CHANGED_LAYOUT, NULL, &news[j++],
				      "is added", NULL);
			continue;
		} else if (origin != &olds[i]) {
			report_member(comparison, CHECK_CHANGED_LAYOUT, origin, &news[j],
				      "now comes before", &olds[i]);
		}

		size_t index = (size_t)(origin - olds);

		compare_children(comparison, old, index, new, j++, phases[index]);
		is_done[index] = true;
	}
}

struct choices {
	struct field old, new;
	struct phase start;
	bool *is_compared; /* by new option */
};

static void compare_choice(struct comparison *comparison, struct choices *choices, uint64_t value)
{
	const tsdl_type *old = choices->old.type, *new = choices->new.type;
	uint32_t before = type_choose(old, value), after = type_choose(new, value);
	char text[VALUE_TEXT_SIZE];

	key_text(range_key(value, old->has_signed_ranges), old->has_signed_ranges, text);
	if (old->kind == TSDL_KIND_OPTIONAL) {
		if (before != after)
			report_field(comparison, CHANGED_LABEL,
				     ((struct places){ choices->old.span, choices->new.span }),
				     "is now %s for the value %s", before ? "present" : "absent",
				     text);
		return;
	}
	if (before == NO_OWNER)
		return;

	const tsdl_member *option = &old->members[before];
	const tsdl_member *namesake = option->name ? type_find_displayed(new, option->name) : NULL;
	struct places places = { child_of(old, before, choices->old.span).span,
				 after == NO_OWNER ? choices->new.span
						   : child_of(new, after, choices->new.span).span };

	if (after == NO_OWNER) {
		report_field(comparison, CHANGED_LABEL, places,
			     "has no option for the value %s, which chose '%.200s'", text,
			     name_of(option));
		return;
	}
	choices->is_compared[after] = true;
	if (namesake && namesake != &new->members[after] && !is_hidden(comparison, old)) {
		report_field(comparison, CHANGED_LABEL, places,
			     "has the option '%.200s' instead of '%.200s' for the value %s",
			     name_of(&new->members[after]), name_of(option), text);
		return;
	}
	compare_names(comparison, option, &new->members[after], !is_hidden(comparison, old));
	compare_children(comparison, choices->old, before, choices->new, after, choices->start);
}

/* The choice changes only at the ends of ranges, so those are the values to try. */
static void compare_choices(struct comparison *comparison, struct field old, struct field new,
			    struct phase start)
{
	g_autofree bool *is_compared = g_new0(bool, new.type->member_count + 1);
	g_autoptr(GHashTable) tried = memo_new();
	struct choices choices = { old, new, start, is_compared };
	const tsdl_type *sides[] = { old.type, new.type };

	for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
		for (size_t i = 0; i < 4 * sides[side]->by_value.count; i++) {
			const struct indexed_range *range = &sides[side]->by_value.ranges[i / 4];
			uint64_t keys[] = { range->lower, range->upper, range->lower - 1,
					    range->upper + 1 };
			uint64_t value = range_key(keys[i % 4], sides[side]->has_signed_ranges);
			struct memo_key pair = { GUINT_TO_POINTER(type_choose(old.type, value)),
						 NULL, type_choose(new.type, value) };

			if (memo_put(tried, pair, true))
				compare_choice(comparison, &choices, value);
		}
	}
	for (size_t i = 0; i < new.type->member_count; i++) {
		const tsdl_member *option = &new.type->members[i];

		if (!is_compared[i] && option->range_count &&
		    !(option->name && type_find_displayed(old.type, option->name)))
			report_member(comparison, CHECK_COMPATIBLE_CHANGE, NULL, option,
				      "is a new option", NULL);
	}
}

static bool is_written_alike(const tsdl_reference *old, const tsdl_reference *new)
{
	if (old->is_absolute != new->is_absolute || old->path_length != new->path_length ||
	    (old->is_absolute ? old->origin != new->origin : old->up != new->up))
		return false;
	for (size_t i = 0; i < old->path_length; i++)
		if (strcmp(old->path[i], new->path[i]) != 0)
			return false;
	return true;
}

/* Moves each holder to its member of the given name, and returns whether those are partners. */
static bool enter_partners(const tsdl_type **old, const char *old_name, const tsdl_type **new,
			   const char *new_name)
{
	/* Behind a variant, the path stands for a member of each option. */
	if (!kind_has_fields((*old)->kind) || !kind_has_fields((*new)->kind))
		return strcmp(old_name + (*old_name == '_'), new_name + (*new_name == '_')) == 0;

	const tsdl_member *first = type_find_declared(*old, old_name);
	const tsdl_member *second = type_find_declared(*new, new_name);
	const tsdl_member *namesake = type_find_displayed(*new, first->name);
	bool are_partners =
		namesake ? namesake == second : first - (*old)->members == second - (*new)->members;

	*old = first->type;
	*new = second->type;
	return are_partners;
}

static bool lead_alike(struct comparison *comparison, const tsdl_reference *old,
		       const tsdl_reference *new)
{
	if (is_written_alike(old, new))
		return true;

	const struct trail *old_trail = &comparison->old.trail, *new_trail = &comparison->new.trail;
	struct route first = trail_follow(old_trail, old, comparison->targets);
	struct route second = trail_follow(new_trail, new, comparison->targets);
	size_t length = old->path_length - first.fork_element;

	comparison->followed_count++;
	if (first.fault || second.fault || first.fork != second.fork ||
	    (first.fork < 0 && old->origin != new->origin) ||
	    length != new->path_length - second.fork_element)
		return false;

	const tsdl_type *old_holder =
		first.fork < 0 ? old_trail->roots[old->origin] : old_trail->steps[first.fork].type;
	const tsdl_type *new_holder =
		first.fork < 0 ? new_trail->roots[new->origin] : new_trail->steps[first.fork].type;

	for (size_t i = 0; i < length; i++)
		if (!enter_partners(&old_holder, old->path[first.fork_element + i], &new_holder,
				    new->path[second.fork_element + i]))
			return false;
	return true;
}

static void compare_insides(struct comparison *comparison, struct field old, struct field new,
			    struct phase start)
{
	const tsdl_reference *old_reference = old.type->reference,
			     *new_reference = new.type->reference;

	if (old_reference && new_reference && !lead_alike(comparison, old_reference, new_reference))
		report_field(comparison, CHANGED_TYPE,
			     ((struct places){ old_reference->span, new_reference->span }),
			     "takes its %s from '%.200s', which is not the field that '%.200s' was",
			     kind_is_choice(old.type->kind) ? "tag" : "length", new_reference->text,
			     old_reference->text);
	if (kind_is_choice(old.type->kind))
		compare_choices(comparison, old, new, start);
	if (kind_has_fields(old.type->kind))
		compare_members(comparison, old, new, start);
	else if (old.type->kind == TSDL_KIND_OPTIONAL)
		compare_children(comparison, old, 0, new, 0, start);
	else if (old.type->kind == TSDL_KIND_ARRAY)
		compare_children(comparison, old, 0, new, 0,
				 phase_among(comparison->phases, old.type->element, start));
}

/* Shared types are compared once for each phase, unless a reference makes their uses differ. */
static void compare_types(struct comparison *comparison, struct field old, struct field new,
			  struct phase start)
{
	if (!compare_shapes(comparison, old.type, new.type, (struct places){ old.span, new.span },
			    start))
		return;
	if (old.type->mapping_count + new.type->mapping_count && !is_hidden(comparison, old.type))
		compare_labels(comparison, old.type, new.type);
	if (!kind_is_compound(old.type->kind) && !old.type->reference)
		return;

	struct memo_key key = { old.type, new.type,
				phase_number(start) << 2 | comparison->has_full_times << 1 |
					is_hidden(comparison, old.type) };
	uint64_t followed_count = comparison->followed_count;

	if (!comparison->steps_left || memo_get(comparison->compared, key))
		return;
	compare_insides(comparison, old, new, start);
	if (type_is_closed(old.type) && type_is_closed(new.type))
		comparison->followed_count = followed_count;
	if (comparison->followed_count == followed_count)
		memo_put(comparison->compared, key, true);
	else
		comparison->steps_left -= MIN(comparison->steps_left,
					      1 + old.type->member_count + new.type->member_count +
						      old.type->by_value.count);
}

static bool start_alike(struct field old, struct field new, struct phase before)
{
	if (old.gap == new.gap && old.type->alignment == new.type->alignment)
		return true;
	return MAX(old.type->alignment, new.type->alignment) <= before.modulus &&
	       align_up(before.remainder + old.gap, old.type->alignment) ==
		       align_up(before.remainder + new.gap, new.type->alignment);
}

/* A structure is aligned as its strictest member is, so that member is the place to look at. */
static void report_alignment(struct comparison *comparison, struct field old, struct field new)
{
	const tsdl_type *strict = old.type->alignment > new.type->alignment ? old.type : new.type;
	uint64_t before = old.type->alignment, after = new.type->alignment;
	const tsdl_member *cause = NULL;

	for (size_t i = strict->member_count; i-- && strict->kind == TSDL_KIND_STRUCT;)
		if (strict->members[i].type->alignment == strict->alignment)
			cause = &strict->members[i];
	if (cause)
		(strict == old.type ? &old : &new)->span = cause->span;
	report_field(comparison, CHANGED_LAYOUT, ((struct places){ old.span, new.span }),
		     "can start elsewhere: %s%.200s%sit is aligned on %" PRIu64
		     " bits instead of %" PRIu64,
		     cause ? "because of '" : "", cause ? name_of(cause) : "", cause ? "', " : "",
		     after, before);
}

static void compare_fields(struct comparison *comparison, struct field old, struct field new,
			   struct phase before)
{
	size_t break_count = comparison->break_count;

	compare_types(comparison, old, new,
		      phase_align(phase_add(before, old.gap), old.type->alignment));
	/* Another size or another member usually brings another alignment along. */
	if (comparison->break_count != break_count || start_alike(old, new, before))
		return;
	if (old.gap == new.gap)
		report_alignment(comparison, old, new);
	else
		report_field(comparison, CHANGED_LAYOUT, ((struct places){ old.span, new.span }),
			     "follows %" PRIu64 " bits of bitfield padding instead of %" PRIu64,
			     new.gap, old.gap);
}

static struct field root_of(const struct trail *trail, tsdl_span owner)
{
	static const tsdl_type absent = { .kind = TSDL_KIND_STRUCT,
					  .alignment = 1,
					  .is_static = true };
	const tsdl_type *root = trail->roots[trail->scope];

	return (struct field){ root ? root : &absent, 0, owner };
}

struct phase compare_roots(struct comparison *comparison, struct places owners, struct phase before)
{
	static const char *const names[SCOPE_COUNT] = {
		"packet_header", "packet", "header", "common", "context", "payload",
	};
	struct field old = root_of(&comparison->old.trail, owners.old);

	g_string_assign(comparison->path, names[comparison->old.trail.scope]);
	compare_fields(comparison, old, root_of(&comparison->new.trail, owners.new), before);
	return phase_after(comparison->phases, old.type, before);
}

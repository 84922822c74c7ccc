/* Lengths and selectors: each must agree with the field that it describes, or follows from it. */
#include <inttypes.h>

#include "encode/walk.h"
#include "model/trail.h"

/* An earlier field. */
struct target {
	const tsdl_type *type; /* NULL if there is none */
	struct value *value;
	bool is_settled; /* it is in the packet, which has been written */
};

static struct target reference_start(struct walk *walk, const tsdl_reference *reference)
{
	const tsdl_stream_class *stream_class = walk->encoder->stream_class;
	tsdl_scope origin = reference->origin;
	uint32_t up = reference->up;

	if (reference->is_absolute) {
		bool is_settled = walk->event_class && origin < TSDL_SCOPE_EVENT_HEADER;

		return (struct target){
			model_root(stream_class->metadata, stream_class, walk->event_class, origin),
			is_settled ? &walk->encoder->packet[origin] : &walk->values->roots[origin],
			is_settled,
		};
	}
	for (int i = walk->depth; i--;)
		if (kind_has_fields(walk->steps[i].type->kind) && up-- == 0)
			return (struct target){ walk->steps[i].type, walk->steps[i].value, false };
	return (struct target){ 0 };
}

/* Passes through variants, optionals and the current element of arrays. */
static void enter_contents(const struct walk *walk, struct target *target)
{
	while (target->type && kind_is_compound(target->type->kind) &&
	       !kind_has_fields(target->type->kind)) {
		struct value *value = target->value;
		int step = walk->depth - 1;

		if (value->kind == VALUE_CHOICE && value->option < OPTION_AS_SELECTED) {
			target->type = type_child(target->type, value->option);
			target->value = value->children;
			continue;
		}
		while (step >= 0 && walk->steps[step].value != value)
			step--;
		target->type = step < 0 ? NULL : target->type->element;
		if (target->type)
			target->value = &value->children[walk->steps[step].index];
	}
}

static bool find_target(struct walk *walk, const tsdl_reference *reference, struct target *target)
{
	*target = reference_start(walk, reference);
	for (size_t i = 0; i < reference->path_length && target->type; i++) {
		const tsdl_type *holder = target->type;
		const tsdl_member *member = target->value->kind == VALUE_CHILDREN
						    ? type_find_declared(holder, reference->path[i])
						    : NULL;

		target->type = member ? member->type : NULL;
		if (member)
			target->value = &target->value->children[member - holder->members];
		enter_contents(walk, target);
	}
	if (!target->type || !kind_is_number(target->type->kind)) {
		walk_fail(walk, g_strdup_printf("it depends on '%s', which is absent here",
						reference->text));
		return false;
	}
	if (target->value->kind == VALUE_WIDE && target->type->kind != TSDL_KIND_BOOLEAN)
		return walk_fail(walk, g_strdup_printf("it depends on '%s', which exceeds 64 bits",
						       reference->text));
	return true;
}

/* Gives an earlier field the value that the current one needs. */
static bool infer(struct walk *walk, const tsdl_type *type, struct target target, uint64_t word,
		  bool is_signed)
{
	bool is_negative = is_signed && word >> 63;
	g_autofree char *reason = value_set_integer(target.value, target.type, walk->values->arena,
						    is_negative ? -word : word, is_negative);

	walk->needs_second_pass = true;
	return !reason ||
	       walk_fail(walk, g_strdup_printf("its %s '%s' cannot say so: %s",
					       kind_is_choice(type->kind) ? "selector" : "length",
					       type->reference->text, reason));
}

bool walk_settle_length(struct walk *walk, const tsdl_type *type, uint64_t *count, bool may_exceed)
{
	uint64_t length = type->length;
	struct target target;

	if (type->reference) {
		if (!find_target(walk, type->reference, &target))
			return false;
		if (target.value->kind == VALUE_UNSET)
			return may_exceed && type->kind == TSDL_KIND_ARRAY
				       ? walk_fail_missing(walk, type)
				       : infer(walk, type, target, *count, false);
		length = target.value->word;
	}
	if (length == *count || (may_exceed && length > *count)) {
		*count = length;
		return true;
	}
	g_autofree char *given = g_strdup_printf(
		"there %s %" PRIu64 " %s%s", *count == 1 ? "is" : "are", *count,
		type->kind == TSDL_KIND_ARRAY ? "element" : "byte", *count == 1 ? "" : "s");

	if (!type->reference)
		return walk_fail(walk, g_strdup_printf("%s, but the field has room for %" PRIu64,
						       given, length));
	return walk_fail(walk, g_strdup_printf("%s, but its length '%s' is %" PRIu64, given,
					       type->reference->text, length));
}

static uint32_t option_selected(const tsdl_type *type, uint64_t word, bool is_signed)
{
	if (type->kind == TSDL_KIND_OPTIONAL && !type->range_count)
		return word ? 0 : OPTION_NONE;
	if (is_signed != type->has_signed_ranges && word >> 63)
		return OPTION_NONE;
	return type_choose(type, word);
}

/* Which option a value selects changes only at the ends of ranges, so those are tried. */
static bool find_selector_value(const tsdl_type *type, uint32_t option, uint64_t *word)
{
	bool is_signed = type->has_signed_ranges;

	if (option != OPTION_NONE && type->member_count && type->members[option].range_count) {
		*word = type->members[option].ranges[0].lower;
		if (option_selected(type, *word, is_signed) == option)
			return true;
	}
	for (*word = 0; *word <= 1; ++*word)
		if (option_selected(type, *word, is_signed) == option)
			return true;
	for (size_t i = 0; i < 2 * type->by_value.count; i++) {
		const struct indexed_range *range = &type->by_value.ranges[i / 2];

		*word = range_key(i % 2 ? range->upper + 1 : range->lower, is_signed);
		if (option_selected(type, *word, is_signed) == option)
			return true;
	}
	return false;
}

/* A variant of the event header that nothing else decides takes its option from the form. */
static uint32_t option_of_form(struct form_choices *form, const tsdl_type *variant,
			       uint32_t selected)
{
	uint32_t choice = 0;

	if (form->count < MOST_HEADER_VARIANTS) {
		choice = form->choices[form->count];
		form->option_counts[form->count++] = (uint32_t)variant->member_count;
	}
	if (choice && variant->members[choice - 1].range_count)
		return choice - 1;
	return selected != OPTION_NONE || !variant->by_value.count
		       ? selected
		       : variant->by_value.ranges[0].owner;
}

static char *describe_option(const tsdl_type *type, uint32_t option)
{
	if (type->kind == TSDL_KIND_OPTIONAL)
		return g_strdup(option == OPTION_NONE ? "no value" : "a value");
	if (option == OPTION_NONE)
		return g_strdup("no option");
	if (!type->members[option].name)
		return g_strdup_printf("option %u", option);
	return g_strdup_printf("the option '%s'", type->members[option].name);
}

static bool fail_option(struct walk *walk, const tsdl_type *type, struct target target,
			uint32_t given, uint32_t selected)
{
	g_autofree char *first = describe_option(type, given);
	g_autofree char *second = describe_option(type, selected);
	uint64_t word = target.value->word;
	bool is_negative = target.type->kind == TSDL_KIND_SIGNED && word >> 63;

	return walk_fail(walk,
			 g_strdup_printf("%s%sits selector '%s' is %s%" PRIu64 ", which chooses %s",
					 given == selected ? "" : first,
					 given == selected ? "" : " is given, but ",
					 type->reference->text, is_negative ? "-" : "",
					 is_negative ? -word : word, second));
}

bool walk_settle_option(struct walk *walk, const tsdl_type *type, uint32_t *option)
{
	bool is_variant = type->kind == TSDL_KIND_VARIANT;
	struct target target;
	uint64_t word;

	if (!find_target(walk, type->reference, &target))
		return false;
	enum value_kind kind = target.value->kind;
	bool is_free = kind == VALUE_UNSET || (kind == VALUE_FILLED && !target.is_settled &&
					       walk->scope == TSDL_SCOPE_EVENT_HEADER);
	uint32_t selected =
		kind == VALUE_UNSET
			? OPTION_NONE
			: option_selected(type, kind == VALUE_WIDE ? 1 : target.value->word,
					  target.type->kind == TSDL_KIND_SIGNED);

	if (*option == OPTION_AS_SELECTED)
		*option = is_free && is_variant && walk->scope == TSDL_SCOPE_EVENT_HEADER
				  ? option_of_form(&walk->form, type, selected)
				  : selected;
	if (is_variant && *option == OPTION_NONE)
		return kind == VALUE_UNSET ? walk_fail_missing(walk, type)
					   : fail_option(walk, type, target, *option, selected);
	if (kind != VALUE_UNSET && *option == selected)
		return true;
	if (!is_free)
		return fail_option(walk, type, target, *option, selected);
	if (find_selector_value(type, *option, &word))
		return infer(walk, type, target, word, type->has_signed_ranges);

	g_autofree char *given = describe_option(type, *option);

	return walk_fail(walk, g_strdup_printf("no value of its selector '%s' chooses %s",
					       type->reference->text, given));
}

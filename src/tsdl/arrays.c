/* Arrays and sequences. */
#include "tsdl/links.h"

static void report_missing_entry(struct compiler *compiler, const struct word *name)
{
	const tsdl_attribute *environment = compiler->metadata->environment;
	struct guess guess = { .written = name->symbol->text };

	for (size_t i = 0; environment && i < environment->child_count; i++)
		if (!weigh_candidate(compiler, &guess, environment->children[i].name))
			break;
	suggest(report(compiler, INVALID_LENGTH, name->span, "no env block has an entry '%s'",
		       name->symbol->text),
		guess.best);
}

static bool read_environment_length(struct compiler *compiler, const struct expression *length,
				    tsdl_type *type)
{
	const char *name = path_text(compiler, length) + sizeof "env";
	const tsdl_attribute *entry = g_hash_table_lookup(compiler->environment, name);

	if (entry && entry->kind == TSDL_ATTRIBUTE_UNSIGNED) {
		type->length = entry->integer;
		type->length_entry = entry;
		return true;
	}
	if (entry)
		add_note(compiler,
			 report(compiler, INVALID_LENGTH, length->span,
				"a length must be an unsigned integer, but env.%s is %s", name,
				entry->kind == TSDL_ATTRIBUTE_STRING ? "a string" : "negative"),
			 entry->span, "it is set here");
	else if (length->path->next->next)
		report(compiler, INVALID_LENGTH, length->span, "no env block has an entry '%s'",
		       name);
	else if (!length->path->next->symbol->is_suspect)
		report_missing_entry(compiler, length->path->next);
	return false;
}

static bool read_length(struct compiler *compiler, const struct expression *length, tsdl_type *type)
{
	switch (length->kind) {
	case EXPRESSION_INVALID:
		return false;
	case EXPRESSION_PATH:
		if (length->path->symbol->keyword == KEYWORD_ENV && length->path->next)
			return read_environment_length(compiler, length, type);
		type->extent = TSDL_EXTENT_REFERENCED;
		link_type(compiler, type, length);
		return true;
	case EXPRESSION_TYPE:
		report_draft_length(compiler, length->span);
		return false;
	case EXPRESSION_EMPTY:
		report(compiler, INVALID_LENGTH, length->span,
		       "an array needs a length: a number, or the name of an earlier field");
		return false;
	default:
		if (length->kind == EXPRESSION_INTEGER && !length->is_negative) {
			if (length->characters)
				unportable(compiler, length->span,
					   "a character constant as a length");
			type->length = length->magnitude;
			return true;
		}
		report(compiler, INVALID_LENGTH, length->span,
		       "a length must be an unsigned integer or the name of a field, not %.*s",
		       SOURCE_OF(compiler, length->span));
		return false;
	}
}

static bool is_character(const tsdl_type *type)
{
	return kind_is_integer(type->kind) && type->bits == 8 && type->alignment >= 8 &&
	       type->encoding != TSDL_ENCODING_NONE && !type->is_enumeration && !type->clock;
}

/* In a[2][3], the last length is that of the innermost array. */
static const tsdl_type *wrap(struct compiler *compiler, const tsdl_type *element,
			     const struct expression *length)
{
	if (!length)
		return element;
	element = wrap(compiler, element, length->next);

	bool is_text = is_character(element);
	tsdl_type *type =
		new_type(compiler, is_text ? TSDL_KIND_STRING : TSDL_KIND_ARRAY, length->span);

	type->element = element;
	type->encoding = is_text ? element->encoding : TSDL_ENCODING_NONE;
	if (!read_length(compiler, length, type) || element == compiler->broken)
		return compiler->broken;
	return finish_type(compiler, type);
}

const tsdl_type *compile_array(struct compiler *compiler, const tsdl_type *element,
			       const struct expression *lengths)
{
	size_t count = 0;

	for (const struct expression *length = lengths; length; length = length->next)
		if (++count == LIMIT_NESTING) {
			report(compiler, LIMIT, length->span,
			       "nesting is deeper than the limit of %d levels", LIMIT_NESTING);
			return compiler->broken;
		}
	return wrap(compiler, element, lengths);
}

/* Saying why and where a skim failed. */
#include <inttypes.h>

#include "decode/skim.h"

static const char *operand_name(const struct fault *fault)
{
	const tsdl_reference *reference = fault->type->reference;

	if (!reference || !reference->path_length)
		return "";
	return reference->path[reference->path_length - 1];
}

static tsdl_diagnostic *explain_no_option(const struct fault *fault, const char *file)
{
	bool is_negative = fault->is_signed && fault->value >> 63;

	return diagnostic_new(CHECK_BAD_FIELD, file,
			      "the selector '%s' is %s%" PRIu64
			      ", which selects no option of the variant",
			      operand_name(fault), is_negative ? "-" : "",
			      is_negative ? -fault->value : fault->value);
}

tsdl_diagnostic *fault_explain(const struct fault *fault, const char *file)
{
	switch (fault->kind) {
	case FAULT_NO_OPTION:
		return explain_no_option(fault, file);
	case FAULT_NO_OPERAND:
		return diagnostic_new(
			CHECK_BAD_FIELD, file,
			"its length or selector '%s' is absent: it lies in an option that "
			"is not selected or in an optional that is not enabled",
			operand_name(fault));
	case FAULT_HUGE_OPERAND:
		return diagnostic_new(CHECK_BAD_FIELD, file,
				      "its length or selector '%s' does not fit in 64 bits",
				      operand_name(fault));
	case FAULT_BYTE_ORDER:
		return diagnostic_new(
			CHECK_BAD_FIELD, file,
			"this %s-endian field starts inside a byte that has the other byte order",
			fault->type->byte_order == TSDL_BIG_ENDIAN ? "big" : "little");
	case FAULT_PARTIAL_UNIT:
		return diagnostic_new(CHECK_BAD_FIELD, file,
				      "the string's %" PRIu64 " bytes end inside a code unit",
				      fault->value);
	case FAULT_UNEVEN_UNION:
		return diagnostic_new(CHECK_BAD_FIELD, file,
				      "member %" PRIu64
				      " of a union does not end where the first one does",
				      fault->value + 1);
	case FAULT_LONG_LEB128:
		return diagnostic_new(
			CHECK_DATA_LIMIT, file,
			"a variable-length number is longer than the limit of %d bits",
			LIMIT_NUMBER_BITS);
	case FAULT_EMPTIES:
		return diagnostic_new(
			CHECK_DATA_LIMIT, file,
			"there are more empty elements than the limit of 2^24 in an event");
	case FAULT_REFUSED:
		return diagnostic_new(CHECK_DATA_LIMIT, file, "it cannot be decoded: %s",
				      fault->refusal);
	default:
		return diagnostic_new(
			CHECK_DATA_LIMIT, file,
			"its elements need more memory than there is, or than the limit of 2 GiB");
	}
}

char *view_unreadable_path(const struct view *view)
{
	const struct program *program = view->program;

	for (size_t i = 0; program && view->is_partial && i < MOST_ROOTS; i++) {
		tsdl_scope scope = program->first_scope + i;
		tsdl_field root = view_root(view, scope);
		g_autoptr(GString) path = g_string_new(tsdl_scope_name(scope));

		if (!program->types[i])
			continue;
		if (!root.type && program->types[i]->member_count)
			g_string_append_printf(path, ".%s", program->types[i]->members[0].name);
		if (field_find_unreadable(&root, path))
			return g_strdup(path->str);
	}
	return NULL;
}

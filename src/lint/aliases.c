/* Names of types that promise another size or sign than their type has. */
#include <stdlib.h>
#include <string.h>

#include "lint/linter.h"

/* What a name says of its type. */
struct promise {
	tsdl_kind kind; /* NONE if it says nothing */
	uint64_t bits;  /* 0 if it says nothing of the size */
};

static const struct {
	const char *text;
	tsdl_kind kind;
} prefixes[] = {
	{ "uint", TSDL_KIND_UNSIGNED }, { "u_int", TSDL_KIND_UNSIGNED },
	{ "int", TSDL_KIND_SIGNED },    { "sint", TSDL_KIND_SIGNED },
	{ "float", TSDL_KIND_FLOAT },   { "u", TSDL_KIND_UNSIGNED },
	{ "s", TSDL_KIND_SIGNED },      { "i", TSDL_KIND_SIGNED },
	{ "f", TSDL_KIND_FLOAT },
};

/* Other numbers, as in "s3" or "int0_state", may be a part of the name. */
static bool is_size(uint64_t number, const char *prefix, const char *suffix)
{
	bool is_usual = number == 8 || number == 16 || number == 32 || number == 64;

	if (!*suffix || g_ascii_strcasecmp(suffix, "_t") == 0)
		return number >= (prefix[1] ? 1 : 8) && number <= 128;
	return is_usual && *suffix == '_' && prefix[1];
}

static struct promise promise_of(const char *name)
{
	if (strchr(name, '*'))
		return (struct promise){ TSDL_KIND_NONE, 0 };
	if (g_str_has_prefix(name, "unsigned "))
		return (struct promise){ TSDL_KIND_UNSIGNED, 0 };
	if (g_str_has_prefix(name, "signed "))
		return (struct promise){ TSDL_KIND_SIGNED, 0 };
	name += strspn(name, "_");
	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
		size_t length = strlen(prefixes[i].text);
		char *suffix;

		if (g_ascii_strncasecmp(name, prefixes[i].text, length) != 0 ||
		    !g_ascii_isdigit(name[length]))
			continue;

		uint64_t bits = g_ascii_strtoull(name + length, &suffix, 10);

		if (is_size(bits, prefixes[i].text, suffix))
			return (struct promise){ prefixes[i].kind, bits };
	}
	return (struct promise){ TSDL_KIND_NONE, 0 };
}

static int compare_with_span(const void *key, const void *item)
{
	const tsdl_span *span = key;
	uint32_t offset = *(const uint32_t *)item;

	return offset < span->begin ? 1 : offset >= span->end ? -1 : 0;
}

/* Where the compiler has met a slip, such as "singed", that already explains a wrong type. */
static GArray *find_slips(const tsdl_diagnostics *list)
{
	GArray *offsets = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++) {
		const tsdl_diagnostic *each = tsdl_diagnostics_at(list, i);

		if (each->check == CHECK_MISSPELT_ATTRIBUTE ||
		    each->check == CHECK_MANTISSA_DIGITS ||
		    check_info(each->check)->class == CHECK_FATAL)
			g_array_append_val(offsets, each->span.begin);
	}
	return offsets;
}

static const char *describe_kind(tsdl_kind kind)
{
	if (kind == TSDL_KIND_FLOAT)
		return "a floating point number";
	return kind == TSDL_KIND_SIGNED ? "a signed integer" : "an unsigned integer";
}

static void check_alias(struct linter *linter, const struct declaration *alias, const GArray *slips)
{
	const tsdl_type *type = alias->type;
	struct promise promise = promise_of(alias->name);

	if (!promise.kind || !(kind_is_integer(type->kind) || type->kind == TSDL_KIND_FLOAT) ||
	    (slips->len &&
	     bsearch(&type->span, slips->data, slips->len, sizeof(uint32_t), compare_with_span)))
		return;
	if (promise.kind != type->kind)
		lint_report(linter, MISLEADING_ALIAS, alias->span,
			    "'%s' is named like %s, but is %s%s", alias->name,
			    describe_kind(promise.kind), describe_kind(type->kind),
			    promise.kind == TSDL_KIND_SIGNED && type->kind == TSDL_KIND_UNSIGNED &&
					    linter->metadata->format == TSDL_FORMAT_CTF1
				    ? "; it needs 'signed = true;'"
				    : "");
	if (promise.bits && type->bits && promise.bits != type->bits)
		lint_report(linter, MISLEADING_ALIAS, alias->span,
			    "'%s' is named like a type of %" PRIu64 " bits, but has %u%s",
			    alias->name, promise.bits, type->bits,
			    promise.bits == (uint64_t)type->bits * 8
				    ? "; sizes count bits, not bytes"
				    : "");
}

void lint_aliases(struct linter *linter)
{
	const GPtrArray *declarations = linter->metadata->declarations;
	g_autoptr(GArray) slips = find_slips(linter->metadata->diagnostics);

	for (unsigned i = 0; i < declarations->len; i++)
		check_alias(linter, declarations->pdata[i], slips);
}

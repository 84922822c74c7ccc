/* JSON values of the kinds that CTF 2 asks for, and what to say of others. */
#include "ctf2/compiler.h"
#include "strings/quote.h"

enum {
	MOST_GUESSED_MISTAKES = 100,
	MOST_LISTED_TERMS = 6,
	LONGEST_QUOTE = 60,
};

static const struct {
	const char *word, *advice;
} draft_words[] = {
	{ "user-attributes", "'attributes'" },
	{ "fixed-length-unsigned-enumeration", "'fixed-length-unsigned-integer' with 'mappings'" },
	{ "fixed-length-signed-enumeration", "'fixed-length-signed-integer' with 'mappings'" },
	{ "variable-length-unsigned-enumeration",
	  "'variable-length-unsigned-integer' with 'mappings'" },
	{ "variable-length-signed-enumeration",
	  "'variable-length-signed-integer' with 'mappings'" },
	{ "variable-length-bit-array", "only variable-length integers" },
	{ "default-clock-class-name", "'default-clock-class-id', and an 'id' in the clock class" },
	{ "trace-class-uuid", "'metadata-stream-uuid'" },
	{ "packet-total-size", "'packet-total-length'" },
	{ "packet-content-size", "'packet-content-length'" },
	{ "origin-is-unix-epoch", "'origin'" },
	{ "uuid", "'uid' in trace and clock classes, and 'uuid' in the preamble" },
};

bool report_draft_word(struct ctf2 *ctf2, const char *word, tsdl_span span)
{
	for (size_t i = 0; i < G_N_ELEMENTS(draft_words); i++) {
		if (strcmp(draft_words[i].word, word) == 0) {
			report(ctf2, CTF2_DRAFT, span,
			       "'%s' comes from a release candidate of CTF 2; the final version "
			       "has %s",
			       word, draft_words[i].advice);
			return true;
		}
	}
	return false;
}

bool guess_try(const struct ctf2 *ctf2, struct guess *guess, const char *candidate)
{
	if (ctf2->metadata->diagnostics->items->len > MOST_GUESSED_MISTAKES)
		return false;
	guess_weigh(guess, candidate);
	return true;
}

void guess_offer(const struct guess *guess, tsdl_diagnostic *diagnostic)
{
	if (!guess->best)
		return;
	g_autofree char *message = diagnostic->message;
	g_autoptr(tsdl_diagnostic) longer = diagnostic_new(
		diagnostic->check, NULL, "%s; did you mean '%s'?", message, guess->best);
	g_autoptr(GString) fix = g_string_new(NULL);

	diagnostic->message = g_steal_pointer(&longer->message);
	append_json(fix, guess->best);
	diagnostic_set_fix(diagnostic, fix->str);
}

void guess_among_keys(const struct ctf2 *ctf2, GHashTable *table, const char *written,
		      tsdl_diagnostic *diagnostic)
{
	struct guess guess = { .written = written };
	GHashTableIter keys;
	void *key;

	g_hash_table_iter_init(&keys, table);
	while (g_hash_table_iter_next(&keys, &key, NULL) && guess_try(ctf2, &guess, key))
		continue;
	guess_offer(&guess, diagnostic);
}

static tsdl_diagnostic *refuse(struct ctf2 *ctf2, const json_value *value, const char *what,
			       const char *wanted)
{
	g_autofree char *subject = value->name ? g_strdup_printf("'%s'", value->name)
					       : g_strdup_printf("this %s", what);
	uint32_t length = value->span.end - value->span.begin;

	if (value->child_count || length > LONGEST_QUOTE)
		return report(ctf2, INVALID_VALUE, value->span, "%s must be %s, not %s", subject,
			      wanted,
			      g_str_has_prefix(wanted, json_kind_name(value->kind))
				      ? "this one"
				      : json_kind_name(value->kind));
	return report(ctf2, INVALID_VALUE, value->span, "%s must be %s, not %.*s", subject, wanted,
		      (int)length, ctf2->metadata->source.text + value->span.begin);
}

void value_refuse(struct ctf2 *ctf2, const json_value *value, const char *what, const char *wanted)
{
	refuse(ctf2, value, what, wanted);
}

bool value_is(struct ctf2 *ctf2, const json_value *value, const char *what,
	      tsdl_attribute_kind kind)
{
	if (value->kind != kind)
		refuse(ctf2, value, what, json_kind_name(kind));
	return value->kind == kind;
}

static char *list_terms(const struct term *terms)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; terms[i].word; i++) {
		if (i == MOST_LISTED_TERMS) {
			g_string_printf(list, "a word of the specification, such as \"%s\"",
					terms[0].word);
			break;
		}
		if (i)
			g_string_append(list, terms[i + 1].word ? ", " : " or ");
		g_string_append_printf(list, "\"%s\"", terms[i].word);
	}
	return g_string_free(list, FALSE);
}

bool value_term(struct ctf2 *ctf2, const json_value *value, const char *what,
		const struct term *terms, unsigned *out)
{
	const char *word = value->kind == TSDL_ATTRIBUTE_STRING ? value->text : "";
	const struct term *term = term_find(terms, word);
	struct guess guess = { .written = word };

	if (term) {
		*out = term->value;
		return true;
	}
	if (!ctf2->is_proposal && report_draft_word(ctf2, word, value->span))
		return false;
	g_autofree char *wanted = list_terms(terms);

	for (term = terms; term->word; term++)
		guess_try(ctf2, &guess, term->word);
	guess_offer(&guess, refuse(ctf2, value, what, wanted));
	return false;
}

bool is_new_name(struct ctf2 *ctf2, GHashTable *names, const char *name, const tsdl_span *span,
		 const char *what)
{
	const tsdl_span *first = g_hash_table_lookup(names, name);

	if (first)
		add_note(ctf2,
			 report(ctf2, REDEFINITION, *span, "there is already a %s named '%s'", what,
				name),
			 *first, "first declared here");
	else
		g_hash_table_insert(names, (void *)name, (void *)span);
	return !first;
}

/* Comments of the form "tsdl-lint: disable CHECK, CHECK -- reason", which silence one line. */
#include <string.h>
#include <tsdl/lint.h>

#include "lint/linter.h"

#define MARK "tsdl-lint:"
#define VERB "disable"

/* One check on one line. */
struct silencer {
	const char *check; /* from the registry, so that pointers compare */
	uint32_t line;
	tsdl_span span;
	bool is_used;
};

struct scan {
	struct linter *linter;
	GPtrArray *silencers;
	unsigned placed_count; /* the later ones stand alone, and wait for the next code */
};

static tsdl_span span_of(const struct scan *scan, const char *begin, const char *end)
{
	const char *text = scan->linter->source->text;

	return (tsdl_span){ (uint32_t)(begin - text), (uint32_t)(end - text) };
}

static const char *skip_any(const char *at, const char *end, const char *characters)
{
	while (at < end && *at && strchr(characters, *at))
		at++;
	return at;
}

static bool take_word(const char **at, const char *end, const char *word)
{
	*at = skip_any(*at, end, " \t\r\n*/");
	if ((size_t)(end - *at) < strlen(word) || strncmp(*at, word, strlen(word)) != 0)
		return false;
	*at += strlen(word);
	return true;
}

static void add_silencer(struct scan *scan, const char *begin, const char *end)
{
	g_autofree char *name = g_strndup(begin, end - begin);
	const tsdl_check *check = tsdl_check_find(name);
	struct silencer silencer = { .span = span_of(scan, begin, end) };

	if (!check) {
		lint_report(scan->linter, IDLE_COMMENT, silencer.span, "no check is named '%s'",
			    name);
	} else if (tsdl_check_get_effect(check) == TSDL_CHECK_READER_STOPS) {
		lint_report(scan->linter, IDLE_COMMENT, silencer.span,
			    "'%s' cannot be silenced, as it stops the reader", name);
	} else {
		silencer.check = tsdl_check_name(check);
		g_ptr_array_add(scan->silencers, g_memdup2(&silencer, sizeof silencer));
	}
}

static void read_comment(struct scan *scan, const char *at, const char *end)
{
	if (!take_word(&at, end, MARK))
		return;

	tsdl_span mark = span_of(scan, at - strlen(MARK), at);
	bool has_verb = take_word(&at, end, VERB), has_name = false;

	while (has_verb) {
		const char *name = skip_any(at, end, " \t=,");

		if (name == at || name == end || !g_ascii_isalpha(*name))
			break;
		for (at = name; at < end && (g_ascii_isalnum(*at) || *at == '-' || *at == '_');)
			at++;
		add_silencer(scan, name, at);
		has_name = true;
	}
	if (!has_name)
		lint_report(scan->linter, IDLE_COMMENT, mark,
			    "this comment must read '" MARK " " VERB " CHECK'");
}

static void place_silencers(struct scan *scan, const char *code)
{
	for (; scan->placed_count < scan->silencers->len; scan->placed_count++) {
		struct silencer *silencer = scan->silencers->pdata[scan->placed_count];

		silencer->line =
			source_text_locate(scan->linter->source, span_of(scan, code, code).begin)
				.line;
	}
}

/* Passes text between comments, and returns the latest code on the line that it ends in. */
static const char *pass_code(struct scan *scan, const char *code, const char *at, const char *end)
{
	for (; at < end; at++) {
		if (*at == '\n' || *at == '\r') {
			code = NULL;
		} else if (!g_ascii_isspace(*at)) {
			code = at;
			place_silencers(scan, code);
		}
	}
	return code;
}

static void find_silencers(struct scan *scan)
{
	const GArray *comments = scan->linter->metadata->comments;
	const char *text = scan->linter->source->text, *at = text, *code = NULL;

	for (unsigned i = 0; i < comments->len; i++) {
		tsdl_span comment = g_array_index(comments, tsdl_span, i);

		code = pass_code(scan, code, at, text + comment.begin);
		at = text + comment.end;
		read_comment(scan, text + comment.begin, at);
		if (code)
			place_silencers(scan, code);
	}
	pass_code(scan, code, at, text + scan->linter->source->length);
}

static guint hash_silencer(const void *key)
{
	const struct silencer *silencer = key;

	return g_direct_hash(silencer->check) + silencer->line;
}

static gboolean is_same_silencer(const void *a, const void *b)
{
	const struct silencer *first = a, *second = b;

	return first->check == second->check && first->line == second->line;
}

/* Returns whether the list was complete. */
static bool remove_silenced(tsdl_diagnostics *findings, const GPtrArray *silencers)
{
	g_autoptr(GHashTable) table = g_hash_table_new(hash_silencer, is_same_silencer);
	gsize count;
	g_autofree void **items = g_ptr_array_steal(findings->items, &count);
	bool is_complete = true;

	for (unsigned i = silencers->len; i--;)
		g_hash_table_add(table, silencers->pdata[i]);
	for (gsize i = 0; i < count; i++) {
		tsdl_diagnostic *finding = items[i];
		struct silencer key = { .check = tsdl_diagnostic_check(finding),
					.line = finding->begin.line };
		struct silencer *silencer = key.line ? g_hash_table_lookup(table, &key) : NULL;

		is_complete &= finding->check != CHECK_LIMIT;
		if (silencer) {
			silencer->is_used = true;
			diagnostic_free(finding);
		} else {
			g_ptr_array_add(findings->items, finding);
		}
	}
	return is_complete;
}

void lint_silence(struct linter *linter)
{
	if (!memmem(linter->source->text, linter->source->length, MARK, strlen(MARK)))
		return;

	g_autoptr(GPtrArray) silencers = g_ptr_array_new_with_free_func(g_free);

	find_silencers(&(struct scan){ .linter = linter, .silencers = silencers });
	/* Errors and limits may hide what a comment is there for. */
	if (!remove_silenced(linter->diagnostics, silencers) ||
	    !tsdl_metadata_is_usable(linter->metadata))
		return;
	for (unsigned i = 0; i < silencers->len; i++) {
		const struct silencer *silencer = silencers->pdata[i];

		if (!silencer->is_used)
			lint_report(linter, IDLE_COMMENT, silencer->span,
				    "there is no finding of '%s' to silence here", silencer->check);
	}
}

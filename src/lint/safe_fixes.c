/* Which fixes need no judgement, and the edits that they take. */
#include <string.h>

#include "lint/fix.h"
#include "lint/linter.h"

enum {
	/* Some fixes quote the text that they replace, which messages cut at this length. */
	LONGEST_REPLACED = 200
};

enum condition {
	ALWAYS,
	UNLESS_BRACE,    /* a missing brace is noticed long after its place */
	IF_SAME_LETTERS, /* a guess among the author's names: "lenght" is clear, "len3" is not */
	WITH_REFERENCES, /* it renames a member */
};

/* A check that is not listed offers a guess, such as another alignment or the value of an id. */
static const struct rule {
	enum check check;
	enum fix_stage stage;
	enum condition condition;
} rules[] = {
	{ CHECK_SYNTAX, FIX_REPAIRS, UNLESS_BRACE },
	{ CHECK_INVALID_NUMBER, FIX_REPAIRS, ALWAYS },
	{ CHECK_DRAFT_SYNTAX, FIX_REPAIRS, ALWAYS },
	{ CHECK_MISSING_ATTRIBUTE, FIX_REPAIRS, ALWAYS },
	{ CHECK_MISSPELT_PROPERTY, FIX_REPAIRS, ALWAYS },
	{ CHECK_INVALID_VALUE, FIX_REPAIRS, IF_SAME_LETTERS },
	{ CHECK_INVALID_LENGTH, FIX_REPAIRS, IF_SAME_LETTERS },
	{ CHECK_UNKNOWN_CLOCK, FIX_REPAIRS, IF_SAME_LETTERS },
	{ CHECK_UNKNOWN_FIELD, FIX_REPAIRS, IF_SAME_LETTERS },
	{ CHECK_UNKNOWN_TYPE, FIX_REPAIRS, IF_SAME_LETTERS },
	{ CHECK_MISSING_SIGNATURE, FIX_POLISH, ALWAYS },
	{ CHECK_VERSION, FIX_POLISH, ALWAYS },
	{ CHECK_MISSING_SEPARATOR, FIX_POLISH, ALWAYS },
	{ CHECK_JOINED_DECLARATIONS, FIX_POLISH, ALWAYS },
	{ CHECK_LAX_JSON, FIX_POLISH, ALWAYS },
	{ CHECK_SINGLE_QUOTES, FIX_POLISH, ALWAYS },
	{ CHECK_VALUE_SPELLING, FIX_POLISH, ALWAYS },
	{ CHECK_IGNORED_VALUE, FIX_POLISH, ALWAYS },
	{ CHECK_MISSPELT_ATTRIBUTE, FIX_POLISH, ALWAYS },
	{ CHECK_RELATIVE_PATH_LEAVES_SCOPE, FIX_POLISH, ALWAYS },
	{ CHECK_UNBOUND_REFERENCE, FIX_POLISH, IF_SAME_LETTERS },
	{ CHECK_OPTION_WITHOUT_LABEL, FIX_POLISH, IF_SAME_LETTERS },
	{ CHECK_RESERVED_WORD, FIX_POLISH, WITH_REFERENCES },
	{ CHECK_MISSPELT_SPECIAL_FIELD, FIX_POLISH, WITH_REFERENCES },
};

struct plan {
	const tsdl_metadata *metadata;
	GArray *edits;
	unsigned fix_count;
	GHashTable *renames;        /* a member's old name -> index + 1 of its first edit */
	GHashTable *renamed_places; /* the offsets of those members */
	GHashTable *type_places;    /* the offsets of the names of types */
	GHashTable *visited;        /* types */
};

static const struct rule *rule_of(enum check check)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
		if (rules[i].check == check)
			return &rules[i];
	return NULL;
}

static char *text_of(const struct plan *plan, tsdl_span span)
{
	return g_strndup(plan->metadata->source.text + span.begin, span.end - span.begin);
}

static char *letters_of(const char *name)
{
	GString *letters = g_string_ascii_down(g_string_new(name));

	g_string_replace(letters, "_", "", 0);
	return g_string_free(letters, FALSE);
}

/* They differ at most in case, underscores and the order of two neighbouring letters. */
static bool have_same_letters(const char *written, const char *meant)
{
	g_autofree char *first = letters_of(written), *second = letters_of(meant);
	const char *a = first, *b = second;

	for (; *a && *a == *b; a++)
		b++;
	if (!*a || !*b)
		return *a == *b;
	return g_ascii_isalpha(*a) && g_ascii_isalpha(*b) && a[0] == b[1] && a[1] == b[0] &&
	       strcmp(a + 2, b + 2) == 0;
}

/* A new line ends as the first one of the text does. */
static char *with_line_endings(const struct plan *plan, const char *fix)
{
	GString *text = g_string_new(fix);
	const char *ending =
		strchr(fix, '\n') ? strpbrk(plan->metadata->source.text, "\r\n") : NULL;

	if (ending && *ending == '\r')
		g_string_replace(text, "\n", ending[1] == '\n' ? "\r\n" : "\r", 0);
	return g_string_free(text, FALSE);
}

static const struct edit *find_rename(const struct plan *plan, const char *name)
{
	unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(plan->renames, name));

	return index ? &g_array_index(plan->edits, struct edit, index - 1) : NULL;
}

static void add_fix(struct plan *plan, const tsdl_diagnostic *finding, enum condition condition)
{
	g_autofree char *written = text_of(plan, finding->span);
	void *place = GUINT_TO_POINTER(finding->span.begin);
	const struct edit *twin = condition == WITH_REFERENCES ? find_rename(plan, written) : NULL;

	if ((condition == UNLESS_BRACE && !*written && strchr(finding->fix, '}')) ||
	    (condition == IF_SAME_LETTERS && !have_same_letters(written, finding->fix)) ||
	    (condition == WITH_REFERENCES && g_hash_table_contains(plan->type_places, place)) ||
	    (twin && strcmp(twin->text, finding->fix) != 0))
		return;

	struct edit edit = { finding->span, with_line_endings(plan, finding->fix), finding->check,
			     twin ? twin->fix : plan->fix_count++ };

	g_array_append_val(plan->edits, edit);
	if (condition != WITH_REFERENCES)
		return;
	g_hash_table_add(plan->renamed_places, place);
	if (!twin)
		g_hash_table_insert(plan->renames, g_steal_pointer(&written),
				    GUINT_TO_POINTER(plan->edits->len));
}

static bool is_name_byte(char byte)
{
	return g_ascii_isalnum(byte) || byte == '_' || (byte & 0x80);
}

/* Goes through the names of a path from its end, and stops before a scope's prefix. */
static void rename_in_path(struct plan *plan, const tsdl_reference *reference)
{
	const char *text = plan->metadata->source.text;
	tsdl_span word = { reference->span.end, reference->span.end };

	for (size_t i = 0; i < reference->path_length; i++) {
		while (word.begin > reference->span.begin && !is_name_byte(text[word.begin - 1]))
			word.begin--;
		word.end = word.begin;
		while (word.begin > reference->span.begin && is_name_byte(text[word.begin - 1]))
			word.begin--;

		g_autofree char *name = text_of(plan, word);
		const struct edit *rename = find_rename(plan, name);

		/* Another member may have the same name. */
		if (!rename ||
		    (i == 0 && reference->member &&
		     !g_hash_table_contains(plan->renamed_places,
					    GUINT_TO_POINTER(reference->member->span.begin))))
			continue;

		struct edit edit = { word, g_strdup(rename->text), FOLLOWS_RENAME, rename->fix };

		g_array_append_val(plan->edits, edit);
	}
}

static void rename_references(void *data, const tsdl_type *type)
{
	struct plan *plan = data;

	if (!type || !g_hash_table_add(plan->visited, (void *)type))
		return;
	if (type->reference)
		rename_in_path(plan, type->reference);
	rename_references(plan, type->element);
	for (size_t i = 0; i < type->member_count; i++)
		rename_references(plan, type->members[i].type);
}

static int compare_edits(const void *a, const void *b)
{
	const struct edit *first = a, *second = b;

	if (first->span.begin != second->span.begin)
		return first->span.begin < second->span.begin ? -1 : 1;
	return (first->span.end > second->span.end) - (first->span.end < second->span.end);
}

static void clear_edit(void *edit)
{
	g_free(((struct edit *)edit)->text);
}

static GArray *edits_new(void)
{
	GArray *edits = g_array_new(FALSE, FALSE, sizeof(struct edit));

	g_array_set_clear_func(edits, clear_edit);
	return edits;
}

static bool is_same_edit(const struct edit *a, const struct edit *b)
{
	return compare_edits(a, b) == 0 && a->fix == b->fix;
}

/* A fix that touches an earlier one is left out; the next round finds it again. */
static GArray *without_overlaps(GArray *edits, unsigned fix_count)
{
	g_autofree bool *is_left_out = g_new0(bool, fix_count + 1);
	GArray *result = edits_new();

	g_array_sort(edits, compare_edits);

	struct edit *all = (struct edit *)(void *)edits->data;
	unsigned count = edits->len;

	for (unsigned i = 1, last = 0; i < count; i++) {
		if (all[i].span.begin <= all[last].span.end && !is_same_edit(&all[last], &all[i]))
			is_left_out[all[i].fix] = true;
		else
			last = i;
	}
	for (unsigned i = 0; i < count; i++) {
		/* Each copy of a type has the same references. */
		if (is_left_out[all[i].fix] || (i && is_same_edit(&all[i - 1], &all[i])))
			continue;
		g_array_append_val(result, all[i]);
		all[i].text = NULL;
	}
	return result;
}

GArray *safe_edits(const tsdl_metadata *metadata, const tsdl_diagnostics *findings,
		   enum fix_stage stage, unsigned *fix_count)
{
	g_autoptr(GArray) edits = edits_new();
	g_autoptr(GHashTable) renames =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) renamed_places = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) type_places = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
	struct plan plan = { metadata, edits, 0, renames, renamed_places, type_places, visited };

	for (size_t i = 0; i < tsdl_metadata_declaration_count(metadata); i++)
		g_hash_table_add(
			type_places,
			GUINT_TO_POINTER(tsdl_metadata_declaration_span(metadata, i).begin));
	for (size_t i = 0; i < tsdl_diagnostics_count(findings); i++) {
		const tsdl_diagnostic *finding = tsdl_diagnostics_at(findings, i);
		const struct rule *rule = finding->fix ? rule_of(finding->check) : NULL;

		if (rule && rule->stage == stage && finding->severity != TSDL_SEVERITY_NOTE &&
		    finding->span.end - finding->span.begin <= LONGEST_REPLACED)
			add_fix(&plan, finding, rule->condition);
	}
	if (g_hash_table_size(renames))
		each_root_type(metadata, rename_references, &plan);
	*fix_count = plan.fix_count;
	return without_overlaps(edits, plan.fix_count);
}

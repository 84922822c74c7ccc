#include "export/timeline/field_rules.h"

#include <inttypes.h>

#include "analysis/pairing.h"
#include "analysis/spelling.h"
#include "base/real_digits.h"
#include "decode/annotation.h"
#include "reader/reader.h"
#include "reader/stages.h"
#include "strings/glob.h"

static bool rule_matches(const tsdl_field_rule *rule, const tsdl_event_class *event_class)
{
	return glob_matches(rule->event, class_name(event_class));
}

static bool is_suitable(tsdl_kind kind, bool needs_number)
{
	return (kind >= TSDL_KIND_UNSIGNED && kind <= TSDL_KIND_BIT_MAP) ||
	       (kind == TSDL_KIND_STRING && !needs_number);
}

static bool check_rule(const tsdl_field_rule *rule, bool needs_numbers, const tsdl_reader *reader,
		       tsdl_error **error)
{
	const tsdl_event_class *first = NULL;
	bool is_known = false;

	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++) {
		const tsdl_event_class *event_class = tsdl_reader_event_class(reader, i);

		if (!rule_matches(rule, event_class))
			continue;
		g_autoptr(tsdl_path) path = tsdl_path_find(event_class, rule->path, NULL);
		const struct annotations *annotations =
			annotations_of(reader_annotator(reader), event_class);
		struct symbol_place place;

		if (!needs_numbers && annotations_find_part(annotations, rule->path, &place))
			return true;
		if (path && is_suitable(path->type->kind, needs_numbers))
			return true;
		is_known |= path != NULL;
		first = first ? first : event_class;
	}
	if (is_known)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "'%s' of '%s' is %s", rule->path,
				 rule->event,
				 needs_numbers
					 ? "no number, so it cannot be drawn as a graph"
					 : "neither a number nor a string; name a part of it");
	/* For its message, which suggests another field. */
	if (first)
		tsdl_path_free(tsdl_path_find(first, rule->path, error));
	return !first;
}

bool field_rules_init(struct field_rules *rules, const tsdl_field_rule *given, size_t count,
		      bool needs_numbers, tsdl_reader *reader, tsdl_error **error)
{
	*rules = (struct field_rules){ .given = g_new(tsdl_field_rule, count),
				       .terms = g_new(struct query_term, count) };
	for (size_t i = 0; i < count; i++) {
		if (!given || !given[i].event || !given[i].path)
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "a rule needs the name of an event and a path");
		rules->given[i] = given[i];
		rules->given[i].event = glob_with_provider(reader, given[i].event, &rules->arena);
		if (!check_rule(&rules->given[i], needs_numbers, reader, error))
			return false;
		/* That fails only for a rule that matches no class so far. */
		term_init(&rules->terms[rules->count++], given[i].path, needs_numbers, reader,
			  NULL);
	}
	return true;
}

void field_rules_clear(struct field_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		term_clear(&rules->terms[i]);
	g_free(rules->terms);
	g_free(rules->given);
	arena_clear(&rules->arena);
}

static bool has_path(const GPtrArray *terms, const char *path)
{
	for (guint i = 0; i < terms->len; i++)
		if (strcmp(((const struct query_term *)terms->pdata[i])->text, path) == 0)
			return true;
	return false;
}

struct query_term **field_rules_of(const struct field_rules *rules,
				   const tsdl_event_class *event_class)
{
	GPtrArray *terms = g_ptr_array_new();

	for (size_t i = 0; i < rules->count; i++)
		if (rule_matches(&rules->given[i], event_class) &&
		    !has_path(terms, rules->given[i].path))
			g_ptr_array_add(terms, &rules->terms[i]);
	if (terms->len)
		g_ptr_array_add(terms, NULL);
	return (struct query_term **)g_ptr_array_free(terms, !terms->len);
}

void field_rules_check(const struct field_rules *rules, tsdl_reader *reader)
{
	for (size_t which = 0; which < rules->count; which++) {
		const tsdl_field_rule *rule = &rules->given[which];
		bool matches = false;

		for (size_t i = 0; i < tsdl_reader_event_class_count(reader) && !matches; i++)
			matches = rule_matches(rule, tsdl_reader_event_class(reader, i)) &&
				  tsdl_reader_selects(reader, tsdl_reader_event_class(reader, i));
		if (!matches)
			reader_warn(reader,
				    diagnostic_new(CHECK_EXPORT_CHANGED, NULL,
						   "no selected event matches '%s' of %s=%s",
						   rule->event, rule->event, rule->path));
	}
}

bool append_term(GString *out, struct query_term *term, tsdl_batch *batch, size_t index)
{
	tsdl_cell cell = term_read_field(term, batch, index);
	char digits[REAL_ROOM];
	size_t start = out->len;

	if (cell_has_text(&cell))
		g_string_append_len(out, cell.as.text.bytes, (gssize)cell.as.text.length);
	else if (cell.kind == TSDL_CELL_REAL)
		g_string_append_len(out, digits,
				    put_shortest_double(digits, cell.as.real) - digits);
	else if (cell.kind == TSDL_CELL_NEGATIVE)
		g_string_append_printf(out, "%" PRId64, cell.as.sint);
	else if (cell.kind == TSDL_CELL_UNSIGNED)
		g_string_append_printf(out, "%" PRIu64, cell.as.uint);
	return out->len > start;
}

#include "analysis/statistics/term.h"

#include "analysis/spelling.h"
#include "base/slots.h"
#include "decode/annotation.h"
#include "filter/names.h"
#include "reader/reader.h"
#include "reader/stages.h"

static const char *const item_names[] = {
	[TERM_NAME] = "$name", [TERM_TIME] = "$ts",   [TERM_TID] = "$tid",
	[TERM_PID] = "$pid",   [TERM_COMM] = "$comm", [TERM_CPU] = "$cpu",
};

struct binding {
	tsdl_path *path;                 /* NULL if the class has no such field */
	const struct layout_field *leaf; /* if that is a plain integer which needs no spelling */
	bool is_symbol;
	struct symbol_place symbol;
};

static void free_binding(void *data)
{
	if (data)
		tsdl_path_free(((struct binding *)data)->path);
	g_free(data);
}

static bool kind_fits(const struct query_term *term, tsdl_kind kind)
{
	return (kind >= TSDL_KIND_UNSIGNED && kind <= TSDL_KIND_BIT_MAP) ||
	       (kind == TSDL_KIND_STRING && !term->is_number);
}

static bool refuse_unknown(const char *text, const tsdl_reader *reader, tsdl_error **error)
{
	const char *what = *text == '$' ? "there is no" : "no event has a field";
	g_autofree char *meant = name_suggest(reader->catalog.event_classes, text);

	if (annotation_hint(text))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "%s '%s'%s", what, text,
				 annotation_hint(text));
	if (meant)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "%s '%s'; did you mean '%s'?",
				 what, text, meant);
	return error_set(error, CHECK_BAD_ARGUMENT, NULL, "%s '%s'%s", what, text,
			 *text == '$' ? "; there are $name, $ts, $tid, $pid, $comm and $cpu" : "");
}

static bool refuse_kind(const struct query_term *term, tsdl_error **error)
{
	return error_set(error, CHECK_BAD_ARGUMENT, NULL, "'%s' is %s", term->text,
			 term->is_number ? "no number, so it cannot be summarised"
					 : "neither a number nor a string; name a part of it");
}

static bool find_symbol(const struct query_term *term, const tsdl_event_class *event_class,
			struct symbol_place *place)
{
	return annotations_find_part(annotations_of(term->annotator, event_class), term->text,
				     place);
}

bool term_init(struct query_term *term, const char *text, bool is_number, const tsdl_reader *reader,
	       tsdl_error **error)
{
	bool is_known = false;
	struct symbol_place place;

	*term = (struct query_term){ .text = text,
				     .is_number = is_number,
				     .bindings = g_ptr_array_new_with_free_func(free_binding),
				     .spelling = g_string_new(NULL),
				     .annotator = reader_annotator(reader) };
	while (term->kind < TERM_FIELD && strcmp(text, item_names[term->kind]) != 0)
		term->kind++;
	if (term->kind != TERM_FIELD)
		return !is_number || (term->kind != TERM_NAME && term->kind != TERM_COMM) ||
		       refuse_kind(term, error);
	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++) {
		g_autoptr(tsdl_path) path =
			tsdl_path_find(tsdl_reader_event_class(reader, i), text, NULL);

		if (path && kind_fits(term, path->type->kind))
			return true;
		if (find_symbol(term, tsdl_reader_event_class(reader, i), &place))
			return !is_number || refuse_kind(term, error);
		is_known |= path != NULL;
	}
	if (is_known)
		return refuse_kind(term, error);
	/* A live source may yet declare it. */
	return (reader_is_live(reader) && *text != '$') || refuse_unknown(text, reader, error);
}

void term_clear(struct query_term *term)
{
	g_ptr_array_unref(term->bindings);
	g_string_free(term->spelling, TRUE);
}

static NEVER_INLINE struct binding *bind_term(const struct query_term *term, const struct row *row)
{
	struct binding *binding = g_new0(struct binding, 1);
	tsdl_path *path = tsdl_path_find(row->program->event_class, term->text, NULL);
	size_t steps = 0;

	if (!path || !kind_fits(term, path->type->kind)) {
		binding->is_symbol = !term->is_number &&
				     find_symbol(term, row->program->event_class, &binding->symbol);
		tsdl_path_free(path);
		return binding;
	}
	const struct layout_field *leaf =
		path->scope > TSDL_SCOPE_EVENT_HEADER
			? layout_find(program_layout(row->program), path, &steps)
			: NULL;

	binding->path = path;
	if (leaf && steps == path->step_count && leaf_is_number(leaf) &&
	    kind_is_integer(leaf->type->kind) && (term->is_number || !leaf->type->is_enumeration))
		binding->leaf = leaf;
	return binding;
}

static tsdl_cell spelt_cell(const struct query_term *term, tsdl_cell_kind kind)
{
	return (tsdl_cell){ .as.text = { term->spelling->str, term->spelling->len }, .kind = kind };
}

static tsdl_cell integer_cell(const tsdl_type *type, uint64_t bits)
{
	return type->kind == TSDL_KIND_SIGNED ? signed_cell((int64_t)bits) : unsigned_cell(bits);
}

static tsdl_cell cell_of_field(struct query_term *term, const tsdl_field *field)
{
	tsdl_cell cell = { .kind = TSDL_CELL_TEXT };
	struct number number;

	g_string_truncate(term->spelling, 0);
	if (field->kind == TSDL_KIND_STRING) {
		cell.as.text.bytes = tsdl_field_string(field, &cell.as.text.length);
		return cell;
	}
	if (field->kind == TSDL_KIND_FLOAT)
		return real_cell(tsdl_field_double(field));
	if (field->kind == TSDL_KIND_BOOLEAN)
		return unsigned_cell(tsdl_field_uint(field) != 0);
	if (!term->is_number && append_labels(term->spelling, field))
		return spelt_cell(term, TSDL_CELL_TEXT);
	field_number(&number, field);
	if (number_fits_word(&number, field->type))
		return integer_cell(field->type, number.words[0]);
	append_decimal(term->spelling, field);
	cell = spelt_cell(term, TSDL_CELL_DIGITS);
	return term->is_number ? real_cell(cell_to_double(&cell)) : cell;
}

tsdl_cell term_read_field(struct query_term *term, tsdl_batch *batch, size_t index)
{
	const struct row *row = batch->rows[index].row;
	void **slot = slot_at(term->bindings, row->program->class_index);
	const struct binding *binding = *slot ? *slot : (*slot = bind_term(term, row));
	struct view view = row_view(row);

	if (binding->leaf)
		return integer_cell(binding->leaf->type, leaf_number(binding->leaf, &view));
	if (binding->is_symbol && batch->computed[index].symbols)
		return (tsdl_cell){ .as.text = computed_symbol_text(&batch->computed[index],
								    binding->symbol),
				    .kind = TSDL_CELL_TEXT };
	if (!binding->path)
		return (tsdl_cell){ 0 };
	tsdl_field field = tsdl_path_read(binding->path, batch_event(batch, index));

	return field.kind == TSDL_KIND_NONE ? (tsdl_cell){ 0 } : cell_of_field(term, &field);
}

tsdl_cell term_read_item(const struct query_term *term, const struct item *item)
{
	switch (term->kind) {
	case TERM_NAME:
		return name_cell(item->name);
	case TERM_TID:
		return id_cell(item->thread->tid);
	case TERM_PID:
		return id_cell(item->thread->pid);
	case TERM_COMM:
		return name_cell(item->thread->name);
	case TERM_CPU:
		return id_cell(item->thread->cpu);
	default:
		return item->time;
	}
}

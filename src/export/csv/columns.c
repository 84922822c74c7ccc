#include "export/csv/columns.h"

#include "base/error.h"
#include "export/csv/quoting.h"
#include "export/tables/cells.h"
#include "layout/path.h"
#include "strings/glob.h"

struct csv_columns {
	GPtrArray *names;          /* but for those that begin every row */
	GHashTable *numbers;       /* by name; they count from 1 */
	const GPtrArray *patterns; /* that chose them; with NULL, rows begin with the usual four */
	struct annotator *annotator;
	bool is_verbatim;
	struct arena arena;
};

/* Goes through the fields of a class: first to declare columns, later to make the row's form. */
struct walk {
	struct csv_columns *columns;
	struct arena *arena;
	GString *path;
	struct row_form *form; /* NULL while the columns are being declared */
	GArray *cells;
	GPtrArray *compound_leaves;
	bool lacks_column;
};

/* Where the walk is. `source` is NULL within a leaf, and while the columns are being declared. */
struct place {
	const tsdl_type *type;
	const struct layout_field *source;
	struct inner_field *inner;
};

static enum cell_form value_form(const struct layout_field *source)
{
	if (leaf_is_text(source))
		return CELL_TEXT;
	tsdl_kind kind = source->type->kind;

	if (!leaf_is_number(source) || kind == TSDL_KIND_FLOAT || kind == TSDL_KIND_BOOLEAN)
		return CELL_VALUE;
	return kind == TSDL_KIND_SIGNED ? CELL_SIGNED : CELL_UNSIGNED;
}

static const char *const usual_names[] = { "ts", "name", "trace", "stream" };

/* A pattern names a column, or what holds it. */
static bool pattern_names(const char *pattern, const char *column)
{
	g_autofree char *members = g_strconcat(pattern, ".*", NULL);
	g_autofree char *valid = repaired_copy(column);

	return glob_matches(pattern, valid) || glob_matches(members, valid);
}

static bool is_chosen(const struct csv_columns *columns, const char *column)
{
	for (guint i = 0; columns->patterns && i < columns->patterns->len; i++)
		if (pattern_names(columns->patterns->pdata[i], column))
			return true;
	return !columns->patterns;
}

static void add_column(struct csv_columns *columns, const char *name)
{
	if (g_hash_table_contains(columns->numbers, name))
		return;
	char *copy = arena_strdup(&columns->arena, name);

	g_ptr_array_add(columns->names, copy);
	g_hash_table_insert(columns->numbers, copy, GUINT_TO_POINTER(columns->names->len));
}

static void add_cell(struct walk *walk, struct place place, enum cell_form form)
{
	struct csv_columns *columns = walk->columns;
	struct cell cell = {
		.form = place.source && form == CELL_VALUE ? value_form(place.source) : form,
		.column = GPOINTER_TO_UINT(g_hash_table_lookup(columns->numbers, walk->path->str)),
		.source = place.source,
		.scope = place.source ? place.source->scope : 0,
	};

	if (walk->form) {
		/* An enumeration's labels come from the same field as the value before them. */
		if (!place.source && form != CELL_LABELS)
			place.inner->number = walk->form->inner_count++;
		cell.inner_number = place.inner->number;
		if (cell.column)
			g_array_append_val(walk->cells, cell);
		else
			walk->lacks_column |= is_chosen(columns, walk->path->str);
	} else if (!cell.column) {
		add_column(columns, walk->path->str);
	}
}

static void walk_field(struct walk *walk, struct place place);

/* Only the members of a scope come with a `budget`. */
static void walk_members(struct walk *walk, struct place place, size_t *budget)
{
	const tsdl_type *type = place.type;
	const struct layout_field *sources = place.source ? place.source->members : NULL;
	struct inner_field *inner = place.inner;
	size_t length = walk->path->len;
	bool is_variant = type->kind == TSDL_KIND_VARIANT;

	inner->children = arena_new(walk->arena, struct inner_field, type->member_count);
	for (uint32_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];

		if (!is_variant && type_is_only_roles(member->type))
			continue;
		struct place child = { member->type, sources ? &sources[i] : NULL,
				       &inner->children[inner->child_count++] };

		child.inner->index = i;
		if (member->name)
			path_append_name(walk->path, member->name, true);
		if ((budget && !member_is_expanded(member->type, budget)) ||
		    (is_variant && member->name && member->type->kind == TSDL_KIND_NULL))
			add_cell(walk, child, CELL_JSON);
		else
			walk_field(walk, child);
		g_string_truncate(walk->path, length);
	}
}

static void note_if_compound_leaf(struct walk *walk, struct place place)
{
	if (!place.source || place.source->members || !place.inner->child_count)
		return;
	place.inner->leaf = place.source;
	g_ptr_array_add(walk->compound_leaves, place.inner);
}

static void walk_field(struct walk *walk, struct place place)
{
	const tsdl_type *type = place.type;
	size_t length = walk->path->len;

	if (type->kind == TSDL_KIND_OPTIONAL) {
		place.inner->children = arena_new(walk->arena, struct inner_field, 1);
		place.inner->child_count = 1;
		walk_field(walk, (struct place){ type->element, NULL, place.inner->children });
	} else if (kind_is_compound(type->kind)) {
		walk_members(walk, place, NULL);
		if (!place.inner->child_count)
			add_cell(walk, place, CELL_JSON);
	} else if (type->is_enumeration) {
		path_append_name(walk->path, "value", true);
		add_cell(walk, place, CELL_VALUE);
		path_append_name(g_string_truncate(walk->path, length), "labels", true);
		add_cell(walk, place, CELL_LABELS);
	} else {
		add_cell(walk, place, CELL_VALUE);
	}
	note_if_compound_leaf(walk, place);
}

static void add_symbol_cell(struct walk *walk, struct symbol_place place)
{
	const char *name = walk->path->str;
	struct cell cell = { CELL_SYMBOL, .symbol = place,
			     .column = GPOINTER_TO_UINT(
				     g_hash_table_lookup(walk->columns->numbers, name)) };

	if (!walk->form)
		add_column(walk->columns, name);
	else if (cell.column)
		g_array_append_val(walk->cells, cell);
	else
		walk->lacks_column |= is_chosen(walk->columns, name);
}

static void walk_annotations(struct walk *walk, const tsdl_event_class *event_class,
			     tsdl_scope scope)
{
	const struct annotations *all = annotations_of(walk->columns->annotator, event_class);

	for (uint32_t i = 0; i < all->count; i++) {
		if (all->items[i].scope != scope)
			continue;
		for (enum symbol_part part = 0; part < SYMBOL_PARTS; part++) {
			g_string_assign(walk->path, tsdl_scope_name(scope));
			path_append_name(walk->path, all->items[i].name, true);
			path_append_name(walk->path, symbol_part_names[part], true);
			add_symbol_cell(walk, (struct symbol_place){ i, part });
		}
	}
}

static void walk_scope(struct walk *walk, const tsdl_event_class *event_class, tsdl_scope scope,
		       const struct layout_field *source)
{
	const tsdl_type *type = class_root(event_class, scope);
	struct place root = { type, source, arena_new(walk->arena, struct inner_field, 1) };
	size_t budget = EXPANSION_BUDGET;

	if (!type)
		return;
	g_string_assign(walk->path, tsdl_scope_name(scope));
	walk_members(walk, root, &budget);
	note_if_compound_leaf(walk, root);
	walk_annotations(walk, event_class, scope);
	if (walk->form && scope == TSDL_SCOPE_EVENT_HEADER)
		walk->form->shows_header = root.inner->child_count;
}

static void keep_chosen(struct csv_columns *columns, const GPtrArray *patterns)
{
	g_autoptr(GPtrArray) all = g_steal_pointer(&columns->names);

	columns->names = g_ptr_array_new();
	columns->patterns = patterns;
	g_hash_table_remove_all(columns->numbers);
	for (size_t i = 0; i < G_N_ELEMENTS(usual_names); i++)
		g_ptr_array_insert(all, (gint)i, (char *)usual_names[i]);
	for (guint i = 0; i < patterns->len; i++) {
		if (computed_name_find(patterns->pdata[i]))
			add_column(columns, patterns->pdata[i]);
		for (guint j = 0; j < all->len; j++)
			if (pattern_names(patterns->pdata[i], all->pdata[j]))
				add_column(columns, all->pdata[j]);
	}
}

struct csv_columns *csv_columns_new(const GPtrArray *classes, struct annotator *annotator,
				    const GPtrArray *patterns, bool is_verbatim)
{
	struct csv_columns *columns = g_new0(struct csv_columns, 1);
	g_autoptr(GString) path = g_string_new(NULL);
	struct arena unused_fields = { 0 };
	struct walk walk = { .columns = columns, .arena = &unused_fields, .path = path };

	columns->names = g_ptr_array_new();
	columns->numbers = g_hash_table_new(g_str_hash, g_str_equal);
	columns->annotator = annotator;
	columns->is_verbatim = is_verbatim;
	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++) {
		for (guint i = 0; i < classes->len; i++) {
			walk_scope(&walk, classes->pdata[i], scope, NULL);
			arena_clear(&unused_fields);
		}
	}
	if (patterns)
		keep_chosen(columns, patterns);
	return columns;
}

bool csv_columns_are_none(const struct csv_columns *columns)
{
	return columns->patterns && !columns->names->len;
}

static bool names_any(const struct csv_columns *all, const char *pattern)
{
	for (size_t i = 0; i < G_N_ELEMENTS(usual_names); i++)
		if (pattern_names(pattern, usual_names[i]))
			return true;
	for (guint i = 0; i < all->names->len; i++)
		if (pattern_names(pattern, all->names->pdata[i]))
			return true;
	return computed_name_find(pattern);
}

/* Without its scope, a name is the payload's, or else a context's. */
static char *resolve_pattern(const struct csv_columns *all, const char *wanted)
{
	g_autofree char *valid = repaired_copy(wanted);

	for (const char *const *prefix = column_prefixes; *prefix; prefix++) {
		g_autofree char *pattern = g_strconcat(*prefix, valid, NULL);

		if (names_any(all, pattern))
			return g_steal_pointer(&pattern);
	}
	return NULL;
}

GPtrArray *csv_columns_resolve(const GPtrArray *classes, struct annotator *annotator,
			       const char *const *wanted, tsdl_error **error)
{
	g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
	struct csv_columns *all = csv_columns_new(classes, annotator, NULL, true);

	for (char *pattern; *wanted && (pattern = resolve_pattern(all, *wanted)); wanted++)
		g_ptr_array_add(patterns, pattern);
	csv_columns_free(all);
	if (!*wanted && patterns->len)
		return g_steal_pointer(&patterns);

	g_autofree char *near = *wanted ? name_suggest(classes, *wanted) : NULL;

	if (!*wanted)
		error_set(error, CHECK_BAD_ARGUMENT, NULL, "a table needs at least one column");
	else if (near && strcmp(near, *wanted) != 0)
		error_set(error, CHECK_BAD_ARGUMENT, NULL,
			  "there is no column '%s'; did you mean '%s'?", *wanted, near);
	else
		error_set(error, CHECK_BAD_ARGUMENT, NULL, "there is no column '%s'", *wanted);
	return NULL;
}

void csv_columns_free(struct csv_columns *columns)
{
	if (!columns)
		return;
	g_hash_table_unref(columns->numbers);
	g_ptr_array_unref(columns->names);
	arena_clear(&columns->arena);
	g_free(columns);
}

/* With the comma before it. Without a text, the cell stays empty. */
static void put_next_cell(const struct csv_columns *columns, struct buffer *out, const char *text)
{
	buffer_putc(out, ',');
	if (text)
		put_csv_text(out, text, strlen(text), columns->is_verbatim);
}

void csv_put_header(const struct csv_columns *columns, struct buffer *out)
{
	char **names = (char **)columns->names->pdata;
	guint first = columns->patterns ? 1 : 0;

	if (columns->patterns && columns->names->len)
		put_csv_text(out, names[0], strlen(names[0]), columns->is_verbatim);
	else if (!columns->patterns)
		buffer_puts(out, "ts,name,trace,stream");
	for (guint i = first; i < columns->names->len; i++)
		put_next_cell(columns, out, names[i]);
	buffer_puts(out, "\r\n");
}

static void set_name(struct row_form *form, struct csv_columns *columns, const char *name)
{
	struct buffer cell;

	buffer_init(&cell, NULL, 0);
	put_next_cell(columns, &cell, name);
	buffer_putc(&cell, ',');
	form->name_length = buffer_size(&cell);
	form->name = memcpy(arena_alloc(&columns->arena, form->name_length + READ_PADDING),
			    cell.begin, form->name_length);
	buffer_clear(&cell);
}

static int compare_columns(const void *a, const void *b)
{
	const struct cell *first = a, *second = b;

	return (first->column > second->column) - (first->column < second->column);
}

static void add_cells_without_field(GArray *cells, const struct csv_columns *columns)
{
	for (guint i = 0; i < columns->names->len; i++) {
		const char *name = columns->names->pdata[i];
		g_autofree char *with_sign = g_strconcat(*name == '$' ? "" : "$", name, NULL);
		struct cell cell = { strcmp(name, "trace") == 0    ? CELL_TRACE
				     : strcmp(name, "stream") == 0 ? CELL_STREAM
								   : CELL_COMPUTED,
				     .column = i + 1, .computed = computed_name_find(with_sign) };

		if (cell.computed || cell.form != CELL_COMPUTED)
			g_array_append_val(cells, cell);
	}
}

/* Sets those before each cell, for a row that starts in `column`. Returns where it ends. */
static uint32_t count_commas(GArray *cells, uint32_t column)
{
	for (guint i = 0; i < cells->len; i++) {
		struct cell *cell = &g_array_index(cells, struct cell, i);

		cell->commas = cell->column - column;
		column = cell->column;
	}
	return column;
}

const struct row_form *row_form_new(struct csv_columns *columns,
				    const tsdl_event_class *event_class,
				    const struct layout_field *const roots[SCOPE_COUNT])
{
	struct arena *arena = &columns->arena;
	struct row_form *form = arena_new(arena, struct row_form, 1);
	g_autoptr(GString) path = g_string_new(NULL);
	g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
	g_autoptr(GPtrArray) leaves = g_ptr_array_new();
	struct walk walk = { .columns = columns,
			     .arena = arena,
			     .path = path,
			     .form = form,
			     .cells = cells,
			     .compound_leaves = leaves };

	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		if (roots[scope])
			walk_scope(&walk, event_class, scope, roots[scope]);
	if (columns->patterns)
		add_cells_without_field(cells, columns);
	else
		set_name(form, columns, event_class->identity.name);
	g_array_sort(cells, compare_columns);
	form->last_commas = columns->names->len - count_commas(cells, columns->patterns != NULL);
	if (cells->len)
		form->cells = arena_copy(arena, cells->data, cells->len * sizeof(struct cell));
	if (leaves->len)
		form->compound_leaves =
			arena_copy(arena, leaves->pdata, leaves->len * sizeof(void *));
	form->cell_count = cells->len;
	form->compound_leaf_count = leaves->len;
	form->column_count = columns->names->len;
	return walk.lacks_column ? NULL : form;
}

#include "export/csv/table.h"

#include <tsdl/reader.h>

#include "base/digits.h"
#include "export/csv/text.h"
#include "export/escape.h"
#include "export/json_value.h"
#include "export/tables/cells.h"

struct csv_table {
	GPtrArray *names;    /* of the columns that hold fields */
	GHashTable *numbers; /* by name; they count from 1 */
	struct arena arena;
};

enum cell_form {
	CELL_VALUE,
	CELL_LABELS,
	CELL_JSON,
};

/* A field that has columns, or leads to some. */
struct node {
	tsdl_field field; /* in the current event; absent between rows */
	uint32_t index;   /* in its parent */
	struct node *children;
	size_t child_count;
};

struct cell {
	struct node *node;
	uint32_t column;
	enum cell_form form;
};

struct csv_plan {
	struct node roots[SCOPE_COUNT];
	struct cell
		*cells; /* in the order of the columns, of which unnamed options may share one */
	size_t cell_count;
	uint32_t column_count;
};

struct walk {
	struct csv_table *table;
	struct arena *arena;
	GString *path;
	GArray *cells; /* NULL while the columns are being declared */
	bool lacks_column;
};

static void add_cell(struct walk *walk, struct node *node, enum cell_form form)
{
	struct csv_table *table = walk->table;
	struct cell cell = { node,
			     GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, walk->path->str)),
			     form };

	if (walk->cells) {
		walk->lacks_column |= !cell.column;
		g_array_append_val(walk->cells, cell);
	} else if (!cell.column) {
		char *name = arena_strdup(&table->arena, walk->path->str);

		g_ptr_array_add(table->names, name);
		g_hash_table_insert(table->numbers, name, GUINT_TO_POINTER(table->names->len));
	}
}

static void walk_type(struct walk *walk, struct node *node, const tsdl_type *type);

/* Only the members of a scope come with a `budget`. */
static void walk_members(struct walk *walk, struct node *node, const tsdl_type *type,
			 size_t *budget)
{
	size_t length = walk->path->len;
	bool is_variant = type->kind == TSDL_KIND_VARIANT;

	node->children = arena_new(walk->arena, struct node, type->member_count);
	for (uint32_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];

		if (!is_variant && type_is_only_roles(member->type))
			continue;
		struct node *child = &node->children[node->child_count++];

		child->index = i;
		if (member->name)
			path_append(walk->path, member->name);
		if ((budget && !member_is_expanded(member->type, budget)) ||
		    (is_variant && member->name && member->type->kind == TSDL_KIND_NULL))
			add_cell(walk, child, CELL_JSON);
		else
			walk_type(walk, child, member->type);
		g_string_truncate(walk->path, length);
	}
}

static void walk_type(struct walk *walk, struct node *node, const tsdl_type *type)
{
	size_t length = walk->path->len;

	if (type->kind == TSDL_KIND_OPTIONAL) {
		node->children = arena_new(walk->arena, struct node, 1);
		node->child_count = 1;
		walk_type(walk, node->children, type->element);
	} else if (kind_is_compound(type->kind)) {
		walk_members(walk, node, type, NULL);
		if (!node->child_count)
			add_cell(walk, node, CELL_JSON);
	} else if (type->is_enumeration) {
		path_append(walk->path, "value");
		add_cell(walk, node, CELL_VALUE);
		path_append(g_string_truncate(walk->path, length), "labels");
		add_cell(walk, node, CELL_LABELS);
	} else {
		add_cell(walk, node, CELL_VALUE);
	}
}

static void walk_scope(struct walk *walk, struct node *node, const tsdl_event_class *event_class,
		       tsdl_scope scope)
{
	const tsdl_type *root = class_root(event_class, scope);
	size_t budget = EXPANSION_BUDGET;

	g_string_assign(walk->path, tsdl_scope_name(scope));
	if (root)
		walk_members(walk, node, root, &budget);
}

struct csv_table *csv_table_new(const GPtrArray *classes)
{
	struct csv_table *table = g_new0(struct csv_table, 1);
	g_autoptr(GString) path = g_string_new(NULL);
	struct arena unused_nodes = { 0 };
	struct walk walk = { .table = table, .arena = &unused_nodes, .path = path };

	table->names = g_ptr_array_new();
	table->numbers = g_hash_table_new(g_str_hash, g_str_equal);
	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++) {
		for (guint i = 0; i < classes->len; i++) {
			walk_scope(&walk, &(struct node){ 0 }, classes->pdata[i], scope);
			arena_clear(&unused_nodes);
		}
	}
	return table;
}

void csv_table_free(struct csv_table *table)
{
	if (!table)
		return;
	g_hash_table_unref(table->numbers);
	g_ptr_array_unref(table->names);
	arena_clear(&table->arena);
	g_free(table);
}

static void put_text(struct buffer *out, const char *text, const struct csv_writing *writing)
{
	put_csv_text(out, text, strlen(text), writing->is_verbatim);
}

void csv_put_header(const struct csv_table *table, struct buffer *out, struct csv_writing *writing)
{
	buffer_puts(out, "ts,name,trace,stream");
	for (guint i = 0; i < table->names->len; i++) {
		buffer_putc(out, ',');
		put_text(out, table->names->pdata[i], writing);
	}
	buffer_puts(out, "\r\n");
}

static int compare_columns(const void *a, const void *b)
{
	const struct cell *first = a, *second = b;

	return (first->column > second->column) - (first->column < second->column);
}

struct csv_plan *csv_plan_new(struct csv_table *table, const tsdl_event_class *event_class)
{
	struct csv_plan *plan = arena_new(&table->arena, struct csv_plan, 1);
	g_autoptr(GString) path = g_string_new(NULL);
	g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
	struct walk walk = { .table = table, .arena = &table->arena, .path = path, .cells = cells };

	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		walk_scope(&walk, &plan->roots[scope], event_class, scope);
	g_array_sort(cells, compare_columns);
	if (cells->len)
		plan->cells =
			arena_copy(&table->arena, cells->data, cells->len * sizeof *plan->cells);
	plan->cell_count = cells->len;
	plan->column_count = table->names->len;
	return walk.lacks_column ? NULL : plan;
}

static void find_children(struct node *node, const tsdl_field *field)
{
	bool is_variant = field->kind == TSDL_KIND_VARIANT;

	for (size_t i = 0; i < (is_variant ? 1 : node->child_count); i++) {
		tsdl_field found = tsdl_field_child(field, node->children[i].index);
		struct node *child = &node->children[is_variant ? found.index : i];

		if (!child->child_count)
			child->field = found;
		else if (found.type)
			find_children(child, &found);
	}
}

static void put_value(struct buffer *out, const tsdl_field *field, bool is_verbatim)
{
	size_t size;

	if (field->kind == TSDL_KIND_STRING) {
		const char *text = tsdl_field_string(field, &size);

		put_csv_text(out, text, size, is_verbatim);
	} else if (field->kind == TSDL_KIND_BLOB) {
		const uint8_t *bytes = tsdl_field_bytes(field, &size);

		if (size)
			put_hex_bytes(out, bytes, size);
		else
			buffer_puts(out, "\"\"");
	} else if (field->kind == TSDL_KIND_BOOLEAN) {
		buffer_puts(out, tsdl_field_bool(field) ? "true" : "false");
	} else if (kind_is_number(field->kind)) {
		put_decimal(out, field);
	}
}

static void put_cell(struct buffer *out, const struct cell *cell, struct csv_writing *writing)
{
	const tsdl_field *field = &cell->node->field;
	struct buffer *scratch = buffer_reuse(&writing->scratch);

	if (cell->form == CELL_VALUE) {
		put_value(out, field, writing->is_verbatim);
		return;
	}
	if (cell->form == CELL_JSON)
		put_json_value(scratch, field);
	else if (!put_labels(scratch, field))
		return;
	put_csv_text(out, scratch->begin, buffer_size(scratch), writing->is_verbatim);
	if (scratch->errno_value)
		out->errno_value = scratch->errno_value;
}

static inline void put_commas(struct buffer *out, size_t count)
{
	static const char commas[] = ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,";

	while (count) {
		size_t piece = MIN(count, sizeof commas - 1);

		memcpy(buffer_reserve(out, sizeof commas), commas, sizeof commas - 1);
		out->next += piece;
		count -= piece;
	}
}

static void put_fixed_cells(const tsdl_event *event, struct buffer *out,
			    const struct csv_writing *writing)
{
	const tsdl_packet *packet = tsdl_event_packet(event);
	const char *name = tsdl_event_get_class(event)->identity.name;
	int64_t time;

	if (tsdl_event_time(event, &time))
		out->next = put_signed(buffer_reserve(out, DIGITS_ROOM), time);
	buffer_putc(out, ',');
	if (name)
		put_text(out, name, writing);
	buffer_putc(out, ',');
	put_text(out, tsdl_packet_trace_name(packet), writing);
	buffer_putc(out, ',');
	put_text(out, tsdl_packet_file_name(packet), writing);
}

void csv_put_row(struct csv_plan *plan, const tsdl_event *event, struct buffer *out,
		 struct csv_writing *writing)
{
	uint32_t column = 0;

	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++) {
		if (plan->roots[scope].child_count) {
			tsdl_field root = tsdl_event_scope(event, scope);

			find_children(&plan->roots[scope], &root);
		}
	}
	put_fixed_cells(event, out, writing);
	for (size_t i = 0; i < plan->cell_count; i++) {
		const struct cell *cell = &plan->cells[i];

		if (!cell->node->field.type)
			continue;
		put_commas(out, cell->column - column);
		column = cell->column;
		put_cell(out, cell, writing);
	}
	for (size_t i = 0; i < plan->cell_count; i++)
		plan->cells[i].node->field.type = NULL;
	put_commas(out, plan->column_count - column);
	buffer_puts(out, "\r\n");
}

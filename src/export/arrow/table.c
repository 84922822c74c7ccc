#include "export/arrow/table.h"

#include "export/tables/cells.h"
#include "layout/path.h"
#include "strings/glob.h"

/* The search for the columns that a pattern names. */
struct choice {
	struct table *table;
	const char *pattern;
	GString *path;
	bool takes; /* or only looks */
	bool has_matched;
};

struct table *table_new(char *name, size_t index)
{
	struct table *table = g_new0(struct table, 1);

	table->name = name;
	table->index = index;
	table->classes = g_ptr_array_new();
	table->computed = g_array_new(FALSE, FALSE, sizeof(struct computed_column));
	return table;
}

void table_free(struct table *table)
{
	for (int scope = 0; scope < SCOPE_COUNT; scope++)
		shape_free(table->scopes[scope]);
	column_free(table->batch);
	g_ptr_array_unref(table->classes);
	g_array_unref(table->computed);
	g_clear_pointer(&table->columns, g_ptr_array_unref);
	g_free(table->name);
	g_free(table);
}

static bool widen(struct table *table, const tsdl_event_class *event_class,
		  const tsdl_arrow_options *options)
{
	const struct annotations *annotations = annotations_of(table->annotator, event_class);
	bool has_changed = false;

	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		has_changed |= shape_add_root(table->scopes[scope], class_root(event_class, scope),
					      options->wide_varints);
	for (size_t i = 0; i < annotations->count; i++)
		has_changed |= shape_add_symbol(table->scopes[annotations->items[i].scope],
						annotations->items[i].name);
	return has_changed;
}

bool table_add_class(struct table *table, const tsdl_event_class *event_class,
		     const tsdl_arrow_options *options)
{
	g_ptr_array_add(table->classes, (void *)event_class);
	return !table->batch || !widen(table, event_class, options);
}

static bool matches(struct choice *choice)
{
	bool is_match = glob_matches(choice->pattern, choice->path->str);

	choice->has_matched |= is_match;
	return is_match;
}

static guint member_count(const struct shape *shape)
{
	return shape->kind == SHAPE_STRUCT && shape->members ? shape->members->len : 0;
}

static bool is_partly_taken(const struct shape *shape)
{
	for (guint i = 0; i < member_count(shape); i++)
		if (is_partly_taken(shape->members->pdata[i]))
			return true;
	return shape->column || shape->labels;
}

/* Outside lists and structures, an enumeration is two columns, which data frames handle better. */
static void choose_enumeration(struct choice *choice, struct shape *shape, bool is_wanted)
{
	GString *path = choice->path;
	size_t length = path->len;

	path_append_name(path, "value", true);
	if ((matches(choice) || is_wanted) && choice->takes && !shape->column)
		column_add_child(choice->table->batch, shape_make_values(shape, path->str));
	path_append_name(g_string_truncate(path, length), "labels", true);
	if ((matches(choice) || is_wanted) && choice->takes && !shape->labels)
		column_add_child(choice->table->batch, shape_make_labels(shape, path->str));
}

static void choose(struct choice *choice, struct shape *shape, bool is_wanted);

static void choose_members(struct choice *choice, struct shape *shape, bool is_wanted)
{
	size_t length = choice->path->len;

	for (guint i = 0; i < member_count(shape); i++) {
		struct shape *member = shape->members->pdata[i];

		path_append_name(g_string_truncate(choice->path, length), member->name, true);
		choose(choice, member, is_wanted);
	}
}

/* No value goes to two columns: a structure of which a member is taken gives only the others. */
static void choose(struct choice *choice, struct shape *shape, bool is_wanted)
{
	is_wanted |= matches(choice);
	if (shape->has_labels)
		choose_enumeration(choice, shape, is_wanted);
	else if (is_wanted && choice->takes && !is_partly_taken(shape))
		column_add_child(choice->table->batch, shape_make_values(shape, choice->path->str));
	else
		choose_members(choice, shape, is_wanted);
}

static void choose_fixed(struct choice *choice, const char *name, enum column_type type,
			 struct column **column)
{
	g_string_assign(choice->path, name);
	if (matches(choice) && choice->takes && !*column) {
		*column = column_new(name, type);
		column_add_child(choice->table->batch, *column);
	}
}

static void choose_computed(struct choice *choice, const char *title,
			    const struct computed_name *name)
{
	GArray *all = choice->table->computed;
	struct computed_column chosen = { name, NULL };
	enum column_type type = name->yields == YIELDS_TEXT ? COLUMN_DICTIONARY
				: name->is_signed           ? COLUMN_INT64
							    : COLUMN_UINT64;

	for (guint i = 0; choice->takes && i < all->len; i++)
		if (strcmp(g_array_index(all, struct computed_column, i).column->name, title) == 0)
			return;
	choose_fixed(choice, title, type, &chosen.column);
	if (chosen.column)
		g_array_append_val(all, chosen);
}

static bool search_exactly(struct table *table, const char *pattern,
			   const tsdl_arrow_options *options)
{
	g_autoptr(GString) path = g_string_new(NULL);
	struct choice choice = { table, pattern, path, .takes = options != NULL };
	const struct computed_name *computed = computed_name_find(pattern);

	choose_fixed(&choice, "ts",
		     options && options->timestamps ? COLUMN_TIMESTAMP : COLUMN_INT64,
		     &table->time);
	if (strcmp(pattern, "name") == 0 || (options && options->merged_name))
		choose_computed(&choice, "name", computed_name_find("$name"));
	if (computed)
		choose_computed(&choice, pattern, computed);
	choose_fixed(&choice, "trace", COLUMN_DICTIONARY, &table->trace);
	choose_fixed(&choice, "stream", COLUMN_DICTIONARY, &table->stream);
	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++) {
		g_string_assign(path, table->scopes[scope]->name);
		choose_members(&choice, table->scopes[scope], matches(&choice));
	}
	return choice.has_matched;
}

/* Without options it only looks. */
static bool search(struct table *table, const char *wanted, const tsdl_arrow_options *options)
{
	for (const char *const *prefix = column_prefixes; *prefix; prefix++) {
		g_autofree char *pattern = g_strconcat(*prefix, wanted, NULL);

		if (search_exactly(table, pattern, options))
			return true;
	}
	return false;
}

void table_lay_out(struct table *table, const tsdl_arrow_options *options)
{
	static const char *const all[] = { "*", NULL };

	if (table->batch)
		return;
	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		table->scopes[scope] = shape_new(tsdl_scope_name(scope));
	for (guint i = 0; i < table->classes->len; i++)
		widen(table, table->classes->pdata[i], options);
	table->batch = column_new("", COLUMN_STRUCT);
	for (const char *const *name = options->columns ? options->columns : all; *name; name++)
		search(table, *name, options);
	table->columns = g_ptr_array_new();
	column_number(table->batch, table->columns);
}

bool table_has_column(struct table *table, const char *pattern)
{
	return search(table, pattern, NULL);
}

/* The stage that keeps the address map of each process, and gives rows their annotations. */
#include "analysis/clues.h"
#include "analysis/spelling.h"
#include "analysis/symbols/names.h"
#include "base/error.h"
#include "base/null_handle.h"
#include "base/slots.h"
#include "reader/reader.h"
#include "reader/stages.h"

enum {
	RECENT_ROW_BITS = 10
};

struct class_plan {
	enum map_change change;
	const struct annotations *annotations;
	struct clue process;
	bool has_process;  /* by that clue, or because its trace is of one process */
	bool is_of_kernel; /* then the maps are those of other traces */
	bool is_of_tracer; /* its `ip` is in LTTng, whose symbols nobody misses */
	const char *host;  /* or NULL */
	const struct layout_field *leaves[]; /* for each annotation that is of a plain leaf */
};

struct process_key {
	const void *owner; /* a trace; or for the kernel's events, the name of the host */
	uint64_t id;
};

struct symbols {
	struct stage stage;
	tsdl_reader *reader;
	struct namer namer;
	GPtrArray *plans; /* by class index */
	GPtrArray *all_maps;
	GHashTable *maps; /* by `struct process_key` */
	struct process_key last_key;
	struct address_map *last_map;
	GHashTable *row_symbols;                                     /* each combination once */
	const struct row_symbols *recent_rows[1 << RECENT_ROW_BITS]; /* by hash */
	struct row_symbols *draft;
	bool has_warned_of_map;
};

static guint hash_process(const void *data)
{
	const struct process_key *key = data;

	return (guint)hash_pair(key->owner, key->id, 32);
}

static gboolean is_same_process(const void *a, const void *b)
{
	const struct process_key *one = a, *other = b;

	return one->owner == other->owner && one->id == other->id;
}

static guint hash_row_symbols(const void *data)
{
	const struct row_symbols *symbols = data;
	size_t hash = hash_pair(symbols->annotations, 0, 32);

	for (size_t i = 0; i < symbols->annotations->count; i++)
		hash = hash_pair(symbols->values[i], hash, 32);
	return (guint)hash;
}

static gboolean are_same_symbols(const void *a, const void *b)
{
	const struct row_symbols *one = a, *other = b;

	if (one->annotations != other->annotations)
		return false;
	for (size_t i = 0; i < one->annotations->count; i++)
		if (one->values[i] != other->values[i])
			return false;
	return true;
}

static const struct layout_field *find_plain_leaf(const struct row *row, const tsdl_path *path)
{
	size_t steps;
	const struct layout_field *leaf = layout_find(program_layout(row->program), path, &steps);

	return steps == path->step_count && leaf_is_number(leaf) &&
			       leaf->type->kind == TSDL_KIND_UNSIGNED
		       ? leaf
		       : NULL;
}

static NEVER_INLINE struct class_plan *make_plan(struct symbols *own, const struct row *row)
{
	const tsdl_event_class *event_class = row->program->event_class;
	const tsdl_metadata *metadata = event_class->stream_class->metadata;
	const struct annotations *annotations = annotations_of(own->stage.annotator, event_class);
	struct class_plan *plan = g_malloc0(sizeof *plan + annotations->count * sizeof(void *));
	const char *host = environment_text(metadata, "hostname");

	plan->change = map_change_of(event_class);
	plan->annotations = annotations;
	plan->process = find_process_clue(event_class);
	clue_bind(&plan->process, row);
	plan->has_process = plan->process.type || attribute_find(metadata->environment, "vpid");
	plan->is_of_kernel = g_strcmp0(environment_text(metadata, "domain"), "kernel") == 0;
	plan->is_of_tracer =
		plan->change || g_str_has_prefix(class_name(event_class), "lttng_ust_statedump:");
	plan->host = host ? binaries_intern(own->namer.binaries, host) : NULL;
	for (size_t i = 0; i < annotations->count; i++)
		plan->leaves[i] = find_plain_leaf(row, annotations->items[i].source);
	return plan;
}

static void set_map(struct symbols *own, struct process_key key, struct address_map *map)
{
	g_hash_table_insert(own->maps, g_memdup2(&key, sizeof key), map);
	own->last_map = NULL;
}

/* NULL if nothing is known of the row's process. */
static struct address_map *find_map(struct symbols *own, const struct class_plan *plan,
				    tsdl_batch *batch, size_t index)
{
	if (!plan->has_process)
		return NULL;
	const tsdl_trace *trace = row_stream(batch->rows[index].row)->trace;
	struct process_key key = { plan->is_of_kernel ? (const void *)plan->host : trace,
				   clue_number(&plan->process, batch, index, 0) };

	if (!own->last_map || !is_same_process(&key, &own->last_key))
		own->last_map = g_hash_table_lookup(own->maps, &key);
	own->last_key = key;
	if (own->last_map || !plan->change)
		return own->last_map;

	struct address_map *map = address_map_new();

	g_ptr_array_add(own->all_maps, map);
	set_map(own, key, map);
	if (plan->host && plan->process.type)
		set_map(own, (struct process_key){ plan->host, key.id }, map);
	return map;
}

static const struct symbol *name_field(struct symbols *own, struct address_map *map,
				       const struct annotation *annotation, const tsdl_event *event)
{
	tsdl_field field = tsdl_path_read(annotation->source, event);

	while (field.kind == TSDL_KIND_OPTIONAL)
		field = tsdl_field_child(&field, 0);
	if (field.kind == TSDL_KIND_ARRAY)
		return name_stack(&own->namer, map, &field);
	return kind_is_integer(field.kind) ? name_address(&own->namer, map, address_in(&field),
							  annotation->is_debug_info)
					   : &unknown_symbol;
}

static const struct row_symbols *keep_draft(struct symbols *own)
{
	const struct row_symbols *draft = own->draft;
	const struct row_symbols **recent =
		&own->recent_rows[hash_row_symbols(draft) >> (32 - RECENT_ROW_BITS)];

	if (*recent && are_same_symbols(*recent, draft))
		return *recent;
	*recent = g_hash_table_lookup(own->row_symbols, draft);
	if (!*recent) {
		*recent = arena_copy(&own->namer.arena, draft,
				     sizeof *draft + draft->annotations->count * sizeof(void *));
		g_hash_table_add(own->row_symbols, (void *)*recent);
	}
	return *recent;
}

static const struct row_symbols *annotate_row(struct symbols *own, const struct class_plan *plan,
					      struct address_map *map, tsdl_batch *batch,
					      size_t index)
{
	struct view view = row_view(batch->rows[index].row);

	own->namer.is_quiet = plan->is_of_tracer;
	own->draft->annotations = plan->annotations;
	for (size_t i = 0; i < plan->annotations->count; i++) {
		const struct annotation *annotation = &plan->annotations->items[i];

		own->draft->values[i] =
			plan->leaves[i]
				? name_address(&own->namer, map,
					       leaf_number(plan->leaves[i], &view),
					       annotation->is_debug_info)
				: name_field(own, map, annotation, batch_event(batch, index));
	}
	return keep_draft(own);
}

static void warn_of_missing_map(struct symbols *own, const struct class_plan *plan,
				const struct row *row)
{
	own->has_warned_of_map = true;
	catalog_report(
		&own->reader->catalog,
		diagnostic_new(CHECK_NO_SYMBOLS, row_stream(row)->trace->path,
			       "some addresses cannot be named, because no earlier event tells %s; "
			       "with LTTng-UST, record %s, or else give the program with --elf",
			       plan->has_process ? "what their process has loaded"
						 : "their process",
			       plan->has_process ? "lttng_ust_statedump:* and lttng_ust_lib:*"
						 : "the context vpid"));
}

static void run(struct stage *stage, tsdl_batch *batch)
{
	struct symbols *own = (struct symbols *)stage;
	/* An event that is not selected may still name a slice that is. */
	bool names_all = reader_stage(own->reader, STAGE_SLICES) != NULL;

	for (size_t i = 0; i < batch->count; i++) {
		const struct row *row = batch->rows[i].row;
		void **slot = slot_at(own->plans, row->program->class_index);
		struct class_plan *plan = *slot ? *slot : (*slot = make_plan(own, row));
		struct computed *computed = &batch->computed[i];
		bool is_named = plan->annotations->count &&
				(!computed->omissions || (names_all && !plan->change));
		struct address_map *map =
			is_named || plan->change ? find_map(own, plan, batch, i) : NULL;

		if (plan->change && map)
			address_map_change(map, own->namer.binaries, batch_event(batch, i),
					   plan->change);
		computed->symbols = is_named ? annotate_row(own, plan, map, batch, i) : NULL;
		if (G_UNLIKELY(is_named && !map) && !own->has_warned_of_map &&
		    !own->namer.firmware->len)
			warn_of_missing_map(own, plan, row);
	}
}

static bool needs_class(G_GNUC_UNUSED struct stage *stage, const tsdl_event_class *event_class)
{
	return map_change_of(event_class) != MAP_UNCHANGED;
}

static void restart(struct stage *stage)
{
	struct symbols *own = (struct symbols *)stage;

	g_hash_table_remove_all(own->maps);
	g_ptr_array_set_size(own->all_maps, 0);
	own->last_map = NULL;
}

static void free_symbols(struct stage *stage)
{
	struct symbols *own = (struct symbols *)stage;

	g_hash_table_unref(own->maps);
	g_ptr_array_unref(own->all_maps);
	g_ptr_array_unref(own->plans);
	g_hash_table_unref(own->row_symbols);
	g_free(own->draft);
	namer_clear(&own->namer);
	annotator_free(stage->annotator);
	g_free(own);
}

/* Classes that a live source adds later may have what is missing now. */
static void check_request(struct symbols *own, const tsdl_symbol_options *options)
{
	struct catalog *catalog = &own->reader->catalog;
	bool has_addresses = false;

	if (catalog->is_following)
		return;
	for (guint i = 0; i < catalog->event_classes->len; i++)
		has_addresses |=
			annotations_of(own->stage.annotator, catalog->event_classes->pdata[i])
				->count;
	for (size_t i = 0; options->fields && options->fields[i]; i++)
		if (!annotator_has_matched(own->stage.annotator, i))
			catalog_report(catalog,
				       diagnostic_new(CHECK_NO_SYMBOLS, catalog->first_path,
						      "no event has an integer field that matches "
						      "'%s'; 'tsdl metadata' shows the fields",
						      options->fields[i]));
	if (!has_addresses && !(options->fields && *options->fields))
		catalog_report(catalog,
			       diagnostic_new(CHECK_NO_SYMBOLS, catalog->first_path,
					      "no event has an address to name: %s",
					      options->payloads
						      ? "record the contexts ip and vpid, or say "
							"with --symbols=GLOB which fields hold one"
						      : "that takes the contexts ip and vpid"));
}

bool tsdl_reader_resolve_symbols(tsdl_reader *reader, const tsdl_symbol_options *options,
				 tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	tsdl_symbol_options chosen;

	if (!options_import(&chosen, sizeof chosen, options, error))
		return false;
	if (reader_stage(reader, STAGE_SYMBOLS) || reader->selection.filter)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "symbols can be asked for only once, and before any filter");
	chosen.payloads |=
		(chosen.fields && *chosen.fields) || (chosen.elf_files && *chosen.elf_files);

	struct symbols *own = g_new0(struct symbols, 1);

	own->stage = (struct stage){ .needs = needs_class,
				     .run = run,
				     .restart = restart,
				     .free = free_symbols,
				     .annotator = annotator_new(chosen.payloads, chosen.fields) };
	own->reader = reader;
	own->plans = g_ptr_array_new_with_free_func(g_free);
	own->all_maps = g_ptr_array_new_with_free_func((GDestroyNotify)address_map_free);
	own->maps = g_hash_table_new_full(hash_process, is_same_process, g_free, NULL);
	own->row_symbols = g_hash_table_new(hash_row_symbols, are_same_symbols);
	own->draft = g_malloc(sizeof *own->draft + MOST_ANNOTATIONS * sizeof(void *));
	namer_init(&own->namer, &reader->catalog, &chosen);
	check_request(own, &chosen);
	reader_set_stage(reader, STAGE_SYMBOLS, &own->stage);
	return true;
}

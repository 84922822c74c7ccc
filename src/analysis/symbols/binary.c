#include "analysis/symbols/binary.h"

#include <inttypes.h>

#include "base/slots.h"

#define USUAL_DEBUG_DIR "/usr/lib/debug"

struct binaries {
	struct catalog *catalog;
	const char *debug_dir, *prefix;
	GStringChunk *texts;
	GHashTable *by_description;
	GPtrArray *all;
	GHashTable *files;   /* by path and CRC; also those that could not be opened */
	GHashTable *indexes; /* by file; NULL if its DWARF cannot be used */
	GHashTable *warned;  /* paths */
};

struct opening {
	struct elf_file *file;
	const char *reason; /* if there is none */
};

static guint hash_description(const void *data)
{
	const struct binary_description *key = data;

	return (guint)hash_pair(key->path,
				(uintptr_t)key->build_id * 3 + (uintptr_t)key->link * 5 +
					key->link_crc + key->size,
				32);
}

static gboolean describe_alike(const void *a, const void *b)
{
	const struct binary_description *one = a, *other = b;

	return one->path == other->path && one->build_id == other->build_id &&
	       one->link == other->link && one->link_crc == other->link_crc &&
	       one->size == other->size;
}

static void free_binary(void *data)
{
	struct binary *binary = data;

	for (size_t i = 0; i < G_N_ELEMENTS(binary->known); i++)
		g_clear_pointer(&binary->known[i], g_hash_table_unref);
	g_free(binary->complaint);
	g_free(binary);
}

static void free_opening(void *data)
{
	elf_file_free(((struct opening *)data)->file);
	g_free(data);
}

struct binaries *binaries_new(struct catalog *catalog, const char *debug_dir, const char *prefix)
{
	struct binaries *binaries = g_new(struct binaries, 1);

	*binaries = (struct binaries){
		.catalog = catalog,
		.texts = g_string_chunk_new(1 << 12),
		.by_description = g_hash_table_new(hash_description, describe_alike),
		.all = g_ptr_array_new_with_free_func(free_binary),
		.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_opening),
		.indexes =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_index_free),
		.warned = g_hash_table_new(NULL, NULL),
	};
	binaries->debug_dir = binaries_intern(binaries, debug_dir ? debug_dir : USUAL_DEBUG_DIR);
	binaries->prefix = binaries_intern(binaries, prefix ? prefix : "");
	return binaries;
}

void binaries_free(struct binaries *binaries)
{
	g_hash_table_unref(binaries->by_description);
	g_ptr_array_unref(binaries->all);
	g_hash_table_unref(binaries->indexes);
	g_hash_table_unref(binaries->files);
	g_hash_table_unref(binaries->warned);
	g_string_chunk_free(binaries->texts);
	g_free(binaries);
}

const char *binaries_intern(struct binaries *binaries, const char *text)
{
	return g_string_chunk_insert_const(binaries->texts, text);
}

void binaries_complain(struct binaries *binaries, struct binary *binary)
{
	g_autofree char *complaint = g_steal_pointer(&binary->complaint);

	if (complaint && g_hash_table_add(binaries->warned, (char *)binary->path))
		catalog_report(binaries->catalog,
			       diagnostic_new(CHECK_NO_SYMBOLS, binary->path, "%s", complaint));
}

static const struct opening *open_file(struct binaries *binaries, const char *path,
				       const uint32_t *crc)
{
	g_autofree char *key = g_strdup_printf("%" PRId64 " %s", crc ? (int64_t)*crc : -1, path);
	struct opening *opening = g_hash_table_lookup(binaries->files, key);

	if (!opening) {
		opening = g_new(struct opening, 1);
		opening->file = elf_file_open(path, crc, &opening->reason);
		g_hash_table_insert(binaries->files, g_steal_pointer(&key), opening);
	}
	return opening;
}

/* NULL if it is not there, or says that it is of another build. Takes `path`. */
static struct elf_file *open_debug_file(struct binaries *binaries, char *path, const char *build_id,
					const uint32_t *crc)
{
	struct elf_file *file = open_file(binaries, path, crc)->file;

	g_free(path);
	return file && build_id && file->build_id && strcmp(file->build_id, build_id) != 0 ? NULL
											   : file;
}

static struct elf_file *open_by_build_id(struct binaries *binaries, const char *id)
{
	if (!id)
		return NULL;
	return open_debug_file(
		binaries,
		g_strdup_printf("%s/.build-id/%.2s/%s.debug", binaries->debug_dir, id, id + 2), id,
		NULL);
}

/* libdw would open whatever the file names, so it gets the supplement from here or is not asked. */
static bool add_supplement(struct binaries *binaries, const struct elf_file *file)
{
	g_autofree char *id = NULL;
	const char *name = elf_file_supplement(file, &id);

	if (!name)
		return true;
	g_autofree char *folder = g_path_get_dirname(file->path);
	const char *below =
		g_str_has_prefix(name, USUAL_DEBUG_DIR "/") ? name + strlen(USUAL_DEBUG_DIR) : NULL;
	const struct elf_file *shared = open_by_build_id(binaries, id);

	if (!shared && below)
		shared = open_debug_file(
			binaries, g_build_filename(binaries->debug_dir, below, NULL), id, NULL);
	if (!shared)
		shared = open_debug_file(
			binaries,
			g_build_filename(g_path_is_absolute(name) ? binaries->prefix : folder, name,
					 NULL),
			id, NULL);

	g_autofree char *further = NULL;

	if (!shared || !shared->dwarf || !shared->build_id || elf_file_supplement(shared, &further))
		return false;
	dwarf_setalt(file->dwarf, shared->dwarf);
	return true;
}

/* Takes from a file, which may be NULL, what the binary lacks. True once it has DWARF. */
static bool draw_on(struct binaries *binaries, struct binary *binary, const struct elf_file *file)
{
	if (!file)
		return false;
	if (!binary->symbols || (file->has_symbol_table && !binary->symbols->has_symbol_table))
		binary->symbols = file;
	if (file->dwarf && !g_hash_table_contains(binaries->indexes, file))
		g_hash_table_insert(binaries->indexes, (void *)file,
				    add_supplement(binaries, file) ? source_index_new(file->dwarf)
								   : NULL);
	binary->sources = g_hash_table_lookup(binaries->indexes, file);
	return binary->sources;
}

/* In gdb's order. What the trace does not say, the binary itself may. */
static void find_debug_info(struct binaries *binaries, struct binary *binary)
{
	const struct binary_description *said = &binary->description;
	const struct elf_file *own = binary->file;
	const char *id = said->build_id || !own ? said->build_id : own->build_id;
	const char *link = said->link || !own ? said->link : own->link;
	uint32_t crc = said->link || !own ? said->link_crc : own->link_crc;

	if (draw_on(binaries, binary, own) ||
	    draw_on(binaries, binary, open_by_build_id(binaries, id)) || !link)
		return;
	g_autofree char *folder = g_path_get_dirname(binary->path);
	g_autofree char *on_target = g_path_get_dirname(said->path);
	const char *const folders[][2] = {
		{ folder, "" },
		{ folder, ".debug" },
		{ binaries->debug_dir, folder },
		{ binaries->debug_dir, on_target },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		char *path = g_build_filename(folders[i][0], folders[i][1], link, NULL);

		if (draw_on(binaries, binary, open_debug_file(binaries, path, id, &crc)))
			return;
	}
}

/* NULL if the file is the one that ran, as far as can be told. */
static char *find_mismatch(const struct binary_description *said, const struct elf_file *file)
{
	uint64_t size = file->extent.end - file->extent.begin;

	if (!size)
		return g_strdup("it has nothing to load: it is damaged, or was not linked");
	if (said->build_id && g_strcmp0(said->build_id, file->build_id) != 0)
		return g_strdup_printf("it is not the build that was traced: its build id is %s, "
				       "and the trace's %s",
				       file->build_id ? file->build_id : "missing", said->build_id);
	if (!said->build_id && said->size && said->size != size)
		return g_strdup_printf("it is not the build that was traced: it takes %" PRIu64
				       " bytes in memory, and that took %" PRIu64,
				       size, said->size);
	return NULL;
}

static void load(struct binaries *binaries, struct binary *binary)
{
	const struct opening *opening = open_file(binaries, binary->path, NULL);
	const struct elf_file *file = opening->file;
	g_autofree char *fault =
		file ? find_mismatch(&binary->description, file) : g_strdup(opening->reason);

	binary->file = fault ? NULL : file;
	find_debug_info(binaries, binary);
	if (!file || fault)
		binary->complaint =
			g_strdup_printf("%s: %s",
					binary->symbols ? "only its debug file is used"
							: "its functions cannot be named",
					fault);
	else if (!binary->sources && file->is_damaged)
		binary->complaint =
			g_strdup_printf("it is damaged, so names and lines are missing");
	else if (!binary->sources && !binary->symbols->has_symbol_table)
		binary->complaint = g_strdup_printf("it is stripped, and no debug file for it is "
						    "beside it or in %s, so only what "
						    "it exports is named",
						    binaries->debug_dir);
	else if (!binary->sources && g_hash_table_contains(binaries->indexes, binary->symbols))
		binary->complaint = g_strdup_printf("the file that dwz made for its DWARF cannot "
						    "be read, so lines are missing");
}

static struct binary *add_binary(struct binaries *binaries,
				 const struct binary_description *description, const char *path)
{
	struct binary *binary = g_new0(struct binary, 1);

	binary->description = *description;
	binary->path = binaries_intern(binaries, path);
	g_ptr_array_add(binaries->all, binary);
	load(binaries, binary);
	return binary;
}

struct binary *binaries_find(struct binaries *binaries, const struct binary_description *wanted)
{
	struct binary *binary = g_hash_table_lookup(binaries->by_description, wanted);

	if (binary)
		return binary;
	g_autofree char *path = g_build_filename(binaries->prefix, wanted->path, NULL);

	binary = add_binary(binaries, wanted, path);
	g_hash_table_insert(binaries->by_description, &binary->description, binary);
	return binary;
}

struct binary *binaries_open(struct binaries *binaries, const char *path)
{
	struct binary_description description = { .path = binaries_intern(binaries, path) };
	struct binary *binary = add_binary(binaries, &description, path);

	if (binary->file && binary->file->is_position_independent && !binary->file->extent.begin) {
		g_free(binary->complaint);
		binary->complaint = g_strdup(
			"it is position-independent, so it names only addresses that count "
			"from its start; record where it is loaded, or link it with -no-pie");
	}
	binaries_complain(binaries, binary);
	return binary;
}

struct source_place binary_find_source(struct binary *binary, uint64_t address)
{
	if (!binary->sources)
		return (struct source_place){ 0 };
	struct source_place place = source_index_find(binary->sources, address);

	if (source_index_is_damaged(binary->sources) && !binary->complaint)
		binary->complaint =
			g_strdup_printf("its DWARF is damaged, so names and lines may be missing");
	return place;
}

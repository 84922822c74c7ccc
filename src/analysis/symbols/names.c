#include "analysis/symbols/names.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/slots.h"

enum {
	MOST_FRAMES = 4096
};

/* The C++ ABI's, whose header is not for C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

static const char nothing[1 + READ_PADDING];

const struct symbol unknown_symbol = { .texts = { nothing, nothing, nothing }, .is_plain = true };

/* An address in a binary. */
struct location {
	struct binary *binary;
	bool is_relative;
	uint64_t shown; /* in `bin` */
	uint64_t in_file;
};

struct known_symbol {
	struct location location;
	struct symbol symbol;
};

void namer_init(struct namer *namer, struct catalog *catalog, const tsdl_symbol_options *options)
{
	*namer = (struct namer){
		.binaries = binaries_new(catalog, options->debug_dir, options->target_prefix),
		.firmware = g_ptr_array_new(),
		.shows_full_paths = options->full_path,
		.demangles_debug_info = options->payloads,
		.stacks = g_hash_table_new(g_str_hash, g_str_equal),
	};
	for (int part = 0; part < SYMBOL_PARTS; part++)
		namer->texts[part] = g_string_new(NULL);
	for (const char *const *path = options->elf_files; path && *path; path++)
		g_ptr_array_add(namer->firmware, binaries_open(namer->binaries, *path));
}

void namer_clear(struct namer *namer)
{
	binaries_free(namer->binaries);
	g_ptr_array_unref(namer->firmware);
	g_hash_table_unref(namer->stacks);
	for (int part = 0; part < SYMBOL_PARTS; part++)
		g_string_free(namer->texts[part], TRUE);
	arena_clear(&namer->arena);
}

static struct location locate_in(struct namer *namer, struct mapping *mapping, uint64_t address)
{
	if (!mapping->binary)
		mapping->binary = binaries_find(namer->binaries, &mapping->description);

	const struct elf_file *file = mapping->binary->symbols;
	uint64_t offset = address - mapping->range.begin;

	if (mapping->placement == PLACED_AS_LINKED ||
	    (mapping->placement == PLACED_AS_ITS_FILE_SAYS && file &&
	     !file->is_position_independent))
		return (struct location){ mapping->binary, false, address, address };
	return (struct location){ mapping->binary, true, offset,
				  file && mapping->placement != PLACED_BY_BIAS
					  ? offset + file->extent.begin
					  : offset };
}

static struct location locate(struct namer *namer, struct address_map *map, uint64_t address)
{
	struct mapping *mapping = map ? address_map_find(map, address) : NULL;

	if (mapping)
		return locate_in(namer, mapping, address);
	for (guint i = 0; i < namer->firmware->len; i++) {
		struct binary *binary = namer->firmware->pdata[i];

		if (binary->file && ranges_find(&binary->file->segments, address))
			return (struct location){ binary, false, address, address };
	}
	return (struct location){ 0 };
}

static const char *shown_path(const struct namer *namer, const char *path)
{
	const char *slash = namer->shows_full_paths ? NULL : strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool is_mangled(const char *name)
{
	return name && g_str_has_prefix(name, "_Z");
}

static const char *demangled(struct namer *namer, const char *name)
{
	char *plain = is_mangled(name) ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;

	if (plain)
		name = arena_strdup(&namer->arena, plain);
	free(plain);
	return name;
}

static const struct elf_symbol *find_symbol(const struct elf_file *file, uint64_t address)
{
	const struct elf_symbol *symbol = ranges_find(&file->symbols, address);

	if (symbol)
		return symbol;
	/* A function may end with a call that never returns. */
	symbol = ranges_find(&file->symbols, address - 1);
	return symbol && symbol->is_function ? symbol : NULL;
}

/* Returns the name or NULL, and sets `*start` to where that begins. */
static const char *find_name(struct namer *namer, const struct binary *binary, uint64_t address,
			     const struct source_place *place, bool is_debug_info, uint64_t *start)
{
	const struct elf_symbol *symbol = find_symbol(binary->symbols, address);
	/* Static C++ functions have their full name only in the symbol table. */
	const char *full =
		is_mangled(place->linkage_name) ? place->linkage_name
		: symbol && symbol->range.begin == place->entry && is_mangled(symbol->name)
			? symbol->name
			: NULL;

	*start = place->entry;
	if (place->function && !(place->is_apart && symbol))
		return is_debug_info || !full ? place->function : demangled(namer, full);
	if (!symbol || (is_debug_info && !symbol->is_function))
		return NULL;
	*start = symbol->range.begin;
	return is_debug_info && !binary->sources && !namer->demangles_debug_info
		       ? symbol->name
		       : demangled(namer, symbol->name);
}

static bool is_plain(const GString *text)
{
	for (const char *at = text->str; *at; at++)
		if (!g_ascii_isprint(*at) || strchr("\"'?\\", *at))
			return false;
	return text->len <= LONGEST_PLAIN_TEXT;
}

static struct symbol keep_texts(struct namer *namer, GString *const texts[SYMBOL_PARTS])
{
	struct symbol symbol = { .is_plain = true };
	const char **kept[] = { &symbol.texts.bin, &symbol.texts.func, &symbol.texts.src };

	for (int part = 0; part < SYMBOL_PARTS; part++) {
		size_t length = symbol.lengths[part] = texts[part]->len;

		*kept[part] = memcpy(arena_alloc(&namer->arena, length + 1 + READ_PADDING),
				     texts[part]->str, length);
		symbol.is_plain &= is_plain(texts[part]);
	}
	return symbol;
}

static struct symbol describe(struct namer *namer, struct location location, bool is_debug_info)
{
	struct binary *binary = location.binary;
	uint64_t address = location.in_file, start = 0;
	g_autoptr(GString) bin = g_string_new(shown_path(namer, binary->path));
	g_autoptr(GString) func = g_string_new(NULL);
	g_autoptr(GString) src = g_string_new(NULL);
	struct source_place place = { 0 };
	const char *name = NULL;

	g_string_append_printf(bin, "%c%#" PRIx64, location.is_relative ? '+' : '@',
			       location.shown);
	if (binary->symbols) {
		const struct elf_symbol *data = ranges_find(&binary->symbols->symbols, address);

		if (!data || data->is_function) {
			address &= binary->symbols->code_mask;
			place = binary_find_source(binary, address);
		}
		name = find_name(namer, binary, address, &place, is_debug_info, &start);
	}
	if (name)
		g_string_append(func, name);
	if (name && (is_debug_info || address != start))
		g_string_append_printf(func, "%c%#" PRIx64, address < start ? '-' : '+',
				       address < start ? start - address : address - start);
	if (place.file)
		g_string_printf(src, "%s:%u", shown_path(namer, place.file), place.line);

	struct symbol symbol = keep_texts(namer, (GString *const[]){ bin, func, src });

	symbol.function = name;
	return symbol;
}

static guint hash_location(const void *data)
{
	return (guint)((const struct location *)data)->in_file;
}

static gboolean is_same_location(const void *a, const void *b)
{
	const struct location *one = a, *other = b;

	return one->binary == other->binary && one->in_file == other->in_file &&
	       one->shown == other->shown && one->is_relative == other->is_relative;
}

static NEVER_INLINE const struct known_symbol *
obtain_symbol(struct namer *namer, struct location location, bool is_debug_info)
{
	GHashTable **table = &location.binary->known[is_debug_info];

	if (!*table)
		*table = g_hash_table_new(hash_location, is_same_location);

	struct known_symbol *known = g_hash_table_lookup(*table, &location);

	if (!known) {
		known = arena_new(&namer->arena, struct known_symbol, 1);
		*known =
			(struct known_symbol){ location, describe(namer, location, is_debug_info) };
		g_hash_table_add(*table, known);
	}
	return known;
}

const struct symbol *name_address(struct namer *namer, struct address_map *map, uint64_t address,
				  bool is_debug_info)
{
	struct location location = locate(namer, map, address);

	if (!location.binary)
		return &unknown_symbol;
	const struct known_symbol **recent =
		&namer->recent[is_debug_info]
			      [hash_pair(location.binary, location.in_file, RECENT_SYMBOL_BITS)];

	if (!*recent || !is_same_location(&(*recent)->location, &location))
		*recent = obtain_symbol(namer, location, is_debug_info);
	if (G_UNLIKELY(location.binary->complaint) && !namer->is_quiet)
		binaries_complain(namer->binaries, location.binary);
	return &(*recent)->symbol;
}

const struct symbol *name_stack(struct namer *namer, struct address_map *map,
				const tsdl_field *array)
{
	GString **texts = namer->texts;
	bool is_known = false;

	for (int part = 0; part < SYMBOL_PARTS; part++)
		g_string_truncate(texts[part], 0);
	for (tsdl_field frame = tsdl_field_child(array, 0); frame.type && frame.index < MOST_FRAMES;
	     tsdl_field_next(array, &frame)) {
		const struct symbol *symbol = name_address(namer, map, address_in(&frame), false);

		is_known |= symbol != &unknown_symbol;
		for (int part = 0; part < SYMBOL_PARTS; part++) {
			tsdl_text text = symbol_text(symbol, part);

			if (frame.index)
				g_string_append_c(texts[part], ';');
			g_string_append_len(texts[part], text.bytes, (gssize)text.length);
		}
	}
	if (!is_known)
		return &unknown_symbol;
	g_autofree char *key = g_strjoin("\n", texts[0]->str, texts[1]->str, texts[2]->str, NULL);
	struct symbol *stack = g_hash_table_lookup(namer->stacks, key);

	if (!stack) {
		stack = arena_new(&namer->arena, struct symbol, 1);
		*stack = keep_texts(namer, texts);
		g_hash_table_insert(namer->stacks, arena_strdup(&namer->arena, key), stack);
	}
	return stack;
}

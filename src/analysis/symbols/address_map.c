#include "analysis/symbols/address_map.h"

#include <tsdl/field.h>

#include "analysis/spelling.h"
#include "base/arithmetic.h"

enum {
	LONGEST_BUILD_ID = 256,
	/* Earlier releases of LTTng-UST 2 work out a binary's size in other ways. */
	FIRST_MINOR_WITH_EXACT_SIZES = 11
};

struct address_map {
	GTree *mappings; /* by their beginning; they do not overlap */
	struct mapping *last_found;
};

enum map_change map_change_of(const tsdl_event_class *event_class)
{
	static const struct {
		const char *name;
		enum map_change change;
	} events[] = {
		{ "lttng_ust_statedump:start", MAP_EMPTIED },
		{ "lttng_ust_statedump:bin_info", MAP_ADDED },
		{ "lttng_ust_statedump:soinfo", MAP_ADDED },
		{ "lttng_ust_statedump:build_id", MAP_BUILD_ID },
		{ "lttng_ust_statedump:debug_link", MAP_DEBUG_LINK },
		{ "lttng_ust_lib:load", MAP_ADDED },
		{ "lttng_ust_lib:build_id", MAP_BUILD_ID },
		{ "lttng_ust_lib:debug_link", MAP_DEBUG_LINK },
		{ "lttng_ust_lib:unload", MAP_REMOVED },
		/* Not dlclose, after which another handle may keep the library there. */
		{ "lttng_ust_dl:dlopen", MAP_ADDED },
		{ "lttng_ust_dl:dlmopen", MAP_ADDED },
		{ "lttng_ust_dl:build_id", MAP_BUILD_ID },
		{ "lttng_ust_dl:debug_link", MAP_DEBUG_LINK },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		if (strcmp(events[i].name, class_name(event_class)) == 0)
			return events[i].change;
	return MAP_UNCHANGED;
}

static int compare_addresses(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

struct address_map *address_map_new(void)
{
	struct address_map *map = g_new0(struct address_map, 1);

	map->mappings = g_tree_new_full(compare_addresses, NULL, NULL, g_free);
	return map;
}

void address_map_free(struct address_map *map)
{
	g_tree_unref(map->mappings);
	g_free(map);
}

/* The last mapping that begins at or before the address, or NULL. */
static struct mapping *find_before(const struct address_map *map, uint64_t address)
{
	GTreeNode *after = g_tree_upper_bound(map->mappings, &address);
	GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(map->mappings);

	return node ? g_tree_node_value(node) : NULL;
}

struct mapping *address_map_find(struct address_map *map, uint64_t address)
{
	if (map->last_found && range_holds(map->last_found->range, address))
		return map->last_found;
	struct mapping *mapping = find_before(map, address);

	return mapping && range_holds(mapping->range, address) ? (map->last_found = mapping) : NULL;
}

static tsdl_field member(const tsdl_event *event, const char *name)
{
	tsdl_field payload = tsdl_event_scope(event, TSDL_SCOPE_PAYLOAD);

	return tsdl_field_member(&payload, name);
}

static uint64_t number_member(const tsdl_event *event, const char *name)
{
	tsdl_field field = member(event, name);

	return tsdl_field_uint(&field);
}

/* NULL if it is missing or empty. */
static const char *text_member(struct binaries *binaries, const tsdl_event *event, const char *name)
{
	tsdl_field field = member(event, name);
	size_t length = 0;
	const char *bytes = tsdl_field_string(&field, &length);
	g_autofree char *text = length ? g_strndup(bytes, length) : NULL;

	return text ? binaries_intern(binaries, text) : NULL;
}

/* In TSDL it is an array of bytes, and in CTF 2 it may be a BLOB. */
static const char *read_build_id(struct binaries *binaries, const tsdl_event *event)
{
	tsdl_field field = member(event, "build_id");
	g_autoptr(GString) text = g_string_new(NULL);
	size_t size = 0;
	const uint8_t *bytes =
		field.kind == TSDL_KIND_BLOB ? tsdl_field_bytes(&field, &size) : NULL;
	uint64_t length = field.kind == TSDL_KIND_ARRAY ? tsdl_field_length(&field) : size;

	for (size_t i = 0; i < MIN(length, LONGEST_BUILD_ID); i++) {
		tsdl_field element = tsdl_field_child(&field, i);

		g_string_append_printf(text, "%02x",
				       bytes ? bytes[i] : (uint8_t)tsdl_field_uint(&element));
	}
	return length ? binaries_intern(binaries, text->str) : NULL;
}

static bool has_exact_size(const tsdl_event *event)
{
	const tsdl_metadata *metadata = tsdl_event_get_class(event)->stream_class->metadata;
	const tsdl_attribute *minor = attribute_find(metadata->environment, "tracer_minor");

	return minor && minor->integer >= FIRST_MINOR_WITH_EXACT_SIZES &&
	       member(event, "has_build_id").type;
}

static int read_placement(const tsdl_event *event)
{
	const char *name = class_name(tsdl_event_get_class(event));

	if (g_str_has_prefix(name, "lttng_ust_dl:"))
		return PLACED_BY_BIAS;
	if (g_str_has_prefix(name, "lttng_ust_lib:"))
		return PLACED_BY_START;
	if (!member(event, "is_pic").type)
		return PLACED_AS_ITS_FILE_SAYS;
	return number_member(event, "is_pic") == 1 ? PLACED_BY_START : PLACED_AS_LINKED;
}

/*
 * Tracers that say `sopath` may give every binary one large size. Each ends where the next begins.
 */
static void fit_between_neighbours(const struct address_map *map, struct range *range)
{
	GTreeNode *after = g_tree_upper_bound(map->mappings, &range->begin);
	struct mapping *before = find_before(map, range->begin);

	if (after)
		range->end = MIN(range->end, *(const uint64_t *)g_tree_node_key(after));
	if (before && before->range.begin < range->begin)
		before->range.end = MIN(before->range.end, range->begin);
}

static void add_mapping(struct address_map *map, struct binaries *binaries, const tsdl_event *event,
			uint64_t base)
{
	uint64_t size = number_member(event, "memsz");
	const char *path = text_member(binaries, event, "path");
	struct mapping added = {
		.range = { base, saturating_add(base, size) },
		.description = { .path = path ? path : text_member(binaries, event, "sopath"),
				 .size = has_exact_size(event) ? size : 0 },
		.placement = read_placement(event),
	};
	struct mapping *old = g_tree_lookup(map->mappings, &base);

	if (added.range.end == base || !added.description.path)
		return;
	if (!path)
		fit_between_neighbours(map, &added.range);
	/* Several events tell of one library, and may spell its path differently. */
	if (old && old->range.end == added.range.end &&
	    (old->description.path == added.description.path ||
	     (old->placement == PLACED_BY_BIAS) != (added.placement == PLACED_BY_BIAS)))
		return;
	/* What lay there has gone, even if no event said so. */
	while ((old = find_before(map, added.range.end - 1)) && old->range.end > base)
		g_tree_remove(map->mappings, &old->range.begin);

	struct mapping *mapping = g_memdup2(&added, sizeof added);

	g_tree_insert(map->mappings, &mapping->range.begin, mapping);
}

void address_map_change(struct address_map *map, struct binaries *binaries, const tsdl_event *event,
			enum map_change change)
{
	uint64_t base = number_member(event, "baddr");
	struct mapping *mapping = g_tree_lookup(map->mappings, &base);

	map->last_found = NULL;
	if (change == MAP_EMPTIED) {
		g_tree_unref(map->mappings);
		map->mappings = g_tree_new_full(compare_addresses, NULL, NULL, g_free);
	} else if (change == MAP_ADDED) {
		add_mapping(map, binaries, event, base);
	} else if (change == MAP_REMOVED) {
		g_tree_remove(map->mappings, &base);
	} else if (mapping && change == MAP_BUILD_ID) {
		mapping->description.build_id = read_build_id(binaries, event);
		mapping->binary = NULL;
	} else if (mapping) {
		mapping->description.link = text_member(binaries, event, "filename");
		mapping->description.link_crc = (uint32_t)number_member(event, "crc");
		mapping->binary = NULL;
	}
}

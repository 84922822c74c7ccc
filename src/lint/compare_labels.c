/* Compares two enumerations. A value that had a label must keep just the labels that it had. */
#include <string.h>

#include "lint/compare.h"

struct labels {
	const tsdl_type *old, *new;
	GHashTable *old_by_name, *new_by_name;
	bool is_signed;
};

const char *key_text(uint64_t key, bool is_signed, char text[VALUE_TEXT_SIZE])
{
	if (is_signed)
		g_snprintf(text, VALUE_TEXT_SIZE, "%" PRId64, (int64_t)range_key(key, true));
	else
		g_snprintf(text, VALUE_TEXT_SIZE, "%" PRIu64, key);
	return text;
}

static int compare_lower(const void *a, const void *b)
{
	uint64_t first = ((const tsdl_range *)a)->lower, second = ((const tsdl_range *)b)->lower;

	return (first > second) - (first < second);
}

GArray *keys_of(const tsdl_mapping *mappings, size_t count, bool is_signed)
{
	GArray *keys = g_array_new(FALSE, FALSE, sizeof(tsdl_range));
	unsigned kept = 0;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < mappings[i].range_count; j++) {
			tsdl_range range = { range_key(mappings[i].ranges[j].lower, is_signed),
					     range_key(mappings[i].ranges[j].upper, is_signed) };

			g_array_append_val(keys, range);
		}
	}
	g_array_sort(keys, compare_lower);
	for (unsigned i = 0; i < keys->len; i++) {
		tsdl_range range = g_array_index(keys, tsdl_range, i);
		tsdl_range *last = kept ? &g_array_index(keys, tsdl_range, kept - 1) : NULL;

		if (last && (range.lower <= last->upper || range.lower - 1 == last->upper))
			last->upper = MAX(last->upper, range.upper);
		else
			g_array_index(keys, tsdl_range, kept++) = range;
	}
	return g_array_set_size(keys, kept);
}

/* The first range that ends at `key` or later, or NULL. */
static const tsdl_range *range_from(const GArray *keys, uint64_t key)
{
	unsigned low = 0;

	for (unsigned high = keys->len; low < high;) {
		unsigned middle = low + (high - low) / 2;

		if (g_array_index(keys, tsdl_range, middle).upper < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low < keys->len ? &g_array_index(keys, tsdl_range, low) : NULL;
}

/* Finds the first key that is in both `keys` and `within`, but not in `without`. */
static bool find_key(const GArray *keys, const GArray *within, const GArray *without, uint64_t *out)
{
	for (unsigned i = 0; i < keys->len; i++) {
		tsdl_range range = g_array_index(keys, tsdl_range, i);

		for (const tsdl_range *inside; (inside = range_from(within, range.lower));) {
			uint64_t key = MAX(range.lower, inside->lower);
			const tsdl_range *excluded = range_from(without, key);

			*out = key;
			if (key <= range.upper && (!excluded || excluded->lower > key))
				return true;
			if (key > range.upper || excluded->upper >= range.upper)
				break;
			range.lower = excluded->upper + 1;
		}
	}
	return false;
}

static const tsdl_mapping *label_for(const tsdl_type *type, uint64_t key)
{
	uint32_t owner = range_index_find(&type->by_value, key, 0);

	return owner == NO_OWNER ? NULL : &type->mappings[owner];
}

static void report_loss(struct comparison *comparison, const struct labels *labels,
			const tsdl_mapping *old, const tsdl_mapping *namesake, uint64_t key)
{
	const tsdl_mapping *heir = label_for(labels->new, key);
	const tsdl_mapping *place = heir ? heir : namesake;
	struct places places = { old->span, place ? place->span : NOWHERE };
	char text[VALUE_TEXT_SIZE];

	key_text(key, labels->is_signed, text);
	if (heir)
		report_field(comparison, CHANGED_LABEL, places,
			     "has the label '%.200s' instead of '%.200s' for the value %s",
			     heir->label, old->label, text);
	else
		report_field(comparison, CHANGED_LABEL, places,
			     "no longer has the label '%.200s' for the value %s", old->label, text);
}

static void check_kept(struct comparison *comparison, const struct labels *labels,
		       const tsdl_mapping *old)
{
	const tsdl_mapping *new = g_hash_table_lookup(labels->new_by_name, old->label);
	g_autoptr(GArray) before = keys_of(old, 1, labels->is_signed);
	g_autoptr(GArray) after = keys_of(new, new != NULL, labels->is_signed);
	uint64_t key;

	if (find_key(before, before, after, &key))
		report_loss(comparison, labels, old, new, key);
}

/* A label that replaces another has the places of that one's loss, and is not reported again. */
static void check_gained(struct comparison *comparison, const struct labels *labels,
			 const GArray *labelled, const tsdl_mapping *new)
{
	const tsdl_mapping *old = g_hash_table_lookup(labels->old_by_name, new->label);
	g_autoptr(GArray) before = keys_of(old, old != NULL, labels->is_signed);
	g_autoptr(GArray) after = keys_of(new, 1, labels->is_signed);
	char text[VALUE_TEXT_SIZE];
	uint64_t key;

	if (find_key(after, labelled, before, &key))
		report_field(comparison, CHANGED_LABEL,
			     ((struct places){ label_for(labels->old, key)->span, new->span }),
			     "now also has the label '%.200s' for the value %s", new->label,
			     key_text(key, labels->is_signed, text));
	else if (find_key(after, after, before, &key))
		report_field(comparison, COMPATIBLE_CHANGE,
			     ((struct places){ old ? old->span : NOWHERE, new->span }),
			     "has the label '%.200s' for the value %s, which had none", new->label,
			     key_text(key, labels->is_signed, text));
}

static GHashTable *index_by_name(const tsdl_type *type)
{
	GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < type->mapping_count; i++)
		g_hash_table_insert(table, (void *)type->mappings[i].label,
				    (void *)&type->mappings[i]);
	return table;
}

void compare_labels(struct comparison *comparison, const tsdl_type *old, const tsdl_type *new)
{
	/* The copies of a type share its labels. */
	if (!memo_put(comparison->compared, (struct memo_key){ old->mappings, new->mappings, 0 },
		      true))
		return;

	g_autoptr(GHashTable) old_by_name = index_by_name(old), new_by_name = index_by_name(new);
	struct labels labels = { old, new, old_by_name, new_by_name,
				 old->kind == TSDL_KIND_SIGNED };
	g_autoptr(GArray) labelled = keys_of(old->mappings, old->mapping_count, labels.is_signed);

	for (size_t i = 0; i < old->mapping_count; i++)
		check_kept(comparison, &labels, &old->mappings[i]);
	for (size_t i = 0; i < new->mapping_count; i++)
		check_gained(comparison, &labels, labelled, &new->mappings[i]);
}

#include "analysis/statistics/groups.h"

#include <math.h>

#include "base/slots.h"

static guint hash_tally(const void *data)
{
	const struct tally *tally = data;
	uint64_t hash = 0;

	for (const tsdl_cell *cell = tally->key; cell < tally->key + tally->key_count; cell++) {
		size_t length = cell_has_text(cell) ? cell->as.text.length : 0;

		hash = hash_pair(NULL, hash + (cell_has_text(cell) ? length : cell->as.uint), 32);
		for (size_t i = 0; i < length; i++)
			hash = (hash ^ (uint8_t)cell->as.text.bytes[i]) * UINT64_C(0x100000001B3);
	}
	return (guint)(hash ^ hash >> 32);
}

static bool cells_are_equal(const tsdl_cell *one, const tsdl_cell *other)
{
	if (one->kind != other->kind || !cell_has_text(one))
		return one->kind == other->kind && one->as.uint == other->as.uint;
	return one->as.text.length == other->as.text.length &&
	       memcmp(one->as.text.bytes, other->as.text.bytes, one->as.text.length) == 0;
}

static gboolean keys_are_equal(const void *a, const void *b)
{
	const struct tally *one = a, *other = b;

	for (size_t i = 0; i < one->key_count; i++)
		if (!cells_are_equal(&one->key[i], &other->key[i]))
			return false;
	return true;
}

static void clear_tally(void *tally)
{
	distribution_clear(&((struct tally *)tally)->numbers);
}

static bool add_term(struct groups *groups, const char *text, const tsdl_reader *reader,
		     tsdl_error **error)
{
	bool is_number = groups->term_count == groups->key_count;
	struct query_term *term = &groups->terms[groups->term_count++];

	if (!term_init(term, text, is_number, reader, error))
		return false;
	groups->has_fields |= term->kind == TERM_FIELD;
	groups->needs_threads |= term_needs_threads(term);
	return true;
}

bool groups_init(struct groups *groups, const tsdl_statistics_options *options,
		 const tsdl_reader *reader, tsdl_error **error)
{
	static const char *const by_name[] = { "$name", NULL };
	const char *const *by = options->by && *options->by ? options->by : by_name;
	size_t count = 0;

	while (by[count])
		count++;
	*groups = (struct groups){
		.terms = g_new(struct query_term, count + 1),
		.key_count = count,
		.has_default_key = by == by_name,
		.values = g_new(tsdl_cell, count + 1),
		.tallies = g_hash_table_new_full(hash_tally, keys_are_equal, clear_tally, NULL),
	};
	for (size_t i = 0; i < count; i++)
		if (!add_term(groups, by[i], reader, error))
			return false;
	if (count == 1 && groups->terms->kind == TERM_NAME)
		groups->by_name = g_ptr_array_new();
	return !options->of || add_term(groups, options->of, reader, error);
}

void groups_clear(struct groups *groups)
{
	for (size_t i = 0; i < groups->term_count; i++)
		term_clear(&groups->terms[i]);
	g_free(groups->terms);
	g_free(groups->values);
	g_hash_table_unref(groups->tallies);
	g_clear_pointer(&groups->by_name, g_ptr_array_unref);
	arena_clear(&groups->arena);
}

static size_t cells_size(const tsdl_cell *cells, size_t count)
{
	size_t size = count * sizeof *cells;

	for (size_t i = 0; i < count; i++)
		size += cell_has_text(&cells[i]) ? cells[i].as.text.length + 1 : 0;
	return size;
}

/* `copies` has cells_size() bytes. The texts follow the cells. */
static tsdl_cell *copy_cells(tsdl_cell *copies, const tsdl_cell *cells, size_t count)
{
	char *texts = (char *)(copies + count);

	for (size_t i = 0; i < count; i++) {
		copies[i] = cells[i];
		if (!cell_has_text(&cells[i]))
			continue;
		copies[i].as.text.bytes =
			memcpy(texts, cells[i].as.text.bytes, cells[i].as.text.length);
		texts += cells[i].as.text.length;
		*texts++ = '\0';
	}
	return copies;
}

tsdl_cell *groups_keep_fields(struct groups *groups, tsdl_batch *batch, size_t index)
{
	for (size_t i = 0; i < groups->term_count; i++)
		groups->values[i] = groups->terms[i].kind == TERM_FIELD
					    ? term_read_field(&groups->terms[i], batch, index)
					    : (tsdl_cell){ 0 };
	return copy_cells(g_malloc(cells_size(groups->values, groups->term_count)), groups->values,
			  groups->term_count);
}

/* False if it is a field that the item lacks. */
static bool read_value(struct groups *groups, size_t which, const struct sample *sample)
{
	struct query_term *term = &groups->terms[which];
	tsdl_cell *value = &groups->values[which];

	if (term->kind != TERM_FIELD)
		*value = term_read_item(term, &sample->item);
	else if (sample->first && sample->first[which].kind != TSDL_CELL_NULL)
		*value = sample->first[which];
	else
		*value = term_read_field(term, sample->batch, sample->index);
	return term->kind != TERM_FIELD || value->kind != TSDL_CELL_NULL;
}

/* NULL if the item lacks a field of the key. */
static struct tally *obtain_tally(struct groups *groups, const struct sample *sample)
{
	size_t count = groups->key_count;

	for (size_t i = 0; i < count; i++)
		if (!read_value(groups, i, sample))
			return NULL;

	struct tally wanted = { .key_count = count, .key = groups->values };
	struct tally *tally = g_hash_table_lookup(groups->tallies, &wanted);

	if (tally)
		return tally;
	wanted.key = copy_cells(arena_alloc(&groups->arena, cells_size(groups->values, count)),
				groups->values, count);
	tally = arena_copy(&groups->arena, &wanted, sizeof wanted);
	g_hash_table_add(groups->tallies, tally);
	return tally;
}

void groups_add(struct groups *groups, const struct sample *sample)
{
	const tsdl_cell *number = &sample->number;

	if (groups->term_count > groups->key_count) {
		number = &groups->values[groups->key_count];
		read_value(groups, groups->key_count, sample);
		if (number->kind == TSDL_CELL_NULL ||
		    (number->kind == TSDL_CELL_REAL && isnan(number->as.real)))
			return;
	}
	void *none = NULL;
	void **known = groups->by_name ? slot_at(groups->by_name, sample->name_index) : &none;
	struct tally *tally = *known ? *known : (*known = obtain_tally(groups, sample));

	if (!tally)
		return;
	tally->count++;
	if (number->kind != TSDL_CELL_NULL)
		distribution_add(&tally->numbers, number);
}

static int compare_tallies(const void *a, const void *b)
{
	const struct tally *one = *(struct tally *const *)a, *other = *(struct tally *const *)b;
	int order = cells_compare(&other->weight, &one->weight);

	for (size_t i = 0; !order && i < one->key_count; i++)
		order = cells_compare(&one->key[i], &other->key[i]);
	return order;
}

GPtrArray *groups_finish(struct groups *groups, size_t top, tsdl_statistics *table)
{
	GPtrArray *tallies = g_ptr_array_new();
	GHashTableIter walk;

	table->key_count = groups->key_count;
	for (size_t i = 0; i < groups->key_count; i++)
		statistics_add_column(table,
				      groups->has_default_key ? "name" : groups->terms[i].text,
				      groups->terms[i].kind == TERM_TIME ? UNIT_TIME : UNIT_NONE);
	g_hash_table_iter_init(&walk, groups->tallies);
	for (void *each; g_hash_table_iter_next(&walk, &each, NULL);) {
		struct tally *tally = each;

		tally->weight = tally->numbers.count
					? distribution_total(&tally->numbers, &groups->arena)
					: unsigned_cell(tally->count);
		g_ptr_array_add(tallies, tally);
	}
	g_ptr_array_sort(tallies, compare_tallies);
	if (top && top < tallies->len)
		g_ptr_array_set_size(tallies, (gint)top);
	return tallies;
}

void tally_add_key(const struct tally *tally, tsdl_statistics *table)
{
	for (size_t i = 0; i < tally->key_count; i++)
		statistics_add_cell(table, tally->key[i]);
}

#include "analysis/pairing.h"

#include "analysis/spelling.h"
#include "base/digits.h"
#include "base/error.h"
#include "strings/glob.h"

enum {
	/* Each word is tried, at a cost that grows with the name. */
	LONGEST_PAIRED_NAME = 1024
};

static const char *const word_pairs[][2] = {
	{ "entry", "exit" },
	{ "enter", "exit" },
	{ "begin", "end" },
	{ "start", "end" },
};

/* Zephyr has a second end for an interrupt. */
static const tsdl_slice_pair known_pairs[] = { { "isr_enter", "isr_exit_to_scheduler" } };

/* The bytes [begin, end) of a name. */
struct word {
	size_t begin, end;
};

struct search {
	struct pairing *pairing;
	const tsdl_event_class *event_class;
	GPtrArray *lists[2]; /* of the pairs that it begins, and that it ends */
	const char *stem;
	const tsdl_event_class *partner;
	bool has_selected_end;
};

static bool matches_any(const tsdl_reader *reader, const char *glob)
{
	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++)
		if (glob_matches(glob, class_name(tsdl_reader_event_class(reader, i))))
			return true;
	return false;
}

char *glob_with_provider(const tsdl_reader *reader, const char *glob, struct arena *arena)
{
	g_autofree char *longer = g_strconcat("*:", glob, NULL);
	bool is_short = !matches_any(reader, glob) && matches_any(reader, longer);

	return arena_strdup(arena, is_short ? longer : glob);
}

bool check_slice_pairs(const tsdl_slice_pair *pairs, size_t count, tsdl_error **error)
{
	for (size_t i = 0; i < count; i++)
		if (!pairs || !pairs[i].begin || !pairs[i].end)
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "a slice needs the names of its beginning and its end");
	return true;
}

void pairing_init(struct pairing *pairing, const tsdl_reader *reader, const tsdl_slice_pair *pairs,
		  size_t count)
{
	*pairing = (struct pairing){
		.reader = reader,
		.pairs = g_new(tsdl_slice_pair, count),
		.pair_count = count,
		.classes_by_name = g_hash_table_new(g_str_hash, g_str_equal),
	};
	for (size_t i = 0; i < count; i++)
		pairing->pairs[i] = (tsdl_slice_pair){
			glob_with_provider(reader, pairs[i].begin, &pairing->arena),
			glob_with_provider(reader, pairs[i].end, &pairing->arena)
		};
}

void pairing_clear(struct pairing *pairing)
{
	g_hash_table_unref(pairing->classes_by_name);
	g_free(pairing->pairs);
	arena_clear(&pairing->arena);
}

static void learn_classes(struct pairing *pairing)
{
	while (pairing->class_count < tsdl_reader_event_class_count(pairing->reader)) {
		const tsdl_event_class *event_class =
			tsdl_reader_event_class(pairing->reader, pairing->class_count++);
		const char *name = class_name(event_class);

		if (!g_hash_table_contains(pairing->classes_by_name, name))
			g_hash_table_insert(pairing->classes_by_name, (char *)name,
					    (void *)event_class);
	}
}

/* Words are runs of letters. A capital starts one in "taskBegin" and in "GCBegin". */
static bool next_word(const char *name, struct word *word)
{
	size_t at = word->end;

	while (name[at] && !g_ascii_isalpha(name[at]))
		at++;
	if (!name[at])
		return false;
	word->begin = at++;
	while (g_ascii_islower(name[at]) ||
	       (g_ascii_isupper(name[at]) && g_ascii_isupper(name[at - 1]) &&
		!g_ascii_islower(name[at + 1])))
		at++;
	word->end = at;
	return true;
}

/* The class whose name has `other`, in the same case, in place of the word. */
static const tsdl_event_class *find_partner(const struct pairing *pairing, const char *name,
					    struct word word, const char *other)
{
	g_autoptr(GString) partner = g_string_new_len(name, (gssize)word.begin);

	for (size_t i = 0; other[i]; i++)
		g_string_append_c(partner, g_ascii_isupper(name[word.begin + MIN(i, 1)])
						   ? g_ascii_toupper(other[i])
						   : other[i]);
	g_string_append(partner, name + word.end);
	return g_hash_table_lookup(pairing->classes_by_name, partner->str);
}

/* One separator goes with the word; a provider's colon stays if it can. */
static const char *without_word(struct arena *arena, const char *name, struct word word)
{
	bool follows_separator = word.begin && !g_ascii_isalnum(name[word.begin - 1]);

	if (name[word.end] && !g_ascii_isalnum(name[word.end]) &&
	    (follows_separator || !word.begin))
		word.end++;
	else if (follows_separator && !name[word.end])
		word.begin--;

	g_autofree char *stem = g_strdup_printf("%.*s%s", (int)word.begin, name, name + word.end);

	return arena_strdup(arena, stem);
}

static void try_word(struct search *search, struct word word)
{
	const char *name = class_name(search->event_class);
	const void *self = g_hash_table_lookup(search->pairing->classes_by_name, name);
	size_t length = word.end - word.begin;

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(word_pairs); i++) {
		bool is_end = i % 2;
		const char *own = word_pairs[i / 2][is_end];

		if (strlen(own) != length ||
		    g_ascii_strncasecmp(name + word.begin, own, length) != 0)
			continue;
		const tsdl_event_class *partner =
			find_partner(search->pairing, name, word, word_pairs[i / 2][!is_end]);

		if (!partner)
			continue;
		g_ptr_array_add(search->lists[is_end], (void *)(is_end ? self : partner));
		search->has_selected_end |=
			!is_end && tsdl_reader_selects(search->pairing->reader, partner);
		if (!search->partner) {
			search->partner = partner;
			search->stem = without_word(&search->pairing->arena, name, word);
		}
	}
}

static void try_known_pair(struct search *search, const tsdl_slice_pair *pair)
{
	const char *name = class_name(search->event_class);
	GHashTable *classes = search->pairing->classes_by_name;
	const tsdl_event_class *end = g_hash_table_lookup(classes, pair->end);

	if (end && strcmp(name, pair->begin) == 0) {
		g_ptr_array_add(search->lists[0], (void *)pair);
		search->has_selected_end |= tsdl_reader_selects(search->pairing->reader, end);
	} else if (strcmp(name, pair->end) == 0 && g_hash_table_contains(classes, pair->begin)) {
		g_ptr_array_add(search->lists[1], (void *)pair);
	}
}

/* The member of the payload that the partner has too, as the same sort of field. */
static struct clue shared_clue(const struct search *search, const char *name)
{
	struct clue own = clue_in_payload(search->event_class, name);
	struct clue other = clue_in_payload(search->partner, name);

	if (own.type && other.type && own.type->kind == other.type->kind &&
	    own.type->is_enumeration == other.type->is_enumeration)
		return own;
	return (struct clue){ 0 };
}

static const char *first_member_name(const tsdl_event_class *event_class)
{
	const tsdl_type *payload = event_class->payload;

	return payload && payload->member_count ? payload->members[0].name : "";
}

/*
 * Tracers that have one pair of events for everything say in a field what begins: an address, a
 * label or a name. An `id` tells requests apart, which may overlap, but makes a poor name.
 */
static void find_key(const struct search *search, struct slice_role *role)
{
	const char *first = first_member_name(search->event_class);
	struct clue own = clue_in_payload(search->event_class, first);
	bool is_first_in_both = strcmp(first, first_member_name(search->partner)) == 0;
	bool is_address = strstr(search->stem, "func") &&
			  (strcmp(first, "addr") == 0 || strcmp(first, "callee") == 0);
	bool is_text = own.type && own.type->kind == TSDL_KIND_STRING;
	bool is_label = own.type && own.type->is_enumeration;

	role->shows_key = own.type && (is_address || (is_text && strcmp(first, "name") == 0) ||
				       (is_label && is_first_in_both) ||
				       ((is_text || is_label) && !*search->stem));
	role->key = role->shows_key ? own : shared_clue(search, "id");
}

static pair_list finish_list(struct arena *arena, GPtrArray *list)
{
	g_ptr_array_add(list, NULL);

	pair_list copy = arena_copy(arena, (const void *)list->pdata, list->len * sizeof(void *));

	g_ptr_array_unref(list);
	return copy;
}

struct slice_role pairing_find_role(struct pairing *pairing, const tsdl_event_class *event_class)
{
	const char *name = class_name(event_class);
	struct search search = {
		.pairing = pairing,
		.event_class = event_class,
		.lists = { g_ptr_array_new(), g_ptr_array_new() },
		.stem = name,
	};
	struct slice_role role = { 0 };

	learn_classes(pairing);
	for (struct word word = { 0 };
	     strlen(name) <= LONGEST_PAIRED_NAME && next_word(name, &word);)
		try_word(&search, word);
	for (size_t i = 0; i < G_N_ELEMENTS(known_pairs); i++)
		try_known_pair(&search, &known_pairs[i]);
	for (size_t i = 0; i < pairing->pair_count; i++) {
		const tsdl_slice_pair *pair = &pairing->pairs[i];

		if (glob_matches(pair->begin, name)) {
			g_ptr_array_add(search.lists[0], (void *)pair);
			search.has_selected_end = true;
		}
		if (glob_matches(pair->end, name))
			g_ptr_array_add(search.lists[1], (void *)pair);
	}
	if (search.partner)
		find_key(&search, &role);
	/* A viewer cuts a name at its end, where the key is. The provider stays as the category. */
	const char *colon = role.shows_key ? strchr(search.stem, ':') : NULL;

	role.stem = colon ? colon + 1 : search.stem;
	role.is_cut_off = !search.has_selected_end;
	role.begins = finish_list(&pairing->arena, search.lists[0]);
	role.ends = finish_list(&pairing->arena, search.lists[1]);
	return role;
}

static void append_key(GString *name, const tsdl_field *key)
{
	char digits[DIGITS_ROOM];
	size_t length;

	if (key->kind == TSDL_KIND_STRING) {
		const char *text = tsdl_field_string(key, &length);

		g_string_append_len(name, text, (gssize)length);
	} else if (!key->type->is_enumeration) {
		g_string_append(name, "0x");
		g_string_append_len(name, digits,
				    put_hexadecimal(digits, tsdl_field_uint(key)) - digits);
	} else if (!append_labels(name, key)) {
		append_decimal(name, key);
	}
}

void role_append_name(const struct slice_role *role, tsdl_batch *batch, size_t index, GString *name)
{
	const char *own = class_name(batch->rows[index].row->program->event_class);
	size_t start = name->len;

	g_string_append(name, role->stem);
	if (role->shows_key) {
		tsdl_field key = clue_field(&role->key, batch, index);

		if (*role->stem)
			g_string_append_c(name, ' ');
		append_key(name, &key);
	}
	if (name->len == start)
		g_string_append(name, *own ? own : UNNAMED);
}

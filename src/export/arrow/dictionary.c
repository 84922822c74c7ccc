#include "export/arrow/dictionary.h"

void dictionary_init(struct dictionary *dictionary)
{
	*dictionary = (struct dictionary){ .texts = g_ptr_array_new_with_free_func(g_free),
					   .indexes = g_hash_table_new(g_str_hash, g_str_equal) };
}

void dictionary_clear(struct dictionary *dictionary)
{
	g_clear_pointer(&dictionary->indexes, g_hash_table_unref);
	g_clear_pointer(&dictionary->texts, g_ptr_array_unref);
}

void dictionary_empty(struct dictionary *dictionary)
{
	g_hash_table_remove_all(dictionary->indexes);
	g_ptr_array_set_size(dictionary->texts, 0);
	dictionary->size = dictionary->largest_size = 0;
}

int32_t dictionary_intern(struct dictionary *dictionary, const char *text)
{
	void *found;

	if (g_hash_table_lookup_extended(dictionary->indexes, text, NULL, &found))
		return GPOINTER_TO_INT(found);
	int32_t index = (int32_t)dictionary->texts->len;
	char *copy = g_strdup(text);
	size_t size = strlen(text) + sizeof(int32_t);

	g_ptr_array_add(dictionary->texts, copy);
	g_hash_table_insert(dictionary->indexes, copy, GINT_TO_POINTER(index));
	dictionary->size += size;
	dictionary->largest_size = MAX(dictionary->largest_size, size);
	return index;
}

#include "export/ctf/secrets.h"

#include <string.h>

/* A shorter text occurs by chance, so it counts only as a whole word, and not in binary data. */
#define SHORTEST_DISTINCT 4

static void free_secret(void *data)
{
	struct secret *secret = data;

	g_free(secret->text);
	g_free(secret->entry);
	g_free(secret->found_in);
	g_free(secret);
}

void secrets_init(struct secrets *secrets)
{
	secrets->items = g_ptr_array_new_with_free_func(free_secret);
	secrets->texts = g_hash_table_new(g_str_hash, g_str_equal);
}

void secrets_clear(struct secrets *secrets)
{
	g_hash_table_unref(secrets->texts);
	g_ptr_array_unref(secrets->items);
}

void secrets_add(struct secrets *secrets, const char *entry, const char *text)
{
	if (!*text || g_hash_table_contains(secrets->texts, text))
		return;
	struct secret *secret = g_new(struct secret, 1);

	*secret = (struct secret){ .text = g_strdup(text),
				   .length = strlen(text),
				   .entry = g_strdup(entry) };
	g_ptr_array_add(secrets->items, secret);
	g_hash_table_add(secrets->texts, secret->text);
}

static bool starts_at(const struct secret *secret, const char *text, const char *at)
{
	return strncmp(at, secret->text, secret->length) == 0 &&
	       (secret->length >= SHORTEST_DISTINCT ||
		((at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[secret->length])));
}

static struct secret *longest_at(const struct secrets *secrets, const char *text, const char *at)
{
	struct secret *longest = NULL;

	for (guint i = 0; i < secrets->items->len; i++) {
		struct secret *secret = secrets->items->pdata[i];

		if (starts_at(secret, text, at) && (!longest || secret->length > longest->length))
			longest = secret;
	}
	return longest;
}

char *secrets_replace(struct secrets *secrets, const char *text)
{
	GString *out = g_string_new(NULL);

	for (const char *at = text; *at;) {
		struct secret *secret = longest_at(secrets, text, at);

		if (secret) {
			g_string_append(out, SECRET_SUBSTITUTE);
			secret->is_replaced = true;
			at += secret->length;
		} else {
			g_string_append_c(out, *at++);
		}
	}
	return g_string_free(out, FALSE);
}

void secrets_search(struct secrets *secrets, const char *file, const void *bytes, size_t size)
{
	for (guint i = 0; i < secrets->items->len; i++) {
		struct secret *secret = secrets->items->pdata[i];

		if (!secret->found_in && secret->length >= SHORTEST_DISTINCT &&
		    size >= secret->length && memmem(bytes, size, secret->text, secret->length))
			secret->found_in = g_strdup(file);
	}
}

/*
 * The texts of the redacted entries of the environment. Tracers repeat them: LTTng puts the host's
 * name in the trace's name and folder.
 */
#ifndef EXPORT_CTF_SECRETS_H
#define EXPORT_CTF_SECRETS_H

#include <glib.h>
#include <stdbool.h>

#define SECRET_SUBSTITUTE "redacted"

struct secret {
	char *text;
	size_t length;
	char *entry;      /* the name of the first that held it */
	bool is_replaced; /* somewhere */
	char *found_in;   /* the first file that still holds it, or NULL */
};

struct secrets {
	GPtrArray *items;
	GHashTable *texts;
};

void secrets_init(struct secrets *secrets);
void secrets_clear(struct secrets *secrets);
void secrets_add(struct secrets *secrets, const char *entry, const char *text);
/* A copy of `text` with the substitute for each secret. */
char *secrets_replace(struct secrets *secrets, const char *text);
/* Notes which secrets these bytes of `file` hold. */
void secrets_search(struct secrets *secrets, const char *file, const void *bytes, size_t size);

#endif

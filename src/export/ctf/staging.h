/* A folder that is written in hiding, and appears only when it is complete. */
#ifndef EXPORT_CTF_STAGING_H
#define EXPORT_CTF_STAGING_H

#include "base/error.h"

struct staging {
	char *path;
	char *hidden_path; /* where to write; NULL before it is opened, and once it is published */
	bool was_there;
};

/* `path` must be missing or empty. */
bool staging_open(struct staging *staging, const char *path, tsdl_error **error);
/* Sets `*failure`, unless there is one, for the relative `name` or for NULL. Returns false. */
bool staging_fail(const struct staging *staging, tsdl_diagnostic **failure, const char *name,
		  int errno_value);
void staging_publish(struct staging *staging, tsdl_diagnostic **failure);
/* Removes what was not published. */
void staging_clear(struct staging *staging);

#endif

/* The provider of folders and regular files, between its own two files. */
#ifndef SOURCE_DISK_H
#define SOURCE_DISK_H

#include "source/event_log.h"
#include "source/metadata_file.h"
#include "source/walk.h"
#include "source/watch.h"

struct disk_provider {
	struct provider provider;
	enum disk_path kind;
	char *path, *name;
	struct folder *root; /* NULL while it is not there */
	bool has_polled, has_found;
	/* the root holds no trace, so the caller's metadata describes it */
	bool takes_bare_streams;
	int64_t opened_at;
	struct watch watch;
	bool is_watching;
};

struct folder {
	struct watched watched;
	struct disk_provider *disk;
	struct folder *parent;
	char *path, *name; /* the latter as in JSON Lines */
	char *base;
	char *identity;
	GHashTable *folders; /* by `base` */
	GHashTable *files;   /* by name: the last that had it, even if that has gone */
	GHashTable *present; /* those files that were there at the last look */
	struct metadata_file metadata;
	const tsdl_trace *last_trace;     /* that its metadata has described */
	int64_t described_at;             /* since when */
	int64_t rewritten_at, settles_at; /* see note_rewriting() */
	bool has_offered;                 /* a file, at the last look */
};

/* disk_files.c */

/*
 * Takes note of seeing a regular file, and offers it if it is new. Returns whether anything has
 * changed. `kind` is EVENT_LOG_NONE for a CTF stream.
 */
bool folder_meet_file(struct folder *folder, const struct walk_entry *entry,
		      enum event_log_kind kind);
void folder_lose_file(struct folder *folder, struct source_file *file);

#endif

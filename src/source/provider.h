/*
 * Where traces come from. A provider offers metadata and files to an intake, once or as they
 * appear; the reader behind the intake knows neither paths nor sockets.
 */
#ifndef SOURCE_PROVIDER_H
#define SOURCE_PROVIDER_H

#include "source/intake.h"

/* As a time of the monotonic clock. */
#define NEVER INT64_MAX

enum {
	LONG_WAIT_US = 3 * G_USEC_PER_SEC /* after this, a reader says what it is waiting for */
};

struct provider {
	/* Offers what is new, without waiting. After the last poll, nothing more is offered. */
	void (*poll)(struct provider *provider, bool is_last);
	/* Offers the metadata of `file` again if it has changed. May be NULL. */
	void (*refresh)(struct provider *provider, const struct source_file *file);
	void (*free)(struct provider *provider);

	struct intake *intake;
	bool may_add;   /* later polls may offer more, so the reader follows */
	int descriptor; /* readable when a poll is worth it, or -1 */
	int64_t due;    /* when one is worth it anyway */
	/* It knows of streams that it cannot offer yet, which have no event before this time. */
	bool holds_back;
	int64_t held_from_ns;
};

/* The provider for one of the caller's paths, or NULL after a report. */
struct provider *provider_open(struct intake *intake, const char *path);

/* Each kind, for provider_open(). `name` is what JSON Lines calls the path; NULL stands for ".". */
struct provider *pipe_provider_new(struct intake *intake, const char *path, const char *name);
struct provider *live_provider_new(struct intake *intake, const char *url);

enum disk_path {
	DISK_TREE,        /* a folder to search */
	DISK_METADATA,    /* a metadata file, with its streams beside it */
	DISK_BARE_STREAM, /* a file that `options.metadata_path` describes */
	DISK_EVENT_LOG,
};

struct provider *disk_provider_new(struct intake *intake, enum disk_path kind, const char *path,
				   const char *name);

#endif

/*
 * Where traces come from. A provider offers metadata and files to an intake, once or as they
 * appear; the reader behind the intake knows neither paths nor sockets.
 */
#ifndef SOURCE_PROVIDER_H
#define SOURCE_PROVIDER_H

#include <tsdl/reader.h>

#include "source/file.h"

/* As a time of the monotonic clock. */
#define NEVER INT64_MAX

enum {
	LONG_WAIT_US = 3 * G_USEC_PER_SEC /* after this, a reader says what it is waiting for */
};

struct intake {
	/*
	 * Takes usable metadata, and returns the trace that it describes: `earlier` (which may be
	 * NULL) if it is that one's own grown longer, one of which it is another chunk, or a new
	 * one.
	 */
	tsdl_trace *(*add_trace)(struct intake *intake, tsdl_metadata *metadata,
				 tsdl_trace *earlier, const char *name, const char *path);
	/* A provider whose traces can end says when it starts and stops pointing to one. */
	void (*hold_trace)(struct intake *intake, tsdl_trace *trace, bool holds);
	/* Takes a file. It is read once it has a trace, which the provider may set later. */
	void (*add_file)(struct intake *intake, struct source_file *file);
	/* A file has grown, moved or gone, or its feed has news. */
	void (*touch_file)(struct intake *intake, struct source_file *file);
	/* A file outside any trace, which is worth a word only if a stream elsewhere has its name.
	 */
	void (*pass_over)(struct intake *intake, const char *path);
	void (*report)(struct intake *intake, tsdl_diagnostic *diagnostic);

	/* What the caller asked for. The strings and the decryptor are copies. */
	tsdl_reader_options options;
	int64_t idle_us;
	bool has_several_paths;

	/* What the providers of one reader share. */
	struct inventory *inventory;
	GHashTable *said;
	tsdl_metadata *override; /* from `options.metadata_path` */
	tsdl_trace *bare_trace;  /* of the streams that are named one by one */
};

struct provider {
	/* Offers what is new, without waiting. After the last poll, nothing more is offered. */
	void (*poll)(struct provider *provider, bool is_last);
	/* Offers the metadata of `file` again if it has changed. May be NULL. */
	void (*refresh)(struct provider *provider, const struct source_file *file);
	void (*free)(struct provider *provider);

	struct intake *intake;
	bool may_add;      /* later polls may offer more, so the reader follows */
	bool holds_up_all; /* it knows of streams that it cannot offer yet */
	int descriptor;    /* readable when a poll is worth it, or -1 */
	int64_t due;       /* when one is worth it anyway */
};

/* Leaves the callbacks to the caller. */
bool intake_init(struct intake *intake, const tsdl_reader_options *options, size_t path_count,
		 tsdl_error **error);
void intake_clear(struct intake *intake);
/* Providers come by again and again; this says each kind of thing once for a file. */
void intake_report_once(struct intake *intake, tsdl_diagnostic *diagnostic);
/* Passes on what concerns a reader of what lint would say. */
void intake_report_findings(struct intake *intake, const tsdl_diagnostics *list);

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

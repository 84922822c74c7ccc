/* The reader as its providers see it: what they hand over, and what they share. */
#ifndef SOURCE_INTAKE_H
#define SOURCE_INTAKE_H

#include <tsdl/reader.h>

#include "base/diagnostic.h"
#include "source/file.h"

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
	/* What a value of the trace's first clock means; INT64_MIN if it has none. */
	int64_t (*trace_time)(const tsdl_trace *trace, uint64_t cycles);
	/* Takes a file. It is read once it has a trace, which the provider may set later. */
	void (*add_file)(struct intake *intake, struct source_file *file);
	/* A file has grown, moved or gone, or its feed has news. */
	void (*touch_file)(struct intake *intake, struct source_file *file);
	/* A file outside any trace: worth a word only if a stream elsewhere has its name. */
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

/* Leaves the callbacks to the caller. */
bool intake_init(struct intake *intake, const tsdl_reader_options *options, size_t path_count,
		 tsdl_error **error);
void intake_clear(struct intake *intake);
/* Providers come by again and again; this says each kind of thing once for a file. */
void intake_report_once(struct intake *intake, tsdl_diagnostic *diagnostic);
/* Passes on what concerns a reader of what lint would say. */
void intake_report_findings(struct intake *intake, const tsdl_diagnostics *list);

#endif

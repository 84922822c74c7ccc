/* A metadata file that is offered to an intake, and again whenever it has changed. */
#ifndef SOURCE_METADATA_FILE_H
#define SOURCE_METADATA_FILE_H

#include "source/provider.h"

struct metadata_file {
	tsdl_trace *trace;  /* that it describes at present, or NULL */
	struct stat status; /* when it was last compiled */
	bool was_compiled;
	bool is_pending; /* it is empty or invalid, but the tracer may be about to mend that */
};

/*
 * `path` is the file, unless the caller's options override it. `name` and `trace_path` are for a
 * new trace. While `may_change`, what looks half written is not reported.
 */
void metadata_file_offer(struct metadata_file *file, struct intake *intake, const char *path,
			 const char *name, const char *trace_path, bool may_change);
/* The same for the streams that the caller names one by one, which form one trace. */
void metadata_file_offer_bare(struct metadata_file *file, struct intake *intake, const char *name,
			      const char *stream_path);

#endif

/* The state of tsdl_reader_cut(), for the files of this folder. */
#ifndef EXPORT_CTF_CUT_H
#define EXPORT_CTF_CUT_H

#include <tsdl/writer.h>

#include "export/ctf/field_values.h"
#include "export/ctf/folder.h"
#include "reader/reader.h"

/* What becomes of one trace of the reader. */
struct cut_trace {
	const tsdl_trace *source;
	const tsdl_metadata *converted; /* the generation of its metadata that `conversion` is of */
	struct conversion_request request;
	struct conversion *conversion;
	GPtrArray *conversions; /* that one, and those of earlier generations */
};

/* What becomes of one of its event classes. */
struct cut_class {
	/*
	 * The bits in which the positions of an event and its copy must agree, for its padding to
	 * stay right; NEVER_COPIED if it must be encoded anew.
	 */
	uint64_t position_mask;
	const tsdl_event_class *target; /* NULL until the class is met */
	const struct conversion *conversion;
	const struct blanking *blankings[SCOPE_COUNT];
};

#define NEVER_COPIED UINT64_MAX

struct cut {
	tsdl_reader *reader;
	tsdl_cut_options options;
	char *alteration; /* all that makes the output differ from the input, or NULL if nothing */
	bool selects_all;
	struct redaction *redaction;
	struct secrets secrets;
	GPtrArray *traces;            /* by index */
	GArray *classes;              /* by index */
	GHashTable *packet_blankings; /* by stream class: those of its scopes */
	tsdl_error *failure;          /* the first; it ends the cut */
};

/* One run over the streams. */
struct cut_pass {
	struct cut *cut;
	struct trace_folder *folder;
	bool is_trial;          /* it writes to nowhere, and reports nothing */
	GHashTable *subfolders; /* by trace: a table by the names of its chunks */
	GHashTable *stream_ids; /* that are taken: by trace, class and id */
	uint64_t fresh_stream_id;
	char *common_path;  /* of the reader's paths, which the output does not repeat */
	struct arena arena; /* for the values of one event */
	struct row_event viewer;
};

/* Where a packet or an event lies in its stream, in the order of reading. */
struct stream_place {
	guint segment;
	uint64_t packet_offset, start;
};

static inline struct stream_place cursor_place(const struct cursor *cursor, uint64_t start)
{
	return (struct stream_place){ cursor->plan.first, cursor->decoder.packet.offset, start };
}

static inline int compare_places(struct stream_place a, struct stream_place b)
{
	if (a.segment != b.segment)
		return a.segment < b.segment ? -1 : 1;
	if (a.packet_offset != b.packet_offset)
		return a.packet_offset < b.packet_offset ? -1 : 1;
	return (a.start > b.start) - (a.start < b.start);
}

/* NULL unless cut_plan_class() has been called for it. */
static ALWAYS_INLINE const struct cut_class *cut_known_class(const struct cut *cut,
							     const tsdl_event_class *source)
{
	if (source->index >= cut->classes->len)
		return NULL;
	const struct cut_class *class =
		&g_array_index(cut->classes, struct cut_class, source->index);

	return class->target ? class : NULL;
}

/* cut_plan.c. Those that fail set the cut's failure. */

/* Converts the metadata of the traces there are, and checks the redaction. */
bool cut_plan(struct cut *cut);
void cut_clear(struct cut *cut);
/* Whether it has failed or is cancelled. */
bool cut_has_ended(struct cut *cut);
/* NULL on failure. Under a following reader, it converts what is new. */
struct cut_trace *cut_trace_of(struct cut *cut, const tsdl_trace *source);
const struct cut_class *cut_plan_class(struct cut *cut, const tsdl_trace *trace,
				       const tsdl_event_class *source);
const struct blanking *const *cut_packet_blankings(struct cut *cut,
						   const tsdl_stream_class *source);
/* Whether only a trial can tell that the trace's own packets and headers can hold the cut. */
bool cut_trace_needs_trial(const struct cut_trace *trace);
bool cut_reframe(struct cut *cut, struct cut_trace *trace);
/* Tells the reader's observer what has changed. */
void cut_report_changes(struct cut *cut, const struct cut_trace *trace);
/* Tells it where the texts of redacted entries were replaced, or are left. */
void cut_report_secrets(struct cut *cut, const char *output);

/* cut_pass.c */

/* Takes `folder`. */
void cut_pass_init(struct cut_pass *pass, struct cut *cut, struct trace_folder *folder);
void cut_pass_clear(struct cut_pass *pass);
/* Where the files of a trace's chunk go. */
const char *cut_pass_subfolder(struct cut_pass *pass, const tsdl_trace *trace, const char *chunk);
/* `wish` if no other stream of the class has it; otherwise a new id, if there is room for one. */
uint64_t cut_pass_stream_id(struct cut_pass *pass, const tsdl_trace *trace,
			    const tsdl_stream_class *stream_class, uint64_t wish);
void cut_pass_write_metadata(struct cut_pass *pass, const struct cut_trace *trace);

/* stream_copy.c: the output of one stream of the reader. Each step is the cursor's current one. */

struct stream_copy *stream_copy_new(struct cut_pass *pass, const tsdl_stream *stream,
				    struct time_window window);
void stream_copy_packet(struct stream_copy *copy, const struct cursor *cursor);
void stream_copy_loss(struct stream_copy *copy, const struct cursor *cursor);
void stream_copy_rows(struct stream_copy *copy, const struct cursor *cursor,
		      const struct timed_row *rows, size_t count);
/* Closes its last packets, unless the cut has failed, and frees it. */
void stream_copy_finish(struct stream_copy *copy);

#endif

/* The fields of an event as the debug annotations of a track event. */
#ifndef EXPORT_TIMELINE_PERFETTO_ARGUMENTS_H
#define EXPORT_TIMELINE_PERFETTO_ARGUMENTS_H

#include "export/timeline/encoder.h"
#include "export/timeline/perfetto/sequence.h"

struct arguments {
	struct sequence *sequence;
	GPtrArray *plans;           /* by class index */
	GPtrArray *packet_contexts; /* by stream index: the last one's annotation */
	GString *spelling;
	struct buffer packet_context;
	struct arena arena;
	uint32_t value_id, labels_id; /* of the names of an enumeration's two members */
	bool is_cut_short;
};

void arguments_init(struct arguments *arguments, struct sequence *sequence);
void arguments_clear(struct arguments *arguments);

/* These add to a track event. */
void put_event_arguments(struct arguments *arguments, struct buffer *out, const tsdl_event *event);
/* As members of one argument, `end`. */
void put_end_arguments(struct arguments *arguments, struct buffer *out, const tsdl_event *event);
void put_note_argument(struct arguments *arguments, struct buffer *out, const struct note *note);
void put_flag_argument(struct arguments *arguments, struct buffer *out, const char *name);

#endif

/* What tracers' conventions say about an event class: which fields tell its thread and its time. */
#ifndef EXPORT_TIMELINE_CLUES_H
#define EXPORT_TIMELINE_CLUES_H

#include <tsdl/field.h>

#include "model/model.h"

/* A member of a scope. It is missing if `type` is NULL. */
struct clue {
	const tsdl_type *type;
	tsdl_scope scope;
	uint32_t index;
};

struct thread_clues {
	struct clue id, process_id, name;
};

enum thread_news {
	NEWS_NONE,
	NEWS_SWITCH,      /* the CPU goes from `previous` to `subject` */
	NEWS_BIRTH,       /* `subject` is new */
	NEWS_DESCRIPTION, /* `subject` exists */
	NEWS_DEATH,       /* `subject` ends */
};

struct clues {
	struct thread_clues thread; /* on which the event happened */
	struct clue cpu;
	struct clue lane, lane_name; /* a track of the tracer's own, which is no thread */
	struct clue time;            /* for events without a clock */
	enum thread_news news;
	struct thread_clues subject, previous;
};

struct clues find_clues(const tsdl_event_class *event_class);
struct clue clue_at(const tsdl_event_class *event_class, tsdl_scope scope, uint32_t index);
/* The member of the payload with this name, if it is a number or a string. */
struct clue clue_in_payload(const tsdl_event_class *event_class, const char *name);

tsdl_field clue_field(const struct clue *clue, const tsdl_event *event);
/* False if it is missing. Signed values are sign-extended. */
bool clue_number(const struct clue *clue, const tsdl_event *event, uint64_t *value);
/* The length is 0 if it is missing. */
const char *clue_text(const struct clue *clue, const tsdl_event *event, size_t *length);

#endif

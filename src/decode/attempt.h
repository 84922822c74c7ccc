/* One try at reading an event with any header. It changes nothing in the stream. */
#ifndef DECODE_ATTEMPT_H
#define DECODE_ATTEMPT_H

#include "decode/packet.h"

enum event_verdict {
	EVENT_SOUND,
	EVENT_FAULTY, /* see the skim's fault */
	EVENT_UNKNOWN,
	EVENT_EMPTY,
};

struct attempt {
	enum event_verdict verdict;
	struct skim skim;
	struct effects effects;
	/* Of the header, if that could be read. */
	uint64_t header_end;
	uint64_t wrapped_period;
	unsigned time_bits; /* 0 if it has no timestamp */
};

/* Where to try. Positions count from the base of the event's body view, which the caller sets. */
struct attempt_place {
	uint64_t position, limit;
	uint64_t clock;
	bool leaves_partial; /* on failure, the event keeps its readable part */
};

void attempt_event(struct attempt *attempt, tsdl_event *event, struct stream_program *program,
		   struct attempt_place place);

static inline bool attempt_lacks_bytes(const struct attempt *attempt)
{
	return attempt->verdict == EVENT_FAULTY && fault_needs_bytes(&attempt->skim.fault);
}

#endif

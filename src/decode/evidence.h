/*
 * How likely it is that an event starts at a place, where nothing marks the starts. Evidence counts
 * in bits: 10 means that other bytes would look so much like an event once in 1,024 tries.
 */
#ifndef DECODE_EVIDENCE_H
#define DECODE_EVIDENCE_H

#include "decode/attempt.h"

/* Tries places in one packet. A place is a position in bits from `origin`. */
struct examiner {
	struct stream_program *program;
	const struct byte_source *source;
	uint64_t origin;
	uint64_t header_alignment;
	unsigned class_count;
	bool may_be_id[256]; /* by its lowest byte */
	tsdl_event event;
	GHashTable *habits; /* by event class */
};

enum sighting_kind {
	SIGHTING_EVENT,
	SIGHTING_UNKNOWN_ID,
	SIGHTING_SHORT, /* the bytes would have to reach `end` at least */
	SIGHTING_NONSENSE,
};

/* What is at a place. */
struct sighting {
	enum sighting_kind kind;
	uint64_t start, header_end, end;
	const tsdl_event_class *event_class;
	uint64_t id;
	uint64_t stamp;
	unsigned time_bits;
	int evidence;     /* of its id and its fields */
	bool is_filler;   /* one byte repeated, or nothing but text */
	bool is_distinct; /* its id is not 0, its texts are tidy, and its class usually looks so */
};

void examiner_init(struct examiner *examiner, const tsdl_packet *packet,
		   const struct byte_source *source);
void examiner_clear(struct examiner *examiner);
/* The first place from `place` on, in steps, whose id may be known; `end` at the latest. */
uint64_t examiner_skip(const struct examiner *examiner, uint64_t place, uint64_t step,
		       uint64_t end);
/*
 * Reads no further than `limit`, which the window must hold. Fields are aligned as if the packet
 * started `phase` bytes later.
 */
struct sighting examine(struct examiner *examiner, uint64_t place, unsigned phase, uint64_t limit);
/* Takes note of a true event. Later ones of its class are expected to share bytes with it. */
void examiner_learn(struct examiner *examiner, const struct sighting *event);

enum {
	SHORTEST_CONSOLE_TEXT = 4
};

size_t ascii_text_length(const uint8_t *bytes, size_t size);

/* What a row of events says about the time of the next one. A zeroed one knows nothing. */
struct pace {
	bool has_clock;
	bool has_step;
	uint64_t clock;
	int scale;      /* the logarithm of the longest recent step, in quarters of a bit */
	unsigned doubt; /* after a sudden long step: for how many more events it is in doubt */
	/* The same before the last step, or before the one in doubt. */
	uint64_t earlier_clock;
	int earlier_scale;
};

struct weight {
	int evidence;       /* all in all; negative if the time is implausible */
	bool is_refuted;    /* its time shows that the sudden step before it was none */
	uint64_t step_back; /* in cycles, if that is likelier than a wrap */
};

/* Weighs a sighting as the next event of a row, and moves the row's pace past it. */
struct weight pace_weigh(struct pace *pace, const struct sighting *sighting);
/* For short rows, in which no step is sudden. */
struct pace pace_of_any_speed(void);

#endif

/* What a decoder or a reader yields. Each item lives until the next step, feed, seek or choice of
 * partition. */
#ifndef TSDL_EVENT_H
#define TSDL_EVENT_H

#include <tsdl/base.h>

TSDL_BEGIN_DECLS

/* NULL only for the readable part of an event whose header could not be decoded. */
TSDL_API const tsdl_event_class *tsdl_event_get_class(const tsdl_event *event);
/* The name of its class, or "" if that has none. */
TSDL_API const char *tsdl_event_name(const tsdl_event *event);
/* Nanoseconds from the clock's origin. False without a clock, or beyond 64 signed bits. */
TSDL_API bool tsdl_event_time(const tsdl_event *event, int64_t *ns);
/* The value of the clock, without its offset. False without a clock. */
TSDL_API bool tsdl_event_cycles(const tsdl_event *event, uint64_t *cycles);
TSDL_API const tsdl_packet *tsdl_event_packet(const tsdl_event *event);
/* Its first bit, counted from the start of the packet, and its size in bits. */
TSDL_API uint64_t tsdl_event_position(const tsdl_event *event);
TSDL_API uint64_t tsdl_event_size(const tsdl_event *event);
/*
 * A copy that later steps leave alone, with its packet. It is usable while its reader or decoder
 * lives, by any one thread at a time, and can be freed at any time. NULL for the readable part of a
 * rejected event, or if memory is short.
 */
TSDL_API tsdl_event *tsdl_event_copy(const tsdl_event *event);
TSDL_API void tsdl_event_free(tsdl_event *event);

/* NULL only for the readable part of a packet whose header could not be decoded. */
TSDL_API const tsdl_stream_class *tsdl_packet_stream_class(const tsdl_packet *packet);
/* The reader's stream; NULL in a decoder. */
TSDL_API const tsdl_stream *tsdl_packet_stream(const tsdl_packet *packet);
/* The path of the file that holds the packet, or the name given to the decoder. */
TSDL_API const char *tsdl_packet_file(const tsdl_packet *packet);
/* Its rank in that file, from 0, and its offset there in bytes. */
TSDL_API uint64_t tsdl_packet_number(const tsdl_packet *packet);
TSDL_API uint64_t tsdl_packet_offset(const tsdl_packet *packet);
/*
 * Whether its content is stored compressed or encrypted. Positions are those of the plain content.
 */
TSDL_API bool tsdl_packet_is_packed(const tsdl_packet *packet);
/* Each of these is false if the packet does not state it. Sizes are in bits, as stored. */
TSDL_API bool tsdl_packet_size(const tsdl_packet *packet, uint64_t *bits);
TSDL_API bool tsdl_packet_content_size(const tsdl_packet *packet, uint64_t *bits);
TSDL_API bool tsdl_packet_begin_time(const tsdl_packet *packet, int64_t *ns);
TSDL_API bool tsdl_packet_end_time(const tsdl_packet *packet, int64_t *ns);
TSDL_API bool tsdl_packet_sequence_number(const tsdl_packet *packet, uint64_t *number);

typedef enum tsdl_loss_kind {
	TSDL_LOSS_EVENTS,  /* the tracer discarded events */
	TSDL_LOSS_PACKETS, /* sequence numbers are missing */
} tsdl_loss_kind;

/* The library allocates losses and steps, and may add members at their end. */
typedef struct tsdl_loss {
	tsdl_loss_kind kind;
	bool has_times;
	uint64_t count;
	int64_t begin; /* nanoseconds: the loss lies between these two times */
	int64_t end;
} tsdl_loss;

typedef enum tsdl_step_kind {
	TSDL_STEP_END,
	TSDL_STEP_EVENT,  /* sets `event` */
	TSDL_STEP_PACKET, /* a packet begins; sets `packet` */
	TSDL_STEP_LOSS,   /* sets `loss`, `packet` (the one that tells of it) and `diagnostic` */
	TSDL_STEP_DIAGNOSTIC, /* sets `diagnostic`; `event` or `packet` may hold a readable part */
	TSDL_STEP_AGAIN,      /* nothing yet: feed the decoder, or wait for the reader */
} tsdl_step_kind;

/*
 * Members that a kind does not set are NULL. In the readable part of a rejected event or packet,
 * the first field that cannot be decoded and all later ones are absent.
 */
typedef struct tsdl_step {
	tsdl_step_kind kind;
	const tsdl_event *event;
	const tsdl_packet *packet;
	const tsdl_loss *loss;
	const tsdl_diagnostic *diagnostic;
} tsdl_step;

TSDL_END_DECLS

#endif

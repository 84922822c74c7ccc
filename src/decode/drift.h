/*
 * Finds how the firmware may differ from its metadata, by trying changes on the bytes at an error.
 */
#ifndef DECODE_DRIFT_H
#define DECODE_DRIFT_H

#include "decode/packet.h"

enum drift_kind {
	DRIFT_NONE,      /* no change lets decoding go on */
	DRIFT_SIZE,      /* events of some classes have another size */
	DRIFT_NEW_EVENT, /* the unknown id is an event with `bytes` after its header */
	DRIFT_ONCE,      /* this one event has another size, or other bytes follow it */
	DRIFT_HEADER,    /* all events have another header */
};

struct header_change {
	enum {
		HEADER_AS_DECLARED,
		HEADER_RESIZED,   /* `member` has `bits`, or is missing if that is 0 */
		HEADER_PADDED,    /* as a C struct */
		HEADER_REORDERED, /* `member` comes first */
		HEADER_SWAPPED,   /* it has the other byte order */
	} kind;
	const tsdl_member *member;
	unsigned bits;
};

enum {
	MOST_DRIFTED_CLASSES = 16
};

struct drift {
	enum drift_kind kind;
	int bytes; /* more than declared; negative if fewer */
	const tsdl_event_class *classes[MOST_DRIFTED_CLASSES]; /* in the order of their events */
	unsigned class_count;
	bool others_fit;                  /* some other class was seen to have its declared size */
	const tsdl_event_class *previous; /* of the event before the error, if that is known */
	struct header_change header;
};

/* Positions in the packet. The window holds the bytes from `first` to `end`. */
struct drift_scene {
	uint64_t first, error, end;
	bool ends_content; /* no event may go beyond `end` */
};

struct header_drift {
	struct header_change change;
	int bytes;
	int evidence;
	bool has_several_classes;
};

/* The change to the event header with which most decodes, if the scene starts with the packet. */
struct header_drift drift_find_header(const tsdl_packet *packet, const struct byte_source *source,
				      struct drift_scene scene);
struct drift drift_find(const tsdl_packet *packet, const struct byte_source *source,
			struct drift_scene scene);
/* As in "decoding resumes if adc (metadata:14) is 3 bytes longer"; NULL for DRIFT_NONE. */
char *drift_describe(const struct drift *drift, tsdl_metadata *metadata);

#endif

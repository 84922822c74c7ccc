/* Looks for the next sound packet, by its magic number or else by its size. */
#ifndef DECODE_SEARCH_H
#define DECODE_SEARCH_H

#include "decode/packet.h"

enum search_result {
	SEARCH_FOUND,   /* at `offset` */
	SEARCH_REACHED, /* `end`, without finding one */
	SEARCH_ENDED,   /* the bytes did, before `end` */
	SEARCH_LATER,   /* call again */
	SEARCH_FAILED,
};

struct packet_search {
	uint64_t start;          /* of the packet that is damaged or that has padding */
	uint64_t offset;         /* of the next candidate */
	uint64_t end;            /* or UINT64_MAX */
	uint64_t usual_size;     /* in bytes, of the packets seen so far, or 0 */
	uint64_t earliest_begin; /* an older packet within padding is a leftover */
	bool guesses_size; /* without a usual size, try the packet that is as long as the distance
			      to it */
	/* The size that the last sound packet states may itself be the damage. */
	bool has_suspect;
	uint64_t suspect;      /* its offset */
	uint64_t suspect_size; /* that of the packet before it, or 0 */
	bool is_all_zeros;     /* set it to learn whether the bytes passed are */
};

/* Each candidate is read into `probe`. */
enum search_result packet_search_run(struct packet_search *search, tsdl_packet *probe,
				     struct byte_source *source);

#endif

/* What one thread needs to decode a trace: its classes by id, and their shared programs. */
#ifndef DECODE_ENGINE_H
#define DECODE_ENGINE_H

#include "decode/header_shape.h"
#include "decode/time_base.h"
#include "layout/store.h"

enum {
	MAGIC_SIZE = 4
};
#define PACKET_MAGIC 0xC1FC1FC1U

/* What framing knows of an event id. */
struct class_entry {
	uint64_t id;
	const struct program *program; /* NULL if the class is unknown or needs the full path */
	/*
	 * If its events all have one size: the bytes from its header to the next, and the bits from
	 * its header to the start and the end of its body. Otherwise the stride is NO_STRIDE.
	 */
	uint32_t stride;
	uint32_t body_start, body_end;
};

#define NO_STRIDE UINT32_MAX

/* What framing knows of one form of the event header. */
struct header_form {
	struct header_shape shape;
	uint64_t largest_step; /* a greater step of the clock may really be a step back */
	uint64_t class_mask;
	struct class_entry *classes; /* by the low bits of their ids */
};

struct stream_program {
	struct header_form usual;
	struct time_base time;
	const tsdl_stream_class *stream_class;
	const struct program *packet_context;
	const struct program *event_header;
	struct header_form extended;
};

struct engine {
	tsdl_metadata *metadata; /* the latest generation; the owner keeps all of them alive */
	int64_t shift_ns;
	const int64_t *origin_ns; /* subtracted from the times that leave the library */
	tsdl_decryptor decryptor;

	struct layout_store *store;
	const struct program *packet_header;
	GHashTable *stream_programs; /* by stream class */
	GHashTable *bodies;          /* by event class */
	GHashTable *only_events; /* by stream class: its event class, or NULL if it has several */

	bool has_magic; /* at a fixed byte of each packet, so that packets can be searched for */
	size_t magic_offset;
	uint8_t magic[MAGIC_SIZE];
};

struct engine *engine_new(tsdl_metadata *metadata, int64_t shift_ns, const int64_t *origin_ns,
			  const tsdl_decryptor *decryptor);
/* Another for the same trace, for another thread. The two share their programs. */
struct engine *engine_fork(const struct engine *engine);
void engine_free(struct engine *engine);
/* Switches to a later generation, which shares the classes of the earlier ones. */
void engine_update(struct engine *engine, tsdl_metadata *metadata);

/*
 * NULL if the metadata has no such class. Without `has_id`, the id is 0 or that of the only class.
 */
struct stream_program *engine_stream_program(struct engine *engine, bool has_id, uint64_t id);
const tsdl_event_class *engine_event_class(struct engine *engine,
					   const struct stream_program *stream, bool has_id,
					   uint64_t id);
/* The program of the scopes after the header. From then on, events with `id` can be framed. */
const struct program *engine_body(struct engine *engine, struct stream_program *stream,
				  const tsdl_event_class *event_class, uint64_t id);

#endif

/* The requests and replies of LTTng's live protocol as bytes; no I/O. */
#ifndef SOURCE_LIVE_WIRE_H
#define SOURCE_LIVE_WIRE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	WIRE_MAJOR = 2,
	WIRE_OLDEST_MINOR = 4,
	WIRE_MINOR = 15, /* the first with CTF 2 */

	MOST_RELAY_SESSIONS = 1 << 16,
	MOST_LIVE_STREAMS = 1 << 16,
	LONGEST_SESSION_NAME = 4096,
	LARGEST_LIVE_METADATA = 256 << 20,
	LARGEST_LIVE_PACKET = 1 << 30,
};

enum command {
	COMMAND_CONNECT = 1,
	COMMAND_LIST_SESSIONS,
	COMMAND_ATTACH,
	COMMAND_NEXT_INDEX,
	COMMAND_PACKET,
	COMMAND_METADATA,
	COMMAND_NEW_STREAMS,
	COMMAND_CREATE_VIEWER,
};

/* Each command numbers these in a way of its own. */
enum reply_status {
	REPLY_OK = 1,
	REPLY_LATER, /* nothing new */
	REPLY_ENDED,
	REPLY_FAILED,
	REPLY_BEACON,
	REPLY_BUSY,
	REPLY_NOT_LIVE,
};

struct request {
	enum command command;
	uint64_t id;     /* of a session or a stream */
	uint64_t offset; /* these two for a packet, in bytes */
	uint32_t length;
	bool from_start; /* for attaching */
	void *subject;   /* the asker's own */
};

struct session_record {
	uint64_t id;
	uint32_t timer_us, viewers, streams;
	bool is_ctf2;
	char *host, *name;
};

struct stream_record {
	uint64_t id, trace_id;
	bool is_metadata;
	char *path, *name; /* made safe to join to the path of a folder */
};

struct reply {
	enum reply_status status;
	bool has_new_metadata, has_new_streams;
	uint32_t major, minor;
	uint64_t offset, packet_size; /* of an index, in bytes */
	uint64_t end_time;            /* of its packet or beacon, in cycles */
	GArray *records;              /* of sessions or of streams, or NULL */
	const uint8_t *data;          /* of a packet or metadata, as far as it has come */
	size_t data_size;

	size_t size; /* on the wire; while it is incomplete, the least that it can have */
	char *fault; /* why it is no reply, or NULL */
};

void wire_write(GByteArray *out, const struct request *request);
/*
 * Reads the reply that `bytes` start with, under the agreed `minor` version. Returns whether it is
 * whole and sound. Clear it either way.
 */
bool wire_read(struct reply *reply, const struct request *request, uint32_t minor,
	       const uint8_t *bytes, size_t size);
void reply_clear(struct reply *reply);

#endif

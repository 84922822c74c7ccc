#include "source/live/wire.h"

#include <inttypes.h>
#include <string.h>

enum {
	VIEWER_CONNECTION = 1,
	SEEK_START = 1,
	SEEK_LAST = 2,
	FLAG_NEW_METADATA = 1,
	FLAG_NEW_STREAMS = 2,
	FORMAT_CTF_2 = 1,

	HOST_NAME_SIZE = 64,
	NAME_SIZE = 255,
	PATH_SIZE = 4096,
	SESSION_SIZE = 20 + HOST_NAME_SIZE + NAME_SIZE,
	SESSION_HEAD_SIZE = 32, /* from minor 15, which has the names follow it */
	STREAM_SIZE = 20 + PATH_SIZE + NAME_SIZE,
	MOST_STATUSES = 6,
};

static const struct form {
	const char *subject;
	unsigned request_size, reply_size;         /* of the fixed parts */
	enum reply_status statuses[MOST_STATUSES]; /* by their numbers, from 1 */
} forms[] = {
	[COMMAND_CONNECT] = { "its version", 20, 20, { 0 } },
	[COMMAND_LIST_SESSIONS] = { "its sessions", 0, 4, { 0 } },
	[COMMAND_ATTACH] = { "a session",
			     20,
			     8,
			     { REPLY_OK, REPLY_BUSY, REPLY_ENDED, REPLY_NOT_LIVE, REPLY_FAILED,
			       REPLY_FAILED } },
	[COMMAND_NEXT_INDEX] = { "an index",
				 8,
				 64,
				 { REPLY_OK, REPLY_LATER, REPLY_ENDED, REPLY_FAILED, REPLY_BEACON,
				   REPLY_ENDED } },
	[COMMAND_PACKET] = { "a packet",
			     20,
			     12,
			     { REPLY_OK, REPLY_LATER, REPLY_FAILED, REPLY_ENDED } },
	[COMMAND_METADATA] = { "metadata", 8, 12, { REPLY_OK, REPLY_LATER, REPLY_ENDED } },
	[COMMAND_NEW_STREAMS] = { "new streams",
				  8,
				  8,
				  { REPLY_OK, REPLY_LATER, REPLY_FAILED, REPLY_ENDED } },
	[COMMAND_CREATE_VIEWER] = { "a place as a viewer", 0, 4, { REPLY_OK, REPLY_FAILED } },
};

static void put(GByteArray *out, uint64_t value, unsigned size)
{
	uint64_t big = GUINT64_TO_BE(value);

	g_byte_array_append(out, (const guint8 *)(&big + 1) - size, size);
}

void wire_write(GByteArray *out, const struct request *request)
{
	put(out, forms[request->command].request_size, 8);
	put(out, request->command, 4);
	put(out, 0, 4);
	if (forms[request->command].request_size)
		put(out, request->id, 8);
	if (request->command == COMMAND_CONNECT) {
		put(out, WIRE_MAJOR, 4);
		put(out, WIRE_MINOR, 4);
		put(out, VIEWER_CONNECTION, 4);
	} else if (request->command == COMMAND_ATTACH) {
		put(out, 0, 8);
		put(out, request->from_start ? SEEK_START : SEEK_LAST, 4);
	} else if (request->command == COMMAND_PACKET) {
		put(out, request->offset, 8);
		put(out, request->length, 4);
	}
}

struct parser {
	struct reply *reply;
	const struct form *form;
	const uint8_t *bytes;
	size_t size, at;
};

/* Every take follows one of these. */
static bool has(struct parser *parser, size_t count)
{
	parser->reply->size = parser->at + count;
	return parser->reply->size <= parser->size;
}

static uint64_t take(struct parser *parser, unsigned size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | parser->bytes[parser->at++];
	return value;
}

static char *take_text(struct parser *parser, size_t size)
{
	const char *text = (const char *)parser->bytes + parser->at;

	parser->at += size;
	return g_strndup(text, strnlen(text, size));
}

static bool is_within(struct parser *parser, const char *what, uint64_t value, uint64_t most)
{
	if (value > most)
		parser->reply->fault = g_strdup_printf("asked for %s, it states %" PRIu64
						       " %s, where at most %" PRIu64 " can be",
						       parser->form->subject, value, what, most);
	return value <= most;
}

static bool take_status(struct parser *parser)
{
	uint64_t number = take(parser, 4);

	parser->reply->status =
		number && number <= MOST_STATUSES ? parser->form->statuses[number - 1] : 0;
	if (!parser->reply->status)
		parser->reply->fault =
			g_strdup_printf("asked for %s, it answers with the unknown status %" PRIu64,
					parser->form->subject, number);
	return parser->reply->status;
}

static void take_flags(struct parser *parser)
{
	uint64_t flags = take(parser, 4);

	parser->reply->has_new_metadata = flags & FLAG_NEW_METADATA;
	parser->reply->has_new_streams = flags & FLAG_NEW_STREAMS;
}

static GArray *new_records(struct reply *reply, guint size, GDestroyNotify clear)
{
	reply->records = g_array_new(FALSE, FALSE, size);
	g_array_set_clear_func(reply->records, clear);
	return reply->records;
}

static void clear_session(void *data)
{
	g_free(((struct session_record *)data)->host);
	g_free(((struct session_record *)data)->name);
}

static bool take_sessions(struct parser *parser, bool has_lengths)
{
	GArray *records = new_records(parser->reply, sizeof(struct session_record), clear_session);
	size_t least_size = has_lengths ? SESSION_HEAD_SIZE : SESSION_SIZE;
	uint64_t left = take(parser, 4);

	if (!is_within(parser, "sessions", left, MOST_RELAY_SESSIONS))
		return false;
	for (; left; left--) {
		struct session_record record = { 0 };
		uint64_t host_size = HOST_NAME_SIZE, name_size = NAME_SIZE;

		if (!has(parser, left * least_size))
			return false;
		record.id = take(parser, 8);
		record.timer_us = take(parser, 4);
		record.viewers = take(parser, 4);
		record.streams = take(parser, 4);
		if (has_lengths) {
			host_size = take(parser, 4);
			name_size = take(parser, 4);
			record.is_ctf2 = take(parser, 4) == FORMAT_CTF_2;
		}
		if (!is_within(parser, "bytes in a name", MAX(host_size, name_size),
			       LONGEST_SESSION_NAME) ||
		    !has(parser, host_size + name_size))
			return false;
		record.host = take_text(parser, host_size);
		record.name = take_text(parser, name_size);
		g_array_append_val(records, record);
	}
	return true;
}

static void clear_stream(void *data)
{
	g_free(((struct stream_record *)data)->path);
	g_free(((struct stream_record *)data)->name);
}

/* Copies of a trace are named after its parts, so no name may lead out of a folder. */
static char *take_path(struct parser *parser, size_t size, const char *separator,
		       const char *if_empty)
{
	g_autofree char *text = take_text(parser, size);
	g_auto(GStrv) parts = g_strsplit(text, "/", -1);
	GString *path = g_string_new(NULL);

	for (char **part = parts; *part; part++)
		if (strspn(*part, ".") < strlen(*part))
			g_string_append_printf(path, "%s%s", path->len ? separator : "", *part);
	return g_string_free(path->len ? path : g_string_assign(path, if_empty), FALSE);
}

static bool take_streams(struct parser *parser)
{
	GArray *records = new_records(parser->reply, sizeof(struct stream_record), clear_stream);

	if (!take_status(parser))
		return false;
	uint64_t count = parser->reply->status == REPLY_OK ? take(parser, 4) : 0;

	if (!is_within(parser, "streams", count, MOST_LIVE_STREAMS) ||
	    (count && !has(parser, count * STREAM_SIZE)))
		return false;
	while (count--) {
		struct stream_record record;

		record.id = take(parser, 8);
		record.trace_id = take(parser, 8);
		record.is_metadata = take(parser, 4);
		record.path = take_path(parser, PATH_SIZE, "/", ".");
		record.name = take_path(parser, NAME_SIZE, "_", "stream");
		g_array_append_val(records, record);
	}
	return true;
}

static bool take_index(struct parser *parser)
{
	struct reply *reply = parser->reply;

	reply->offset = take(parser, 8);
	reply->packet_size = take(parser, 8) / 8;
	parser->at += 16; /* the packet itself tells its content size and begin time */
	reply->end_time = take(parser, 8);
	parser->at += 16; /* and its losses and class */
	if (!take_status(parser))
		return false;
	take_flags(parser);
	return reply->status != REPLY_OK ||
	       is_within(parser, "bytes in a packet", reply->packet_size, LARGEST_LIVE_PACKET);
}

static bool take_data(struct parser *parser, uint64_t size, uint64_t most)
{
	if (parser->reply->status != REPLY_OK)
		return true;
	if (!is_within(parser, "bytes", size, most))
		return false;
	parser->reply->data = parser->bytes + parser->at;
	parser->reply->data_size = MIN(size, parser->size - parser->at);
	return has(parser, size);
}

static bool take_packet(struct parser *parser, uint32_t wanted)
{
	if (!take_status(parser))
		return false;
	uint64_t size = take(parser, 4);

	take_flags(parser);
	return take_data(parser, size, wanted);
}

static bool take_metadata(struct parser *parser)
{
	uint64_t size = take(parser, 8);

	return take_status(parser) && take_data(parser, size, LARGEST_LIVE_METADATA);
}

bool wire_read(struct reply *reply, const struct request *request, uint32_t minor,
	       const uint8_t *bytes, size_t size)
{
	struct parser parser = { reply, &forms[request->command], bytes, size, 0 };

	*reply = (struct reply){ .status = REPLY_OK };
	if (!has(&parser, parser.form->reply_size))
		return false;
	switch (request->command) {
	case COMMAND_CONNECT:
		parser.at += 8; /* the viewer's id */
		reply->major = take(&parser, 4);
		reply->minor = take(&parser, 4);
		return true;
	case COMMAND_LIST_SESSIONS:
		return take_sessions(&parser, minor >= WIRE_MINOR);
	case COMMAND_ATTACH:
	case COMMAND_NEW_STREAMS:
		return take_streams(&parser);
	case COMMAND_NEXT_INDEX:
		return take_index(&parser);
	case COMMAND_PACKET:
		return take_packet(&parser, request->length);
	case COMMAND_METADATA:
		return take_metadata(&parser);
	default:
		return take_status(&parser);
	}
}

void reply_clear(struct reply *reply)
{
	g_clear_pointer(&reply->records, g_array_unref);
	g_clear_pointer(&reply->fault, g_free);
}

/* What a trace writer keeps from one line of JSON Lines to the next. */
#ifndef EXPORT_CTF_JSON_INPUT_H
#define EXPORT_CTF_JSON_INPUT_H

#include <glib.h>
#include <tsdl/writer.h>

#include "base/arena.h"

/* A stream that lines name. Only its events tell its class, so one name may need several. */
struct named_stream {
	tsdl_stream_writer *writer;
	char *packet_text; /* of the last line whose packet was taken, or NULL */
	struct named_stream *next;
};

struct json_input {
	GHashTable *streams; /* by trace and name */
	GString *key;
	struct arena arena;
};

struct json_input *json_input_new(void);
/* Accepts NULL. */
void json_input_free(struct json_input *input);

#endif

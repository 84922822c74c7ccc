#include "export/ctf/json_input.h"

static void free_named_streams(void *data)
{
	for (struct named_stream *stream = data, *next; stream; stream = next) {
		next = stream->next;
		g_free(stream->packet_text);
		g_free(stream);
	}
}

struct json_input *json_input_new(void)
{
	struct json_input *input = g_new0(struct json_input, 1);

	input->streams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_named_streams);
	input->key = g_string_new(NULL);
	return input;
}

void json_input_free(struct json_input *input)
{
	if (!input)
		return;
	g_hash_table_unref(input->streams);
	g_string_free(input->key, TRUE);
	arena_clear(&input->arena);
	g_free(input);
}

#include "tools/cli/sessions.h"

#include <inttypes.h>

#include "strings/quote.h"

/* As babeltrace2 has it. */
static void append_line(GString *out, const tsdl_session *session)
{
	append_printable(out, session->url, -1);
	g_string_append_printf(out,
			       " (timer = %" PRIu32 ", %" PRIu64 " stream(s), %" PRIu32
			       " client(s) connected)\n",
			       session->timer_us, session->streams, session->viewers);
}

static void append_object(GString *out, const tsdl_session *session)
{
	append_json(g_string_append(out, "{\"url\":"), session->url);
	append_json(g_string_append(out, ",\"host\":"), session->host);
	append_json(g_string_append(out, ",\"name\":"), session->name);
	g_string_append_printf(out,
			       ",\"timer_us\":%" PRIu32 ",\"streams\":%" PRIu64
			       ",\"viewers\":%" PRIu32 ",\"ctf_major\":%" PRIu32 "}\n",
			       session->timer_us, session->streams, session->viewers,
			       session->ctf_major);
}

enum status print_sessions(const char *url, uint32_t timeout_ms, bool as_json,
			   const char *output_path)
{
	tsdl_reader_options options = { .size = sizeof options,
					.allow_network = true,
					.relay_timeout_ms = timeout_ms };
	tsdl_error *error = NULL;
	tsdl_session **sessions = tsdl_sessions_list(url, &options, &error);
	g_autoptr(GString) text = g_string_new(NULL);
	struct output output;

	if (!sessions)
		return report_error(error);
	for (tsdl_session **each = sessions; *each; each++)
		(as_json ? append_object : append_line)(text, *each);
	tsdl_sessions_free(sessions);
	if (!output_open(&output, output_path))
		return STATUS_FAILED;
	output_write(&output, text->str, text->len);
	return output_close(&output, true);
}

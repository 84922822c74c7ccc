/* libFuzzer's entry points. `--target=NAME` chooses the target; tools/fuzz runs them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const struct target {
	const char *name;
	void (*run)(const uint8_t *bytes, size_t size);
	const char *first_bytes; /* that keep an input with its parser; NULL allows all */
} targets[] = {
	{ "tsdl", fuzz_metadata, NULL },
	{ "packets", fuzz_metadata, "\x57\x75" },
	{ "json", fuzz_metadata, "\x1e[" },
	{ "decoder", fuzz_decoder, NULL },
	{ "resync", fuzz_resync, NULL },
	{ "reader", fuzz_reader, NULL },
	{ "index", fuzz_index, NULL },
	{ "cpel", fuzz_event_log, "\x01\x81" },
	{ "csel", fuzz_event_log, "M" },
	{ "filter", fuzz_filter, NULL },
	{ "generator", fuzz_generator, NULL },
	{ "tracer", fuzz_tracer, NULL },
	{ "jsonl", fuzz_json_lines, NULL },
	{ "cut", fuzz_cut, NULL },
	{ "relay", fuzz_relay, NULL },
}, *target;

static int append(void *data, const void *bytes, size_t size)
{
	GString *text = data;

	if (text->len + size > 256 << 10)
		return ENOSPC;
	g_string_append_len(text, bytes, (gssize)size);
	return 0;
}

tsdl_sink sink_into(GString *text)
{
	return (tsdl_sink){ append, text };
}

void check_diagnostic(const tsdl_diagnostic *diagnostic)
{
	char text[2048];

	if (tsdl_diagnostic_render(diagnostic, TSDL_RENDER_SOURCE, text, sizeof text) < sizeof text)
		g_assert_true(g_utf8_validate(text, -1, NULL));
	for (const char *at = text; *at; at++)
		g_assert_true(!g_ascii_iscntrl(*at) || *at == '\n' || *at == '\t');
	g_assert_null(strchr(tsdl_diagnostic_message(diagnostic), '\n'));
}

void check_diagnostics(const tsdl_diagnostics *list)
{
	for (size_t i = 0; i < MIN(tsdl_diagnostics_count(list), 50); i++)
		check_diagnostic(tsdl_diagnostics_at(list, i));
}

void consume_error(tsdl_error **error)
{
	if (*error)
		check_diagnostics(tsdl_error_diagnostics(*error));
	g_clear_pointer(error, tsdl_error_free);
}

/* GLib would raise SIGTRAP, after which libFuzzer does not keep the input. */
static void abort_on_message(const char *domain, GLogLevelFlags level, const char *message,
			     void *data)
{
	g_log_default_handler(domain, level, message, data);
	if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
		abort();
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	g_log_set_default_handler(abort_on_message, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
		g_autofree char *flag = g_strconcat("--target=", targets[i].name, NULL);

		for (int word = 1; word < *argc; word++)
			if (strcmp((*argv)[word], flag) == 0)
				target = &targets[i];
	}
	if (!target) {
		fputs("--target=NAME is missing; see tools/fuzz --help\n", stderr);
		exit(2);
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (!target->first_bytes || (size && bytes[0] && strchr(target->first_bytes, bytes[0])))
		target->run(bytes, size);
	return 0;
}

/* Most changes to metadata make it invalid, so the targets that decode mostly change the data. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
	bool has_streams = target->run == fuzz_decoder || target->run == fuzz_resync ||
			   target->run == fuzz_reader || target->run == fuzz_json_lines ||
			   target->run == fuzz_cut;
	const uint8_t *end = has_streams && seed % 4 ? memchr(bytes, 0, size) : NULL;
	size_t kept = end ? (size_t)(end - bytes) + 1 : 0;

	if (kept >= size)
		kept = 0;
	return kept + LLVMFuzzerMutate(bytes + kept, size - kept, room - kept);
}

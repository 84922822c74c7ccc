/* Whatever the metadata says, its text must stay text in the tracer. */
#include <string.h>

#include "tests/fuzz/fuzz.h"

/* Outside of comments there is only ASCII, and every bracket is closed. */
static void check_source(const GString *source)
{
	int depth = 0;

	g_assert_true(g_utf8_validate(source->str, (gssize)source->len, NULL));
	g_assert_null(strstr(source->str, "??"));
	for (const char *at = source->str; *at; at++) {
		if (at[0] == '/' && at[1] == '*') {
			const char *end = strstr(at + 2, "*/");

			g_assert_nonnull(end);
			g_assert_null(g_strstr_len(at + 2, end + 1 - (at + 2), "/*"));
			at = end + 1;
			continue;
		}
		g_assert_true(g_ascii_isprint(*at) || *at == '\n' || *at == '\t');
		g_assert_false(at[0] == '*' && at[1] == '/');
		depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
		g_assert_cmpint(depth, >=, 0);
	}
	g_assert_cmpint(depth, ==, 0);
}

void fuzz_generator(const uint8_t *bytes, size_t size)
{
	tsdl_metadata *metadata = tsdl_metadata_parse(bytes, size, "input", NULL, NULL);
	g_autoptr(GString) source = g_string_new(NULL), again = g_string_new(NULL);
	tsdl_sink sink = sink_into(source), second_sink = sink_into(again);
	tsdl_error *error = NULL;

	if (!metadata)
		return;
	if (tsdl_generate(metadata, NULL, &sink, &error)) {
		check_source(source);
		g_assert_true(tsdl_generate(metadata, NULL, &second_sink, NULL));
		g_assert_true(g_string_equal(source, again));
	} else {
		g_assert_cmpuint(source->len, ==, 0);
		tsdl_metadata_hash(metadata);
	}
	consume_error(&error);
	tsdl_metadata_unref(metadata);
}

/* Filter expressions, on the sample traces. */
#include "tests/fuzz/fuzz.h"

static void observe(G_GNUC_UNUSED void *data, const tsdl_diagnostic *diagnostic)
{
	check_diagnostic(diagnostic);
}

/* False if the expression is refused. */
static bool count_matches(const char *expression, bool has_stages, uint64_t *count)
{
	const char *const paths[] = { SOURCE_DIR "/testdata/lttng",
				      SOURCE_DIR "/testdata/barectf" };
	tsdl_reader *reader = tsdl_reader_open_many(paths, G_N_ELEMENTS(paths), NULL, NULL);
	tsdl_error *error = NULL;

	g_assert_nonnull(reader);
	tsdl_reader_on_diagnostic(reader, observe, NULL);

	bool is_accepted = tsdl_reader_select_where(reader, expression, &error);

	g_assert_true(is_accepted == !error);
	consume_error(&error);
	if (has_stages)
		tsdl_reader_track_threads(reader);
	g_assert_true(!is_accepted || tsdl_reader_count(reader, count, NULL));
	tsdl_reader_free(reader);
	return is_accepted;
}

void fuzz_filter(const uint8_t *bytes, size_t size)
{
	g_autofree char *text = g_strndup(size ? (const char *)bytes : "", size);
	/*
	 * As an operand of ==, the condition is evaluated as a value instead of a graph of tests.
	 */
	g_autofree char *as_value = g_strdup_printf("!(%s\n) == 0", text);
	uint64_t count = 0, again = 0;

	if (count_matches(text, false, &count) && count_matches(as_value, true, &again))
		g_assert_cmpuint(count, ==, again);
}

/* Targets that work on bytes in memory. */
#include <string.h>

#include "lint/fix.h"
#include "metadata/open.h"
#include "tests/fuzz/fuzz.h"
#include "tests/reference/compare.h"
#include "tests/reference/pieces.h"

/* What the library writes, it must read again, with the same classes. */
static void rewrite(const tsdl_metadata *metadata, tsdl_metadata_form form)
{
	g_autoptr(GString) text = g_string_new(NULL);
	tsdl_sink sink = sink_into(text);
	tsdl_error *error = NULL;

	if (tsdl_metadata_write(metadata, form, &sink, &error) && form != TSDL_METADATA_LAYOUT) {
		tsdl_metadata *again =
			tsdl_metadata_parse(text->str, text->len, "output", NULL, &error);

		if (!again)
			g_error("%s\n%s", tsdl_error_message(error), text->str);
		g_assert_cmpuint(tsdl_metadata_event_class_count(again), ==,
				 tsdl_metadata_event_class_count(metadata));

		tsdl_diagnostics *changes = tsdl_metadata_compare(metadata, again, &error);

		if (changes)
			check_diagnostics(changes);
		tsdl_diagnostics_free(changes);
		tsdl_metadata_unref(again);
	}
	consume_error(&error);
}

void fuzz_metadata(const uint8_t *bytes, size_t size)
{
	tsdl_metadata_options options = { .size = sizeof options, .keep_invalid = true };
	tsdl_error *error = NULL;
	tsdl_metadata *metadata = tsdl_metadata_parse(bytes, size, "input", &options, &error);

	g_assert_true(metadata || error);
	consume_error(&error);
	if (!metadata)
		return;

	tsdl_diagnostics *findings = tsdl_lint_metadata(metadata, NULL, NULL);

	check_diagnostics(findings);
	tsdl_diagnostics_free(findings);

	struct fixed_text fixed = fix_text(metadata, NULL);

	g_assert_true(tsdl_metadata_is_usable(fixed.metadata) ||
		      !tsdl_metadata_is_usable(metadata));
	fixed_text_clear(&fixed);
	for (tsdl_metadata_form form = TSDL_METADATA_TSDL; form <= TSDL_METADATA_LAYOUT; form++)
		rewrite(metadata, form);

	tsdl_metadata *salvaged =
		tsdl_metadata_is_usable(metadata) ? NULL : tsdl_metadata_salvage(metadata);

	if (salvaged) {
		g_assert_true(tsdl_metadata_is_usable(salvaged));
		check_diagnostics(tsdl_metadata_diagnostics(salvaged));
		for (tsdl_metadata_form form = TSDL_METADATA_TSDL; form <= TSDL_METADATA_LAYOUT;
		     form++)
			rewrite(salvaged, form);
	}
	tsdl_metadata_unref(salvaged);
	tsdl_metadata_unref(metadata);
}

void fuzz_decoder(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = size ? memchr(bytes, 0, size) : NULL;
	size_t length = end ? (size_t)(end - bytes) : 0;
	tsdl_metadata_options options = { .size = sizeof options, .keep_invalid = true };
	tsdl_metadata *metadata =
		end ? metadata_salvaged(tsdl_metadata_parse(bytes, length, "input", &options, NULL))
		    : NULL;
	struct comparison comparison = { .seed = (uint32_t)size,
					 .largest_piece = size % 3 * 9,
					 .budget = 2000 };

	if (!metadata || !tsdl_metadata_is_usable(metadata)) {
		tsdl_metadata_unref(metadata);
		return;
	}

	const char *difference =
		compare_decoders(metadata, end + 1, size - length - 1, &comparison);

	if (difference)
		g_error("%s", difference);
	tsdl_metadata_unref(metadata);
}

/* Events found by resynchronising may not overlap, or reach beyond the bytes. */
static void check_extents(const char *transcript, size_t size)
{
	guint64 last_end = 0;

	for (const char *line = transcript; *line; line = strchr(line, '\n') + 1) {
		char *rest;

		if (!g_str_has_prefix(line, "event "))
			continue;
		guint64 start = g_ascii_strtoull(line + strlen("event "), &rest, 10);

		g_assert_cmpuint(start, >=, last_end);
		last_end = start + g_ascii_strtoull(rest, NULL, 10);
	}
	g_assert_cmpuint(last_end, <=, 8 * size);
}

void fuzz_resync(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = size ? memchr(bytes, 0, size) : NULL;
	size_t length = end ? (size_t)(end - bytes) : 0;
	tsdl_metadata *metadata =
		end ? tsdl_metadata_parse(bytes, length, "input", NULL, NULL) : NULL;

	if (!metadata)
		return;
	struct feeding feeding = { metadata, end + 1, size - length - 1, .resyncs = size % 4 };
	g_autofree char *whole = transcribe(&feeding, SIZE_MAX);
	g_autofree char *difference = differs_in_pieces(&feeding, 1 + size % 7 * 5, whole);

	if (difference)
		g_error("%s", difference);
	/* The events of packets may be unpacked, or be found again within a damaged one. */
	if (strstr(whole, "\nskipped-bytes "))
		check_extents(whole, feeding.size);
	tsdl_metadata_unref(metadata);
}

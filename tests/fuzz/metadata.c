/* Targets that work on bytes in memory. */
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/reference/compare.h"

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
	tsdl_metadata_unref(metadata);
}

void fuzz_decoder(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = size ? memchr(bytes, 0, size) : NULL;
	size_t length = end ? (size_t)(end - bytes) : 0;
	tsdl_metadata *metadata =
		end ? tsdl_metadata_parse(bytes, length, "input", NULL, NULL) : NULL;
	struct comparison comparison = { .seed = (uint32_t)size,
					 .largest_piece = size % 3 * 9,
					 .budget = 2000 };

	if (!metadata)
		return;

	const char *difference =
		compare_decoders(metadata, end + 1, size - length - 1, &comparison);

	if (difference)
		g_error("%s", difference);
	tsdl_metadata_unref(metadata);
}

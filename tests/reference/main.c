/*
 * Compares the two decoders on each stream file, fed whole and in pieces. Prints the file, the
 * events that agreed, and "whole" or "part". Usage: compare FILE..., each beside its `metadata`.
 */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "tests/reference/compare.h"

static bool compare_in_pieces(const char *path, tsdl_metadata *metadata, const char *bytes,
			      size_t size)
{
	static const size_t largest_pieces[] = { 0, 1, 13, 300 };
	struct comparison first = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(largest_pieces); i++) {
		struct comparison comparison = { .seed = (uint32_t)size,
						 .largest_piece = largest_pieces[i],
						 .budget = 1 << 24 };
		g_autofree char *difference =
			compare_decoders(metadata, (const uint8_t *)bytes, size, &comparison);

		if (i == 0)
			first = comparison;
		if (difference || comparison.events != first.events ||
		    comparison.is_whole != first.is_whole) {
			fprintf(stderr, "%s, pieces of up to %zu bytes: %s\n", path,
				largest_pieces[i],
				difference ? difference : "it ends elsewhere than when fed whole");
			return false;
		}
	}
	printf("%s %" PRIu64 " %s\n", path, first.events, first.is_whole ? "whole" : "part");
	return true;
}

static bool compare_file(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path), *bytes = NULL;
	tsdl_error *error = NULL;
	tsdl_metadata *metadata = tsdl_metadata_open(folder, NULL, &error);
	gsize size;
	bool agreed = false;

	if (metadata && g_file_get_contents(path, &bytes, &size, NULL))
		agreed = compare_in_pieces(path, metadata, bytes, size);
	else
		fprintf(stderr, "%s: %s\n", path, error ? tsdl_error_message(error) : "unreadable");
	tsdl_metadata_unref(metadata);
	tsdl_error_free(error);
	return agreed;
}

int main(int argc, char **argv)
{
	bool agreed = true;

	for (int i = 1; i < argc; i++)
		agreed &= compare_file(argv[i]);
	return !agreed;
}

/*
 * Feeds each file to the decoder whole and in pieces of many sizes, and fails if the steps differ.
 * Prints a line "file FILE", and then the steps. Usage: feed plain|resync METADATA FILE...
 */
#include <stdio.h>

#include "tests/reference/pieces.h"

static bool feed_file(struct feeding feeding, const char *path)
{
	static const size_t piece_sizes[] = { 1, 2, 3, 5, 16, 61, 257, 4099 };
	g_autofree char *bytes = NULL;
	gsize size;

	if (!g_file_get_contents(path, &bytes, &size, NULL))
		return false;
	feeding.bytes = (const uint8_t *)bytes;
	feeding.size = size;

	g_autofree char *whole = transcribe(&feeding, SIZE_MAX);

	printf("file %s\n%s", path, whole);
	for (size_t i = 0; i < G_N_ELEMENTS(piece_sizes); i++) {
		g_autofree char *difference = differs_in_pieces(&feeding, piece_sizes[i], whole);

		if (difference) {
			fprintf(stderr, "%s\n%s\n", path, difference);
			return false;
		}
	}
	return true;
}

int main(int argc, char **argv)
{
	tsdl_metadata *metadata = argc > 2 ? tsdl_metadata_open(argv[2], NULL, NULL) : NULL;
	bool agreed = metadata;

	for (int i = 3; metadata && i < argc; i++)
		agreed &= feed_file((struct feeding){ .metadata = metadata,
						      .resyncs = g_str_equal(argv[1], "resync") },
				    argv[i]);
	tsdl_metadata_unref(metadata);
	return !agreed;
}

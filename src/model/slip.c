#include "model/slip.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum {
	LONGEST_WORD = 64
};

/* Insertions, deletions, changes and swaps of neighbours. Case does not count. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t rows[3][LONGEST_WORD + 1] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = (uint8_t)j;
	for (size_t i = 1; i <= a_length; i++) {
		uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *twice = rows[(i + 1) % 3];

		row[0] = (uint8_t)i;
		for (size_t j = 1; j <= b_length; j++) {
			int best = above[j - 1] +
				   (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));

			best = MIN(best, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, twice[j - 2] + 1);
			row[j] = (uint8_t)best;
		}
	}
	return rows[a_length % 3][b_length];
}

size_t slip_distance(const char *written, const char *candidate)
{
	size_t written_length = strnlen(written, LONGEST_WORD + 1);
	size_t length = strnlen(candidate, LONGEST_WORD + 1);
	size_t longer = MAX(written_length, length);

	if (longer > LONGEST_WORD || strcmp(candidate, written) == 0)
		return SIZE_MAX;
	size_t distance = edit_distance(written, written_length, candidate, length);

	return distance <= longer / 3 ? distance : SIZE_MAX;
}

#include "strings/guess.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

size_t edit_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, LONGEST_GUESSED_WORD + 1);
	size_t b_length = strnlen(b, LONGEST_GUESSED_WORD + 1);

	if (MAX(a_length, b_length) > LONGEST_GUESSED_WORD)
		return SIZE_MAX;
	uint8_t rows[3][LONGEST_GUESSED_WORD + 1] = { 0 };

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
	size_t distance = edit_distance(written, candidate);

	if (distance == SIZE_MAX || strcmp(candidate, written) == 0)
		return SIZE_MAX;
	return distance <= MAX(strlen(written), strlen(candidate)) / 3 ? distance : SIZE_MAX;
}

void guess_weigh_at(struct guess *guess, const char *candidate, size_t distance)
{
	if (distance >= (guess->best ? guess->distance : SIZE_MAX))
		return;
	guess->best = candidate;
	guess->distance = distance;
}

void guess_weigh(struct guess *guess, const char *candidate)
{
	guess_weigh_at(guess, candidate, slip_distance(guess->written, candidate));
}

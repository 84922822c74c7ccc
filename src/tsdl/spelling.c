/* "Did you mean ...?" */
#include "tsdl/compiler.h"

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

struct spelling spelling_of(struct compiler *compiler, const char *wanted)
{
	return (struct spelling){ compiler, wanted, NULL, SIZE_MAX };
}

bool spelling_try(struct spelling *spelling, const char *candidate)
{
	size_t wanted_length = strnlen(spelling->wanted, LONGEST_WORD + 1);
	size_t length = strnlen(candidate, LONGEST_WORD + 1);
	uint64_t cost = wanted_length * length + LONGEST_WORD;

	if (cost > spelling->compiler->spelling_left)
		return false;
	spelling->compiler->spelling_left -= cost;
	if (MAX(wanted_length, length) > LONGEST_WORD || strcmp(candidate, spelling->wanted) == 0)
		return true;

	size_t distance = edit_distance(spelling->wanted, wanted_length, candidate, length);

	if (distance <= MAX(wanted_length, length) / 3 && distance < spelling->distance) {
		spelling->best = candidate;
		spelling->distance = distance;
	}
	return true;
}

tsdl_diagnostic *suggest(tsdl_diagnostic *diagnostic, const char *replacement)
{
	if (replacement && strlen(replacement) <= (size_t)4 * LONGEST_WORD) {
		g_autofree char *message = diagnostic->message;
		g_autoptr(tsdl_diagnostic) longer = diagnostic_new(
			diagnostic->check, NULL, "%s; did you mean '%s'?", message, replacement);

		diagnostic->message = g_steal_pointer(&longer->message);
		diagnostic_set_fix(diagnostic, replacement);
	}
	return diagnostic;
}

/* "Did you mean ...?" */
#include "model/slip.h"
#include "tsdl/compiler.h"

enum {
	LONGEST_WORD = 64
};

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

	size_t distance = slip_distance(spelling->wanted, candidate);

	if (distance < spelling->distance) {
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

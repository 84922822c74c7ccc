/* "Did you mean ...?" */
#include "tsdl/compiler.h"

bool weigh_candidate(struct compiler *compiler, struct guess *guess, const char *candidate)
{
	size_t wanted_length = strnlen(guess->written, LONGEST_GUESSED_WORD + 1);
	size_t length = strnlen(candidate, LONGEST_GUESSED_WORD + 1);
	uint64_t cost = wanted_length * length + LONGEST_GUESSED_WORD;

	if (cost > compiler->guessing_left)
		return false;
	compiler->guessing_left -= cost;
	guess_weigh(guess, candidate);
	return true;
}

tsdl_diagnostic *suggest(tsdl_diagnostic *diagnostic, const char *replacement)
{
	if (replacement && strlen(replacement) <= (size_t)4 * LONGEST_GUESSED_WORD) {
		g_autofree char *message = diagnostic->message;
		g_autoptr(tsdl_diagnostic) longer = diagnostic_new(
			diagnostic->check, NULL, "%s; did you mean '%s'?", message, replacement);

		diagnostic->message = g_steal_pointer(&longer->message);
		diagnostic_set_fix(diagnostic, replacement);
	}
	return diagnostic;
}

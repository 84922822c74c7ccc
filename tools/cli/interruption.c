#include "tools/cli/interruption.h"

#include <glib.h>
#include <signal.h>

static _Atomic int noted_signal;

static void note_signal(int number)
{
	noted_signal = number;
}

void defer_interruption(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action = { .sa_handler = note_signal }, old;

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(numbers[i], &action, NULL);
}

bool is_interrupted(void)
{
	return noted_signal;
}

void resume_interruption(void)
{
	if (noted_signal) {
		signal(noted_signal, SIG_DFL);
		raise(noted_signal);
	}
}

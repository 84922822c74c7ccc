/*
 * Prints the events of a live session or a growing trace from an event loop. Usage: live URL|PATH
 */
#include <poll.h>
#include <stdio.h>
#include <tsdl/tsdl.h>

/* Returns false at the end. */
static bool take_steps(tsdl_reader *reader, bool *has_failed)
{
	for (;;) {
		const tsdl_step *step = tsdl_reader_step(reader);

		if (step->kind == TSDL_STEP_AGAIN || step->kind == TSDL_STEP_END)
			return step->kind == TSDL_STEP_AGAIN;
		if (step->kind == TSDL_STEP_EVENT)
			puts(tsdl_event_name(step->event));
		if (step->diagnostic) {
			fprintf(stderr, "%s\n", tsdl_diagnostic_message(step->diagnostic));
			*has_failed |=
				tsdl_diagnostic_severity(step->diagnostic) == TSDL_SEVERITY_ERROR;
		}
	}
}

int main(int argc, char **argv)
{
	tsdl_reader_options options = { .size = sizeof options,
					.follow = true,
					.allow_network = true };
	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(argc > 1 ? argv[1] : NULL, &options, &error);
	struct pollfd waiting = { reader ? tsdl_reader_descriptor(reader, &error) : -1, POLLIN, 0 };
	bool has_failed = error;

	while (!error && take_steps(reader, &has_failed)) {
		fflush(stdout);
		poll(&waiting, 1, -1); /* along with the program's own descriptors */
	}
	if (error)
		fprintf(stderr, "%s\n", tsdl_error_message(error));
	tsdl_error_free(error);
	tsdl_reader_free(reader);
	return has_failed;
}

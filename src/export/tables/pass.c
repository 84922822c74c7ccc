#include "export/tables/pass.h"

#include "reader/reader.h"

struct running_pass {
	tsdl_reader *reader;
	const struct pass *pass;
	bool goes_on;
};

static void flush_pass(void *data)
{
	struct running_pass *state = data;

	state->goes_on = state->goes_on && state->pass->flush(state->pass->data);
	if (!state->goes_on)
		tsdl_reader_stop_following(state->reader);
}

tsdl_error *run_pass(tsdl_reader *reader, const struct pass *pass)
{
	struct running_pass state = { reader, pass, .goes_on = true };
	tsdl_error *damage = NULL;
	const tsdl_event *event;

	reader->reporter.flush = flush_pass;
	reader->reporter.flush_data = &state;
	while (state.goes_on && (event = reader_next(reader, &damage)))
		state.goes_on = state.goes_on && pass->take(pass->data, event);
	reader->reporter.flush = NULL;
	reader->reporter.flush_data = NULL;
	return damage;
}

bool end_pass(tsdl_error *failure, tsdl_error *damage, tsdl_error **error)
{
	tsdl_error *cause = failure ? failure : damage;
	bool has_succeeded = !cause || error_from_list(error, tsdl_error_diagnostics(cause));

	tsdl_error_free(failure);
	tsdl_error_free(damage);
	return has_succeeded;
}

void warn_observer(tsdl_reader *reader, tsdl_diagnostic *diagnostic)
{
	reporter_add(&reader->reporter, diagnostic, 0);
	diagnostic_free(diagnostic);
}

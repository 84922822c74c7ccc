#include "export/tables/pass.h"

#include "reader/reader.h"

struct running_pass {
	tsdl_reader *reader;
	struct buffer *out;
};

static void flush_pass(void *data)
{
	const struct running_pass *pass = data;

	buffer_flush(pass->out);
	if (pass->out->errno_value)
		tsdl_reader_stop_following(pass->reader);
}

tsdl_error *read_through(tsdl_reader *reader, struct buffer *out)
{
	tsdl_error *damage = NULL;
	struct running_pass pass = { reader, out };

	reader->reporter.flush = flush_pass;
	reader->reporter.flush_data = &pass;
	while (!out->errno_value && tsdl_reader_next_batch(reader, &damage))
		continue;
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

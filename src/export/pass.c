#include "export/pass.h"

#include "reader/reader.h"

/* An idle live source must not keep the export waiting once nobody reads its output. */
static void flush_pass(void *data)
{
	const struct pass *pass = data;

	buffer_flush(pass->out);
	if (pass->out->errno_value)
		tsdl_reader_stop_following(pass->reader);
}

void pass_start_flushing(struct pass *pass)
{
	pass->reader->reporter.flush = flush_pass;
	pass->reader->reporter.flush_data = pass;
}

void pass_stop_flushing(tsdl_reader *reader)
{
	reader->reporter.flush = NULL;
	reader->reporter.flush_data = NULL;
}

tsdl_error *read_through(tsdl_reader *reader, struct buffer *out)
{
	tsdl_error *damage = NULL;
	struct pass pass = { reader, out };

	pass_start_flushing(&pass);
	while (!out->errno_value && tsdl_reader_next_batch(reader, &damage))
		continue;
	pass_stop_flushing(reader);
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

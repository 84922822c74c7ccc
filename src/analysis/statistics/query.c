#include "analysis/statistics/query.h"

#include "reader/reader.h"

void query_warn_empty(const struct query *query, const char *reason)
{
	reader_warn(query->reader, diagnostic_new(CHECK_EMPTY_SELECTION, NULL, "%s", reason));
}

void query_listen(struct query *query, const struct slice_listener *listener)
{
	query->slices = slices_new(query->reader, listener, query->options.pairs,
				   query->options.pair_count);
	slices_start(query->slices);
	reader_stage(query->reader, STAGE_SLICES)->is_sole_user = true;
	while (tsdl_reader_next_batch(query->reader, &query->damage))
		continue;
	slices_report(query->slices);
}

/* Checks a query, and hands it to the code for its subject. */
#include "analysis/statistics/query.h"
#include "base/null_handle.h"

/* NULL if the options go together. */
static const char *find_mistake(const tsdl_statistics_options *options)
{
	bool has_key = options->by && *options->by;

	if ((unsigned)options->subject > TSDL_SUBJECT_CPU)
		return "there is no such subject of statistics";
	if (options->subject == TSDL_SUBJECT_SLOWEST &&
	    (has_key || options->of || options->histogram))
		return "the slowest slices are listed singly, not grouped or summarised";
	if (options->subject == TSDL_SUBJECT_CPU && (options->of || options->histogram))
		return "CPU time is only summed: it has no histogram and no other number";
	if (options->subject == TSDL_SUBJECT_EVENTS && options->histogram && !options->of)
		return "a histogram needs slices, or a field to summarise";
	if (options->pair_count &&
	    (options->subject == TSDL_SUBJECT_EVENTS || options->subject == TSDL_SUBJECT_CPU))
		return "pairs of events are for statistics of slices";
	for (size_t i = 0; has_key && options->by[i]; i++)
		if (g_strv_contains(&options->by[i + 1], options->by[i]))
			return "the same field or name is grouped by twice";
	return NULL;
}

bool tsdl_reader_statistics(tsdl_reader *reader, const tsdl_statistics_options *options,
			    tsdl_statistics **statistics, tsdl_error **error)
{
	*statistics = NULL;
	if (!reader)
		return error_null(error);
	struct query query = { .reader = reader };

	if (!options_import(&query.options, sizeof query.options, options, error) ||
	    !check_slice_pairs(query.options.pairs, query.options.pair_count, error))
		return false;
	if (find_mistake(&query.options))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "%s",
				 find_mistake(&query.options));
	if (groups_init(&query.groups, &query.options, reader, error)) {
		*statistics = query.table = statistics_new();
		if (query.options.subject == TSDL_SUBJECT_SLOWEST)
			list_slowest(&query);
		else if (query.options.subject == TSDL_SUBJECT_CPU)
			sum_cpu_time(&query);
		else
			summarise_groups(&query);
	}
	bool is_sound =
		query.table &&
		(!query.damage || error_from_list(error, tsdl_error_diagnostics(query.damage)));

	groups_clear(&query.groups);
	tsdl_error_free(query.damage);
	return is_sound;
}

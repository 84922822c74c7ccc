/* Events or slices by group: counts, summaries and histograms. */
#include "analysis/spelling.h"
#include "analysis/statistics/query.h"
#include "reader/reader.h"

/* What is kept of a slice's beginning if the query has fields. */
struct beginning {
	const struct slice_name *name;
	tsdl_cell *fields;
};

/* Returns whether any was selected. */
static bool group_events(struct query *query)
{
	struct groups *groups = &query->groups;
	bool is_any = false;

	if (groups->needs_threads)
		tsdl_reader_track_threads(query->reader);
	for (tsdl_batch *batch; (batch = tsdl_reader_next_batch(query->reader, &query->damage));) {
		for (size_t i = 0; i < batch->count; i++) {
			const tsdl_event_class *event_class =
				batch->rows[i].row->program->event_class;
			struct sample sample = { .item.name = class_name(event_class),
						 .name_index = event_class->index,
						 .batch = batch,
						 .index = i };
			int64_t time;

			if (groups->needs_threads)
				sample.item.thread = &batch->computed[i].thread;
			if (batch_time(batch, i, &time))
				sample.item.time = signed_cell(time);
			groups_add(groups, &sample);
		}
		is_any = true;
	}
	return is_any;
}

static void open_slice(void *data, const struct moment *moment, struct slice *slice)
{
	struct query *query = data;
	struct beginning beginning = { slices_name(query->slices, moment, slice), NULL };

	if (query->groups.has_fields)
		beginning.fields = groups_keep_fields(&query->groups, moment->batch, moment->index);
	slice->data =
		beginning.fields ? g_memdup2(&beginning, sizeof beginning) : (void *)beginning.name;
}

static void forget_slice(const struct query *query, const struct slice *slice)
{
	if (!query->groups.has_fields)
		return;
	g_free(((struct beginning *)slice->data)->fields);
	g_free(slice->data);
}

static void close_slice(void *data, const struct moment *moment, const struct stack *stack,
			size_t depth)
{
	struct query *query = data;
	const struct slice *slice = &stack->slices[depth];
	struct beginning beginning = query->groups.has_fields
					     ? *(const struct beginning *)slice->data
					     : (struct beginning){ slice->data, NULL };
	struct sample sample = {
		.item = { beginning.name->text, signed_cell(slice->begin),
			  &moment->computed->thread },
		.name_index = beginning.name->index,
		.first = beginning.fields,
		.batch = moment->batch,
		.index = moment->index,
		.number = unsigned_cell(duration_between(slice->begin, moment->time)),
	};

	if (slice_is_selected(slice, moment))
		groups_add(&query->groups, &sample);
	forget_slice(query, slice);
}

static void abandon_slices(void *data, const struct stack *stack,
			   G_GNUC_UNUSED enum abandonment why, G_GNUC_UNUSED int64_t time)
{
	for (size_t i = 0; i < stack->count; i++)
		if (stack->slices[i].is_abandoned)
			forget_slice(data, &stack->slices[i]);
}

/* Returns whether any was selected. */
static bool group_slices(struct query *query)
{
	query_listen(query, &(struct slice_listener){ .data = query,
						      .abandon = abandon_slices,
						      .close = close_slice,
						      .open = open_slice });

	bool is_any = slices_selected_count(query->slices);

	slices_end(query->slices);
	return is_any;
}

static void add_summaries(tsdl_statistics *table, const GPtrArray *tallies, bool has_numbers,
			  enum unit unit)
{
	static const char *const columns[] = { "total", "min", "p50", "p99", "max" };

	statistics_add_column(table, "count", UNIT_NONE);
	for (size_t i = 0; has_numbers && i < G_N_ELEMENTS(columns); i++)
		statistics_add_column(table, columns[i], unit);
	for (guint i = 0; i < tallies->len; i++) {
		struct tally *tally = tallies->pdata[i];

		tally_add_key(tally, table);
		statistics_add_cell(table, unsigned_cell(tally->count));
		if (!has_numbers)
			continue;
		distribution_finish(&tally->numbers);
		statistics_add_cell(table, tally->weight);
		statistics_add_cell(table, tally->numbers.least);
		statistics_add_cell(table, distribution_percentile(&tally->numbers, 50));
		statistics_add_cell(table, distribution_percentile(&tally->numbers, 99));
		statistics_add_cell(table, tally->numbers.most);
	}
}

static void add_histograms(tsdl_statistics *table, const GPtrArray *tallies, enum unit unit)
{
	table->is_histogram = true;
	statistics_add_column(table, "from", unit);
	statistics_add_column(table, "to", unit);
	statistics_add_column(table, "count", UNIT_NONE);
	statistics_add_column(table, "share", UNIT_SHARE);
	for (guint i = 0; i < tallies->len; i++) {
		struct tally *tally = tallies->pdata[i];

		distribution_finish(&tally->numbers);

		g_autoptr(GArray) bins = distribution_bins(&tally->numbers);

		for (guint j = 0; j < bins->len; j++) {
			const struct bin *bin = &g_array_index(bins, struct bin, j);

			tally_add_key(tally, table);
			statistics_add_cell(table, bin->from);
			statistics_add_cell(table, bin->to);
			statistics_add_cell(table, unsigned_cell(bin->count));
			statistics_add_cell(table,
					    real_cell((double)bin->count / (double)tally->count));
		}
	}
}

void summarise_groups(struct query *query)
{
	const tsdl_statistics_options *options = &query->options;
	bool of_slices = options->subject == TSDL_SUBJECT_SLICES;
	enum unit unit = of_slices && !options->of ? UNIT_DURATION : UNIT_NONE;
	bool is_any = of_slices ? group_slices(query) : group_events(query);
	g_autoptr(GPtrArray) tallies = groups_finish(&query->groups, options->top, query->table);

	if (options->histogram)
		add_histograms(query->table, tallies, unit);
	else
		add_summaries(query->table, tallies, of_slices || options->of, unit);
	if (is_any && !tallies->len)
		query_warn_empty(query, "nothing that is selected has all the fields asked for");
	else if (!is_any && !of_slices)
		reader_warn_nothing_selected(query->reader, "no event is selected");
}

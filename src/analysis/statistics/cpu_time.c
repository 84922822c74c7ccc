/* Who used the CPUs: a run lasts from the switch to a thread until the CPU's next switch. */
#include "analysis/statistics/query.h"
#include "reader/reader.h"

/* The thread 0 of each CPU has a name of its own, such as swapper/2. */
#define IDLE_NAME "swapper"

struct open_run {
	struct mention thread;
	int64_t begin;
};

struct usage {
	const struct place *thread;
	uint64_t total;
};

struct cpu_time {
	struct query *query;
	GArray *plans;
	GArray *runs;   /* by the index of their CPU */
	GArray *usages; /* by the index of their thread; that of thread 0 is `idle` */
	struct usage idle;
	double total; /* of all runs in the selected time, whatever the filter says */
	bool has_switches;
};

/* The array grows with zeros as far as it is asked for. */
static void *element_at(GArray *array, size_t index, size_t size)
{
	if (G_UNLIKELY(index >= array->len))
		g_array_set_size(array, index + 1);
	return array->data + index * size;
}

static int64_t since_origin(const tsdl_reader *reader, int64_t time)
{
	int64_t ns;

	if (time == INT64_MIN || time == INT64_MAX ||
	    __builtin_sub_overflow(time, reader->catalog.origin_ns, &ns))
		return time < 0 ? INT64_MIN : INT64_MAX;
	return ns;
}

static struct time_window selected_time(const struct cpu_time *sums, const struct moment *moment)
{
	const tsdl_reader *reader = sums->query->reader;
	size_t stream = tsdl_stream_index(row_stream(moment_row(moment)));
	struct time_window window =
		stream < sums->plans->len
			? g_array_index(sums->plans, struct stream_plan, stream).window
			: reader->selection.window;

	return (struct time_window){ since_origin(reader, window.begin),
				     since_origin(reader, window.end) };
}

static void group_run(const struct cpu_time *sums, const struct moment *moment,
		      const struct open_run *run, uint64_t duration)
{
	const struct place *place = run->thread.thread;
	const struct process *process = place->process;
	const char *name = run->thread.name;
	tsdl_thread thread = { place->tid, process ? process->id : TSDL_UNKNOWN_ID,
			       moment->computed->thread.cpu, name };

	groups_add(&sums->query->groups,
		   &(struct sample){ .item = { name, signed_cell(run->begin), &thread },
				     .batch = moment->batch,
				     .index = moment->index,
				     .number = unsigned_cell(duration) });
}

/* The filter judges a run by the switch that ends it, since that happens on the run's thread. */
static void add_run(struct cpu_time *sums, const struct moment *moment, const struct open_run *run)
{
	const struct place *thread = run->thread.thread;
	struct time_window window = selected_time(sums, moment);
	unsigned omissions = moment->computed->omissions;
	int64_t begin = MAX(run->begin, window.begin), end = MIN(moment->time, window.end);
	uint64_t duration = duration_between(begin, end);

	if (begin > end ||
	    (sums->query->reader->selection.partition_count > 1 && (omissions & OMITTED_BY_TIME)))
		return;
	sums->total += (double)duration;
	if (omissions & OMITTED_BY_FILTER)
		return;
	if (!sums->query->groups.has_default_key) {
		group_run(sums, moment, run, duration);
		return;
	}
	struct usage *usage =
		thread->tid ? element_at(sums->usages, thread->index, sizeof *usage) : &sums->idle;

	*usage = (struct usage){ thread, usage->total + duration };
}

static void follow_switch(void *data, const struct moment *moment)
{
	struct cpu_time *sums = data;
	const struct thread_news *news = moment->computed->news;

	if (!news || news->kind != NEWS_SWITCH)
		return;
	struct open_run *run = element_at(sums->runs, moment->computed->cpu->index, sizeof *run);

	/* If another thread leaves than the one that came, switches were not recorded. */
	if (news->follows_switch && run->thread.thread &&
	    (!news->previous.thread || news->previous.thread->tid == run->thread.thread->tid))
		add_run(sums, moment, run);
	*run = (struct open_run){ news->subject, moment->time };
	sums->has_switches = true;
}

static int compare_usages(const void *a, const void *b)
{
	const struct usage *one = a, *other = b;

	if (!one->thread || !other->thread)
		return !one->thread - !other->thread;
	if (one->total != other->total)
		return one->total > other->total ? -1 : 1;
	return (one->thread->tid > other->thread->tid) - (one->thread->tid < other->thread->tid);
}

static void add_time_columns(tsdl_statistics *table)
{
	statistics_add_column(table, "total", UNIT_DURATION);
	statistics_add_column(table, "share", UNIT_SHARE);
}

static void add_time(const struct cpu_time *sums, tsdl_cell time)
{
	statistics_add_cell(sums->query->table, time);
	statistics_add_cell(sums->query->table,
			    real_cell(sums->total > 0 ? cell_to_double(&time) / sums->total : 0));
}

static void list_threads(struct cpu_time *sums)
{
	tsdl_statistics *table = sums->query->table;
	size_t top = sums->query->options.top;

	statistics_add_column(table, "tid", UNIT_NONE);
	statistics_add_column(table, "name", UNIT_NONE);
	add_time_columns(table);
	g_array_append_val(sums->usages, sums->idle);
	g_array_sort(sums->usages, compare_usages);
	for (guint i = 0; i < sums->usages->len && (!top || i < top); i++) {
		const struct usage *usage = &g_array_index(sums->usages, struct usage, i);

		if (!usage->thread)
			break;
		const char *name = usage->thread->name;
		bool is_idle = !usage->thread->tid && name && g_str_has_prefix(name, IDLE_NAME "/");

		statistics_add_cell(table, unsigned_cell(usage->thread->tid));
		statistics_add_cell(table, name_cell(is_idle ? IDLE_NAME : name));
		add_time(sums, unsigned_cell(usage->total));
	}
}

static void list_groups(const struct cpu_time *sums)
{
	struct query *query = sums->query;
	g_autoptr(GPtrArray) tallies =
		groups_finish(&query->groups, query->options.top, query->table);

	add_time_columns(query->table);
	for (guint i = 0; i < tallies->len; i++) {
		const struct tally *tally = tallies->pdata[i];

		tally_add_key(tally, query->table);
		add_time(sums, tally->weight);
	}
}

void sum_cpu_time(struct query *query)
{
	g_autoptr(GArray) plans =
		selection_plan(&query->reader->selection, &query->reader->catalog);
	g_autoptr(GArray) runs = g_array_new(FALSE, TRUE, sizeof(struct open_run));
	g_autoptr(GArray) usages = g_array_new(FALSE, TRUE, sizeof(struct usage));
	struct cpu_time sums = { .query = query, .plans = plans, .runs = runs, .usages = usages };

	/* A run's name is its thread's, which has no index. */
	g_clear_pointer(&query->groups.by_name, g_ptr_array_unref);
	query_listen(query, &(struct slice_listener){ .data = &sums,
						      .enter_row = follow_switch,
						      .needs_future = true });
	if (query->groups.has_default_key)
		list_threads(&sums);
	else
		list_groups(&sums);
	slices_end(query->slices);
	if (!sums.has_switches)
		query_warn_empty(query, "there are no scheduler events, so CPU time is unknown; "
					"record the kernel's sched_switch");
	else if (!tsdl_statistics_row_count(query->table))
		reader_warn_nothing_selected(query->reader,
					     "no time between two scheduler switches is selected");
}

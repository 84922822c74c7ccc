/*
 * The reader's filter. Cursors apply it to their blocks, so that it needs no merge. Where stages
 * must see the rows first, it runs among them instead.
 */
#include "reader/reader.h"
#include "reader/stages.h"

struct filter_stage {
	struct stage stage;
	struct workspace *workspace;
	struct sieve *sieve;
};

static void run_filter(struct stage *stage, tsdl_batch *batch)
{
	struct filter_stage *own = (struct filter_stage *)stage;

	sieve_mark(own->sieve, batch->rows, batch->computed, batch->count);
	for (size_t i = 0; i < batch->count && !own->workspace->has_matched; i++)
		own->workspace->has_matched = !batch->computed[i].omissions;
}

static void free_filter(struct stage *stage)
{
	sieve_free(((struct filter_stage *)stage)->sieve);
	g_free(stage);
}

void reader_stage_filter(tsdl_reader *reader)
{
	if (!reader->selection.filter || reader_stage(reader, STAGE_FILTER))
		return;
	struct filter_stage *own = g_new(struct filter_stage, 1);

	*own = (struct filter_stage){ { .run = run_filter, .free = free_filter },
				      &reader->merge.workspace,
				      sieve_new(reader->selection.filter) };
	reader_set_stage(reader, STAGE_FILTER, &own->stage);
}

static bool selects_any_class(const tsdl_reader *reader)
{
	const GPtrArray *classes = reader->catalog.event_classes;

	for (guint i = 0; i < classes->len; i++)
		if (selection_matches(&reader->selection, classes->pdata[i]))
			return true;
	return false;
}

void reader_explain_no_match(tsdl_reader *reader)
{
	const struct selection *selection = &reader->selection;
	const struct stage *slices = reader_stage(reader, STAGE_SLICES);

	/* Another partition may have some. */
	if (!selection->filter || reader->merge.workspace.has_matched ||
	    selection->partition_count > 1)
		return;
	catalog_report(
		&reader->catalog,
		diagnostic_new(CHECK_EMPTY_SELECTION, reader->catalog.first_path,
			       "no event %smatches the filter%s",
			       slices && slices->is_sole_user ? "that is measured " : "",
			       !selects_any_class(reader)
				       ? "; none of the selected kinds of event can, by its name "
					 "and the fields that it has"
			       : selection->filter->needs & NEEDS_THREADS
				       ? "; $cpu, $tid, $pid and $comm are unknown where neither a "
					 "context nor the scheduler's events tell them"
				       : ""));
}

void reader_warn_nothing_selected(tsdl_reader *reader, const char *reason)
{
	const struct workspace *workspace = &reader->merge.workspace;
	bool has_met_window =
		reader->stages ? stages_have_met_window(reader->stages) : workspace->has_selected;
	/* A warning alone proves nothing: it may be about one needless glob among others. */
	bool is_empty = !selects_any_class(reader) ||
			(reader->selection.filter && !workspace->has_matched) ||
			(!window_is_all_time(reader->selection.window) && !has_met_window);

	if (!is_empty || !reader->reporter.repeats[CHECK_EMPTY_SELECTION].shown)
		reader_warn(reader, diagnostic_new(CHECK_EMPTY_SELECTION, NULL, "%s", reason));
}

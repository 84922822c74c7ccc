/* Opens the merge on what is selected, and keeps it in step with later changes. */
#include "reader/reader.h"
#include "reader/stages.h"

void reader_rewind(tsdl_reader *reader)
{
	merge_close(&reader->merge);
	workspace_clear(&reader->merge.workspace);
	reader->next_poll = 0;
	reader->is_open = reader->follows_merge = reader->has_ended = false;
	reader->delivered = reader->taken = 0;
	if (reader->stages)
		stages_restart(reader->stages);
}

GArray *reader_plan_cursors(tsdl_reader *reader)
{
	struct workspace *workspace = &reader->merge.workspace;

	if (reader->stages) {
		reader_stage_filter(reader);
		workspace->selection = stages_select(reader->stages);
	}
	return selection_plan(workspace->selection, &reader->catalog);
}

GArray *reader_plan_anew(tsdl_reader *reader)
{
	GArray *plans = reader_plan_cursors(reader);

	selection_update(&reader->selection, &reader->catalog);
	reader->progress.done = reader->progress.reported = reader->progress.total = 0;
	for (guint i = 0; i < plans->len && !reader_is_live(reader); i++) {
		const struct stream_plan *plan = &g_array_index(plans, struct stream_plan, i);

		for (guint j = plan->first; j < plan->end; j++)
			reader->progress.total += stream_segment(plan->stream, j)->end -
						  stream_segment(plan->stream, j)->offset;
	}
	return plans;
}

void reader_open_merge(tsdl_reader *reader)
{
	g_autoptr(GArray) plans = reader_plan_anew(reader);

	merge_open(&reader->merge, plans);
	reader->is_open = true;
}

void reader_change_selection(tsdl_reader *reader)
{
	g_autoptr(GArray) plans =
		reader->is_open ? selection_plan(&reader->selection, &reader->catalog) : NULL;

	g_byte_array_set_size(reader->selection.classes, 0);
	reader->has_checked_selection = reader->follows_merge = false;
	reader->selection_has_changed = reader->is_open;
	for (size_t i = 0; plans && i < reader->merge.count; i++)
		cursor_set_window(reader->merge.cursors[i],
				  g_array_index(plans, struct stream_plan, i).window);
}

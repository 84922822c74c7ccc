/* Reads the selection of a reader into the copies of its streams. */
#include "export/ctf/kept_events.h"
#include "source/inventory.h"

static bool goes_on(struct cut_pass *pass)
{
	return trace_folder_is_sound(pass->folder, &pass->cut->failure) &&
	       !cut_has_ended(pass->cut);
}

static void copy_stream(struct cut_pass *pass, struct keeper *keeper, struct workspace *workspace,
			const struct stream_plan *plan)
{
	struct cursor *cursor = cursor_new(workspace, plan, LARGEST_WINDOW);
	const struct notice *notice = &cursor->decoder.notice;
	struct kept_stream stream;

	kept_stream_init(&stream, keeper, pass, plan);
	for (cursor_advance(cursor); cursor->kind != TSDL_STEP_END && goes_on(pass);
	     cursor_advance(cursor)) {
		if (cursor->kind == TSDL_STEP_EVENT) {
			kept_stream_rows(&stream, cursor, cursor->next, cursor->end - cursor->next);
			continue;
		}
		if (notice->diagnostic && !pass->is_trial)
			reporter_add(&pass->cut->reader->reporter, notice->diagnostic,
				     notice->loss.count);
		kept_stream_notice(&stream, cursor);
	}
	kept_stream_finish(&stream);
	cursor_free(cursor);
}

/* Writes the trace to nowhere, and returns whether its own packets and headers could hold it. */
static bool passes_trial(struct cut *cut, const struct cut_trace *trace)
{
	tsdl_reader *reader = cut->reader;
	g_autoptr(GArray) plans = selection_plan(&reader->selection, &reader->catalog);
	struct workspace workspace;
	struct keeper keeper;
	struct cut_pass pass;

	workspace_init(&workspace, &reader->catalog, &reader->selection, 1);
	keeper_init(&keeper, cut, false);
	cut_pass_init(&pass, cut, trace_folder_of_sinks(NULL));
	pass.is_trial = true;
	for (size_t i = 0; i < tsdl_trace_stream_count(trace->source) && !cut->failure; i++)
		copy_stream(&pass, &keeper, &workspace,
			    &g_array_index(plans, struct stream_plan,
					   tsdl_stream_index(tsdl_trace_stream(trace->source, i))));
	cut_pass_clear(&pass);
	keeper_clear(&keeper);
	workspace_clear(&workspace);

	bool has_passed = !cut->failure;

	/* A failure that another layout does not cure will come again. */
	g_clear_pointer(&cut->failure, tsdl_error_free);
	return has_passed;
}

static bool choose_framing(struct cut *cut)
{
	for (guint i = 0; i < cut->traces->len && !reader_is_live(cut->reader); i++) {
		struct cut_trace *trace = cut->traces->pdata[i];

		if (cut_trace_needs_trial(trace) && !passes_trial(cut, trace) &&
		    !cut_reframe(cut, trace))
			return false;
	}
	return true;
}

static struct kept_stream *merged_stream(struct cut_pass *pass, struct keeper *keeper,
					 GArray *streams, const struct cursor *cursor)
{
	size_t index = tsdl_stream_index(cursor->plan.stream);

	g_array_set_size(streams, MAX(streams->len, index + 1));

	struct kept_stream *stream = &g_array_index(streams, struct kept_stream, index);

	if (!stream->copy)
		kept_stream_init(stream, keeper, pass, &cursor->plan);
	return stream;
}

static void copy_merged_rows(struct cut_pass *pass, struct keeper *keeper, GArray *streams)
{
	tsdl_reader *reader = pass->cut->reader;
	struct timed_row rows[MOST_BLOCK_ROWS];
	size_t count = reader_take_rows(reader, rows, G_N_ELEMENTS(rows));

	for (size_t first = 0, end = 0; first < count; first = end) {
		const struct block *block = rows[first].row->block;
		const struct cursor *cursor =
			reader->merge.cursors[tsdl_stream_index(tsdl_packet_stream(block->packet))];

		while (end < count && rows[end].row->block == block)
			end++;
		kept_stream_rows(merged_stream(pass, keeper, streams, cursor), cursor, rows + first,
				 end - first);
	}
}

/* Where the order between streams matters: up to a limit or the first warning, or as they grow. */
static void copy_merged(struct cut_pass *pass, struct keeper *keeper)
{
	g_autoptr(GArray) streams = g_array_new(FALSE, TRUE, sizeof(struct kept_stream));
	tsdl_reader *reader = pass->cut->reader;
	const struct merge *merge = &reader->merge;
	const tsdl_step *step;

	while (goes_on(pass) && (step = reader_find_step(reader))->kind != TSDL_STEP_END) {
		if (step->diagnostic)
			reporter_add(&reader->reporter, step->diagnostic,
				     step->loss ? step->loss->count : 0);
		if (step->kind == TSDL_STEP_AGAIN)
			reader_wait(reader);
		else if (step->kind == TSDL_STEP_EVENT)
			copy_merged_rows(pass, keeper, streams);
		else if (step->kind != TSDL_STEP_DIAGNOSTIC)
			kept_stream_notice(merged_stream(pass, keeper, streams, merge->head),
					   merge->head);
	}
	/* A stream that the selection never reached may still have events to keep. */
	for (size_t i = 0; i < merge->count; i++)
		kept_stream_finish(merged_stream(pass, keeper, streams, merge->cursors[i]));
}

static void copy_streams(struct cut_pass *pass)
{
	struct cut *cut = pass->cut;
	tsdl_reader *reader = cut->reader;
	g_autoptr(GArray) plans = reader_hand_over(reader);
	struct keeper keeper;

	keeper_init(&keeper, cut, true);
	selection_check(&keeper.named, &reader->catalog);
	if (!plans)
		copy_merged(pass, &keeper);
	for (guint i = 0; plans && i < plans->len && goes_on(pass); i++)
		copy_stream(pass, &keeper, &reader->merge.workspace,
			    &g_array_index(plans, struct stream_plan, i));
	if (!cut->failure)
		keeper_report(&keeper);
	keeper_clear(&keeper);
}

static void write_traces(struct cut *cut, struct trace_folder *folder, const char *path)
{
	struct cut_pass pass;

	cut_pass_init(&pass, cut, folder);
	trace_folder_guard(folder, &cut->secrets);
	if (cut_plan(cut) && choose_framing(cut))
		copy_streams(&pass);
	for (size_t i = 0; i < tsdl_reader_trace_count(cut->reader) && !cut->failure; i++) {
		const struct cut_trace *trace =
			cut_trace_of(cut, tsdl_reader_trace(cut->reader, i));

		if (trace) {
			cut_report_changes(cut, trace);
			cut_pass_write_metadata(&pass, trace);
		}
	}
	if (!cut_has_ended(cut) && trace_folder_publish(folder, &cut->failure))
		cut_report_secrets(cut, path);
	cut_pass_clear(&pass);
	cut_clear(cut);
}

static const char *const *null_if_empty(const char *const *list)
{
	return list && *list ? list : NULL;
}

bool tsdl_reader_cut(tsdl_reader *reader, const char *path, const tsdl_cut_options *options,
		     tsdl_error **error)
{
	struct cut cut = { .reader = reader };

	if (!reader || !options_import(&cut.options, sizeof cut.options, options, error))
		return false;
	cut.options.kept = null_if_empty(cut.options.kept);
	cut.options.redacted = null_if_empty(cut.options.redacted);
	if ((unsigned)cut.options.format > TSDL_CUT_CTF2)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "%d is no format for a cut",
				 (int)cut.options.format);

	struct trace_folder *folder = trace_folder_open(path, error);

	if (!folder)
		return false;
	write_traces(&cut, folder, path);
	if (!cut.failure && inventory_surrounds(reader->catalog.intake.inventory, path))
		reader_warn(reader, diagnostic_new(CHECK_DOUBTFUL_COPY, path,
						   "it lies inside an input, which may now give "
						   "these events twice; move it out"));
	if (!cut.failure)
		return reader_take_back(reader, error);
	reporter_finish(&reader->reporter, NULL);
	error_from_list(error, tsdl_error_diagnostics(cut.failure));
	tsdl_error_free(cut.failure);
	return false;
}

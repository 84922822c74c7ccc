#include "export/ctf/kept_events.h"

#include "analysis/clues.h"

enum {
	/* State comes first, so a cut by time need not read a whole trace to find some. */
	SEARCHED_BYTES = 4 << 20,
	WINDOW_BYTES = LARGEST_WINDOW / 4
};

/* What is told once, and gives the events after it their names and symbols. */
static const char *const state_globs[] = {
	"lttng_statedump_*",
	"lttng_ust_statedump:*",
	"lttng_ust_lib:*",
	"lttng_ust_dl:*",
	"ust_baddr_statedump:*",
	"ros2:*_init",
	"ros2:*_callback_added",
	"ros2:rclcpp_callback_register",
	"ros2:rclcpp_timer_link_node",
	"ros2:rclcpp_construct_ring_buffer",
	"ros2:rclcpp_buffer_to_ipb",
	"ros2:rclcpp_ipb_to_subscription",
	NULL,
};

static void add_globs(const struct cut *cut, struct selection *selection, const char *const *globs)
{
	for (size_t i = 0; globs && globs[i]; i++)
		selection_add_glob(selection->globs, globs[i], &cut->reader->catalog);
}

/* Whether to keep an event of a wanted class that is not selected. If not, it is state. */
static bool judge_unselected(struct keeper *keeper, const tsdl_event_class *event_class)
{
	const tsdl_cut_options *options = &keeper->cut->options;

	if (options->keep_state ||
	    (options->kept && selection_matches(&keeper->named, event_class)))
		return true;
	if (keeper->looks_for_state)
		keeper->left_out = event_class;
	keeper->looks_for_state = false;
	return false;
}

static bool needs_class(struct stage *stage, const tsdl_event_class *event_class)
{
	return selection_matches(&((struct keeper *)stage)->selection, event_class);
}

/* Kept events do not count against the limit. */
static void let_rows_through(struct stage *stage, tsdl_batch *batch)
{
	struct keeper *keeper = (struct keeper *)stage;
	tsdl_reader *reader = keeper->cut->reader;

	selection_update(&keeper->selection, &reader->catalog);
	for (size_t i = 0; i < batch->count && keeper->rows_wanted; i++) {
		const tsdl_event_class *event_class = batch->rows[i].row->program->event_class;

		if (!batch->computed[i].omissions) {
			keeper->rows_wanted--;
		} else if (keeper->selection.classes->data[event_class->index] &&
			   judge_unselected(keeper, event_class)) {
			batch->computed[i].omissions = 0;
			reader->limit += reader->limit != NO_LIMIT;
		}
	}
}

void keeper_init(struct keeper *keeper, struct cut *cut, bool looks_for_state)
{
	const tsdl_cut_options *options = &cut->options;

	*keeper = (struct keeper){
		.stage = { .needs = needs_class, .run = let_rows_through },
		.cut = cut,
		.rows_wanted = cut->reader->limit - cut->reader->delivered,
		.keeps = !cut->selects_all && (options->keep_state || options->kept),
		.looks_for_state = !cut->selects_all && looks_for_state && !options->keep_state,
	};
	selection_init(&keeper->named);
	add_globs(cut, &keeper->named, options->kept);
	selection_init(&keeper->selection);
	keeper->selection.resyncs = cut->reader->selection.resyncs;
	add_globs(cut, &keeper->selection, options->kept);
	if (options->keep_state || keeper->looks_for_state)
		add_globs(cut, &keeper->selection, state_globs);
	workspace_init(&keeper->workspace, &cut->reader->catalog, &keeper->selection,
		       descriptor_budget() / 2);
	if (reader_is_live(cut->reader) && (keeper->keeps || keeper->looks_for_state))
		reader_set_stage(cut->reader, STAGE_KEEPER, &keeper->stage);
}

/* A class of scheduler switches that may lose events, while selected ones name no thread. */
static const tsdl_event_class *find_needed_switch(const struct keeper *keeper,
						  const tsdl_metadata *metadata)
{
	const struct cut *cut = keeper->cut;
	const struct selection *selection = &cut->reader->selection;
	const tsdl_event_class *found = NULL;
	bool is_needed = false;

	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];
		struct clues clues = find_clues(event_class);
		bool is_selected = selection_matches(selection, event_class);

		if (clues.news != NEWS_SWITCH)
			is_needed |= is_selected && !clues.thread.id.type;
		else if ((!is_selected || selection->filter) &&
			 !(cut->options.kept && selection_matches(&keeper->named, event_class)))
			found = event_class;
	}
	return is_needed ? found : NULL;
}

void keeper_report(const struct keeper *keeper)
{
	struct cut *cut = keeper->cut;
	const char *path = cut->reader->catalog.first_path;
	const tsdl_event_class *needed = NULL;

	if (keeper->damage)
		reader_warn(cut->reader, diagnostic_copy(keeper->damage));
	if (keeper->left_out)
		reader_warn(cut->reader,
			    diagnostic_new(CHECK_STATE_LEFT_OUT, path,
					   "the cut leaves out events such as '%s', which give "
					   "others their names and symbols; --keep-state adds them",
					   keeper->left_out->identity.name));
	else if (keeper->has_stopped_looking)
		reader_warn(
			cut->reader,
			diagnostic_new(CHECK_STATE_LEFT_OUT, path,
				       "the cut may leave out events that give others their "
				       "names and symbols; --keep-state adds any that there are"));
	for (size_t i = 0; i < tsdl_reader_trace_count(cut->reader) && !needed; i++)
		needed = find_needed_switch(keeper,
					    tsdl_trace_metadata(tsdl_reader_trace(cut->reader, i)));
	if (needed)
		reader_warn(cut->reader,
			    diagnostic_new(CHECK_STATE_LEFT_OUT, path,
					   "the cut's threads and durations are right only with "
					   "every '%s'; --keep '%s' adds those that are left out",
					   needed->identity.name, needed->identity.name));
}

void keeper_clear(struct keeper *keeper)
{
	reader_set_stage(keeper->cut->reader, STAGE_KEEPER, NULL);
	diagnostic_free(keeper->damage);
	workspace_clear(&keeper->workspace);
	selection_clear(&keeper->selection);
	selection_clear(&keeper->named);
}

static bool has_wanted_class(struct keeper *keeper, const tsdl_stream *stream)
{
	const GPtrArray *classes = tsdl_trace_metadata(tsdl_stream_trace(stream))->event_classes;

	selection_update(&keeper->selection, keeper->workspace.catalog);
	for (guint i = 0; i < classes->len; i++)
		if (keeper->selection.classes->data[((tsdl_event_class *)classes->pdata[i])->index])
			return true;
	return false;
}

/* Damage is an error only within the selection, whose own cursor tells of it. */
static void note_damage(struct keeper *keeper, const struct cursor *cursor)
{
	const tsdl_diagnostic *found = cursor->decoder.notice.diagnostic;

	if (!keeper->keeps || keeper->damage || cursor->kind != TSDL_STEP_DIAGNOSTIC ||
	    found->severity != TSDL_SEVERITY_ERROR)
		return;
	keeper->damage = diagnostic_new(
		found->check == CHECK_READ_FAILED ? CHECK_READ_FAILED : CHECK_EXPORT_CHANGED,
		found->file, "events to keep may be missing: %s", found->message);
	keeper->damage->packet = found->packet;
	keeper->damage->offset = found->offset;
}

/* Moves the cursor on to its next row, if it holds none. */
static void find_row(struct kept_stream *stream)
{
	struct cursor *cursor = stream->cursor;
	bool is_needed = stream->keeper->keeps || stream->keeper->looks_for_state;

	while (is_needed && cursor->kind != TSDL_STEP_END &&
	       (cursor->kind != TSDL_STEP_EVENT || cursor->next == cursor->end) &&
	       !cut_has_ended(stream->keeper->cut)) {
		cursor_advance(cursor);
		note_damage(stream->keeper, cursor);
	}
	if (!is_needed || cursor->kind != TSDL_STEP_EVENT || cursor->next == cursor->end)
		g_clear_pointer(&stream->cursor, cursor_free);
}

void kept_stream_init(struct kept_stream *stream, struct keeper *keeper, struct cut_pass *pass,
		      const struct stream_plan *plan)
{
	struct stream_plan own = { .stream = plan->stream,
				   .end = plan->stream->segments->len,
				   .window = ALL_TIME };

	*stream = (struct kept_stream){ .keeper = keeper,
					.copy = stream_copy_new(pass, plan->stream, plan->window) };
	if ((!keeper->keeps && !keeper->looks_for_state) || reader_is_live(keeper->cut->reader) ||
	    !has_wanted_class(keeper, plan->stream))
		return;
	if (!keeper->keeps &&
	    (plan->first || plan->end < own.end || keeper->cut->reader->limit != NO_LIMIT)) {
		uint64_t bytes = 0;

		for (own.end = 0; own.end < plan->stream->segments->len && bytes < SEARCHED_BYTES;
		     own.end++)
			bytes += stream_segment(plan->stream, own.end)->end -
				 stream_segment(plan->stream, own.end)->offset;
		keeper->has_stopped_looking |= own.end < plan->stream->segments->len;
	}
	stream->cursor = cursor_new(&keeper->workspace, &own, WINDOW_BYTES);
	find_row(stream);
}

static struct stream_place next_place(const struct kept_stream *stream)
{
	return cursor_place(stream->cursor, stream->cursor->next->row->start);
}

/* Takes the rows before `place`, and passes over one that is there: the selection has it. */
static void catch_up(struct kept_stream *stream, struct stream_place place, bool is_of_event)
{
	while (stream->cursor && compare_places(next_place(stream), place) < is_of_event) {
		const struct timed_row *next = stream->cursor->next;

		if (compare_places(next_place(stream), place) < 0 &&
		    judge_unselected(stream->keeper, next->row->program->event_class))
			stream_copy_rows(stream->copy, stream->cursor, next, 1);
		stream->cursor->next++;
		if (stream->keeper->cut->failure)
			stream->cursor->next = stream->cursor->end;
		find_row(stream);
	}
}

void kept_stream_notice(struct kept_stream *stream, const struct cursor *cursor)
{
	if (cursor->kind != TSDL_STEP_PACKET && cursor->kind != TSDL_STEP_LOSS)
		return;
	catch_up(stream, cursor_place(cursor, 0), false);
	(cursor->kind == TSDL_STEP_LOSS ? stream_copy_loss : stream_copy_packet)(stream->copy,
										 cursor);
}

void kept_stream_rows(struct kept_stream *stream, const struct cursor *cursor,
		      const struct timed_row *rows, size_t count)
{
	for (size_t run; count; rows += run, count -= run) {
		catch_up(stream, cursor_place(cursor, rows->row->start), true);
		run = stream->cursor ? 1 : count;
		while (run < count && compare_places(cursor_place(cursor, rows[run].row->start),
						     next_place(stream)) < 0)
			run++;
		stream_copy_rows(stream->copy, cursor, rows, run);
	}
}

void kept_stream_finish(struct kept_stream *stream)
{
	catch_up(stream, (struct stream_place){ .segment = G_MAXUINT }, false);
	stream_copy_finish(stream->copy);
}

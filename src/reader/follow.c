/* Reading a trace that is still being written. */
#include "reader/reader.h"

enum {
	POLL_US = 20000,
	DISCOVERY_US = 200000
};

static bool is_idle(const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_AGAIN || cursor->kind == TSDL_STEP_END;
}

static void poll_streams(tsdl_reader *reader, int64_t now, bool discovers)
{
	struct merge *merge = &reader->merge;

	if (discovers) {
		catalog_discover(&reader->catalog);
		reader->next_discovery = g_get_monotonic_time() + DISCOVERY_US;
	}
	for (size_t i = 0; i < merge->count; i++) {
		struct cursor *cursor = merge->cursors[i];

		if (!is_idle(cursor) || cursor->has_passed_window)
			continue;
		cursor->idle_since = cursor->idle_since ? cursor->idle_since : now;
		cursor->awake_since = now;
		cursor_advance(cursor);
	}
	if (reader->catalog.streams->len > merge->count)
		reader_open_merge(reader);
	merge_rebuild(merge);
	reader->next_poll = g_get_monotonic_time() + POLL_US;
}

/*
 * An idle stream may yet bring earlier events. It gets its patience from the moment that it fell
 * idle, and again when the head's bytes arrive, because a tracer flushes its streams together.
 */
static bool must_wait(const tsdl_reader *reader, int64_t now)
{
	const struct merge *merge = &reader->merge;
	const struct cursor *head = merge->head;
	int64_t oldest = now - merge->workspace.patience_us;

	if (head->kind != TSDL_STEP_EVENT || !head->plan.stream->is_timed)
		return false;
	if (reader->catalog.waiting_files && head->awake_since > oldest)
		return true;
	for (size_t i = 0; i < merge->count; i++) {
		const struct cursor *cursor = merge->cursors[i];

		if (cursor->kind == TSDL_STEP_AGAIN && cursor->key < head->key &&
		    (!cursor->idle_since || MAX(cursor->idle_since, head->awake_since) > oldest))
			return true;
	}
	return false;
}

/* With an end to the window, or with only pipes, there is a point at which nothing more can come.
 */
static bool all_have_ended(const tsdl_reader *reader)
{
	const struct merge *merge = &reader->merge;
	bool has_passed_window = false, has_file = !merge->count;

	for (size_t i = 0; i < merge->count; i++) {
		const struct cursor *cursor = merge->cursors[i];
		bool is_pipe = stream_segment(cursor->plan.stream, 0)->file->is_pipe;

		has_passed_window |= cursor->has_passed_window;
		has_file |= !is_pipe || cursor->kind != TSDL_STEP_END;
		if (cursor->has_passed_window &&
		    g_get_monotonic_time() - cursor->awake_since < merge->workspace.patience_us)
			return false;
	}
	return has_passed_window || !has_file;
}

static void stop(tsdl_reader *reader, int64_t now)
{
	struct workspace *workspace = &reader->merge.workspace;

	workspace->is_following = reader->catalog.is_growing = false;
	workspace->is_stopped = true;
	poll_streams(reader, now, true);
}

bool follow_head_is_ready(tsdl_reader *reader)
{
	struct merge *merge = &reader->merge;
	int64_t now = g_get_monotonic_time();

	if (now >= reader->next_poll)
		poll_streams(reader, now, now >= reader->next_discovery);
	bool has_step = merge->head && !is_idle(merge->head);

	if (reader->stop_is_requested || (!has_step && all_have_ended(reader))) {
		stop(reader, now);
		return true;
	}
	if (!has_step || must_wait(reader, now))
		return false;
	if (merge->head->kind == TSDL_STEP_EVENT)
		merge->head->idle_since = 0;
	return true;
}

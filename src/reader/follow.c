/* Reading what is still being written: when to ask for more, and how long an event must wait. */
#include <errno.h>
#include <poll.h>
#include <tsdl/live.h>

#include "base/null_handle.h"
#include "reader/alarm.h"
#include "reader/reader.h"
#include "source/growth.h"

enum {
	BUSY_POLL_US = 5000 /* while there are events to deliver */
};

static bool is_idle(const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_AGAIN || cursor->kind == TSDL_STEP_END;
}

static bool is_worth_a_step(const struct cursor *cursor, int64_t now)
{
	const struct catalog *catalog = cursor->workspace->catalog;

	return is_idle(cursor) && !cursor->passed_window_at &&
	       (cursor->plan.stream->has_news || now >= cursor->retry_at || catalog->is_stopped ||
		(cursor->kind == TSDL_STEP_AGAIN && cursor->window.file->feed));
}

/* Another provider might come to share a trace, and could not be told of its end. */
void tsdl_reader_forget_ended_traces(tsdl_reader *reader)
{
	if (!reader)
		return;
	if (reader->catalog.providers->len == 1 && !reader->catalog.ended_traces)
		reader->catalog.ended_traces = g_ptr_array_new();
}

static bool is_read_to_end(const struct merge *merge, const tsdl_trace *trace)
{
	for (guint i = 0; i < trace->streams->len; i++) {
		size_t index = ((tsdl_stream *)trace->streams->pdata[i])->index;

		if (index >= merge->count || merge->cursors[index]->kind != TSDL_STEP_END ||
		    merge->cursors[index]->passed_window_at)
			return false;
	}
	return true;
}

/* Returns whether there were any. */
static bool forget_ended_traces(tsdl_reader *reader)
{
	struct catalog *catalog = &reader->catalog;
	size_t before = catalog->forgotten_traces;

	for (guint i = catalog->ended_traces->len; i--;) {
		tsdl_trace *trace = catalog->ended_traces->pdata[i];

		if (!is_read_to_end(&reader->merge, trace))
			continue;
		g_ptr_array_remove_index(catalog->ended_traces, i);
		selection_update(&reader->selection, catalog);
		merge_forget_trace(&reader->merge, trace);
		/* A later class may get the same address. */
		path_cache_clear(&reader->shown.event.paths);
		if (reader->batch)
			path_cache_clear(&reader->batch->viewer.event.paths);
		catalog_forget_trace(catalog, trace);
	}
	return catalog->forgotten_traces > before;
}

static void poll_streams(tsdl_reader *reader, int64_t now)
{
	struct catalog *catalog = &reader->catalog;
	struct merge *merge = &reader->merge;
	bool has_moved = catalog->is_stopped;

	catalog_poll(catalog);
	if (catalog->ended_traces && !reader->stages)
		has_moved |= forget_ended_traces(reader);
	merge->workspace.horizon = (struct horizon){
		.guessed = catalog->waiting->len ? INT64_MIN : INT64_MAX,
		.promised = INT64_MAX,
	};
	for (guint i = 0; i < catalog->providers->len; i++) {
		const struct provider *provider = catalog->providers->pdata[i];

		if (provider->holds_back)
			merge->workspace.horizon.promised =
				MIN(merge->workspace.horizon.promised, provider->held_from_ns);
	}
	for (size_t i = 0; i < merge->count; i++) {
		struct cursor *cursor = merge->cursors[i];

		if (is_worth_a_step(cursor, now)) {
			((tsdl_stream *)catalog->streams->pdata[i])->has_news = false;
			cursor_advance(cursor);
			has_moved = true;
		} else if (cursor->kind == TSDL_STEP_AGAIN) {
			cursor_lower_horizon(cursor);
		}
	}
	if (catalog->streams->len > merge->count)
		reader_open_merge(reader);
	else if (has_moved)
		merge_rebuild(merge);
	reader->next_poll = g_get_monotonic_time() + BUSY_POLL_US;
}

/* When the head's row has waited long enough. */
static int64_t end_of_wait(const tsdl_reader *reader, const struct timed_row *timed)
{
	const struct cursor *head = reader->merge.head;
	const struct stream_decoder *decoder = &head->decoder;
	const struct source_file *file = head->window.file;
	uint64_t bits = decoder->content == decoder->source ? timed->row->end
							    : decoder->packet.content_size;
	int64_t arrival = file->feed ? file->feed->read_at
				     : growth_arrival(file, stream_offset(decoder, bits));

	return arrival == INT64_MIN ? 0 : arrival + reader->catalog.intake.idle_us;
}

/*
 * When the head may go. An idle stream may yet bring earlier events, but a tracer flushes all its
 * streams at about the same time. So an event waits until its own bytes are an idle time old.
 */
static int64_t release_time(const tsdl_reader *reader)
{
	const struct horizon *horizon = &reader->merge.workspace.horizon;
	const struct cursor *head = reader->merge.head;

	if (!head || is_idle(head))
		return NEVER;
	if (head->kind != TSDL_STEP_EVENT || !head->plan.stream->is_timed)
		return 0;
	if (horizon->promised < head->key)
		return NEVER;
	return horizon->guessed >= head->key ? 0 : end_of_wait(reader, head->next);
}

/* If so, it also works out how far the merge may go with it. */
static bool may_release(tsdl_reader *reader, int64_t now)
{
	struct horizon *horizon = &reader->merge.workspace.horizon;
	const struct cursor *head = reader->merge.head;

	if (release_time(reader) > now)
		return false;
	horizon->safe = horizon->guessed;
	if (head->kind == TSDL_STEP_EVENT && end_of_wait(reader, head->end - 1) <= now)
		horizon->safe = MAX(horizon->safe, head->end[-1].time);
	horizon->safe = MIN(horizon->safe, horizon->promised);
	return true;
}

/* When nothing more can come, or nothing more within the window; for a reader without a step. */
static int64_t end_time(const tsdl_reader *reader)
{
	const struct merge *merge = &reader->merge;
	const struct horizon *horizon = &merge->workspace.horizon;
	bool may_go_on = false;
	int64_t passed_at = 0;

	for (guint i = 0; i < reader->catalog.providers->len; i++)
		may_go_on |= ((struct provider *)reader->catalog.providers->pdata[i])->may_add;
	for (size_t i = 0; i < merge->count; i++) {
		may_go_on |= merge->cursors[i]->kind != TSDL_STEP_END;
		passed_at = MAX(passed_at, merge->cursors[i]->passed_window_at);
	}
	if (!may_go_on)
		return 0;
	/* Beacons end a window even if no event comes after it. */
	if (horizon->guessed == INT64_MAX && horizon->promised != INT64_MAX &&
	    horizon->promised > reader->selection.window.end)
		return 0;
	return passed_at && horizon->promised > reader->selection.window.end
		       ? passed_at + reader->catalog.intake.idle_us
		       : NEVER;
}

static bool has_step(const tsdl_reader *reader)
{
	return reader->merge.head && !is_idle(reader->merge.head);
}

bool follow_head_is_ready(tsdl_reader *reader)
{
	struct catalog *catalog = &reader->catalog;
	int64_t now = g_get_monotonic_time();

	if (now < reader->next_poll && !reader->stop_is_requested && may_release(reader, now))
		return true;
	poll_streams(reader, now);
	if (!reader->stop_is_requested && (has_step(reader) || end_time(reader) > now))
		return may_release(reader, now);
	catalog->is_following = false;
	catalog->is_stopped = true;
	poll_streams(reader, now);
	return true;
}

static void add_descriptor(GArray *descriptors, int descriptor)
{
	if (descriptor >= 0)
		g_array_append_vals(descriptors,
				    &(struct pollfd){ .fd = descriptor, .events = POLLIN }, 1);
}

/*
 * After TSDL_STEP_AGAIN: appends a `struct pollfd` for each descriptor that can bring news, and
 * returns the monotonic time at which a step is worth trying even without any.
 */
static int64_t list_waits(const tsdl_reader *reader, GArray *descriptors)
{
	const struct catalog *catalog = &reader->catalog;
	const struct merge *merge = &reader->merge;
	int64_t due = has_step(reader) ? release_time(reader) : end_time(reader);

	/* Without following, only a pipe at the head can hold the reader up. */
	if (!catalog->is_following) {
		if (!merge->head || merge->head->kind != TSDL_STEP_AGAIN)
			return 0;
		add_descriptor(descriptors, merge->head->window.file->feed->descriptor);
		return NEVER;
	}
	if (catalog->diagnostics.length || reader->stop_is_requested || !reader->is_open)
		return 0;
	for (guint i = 0; i < catalog->providers->len; i++) {
		const struct provider *provider = catalog->providers->pdata[i];

		add_descriptor(descriptors, provider->descriptor);
		due = MIN(due, provider->due);
	}
	for (size_t i = 0; i < merge->count; i++) {
		const struct cursor *cursor = merge->cursors[i];

		if (cursor->kind != TSDL_STEP_AGAIN)
			continue;
		due = MIN(due, cursor->retry_at);
		if (cursor->window.file->feed)
			add_descriptor(descriptors, cursor->window.file->feed->descriptor);
	}
	return due;
}

void tsdl_reader_wait(tsdl_reader *reader, unsigned timeout_ms)
{
	if (!reader)
		return;
	g_autoptr(GArray) descriptors = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
	int64_t due = list_waits(reader, descriptors), now = g_get_monotonic_time();

	if (due > now)
		poll((struct pollfd *)descriptors->data, descriptors->len,
		     (int)MIN((due - now - 1) / 1000 + 1, MIN(timeout_ms, INT_MAX)));
}

void follow_set_alarm(tsdl_reader *reader)
{
	g_autoptr(GArray) descriptors = g_array_new(FALSE, FALSE, sizeof(struct pollfd));

	alarm_set(reader->alarm, descriptors, list_waits(reader, descriptors));
	/* A signal handler may have rung it meanwhile. */
	if (reader->stop_is_requested)
		alarm_ring(reader->alarm);
}

int tsdl_reader_descriptor(tsdl_reader *reader, tsdl_error **error)
{
	if (!reader) {
		error_null(error);
		return -1;
	}
	if (!reader->alarm)
		reader->alarm = alarm_new();
	if (reader->alarm)
		return reader->alarm->descriptor;
	error_take(error,
		   diagnostic_from_errno(CHECK_READ_FAILED, NULL, "make a descriptor", errno));
	return -1;
}

void tsdl_reader_stop_following(tsdl_reader *reader)
{
	if (!reader)
		return;
	reader->stop_is_requested = true;
	if (reader->alarm)
		alarm_ring(reader->alarm);
}

/* A summary is added up from shares if it can be, and otherwise from the merged steps. */
#include "base/null_handle.h"
#include "reader/shares.h"

enum {
	MOST_LISTED_LOSSES = 10000,
	MOST_SORTED_LOSSES = 100000
};

struct listed_loss {
	const tsdl_stream *stream;
	tsdl_loss loss;
};

struct tsdl_summary {
	tsdl_totals all;
	GArray *streams;      /* tsdl_totals, by index */
	GArray *class_counts; /* by index */
	GArray *losses;
	uint64_t errors, warnings;
};

static tsdl_totals *totals_of(tsdl_summary *summary, const tsdl_stream *stream)
{
	if (stream->index >= summary->streams->len)
		g_array_set_size(summary->streams, stream->index + 1);
	return &g_array_index(summary->streams, tsdl_totals, stream->index);
}

static void list_loss(tsdl_summary *summary, const tsdl_stream *stream, const tsdl_loss *loss)
{
	struct listed_loss entry = { stream, *loss };

	if (summary->losses->len < MOST_LISTED_LOSSES)
		g_array_append_val(summary->losses, entry);
}

static int compare_as_merged(const void *a, const void *b)
{
	const struct held_message *one = a, *other = b;

	if (one->key != other->key)
		return one->key < other->key ? -1 : 1;
	return one->stream == other->stream                  ? 0
	       : stream_precedes(one->stream, other->stream) ? -1
							     : 1;
}

/*
 * False if a stream has more to tell than losses: only the merge gives such messages their order.
 */
static bool add_shares(tsdl_reader *reader, const GArray *plans, tsdl_summary *summary)
{
	struct share_run *run = share_run_start(reader, plans, summary->class_counts);
	g_autoptr(GArray) losses = held_messages_new();
	const struct stream_tally *stream;

	while ((stream = share_run_next(run)) && stream->is_valid &&
	       losses->len + stream->losses->len <= MOST_SORTED_LOSSES) {
		*totals_of(summary, stream->plan->stream) = stream->totals;
		for (guint i = 0; i < stream->losses->len; i++) {
			struct held_message *loss =
				&g_array_index(stream->losses, struct held_message, i);

			g_array_append_val(losses, *loss);
			loss->diagnostic = NULL;
		}
	}
	share_run_end(run);
	if (stream) {
		g_array_set_size(summary->streams, 0);
		g_array_set_size(summary->class_counts, 0);
		return false;
	}
	g_array_sort(losses, compare_as_merged);
	for (guint i = 0; i < losses->len; i++)
		list_loss(summary, g_array_index(losses, struct held_message, i).stream,
			  &g_array_index(losses, struct held_message, i).loss);
	held_messages_report(losses, &reader->reporter);
	return true;
}

static void add_merged_rows(tsdl_reader *reader, tsdl_summary *summary, struct timed_row *rows)
{
	size_t count = reader_take_rows(reader, rows, MOST_BLOCK_ROWS);

	for (size_t i = 0; i < count; i++)
		totals_add_rows(totals_of(summary, rows[i].row->block->packet->origin.stream),
				summary->class_counts, &rows[i], 1);
}

static void add_merged_steps(tsdl_reader *reader, tsdl_summary *summary)
{
	g_autofree struct timed_row *rows = g_new(struct timed_row, MOST_BLOCK_ROWS);

	for (const tsdl_step *step; (step = reader_await_step(reader))->kind != TSDL_STEP_END;) {
		if (step->kind == TSDL_STEP_EVENT)
			add_merged_rows(reader, summary, rows);
		else if (step->kind != TSDL_STEP_DIAGNOSTIC)
			totals_add_step(totals_of(summary, step->packet->origin.stream), step);
		if (step->loss)
			list_loss(summary, step->packet->origin.stream, step->loss);
	}
}

bool tsdl_reader_summarize(tsdl_reader *reader, tsdl_summary **summary, tsdl_error **error)
{
	*summary = NULL;
	if (!reader)
		return error_null(error);
	const struct reporter *reporter = &reader->reporter;
	uint64_t errors = reporter->error_count, warnings = reporter->warning_count;
	g_autoptr(GArray) plans = reader_hand_over(reader);
	tsdl_summary *own = *summary = g_new0(tsdl_summary, 1);

	own->streams = g_array_new(FALSE, TRUE, sizeof(tsdl_totals));
	own->class_counts = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	own->losses = g_array_new(FALSE, FALSE, sizeof(struct listed_loss));
	if (!plans || !add_shares(reader, plans, own))
		add_merged_steps(reader, own);

	bool is_sound = reader_take_back(reader, error);

	for (guint i = 0; i < own->streams->len; i++)
		totals_add(&own->all, &g_array_index(own->streams, tsdl_totals, i));
	own->errors = reporter->error_count - errors;
	own->warnings = reporter->warning_count - warnings;
	return is_sound;
}

void tsdl_summary_free(tsdl_summary *summary)
{
	if (!summary)
		return;
	g_array_unref(summary->streams);
	g_array_unref(summary->class_counts);
	g_array_unref(summary->losses);
	g_free(summary);
}

const tsdl_totals *tsdl_summary_totals(const tsdl_summary *summary, const tsdl_stream *stream)
{
	static const tsdl_totals nothing;

	if (!summary || !stream)
		return summary ? &summary->all : &nothing;
	return stream->index < summary->streams->len
		       ? &g_array_index(summary->streams, tsdl_totals, stream->index)
		       : &nothing;
}

uint64_t tsdl_summary_event_count(const tsdl_summary *summary, const tsdl_event_class *event_class)
{
	return summary && event_class && event_class->index < summary->class_counts->len
		       ? g_array_index(summary->class_counts, uint64_t, event_class->index)
		       : 0;
}

const tsdl_loss *tsdl_summary_loss(const tsdl_summary *summary, size_t index,
				   const tsdl_stream **stream)
{
	if (!summary || index >= summary->losses->len)
		return NULL;
	const struct listed_loss *entry =
		&g_array_index(summary->losses, struct listed_loss, index);

	if (stream)
		*stream = entry->stream;
	return &entry->loss;
}

uint64_t tsdl_summary_error_count(const tsdl_summary *summary)
{
	return summary ? summary->errors : 0;
}

uint64_t tsdl_summary_warning_count(const tsdl_summary *summary)
{
	return summary ? summary->warnings : 0;
}

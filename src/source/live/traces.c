/* The traces of a live session, and their metadata as it grows. */
#include "base/error.h"
#include "metadata/open.h"
#include "model/model.h"
#include "source/live/live.h"

enum {
	FIRST_MINOR_THAT_DRAINS = 14
};

/*
 * Such a relay closes a process's files when it exits, and ends the streams however much is unsent.
 */
static bool may_be_cut_short(const struct live *live, const struct stream_record *record)
{
	return live->relay.minor < FIRST_MINOR_THAT_DRAINS && strstr(record->path, "ust/pid/");
}

struct live_trace *live_trace_of(struct live *live, struct live_session *session,
				 const struct stream_record *record)
{
	struct live_trace *trace = g_hash_table_lookup(session->traces, &record->trace_id);

	if (trace)
		return trace;
	trace = g_new(struct live_trace, 1);
	*trace = (struct live_trace){
		.id = record->trace_id,
		.session = session,
		.path = g_build_filename(live->relay.url.text, record->path, NULL),
		.metadata = g_byte_array_new(),
		.may_be_cut_short = may_be_cut_short(live, record),
	};
	if (trace->may_be_cut_short)
		intake_report_once(
			live->provider.intake,
			diagnostic_new(CHECK_OLD_RELAY, live->relay.url.text,
				       "before LTTng 2.14, a relay may hide what a process with "
				       "buffers of its own does in its last period of the live "
				       "timer; --buffers-uid and the copy on disk lose nothing"));
	trace->name =
		g_strdup(live->provider.intake->has_several_paths ? trace->path : record->path);
	g_hash_table_insert(session->traces, &trace->id, trace);
	return trace;
}

void live_trace_free(struct live_trace *trace)
{
	g_byte_array_unref(trace->metadata);
	g_free(trace->name);
	g_free(trace->path);
	g_free(trace);
}

/* One that takes the place of another starts over. */
void live_trace_set_metadata_stream(struct live_trace *trace, uint64_t id)
{
	if (trace->has_metadata_stream && trace->metadata_id == id)
		return;
	g_byte_array_set_size(trace->metadata, 0);
	trace->compiled_size = 0;
	trace->describes_packets = false;
	trace->metadata_id = id;
	trace->has_metadata_stream = true;
	trace->has_lost_metadata_stream = false;
}

void live_trace_ask(struct live *live, struct live_trace *trace)
{
	if (!trace->has_metadata_stream || trace->is_asking)
		return;
	trace->wants_metadata = false;
	trace->is_asking = true;
	relay_ask(&live->relay, (struct request){ .command = COMMAND_METADATA,
						  .id = trace->metadata_id,
						  .subject = trace });
}

void live_trace_take_metadata(struct live *live, struct live_trace *trace,
			      const struct reply *reply)
{
	trace->is_asking = false;
	trace->is_amid_metadata = reply->status == REPLY_OK;
	if (reply->status == REPLY_ENDED) {
		trace->has_metadata_stream = false;
		trace->has_lost_metadata_stream = true;
	}
	if (reply->data_size > LARGEST_LIVE_METADATA - trace->metadata->len) {
		relay_fail(&live->relay, "the metadata of '%s' exceeds the limit of %d MiB",
			   trace->name, LARGEST_LIVE_METADATA >> 20);
	} else if (reply->data_size) {
		g_byte_array_append(trace->metadata, reply->data, reply->data_size);
		live_trace_ask(live, trace);
	}
}

static bool is_final(const struct live *live, const struct live_trace *trace)
{
	return !relay_is_open(&live->relay) || trace->has_lost_metadata_stream ||
	       (trace->session->ended_at &&
		g_get_monotonic_time() - trace->session->ended_at >= LONG_WAIT_US);
}

bool live_trace_is_settled(const struct live *live, const struct live_trace *trace)
{
	return is_final(live, trace) ||
	       (trace->describes_packets && !trace->is_amid_metadata && !trace->unusable_since);
}

static void hold(struct intake *intake, struct live_trace *trace, tsdl_trace *held)
{
	if (held)
		intake->hold_trace(intake, held, true);
	if (trace->trace)
		intake->hold_trace(intake, trace->trace, false);
	trace->trace = held;
}

/* Metadata that ends before LTTng's first stream block is valid, but would misread every packet. */
static bool has_packet_context(const tsdl_metadata *metadata)
{
	const GPtrArray *classes = metadata->stream_classes;

	return classes->len && ((const tsdl_stream_class *)classes->pdata[0])->packet_context;
}

/* The relay may hold only the first part of what the tracer has written, hence `may_wait`. */
static void compile(struct live *live, struct live_trace *trace, bool may_wait, int64_t now)
{
	struct intake *intake = live->provider.intake;
	tsdl_metadata_options options = { .size = sizeof options,
					  .decryptor = intake->options.decryptor,
					  .keep_invalid = true };
	g_autofree char *path = g_build_filename(trace->path, "metadata", NULL);
	g_autoptr(tsdl_error) error = NULL;
	tsdl_metadata *metadata = tsdl_metadata_parse(trace->metadata->data, trace->metadata->len,
						      path, &options, &error);
	bool is_sound = metadata && tsdl_metadata_is_usable(metadata);

	trace->compiled_size = trace->metadata->len;
	trace->describes_packets = !is_sound || has_packet_context(metadata);
	if (!trace->describes_packets) {
		trace->unusable_since = 0;
		tsdl_metadata_unref(metadata);
		return;
	}
	if (!is_sound && may_wait) {
		trace->unusable_since = trace->unusable_since ? trace->unusable_since : now;
		tsdl_metadata_unref(metadata);
		return;
	}
	trace->unusable_since = 0;
	metadata = metadata_salvaged(metadata);
	if (!trace->trace || !is_sound)
		intake_report_findings(intake, metadata ? tsdl_metadata_diagnostics(metadata)
							: tsdl_error_diagnostics(error));
	if (metadata && tsdl_metadata_is_usable(metadata))
		hold(intake, trace,
		     intake->add_trace(intake, metadata, trace->trace, trace->name, trace->path));
	else
		tsdl_metadata_unref(metadata);
}

bool live_trace_offer(struct live *live, struct live_trace *trace, int64_t now)
{
	bool may_wait = !is_final(live, trace) &&
			(!trace->unusable_since || now - trace->unusable_since < LONG_WAIT_US);
	bool has_grown = trace->metadata->len > trace->compiled_size;

	if (may_wait ? has_grown && !trace->is_amid_metadata : has_grown || trace->unusable_since)
		compile(live, trace, may_wait, now);
	/* The relay lets go of an ended trace only when it is asked for metadata once more. */
	trace->wants_metadata |= !live_trace_is_settled(live, trace) || !trace->stream_count;

	bool has_ended = !trace->stream_count &&
			 (is_final(live, trace) ||
			  (trace->emptied_at && now - trace->emptied_at >= LONG_WAIT_US));

	if (has_ended)
		hold(live->provider.intake, trace, NULL);
	return has_ended;
}

/* Finding and attaching to sessions, and the rounds. */
#include "source/live/live.h"

enum {
	/* The pause between rounds that bring nothing grows with the streams to ask. */
	SHORTEST_PAUSE_US = 25000,
	PAUSE_FOR_STREAM_US = 250,
	LONGEST_PAUSE_US = 100000,
	LISTING_PERIOD_US = 1000000, /* nothing announces a domain that is enabled later */
	MOST_DOMAINS = 256,
	NAMED_SESSIONS = 3,

	READ_AHEAD = 256 << 10, /* of each stream */
	/* On being stopped, it still fetches what the relay has, within these bounds. */
	LAST_READ_AHEAD = 16 << 20,
	LAST_FETCH_US = 500000,
};

static struct live *live_of(struct provider *provider)
{
	return (struct live *)((char *)provider - offsetof(struct live, provider));
}

static struct live_session *session_at(const struct live *live, guint index)
{
	return live->sessions->pdata[index];
}

static void free_session(void *data)
{
	g_hash_table_unref(((struct live_session *)data)->traces);
	g_free(data);
}

static bool has_running_session(const struct live *live)
{
	for (guint i = 0; i < live->sessions->len; i++)
		if (!session_at(live, i)->ended_at)
			return true;
	return false;
}

/* What has appeared since the first listing is new, and so is taken from its start. */
static void attach(struct live *live, const struct session_record *record)
{
	for (guint i = 0; i < live->sessions->len; i++)
		if (session_at(live, i)->id == record->id)
			return;
	if (live->sessions->len == MOST_DOMAINS) {
		relay_fail(&live->relay, "the relay has more than %d sessions of this name",
			   MOST_DOMAINS);
		return;
	}
	struct live_session *session = g_new(struct live_session, 1);

	*session = (struct live_session){
		.id = record->id,
		.timer_us = record->timer_us,
		.traces = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
						(GDestroyNotify)live_trace_free),
		.reached.ns = INT64_MIN,
	};
	g_ptr_array_add(live->sessions, session);
	relay_ask(&live->relay,
		  (struct request){ .command = COMMAND_ATTACH,
				    .id = session->id,
				    .from_start = live->has_listed ||
						  live->provider.intake->options.from_start,
				    .subject = session });
}

static void fail_as_not_live(struct live *live)
{
	relay_fail(&live->relay, "the session is not live; create it with 'lttng create --live'");
}

static void fail_as_absent(struct live *live, const GArray *records)
{
	g_autoptr(GString) others = g_string_new(NULL);
	unsigned count = 0;

	for (guint i = 0; i < records->len && count <= NAMED_SESSIONS; i++) {
		const struct session_record *record =
			&g_array_index(records, struct session_record, i);
		g_autofree char *name =
			g_strdup_printf(" 'host/%s/%s'", record->host, record->name);

		if (!record->timer_us || strstr(others->str, name))
			continue;
		g_string_append_printf(others, "%s%s", count ? "," : "",
				       count < NAMED_SESSIONS ? name : " and more");
		count++;
	}
	relay_fail(&live->relay, "the relay has no such session%s%s; --wait waits for it",
		   count ? ", only" : "", others->str);
}

static void take_sessions(struct live *live, const GArray *records)
{
	const struct live_url *url = &live->relay.url;
	bool is_listed = false;

	for (guint i = 0; i < records->len; i++) {
		const struct session_record *record =
			&g_array_index(records, struct session_record, i);

		if (strcmp(record->host, url->host) != 0 || strcmp(record->name, url->session) != 0)
			continue;
		is_listed = true;
		if (record->timer_us)
			attach(live, record);
	}
	live->has_listed = true;
	if (live->sessions->len)
		return;
	if (is_listed)
		fail_as_not_live(live);
	else if (!live->provider.intake->options.wait_for_session)
		fail_as_absent(live, records);
	else if (g_get_monotonic_time() - live->opened_at >= LONG_WAIT_US)
		intake_report_once(
			live->provider.intake,
			diagnostic_new(CHECK_WAITING, url->text,
				       "waiting for the session to appear on the relay"));
}

static void add_stream(struct live *live, struct live_session *session,
		       const struct stream_record *record)
{
	if (g_hash_table_contains(live->stream_ids, &record->id))
		return;
	if (MAX(live->streams->len, g_hash_table_size(session->traces)) >= MOST_LIVE_STREAMS) {
		relay_fail(&live->relay, "the session exceeds the limit of %d streams at a time",
			   MOST_LIVE_STREAMS);
		return;
	}
	struct live_trace *trace = live_trace_of(live, session, record);

	if (record->is_metadata) {
		live_trace_set_metadata_stream(trace, record->id);
		live_trace_ask(live, trace);
		return;
	}
	struct live_stream *stream = live_stream_new(trace, record);

	g_ptr_array_add(live->streams, stream);
	g_hash_table_add(live->stream_ids, &stream->id);
}

static void take_streams(struct live *live, struct live_session *session, const struct reply *reply)
{
	for (guint i = 0; i < reply->records->len; i++)
		add_stream(live, session, &g_array_index(reply->records, struct stream_record, i));
	session->has_named_all = reply->status == REPLY_OK;
	if (reply->status == REPLY_BUSY)
		relay_fail(&live->relay,
			   "the session already has a viewer, and a relay admits only one");
	else if (reply->status == REPLY_NOT_LIVE)
		fail_as_not_live(live);
	else if (reply->status == REPLY_FAILED)
		relay_fail(&live->relay, "the relay refuses to name the session's streams");
	else if (reply->status == REPLY_ENDED)
		session->ended_at = g_get_monotonic_time();
}

static void handle(struct relay *relay, const struct request *request, const struct reply *reply)
{
	struct live *live = (struct live *)relay;

	switch (request->command) {
	case COMMAND_LIST_SESSIONS:
		take_sessions(live, reply->records);
		break;
	case COMMAND_ATTACH:
	case COMMAND_NEW_STREAMS:
		take_streams(live, request->subject, reply);
		break;
	case COMMAND_NEXT_INDEX:
		live_stream_take_index(live, request->subject, reply);
		break;
	case COMMAND_PACKET:
		live_stream_take_packet(live, request->subject, reply);
		break;
	case COMMAND_METADATA:
		live_trace_take_metadata(live, request->subject, reply);
		break;
	default:
		if (reply->status != REPLY_OK)
			relay_fail(relay, "the relay refuses another viewer");
	}
}

static bool has_eager_stream(const struct live *live, size_t read_ahead)
{
	for (guint i = 0; i < live->streams->len; i++) {
		const struct live_stream *stream = live->streams->pdata[i];

		if (stream->is_eager && live_stream_is_hungry(stream, read_ahead))
			return true;
	}
	return false;
}

static void ask_for_metadata(G_GNUC_UNUSED void *id, void *trace, void *live)
{
	if (((struct live_trace *)trace)->wants_metadata)
		live_trace_ask(live, trace);
}

/* A full round asks all streams, and any other only those that have just brought something. */
static void start_round(struct live *live, int64_t now, size_t read_ahead)
{
	bool is_full = now >= live->next_full_round;

	for (guint i = 0; is_full && i < live->sessions->len; i++)
		g_hash_table_foreach(session_at(live, i)->traces, ask_for_metadata, live);
	for (guint i = 0; i < live->streams->len; i++) {
		struct live_stream *stream = live->streams->pdata[i];

		if ((is_full || stream->is_eager) && live_stream_is_hungry(stream, read_ahead))
			live_stream_ask(live, stream);
	}
	for (guint i = 0; i < live->sessions->len; i++)
		if (!session_at(live, i)->ended_at)
			relay_ask(&live->relay, (struct request){ .command = COMMAND_NEW_STREAMS,
								  .id = session_at(live, i)->id,
								  .subject = session_at(live, i) });
	if (!live->sessions->len || (now >= live->next_listing && has_running_session(live))) {
		relay_ask(&live->relay, (struct request){ .command = COMMAND_LIST_SESSIONS });
		live->next_listing = now + LISTING_PERIOD_US;
	}
	if (is_full)
		live->next_full_round =
			now + MIN(SHORTEST_PAUSE_US + PAUSE_FOR_STREAM_US * live->streams->len,
				  LONGEST_PAUSE_US);
	live->is_in_round = true;
	relay_send(&live->relay);
}

static bool is_over(const struct live *live)
{
	if (!live->sessions->len || has_running_session(live))
		return false;
	for (guint i = 0; i < live->streams->len; i++)
		if (!((struct live_stream *)live->streams->pdata[i])->has_hung_up)
			return false;
	return true;
}

static gboolean offer_trace(G_GNUC_UNUSED void *id, void *trace, void *live)
{
	return live_trace_offer(live, trace, g_get_monotonic_time());
}

static void note_times(struct live *live, const struct live_stream *stream)
{
	struct provider *provider = &live->provider;
	struct live_session *session = stream->trace->session;

	if (stream->file && stream->has_bound && session->has_named_all &&
	    stream->bound > session->reached.cycles)
		session->reached =
			(struct time_reached){ stream->bound,
					       provider->intake->trace_time(stream->file->trace,
									    stream->bound) };
	if (stream->file || stream->is_drained || live_trace_is_settled(live, stream->trace))
		return;
	provider->holds_back = true;
	provider->held_from_ns = MIN(provider->held_from_ns, stream->begins_after_ns);
}

static void end_round(struct live *live)
{
	int64_t now = g_get_monotonic_time();

	/* Whatever happens to the connection after the session's end, nothing is missing. */
	if (is_over(live)) {
		relay_close(&live->relay);
		g_clear_pointer(&live->relay.failure, diagnostic_free);
	}
	for (guint i = 0; i < live->sessions->len; i++)
		g_hash_table_foreach_remove(session_at(live, i)->traces, offer_trace, live);
	live->provider.holds_back = false;
	live->provider.held_from_ns = INT64_MAX;
	for (guint i = 0; i < live->streams->len; i++) {
		live_stream_offer(live, live->streams->pdata[i], now);
		note_times(live, live->streams->pdata[i]);
	}
	live->is_in_round = false;
}

/* Only between rounds, while no request points to them. */
static void release_drained_streams(struct live *live)
{
	guint kept = 0;

	for (guint i = 0; i < live->streams->len; i++) {
		struct live_stream *stream = live->streams->pdata[i];

		if (!stream->is_drained) {
			live->streams->pdata[kept++] = stream;
			continue;
		}
		g_hash_table_remove(live->stream_ids, &stream->id);
		live_stream_release(live, stream);
	}
	g_ptr_array_set_size(live->streams, (gint)kept);
}

static void fetch_the_rest(struct live *live, int64_t now)
{
	int64_t until = now + LAST_FETCH_US;

	live->next_full_round = 0;
	while (relay_is_open(&live->relay) && g_get_monotonic_time() < until) {
		if (!live->is_in_round && live->next_full_round &&
		    !has_eager_stream(live, LAST_READ_AHEAD))
			break;
		if (!live->is_in_round)
			start_round(live, g_get_monotonic_time(), LAST_READ_AHEAD);
		relay_await(&live->relay, until);
		if (!relay_owes_replies(&live->relay))
			end_round(live);
	}
	relay_close(&live->relay);
	end_round(live);
}

static void poll_live(struct provider *provider, bool is_last)
{
	struct live *live = live_of(provider);
	struct relay *relay = &live->relay;
	int64_t now = g_get_monotonic_time();

	if (is_last)
		fetch_the_rest(live, now);
	relay_exchange(relay);
	if (live->is_in_round && !relay_owes_replies(relay))
		end_round(live);
	if (!live->is_in_round)
		release_drained_streams(live);
	if (!live->is_in_round && relay_is_open(relay) &&
	    (now >= live->next_full_round || has_eager_stream(live, READ_AHEAD)))
		start_round(live, now, READ_AHEAD);
	if (live->is_in_round && !relay_owes_replies(relay))
		end_round(live);

	/* A failure is told after the events that came before it. */
	if (relay->failure && (is_last || !live->streams->len))
		provider->intake->report(provider->intake, g_steal_pointer(&relay->failure));
	provider->may_add = relay_is_open(relay) || relay->failure;
	provider->descriptor = relay_owes_replies(relay) ? relay->descriptor : -1;
	provider->due = !provider->may_add          ? NEVER
			: relay_owes_replies(relay) ? relay->deadline
			: relay_is_open(relay)      ? live->next_full_round
						    : now + SHORTEST_PAUSE_US;
}

static void refresh_live(struct provider *provider, const struct source_file *file)
{
	if (file->feed != &live_of(provider)->ended_feed)
		((struct live_stream *)file->feed)->trace->wants_metadata = true;
}

static void free_live(struct provider *provider)
{
	struct live *live = live_of(provider);

	for (guint i = 0; i < live->streams->len; i++)
		live_stream_release(live, live->streams->pdata[i]);
	g_ptr_array_unref(live->streams);
	g_hash_table_unref(live->stream_ids);
	g_ptr_array_unref(live->sessions);
	relay_clear(&live->relay);
	g_free(live);
}

static bool suits_options(struct live *live)
{
	const tsdl_reader_options *options = &live->provider.intake->options;
	const char *reason =
		!live->relay.url.session
			? "this names a relay but no session; add /host/HOST/SESSION to it"
		: options->metadata_path ? "a live session brings its own metadata"
		: options->file_order ? "a live session has no files to read one by one; save it "
					"with 'tsdl cut' first"
				      : NULL;

	if (reason)
		live->relay.failure =
			diagnostic_new(CHECK_BAD_ARGUMENT, live->relay.url.text, "%s", reason);
	return !reason;
}

/* It waits for the first round, so that the caller finds the classes that exist already. */
struct provider *live_provider_new(struct intake *intake, const char *url)
{
	struct live *live = g_new(struct live, 1);
	struct relay *relay = &live->relay;

	*live = (struct live){
		.provider = { poll_live, refresh_live, free_live, intake, .may_add = true },
		.sessions = g_ptr_array_new_with_free_func(free_session),
		.streams = g_ptr_array_new(),
		.stream_ids = g_hash_table_new(g_int64_hash, g_int64_equal),
		.opened_at = g_get_monotonic_time(),
	};
	if (relay_init(relay, url, &intake->options) && suits_options(live) &&
	    relay_connect(relay)) {
		relay->handle = handle;
		relay_ask(relay, (struct request){ .command = COMMAND_CREATE_VIEWER });
		start_round(live, g_get_monotonic_time(), READ_AHEAD);
		relay_await(relay, NEVER);
	}
	if (!relay->failure)
		return &live->provider;
	intake->report(intake, g_steal_pointer(&relay->failure));
	free_live(&live->provider);
	return NULL;
}

/* The live sessions of a relay, for the caller. */
#include <tsdl/live.h>

#include "base/error.h"
#include "source/live/relay.h"

struct listing_relay {
	struct relay relay;
	GPtrArray *sessions;
};

static char *session_url(const struct relay *relay, const struct session_record *record)
{
	return g_strconcat(relay->url.origin, "/host/", record->host, "/", record->name, NULL);
}

/* The relay has a session for each domain, which the user knows as one. */
static void take_sessions(struct relay *relay, G_GNUC_UNUSED const struct request *request,
			  const struct reply *reply)
{
	g_autoptr(GHashTable) by_url = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < reply->records->len; i++) {
		const struct session_record *record =
			&g_array_index(reply->records, struct session_record, i);
		g_autofree char *url = session_url(relay, record);
		tsdl_session *session = g_hash_table_lookup(by_url, url);

		if (!record->timer_us)
			continue;
		if (!session) {
			session = g_new(tsdl_session, 1);
			*session = (tsdl_session){ .url = g_steal_pointer(&url),
						   .host = g_strdup(record->host),
						   .name = g_strdup(record->name),
						   .timer_us = record->timer_us,
						   .ctf_major = record->is_ctf2 ? 2 : 1 };
			g_hash_table_insert(by_url, (void *)session->url, session);
			g_ptr_array_add(((struct listing_relay *)relay)->sessions, session);
		}
		session->streams += record->streams;
		session->viewers = MAX(session->viewers, record->viewers);
	}
}

static int compare_urls(const void *a, const void *b)
{
	return strcmp((*(tsdl_session *const *)a)->url, (*(tsdl_session *const *)b)->url);
}

tsdl_session **tsdl_sessions_list(const char *url, const tsdl_reader_options *options,
				  tsdl_error **error)
{
	tsdl_reader_options settings;

	if (!options_import(&settings, sizeof settings, options, error))
		return NULL;
	struct listing_relay listing = { .sessions = g_ptr_array_new() };
	struct relay *relay = &listing.relay;

	if (relay_init(relay, url ? url : "", &settings) && relay_connect(relay)) {
		relay->handle = take_sessions;
		relay_ask(relay, (struct request){ .command = COMMAND_LIST_SESSIONS });
		relay_await(relay, INT64_MAX);
	}
	g_ptr_array_sort(listing.sessions, compare_urls);
	g_ptr_array_add(listing.sessions, NULL);

	tsdl_session **sessions = (tsdl_session **)g_ptr_array_free(listing.sessions, FALSE);

	if (relay->failure) {
		error_take(error, g_steal_pointer(&relay->failure));
		g_clear_pointer(&sessions, tsdl_sessions_free);
	}
	relay_clear(relay);
	return sessions;
}

void tsdl_sessions_free(tsdl_session **sessions)
{
	for (tsdl_session **each = sessions; each && *each; each++) {
		g_free((void *)(*each)->url);
		g_free((void *)(*each)->host);
		g_free((void *)(*each)->name);
		g_free(*each);
	}
	g_free(sessions);
}

#include "source/live/relay.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	USUAL_TIMEOUT_MS = 10000,
	READ_SIZE = 256 << 10,
	READS_AT_ONCE = 16, /* so that a relay which never pauses cannot keep the caller */
	HIGHEST_CREDIBLE_VERSION = 999,
};

static const char port_hint[] = "is this the live port of lttng-relayd?";

void relay_close(struct relay *relay)
{
	if (relay_is_open(relay))
		close(relay->descriptor);
	relay->descriptor = -1;
	g_queue_clear_full(&relay->requests, g_free);
}

void relay_fail(struct relay *relay, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!relay->failure)
		relay->failure = diagnostic_new_valist(CHECK_RELAY_FAILED, relay->url.text, format,
						       arguments);
	va_end(arguments);
	relay_close(relay);
}

bool relay_init(struct relay *relay, const char *url, const tsdl_reader_options *options)
{
	*relay = (struct relay){
		.descriptor = -1,
		.timeout_us = 1000 * (int64_t)(options->relay_timeout_ms ? options->relay_timeout_ms
									 : USUAL_TIMEOUT_MS),
		.out = g_byte_array_new(),
		.in = g_byte_array_new(),
	};
	relay->failure = live_url_parse(&relay->url, url);
	if (!relay->failure && !options->allow_network)
		relay->failure = diagnostic_new(CHECK_BAD_ARGUMENT, url,
						"the options do not set `allow_network`");
	return !relay->failure;
}

void relay_clear(struct relay *relay)
{
	relay_close(relay);
	live_url_clear(&relay->url);
	diagnostic_free(relay->failure);
	g_byte_array_unref(relay->out);
	g_byte_array_unref(relay->in);
}

/* False if the time has come first. */
static bool wait_for(int descriptor, short events, int64_t until)
{
	for (int64_t left; (left = until - g_get_monotonic_time()) > 0;)
		if (poll(&(struct pollfd){ .fd = descriptor, .events = events }, 1,
			 (int)MIN(left / 1000 + 1, INT_MAX)) > 0)
			return true;
	return false;
}

/* Returns 0 or an errno value. */
static int connect_to(struct relay *relay, const struct addrinfo *address, int64_t until)
{
	int reason = 0;

	relay->descriptor =
		socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (relay->descriptor < 0)
		return errno;
	setsockopt(relay->descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (connect(relay->descriptor, address->ai_addr, address->ai_addrlen) != 0 &&
	    errno != EINPROGRESS)
		reason = errno;
	else if (!wait_for(relay->descriptor, POLLOUT, until))
		reason = ETIMEDOUT;
	else
		getsockopt(relay->descriptor, SOL_SOCKET, SO_ERROR, &reason,
			   &(socklen_t){ sizeof reason });
	if (reason)
		relay_close(relay);
	return reason;
}

/* The addresses of a name share the time, so that one which is silent leaves some to the next. */
static void open_socket(struct relay *relay)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	g_autofree char *port = g_strdup_printf("%u", relay->url.port);
	struct addrinfo *addresses;
	int count = 0, reason = getaddrinfo(relay->url.relay, port, &hints, &addresses);

	if (reason) {
		relay_fail(relay, "cannot find the relay '%s': %s", relay->url.relay,
			   gai_strerror(reason));
		return;
	}
	for (const struct addrinfo *each = addresses; each; each = each->ai_next)
		count++;
	for (const struct addrinfo *each = addresses; each && !relay_is_open(relay);
	     each = each->ai_next)
		reason =
			connect_to(relay, each, g_get_monotonic_time() + relay->timeout_us / count);
	freeaddrinfo(addresses);
	if (!reason)
		return;
	relay_fail(relay, "cannot connect to port %s of %s: %s; is lttng-relayd running there?",
		   port, relay->url.relay, g_strerror(reason));
	relay->failure->errno_value = reason;
}

bool relay_connect(struct relay *relay)
{
	open_socket(relay);
	relay_ask(relay, (struct request){ .command = COMMAND_CONNECT, .id = UINT64_MAX });
	relay_await(relay, INT64_MAX);
	return relay_is_open(relay);
}

static void agree_on_version(struct relay *relay, const struct reply *reply)
{
	if (!reply->major || MAX(reply->major, reply->minor) > HIGHEST_CREDIBLE_VERSION)
		relay_fail(relay, "what answers there is no LTTng relay; %s", port_hint);
	else if (reply->major != WIRE_MAJOR || reply->minor < WIRE_OLDEST_MINOR)
		relay_fail(relay,
			   "the relay is too %s: it speaks version %u.%u of the live protocol, and "
			   "2.4 or a later 2.x is needed",
			   reply->major > WIRE_MAJOR ? "new" : "old", reply->major, reply->minor);
	else
		relay->minor = MIN(reply->minor, WIRE_MINOR);
}

void relay_ask(struct relay *relay, struct request request)
{
	if (!relay_is_open(relay))
		return;
	g_queue_push_tail(&relay->requests, g_memdup2(&request, sizeof request));
	wire_write(relay->out, &request);
}

/* A failure shows in receiving, after the replies that came before it. */
void relay_send(struct relay *relay)
{
	if (!relay->out->len || !relay_is_open(relay))
		return;
	ssize_t count = send(relay->descriptor, relay->out->data, relay->out->len, MSG_NOSIGNAL);

	if (count <= 0)
		return;
	g_byte_array_remove_range(relay->out, 0, count);
	relay->deadline = g_get_monotonic_time() + relay->timeout_us;
}

/* Returns the size of the reply at `at`, or 0 if there is no whole one. */
static size_t handle_reply(struct relay *relay, size_t at, bool is_last)
{
	struct request request = *(struct request *)g_queue_peek_head(&relay->requests);
	struct reply reply;
	bool is_whole = wire_read(&reply, &request, relay->minor, relay->in->data + at,
				  relay->in->len - at);

	relay->needed = is_whole ? 0 : reply.size;
	if (is_whole)
		g_free(g_queue_pop_head(&relay->requests));
	if (reply.fault)
		relay_fail(relay, "the relay breaks the live protocol: %s", reply.fault);
	else if (is_whole && request.command == COMMAND_CONNECT)
		agree_on_version(relay, &reply);
	else if (is_whole || (is_last && request.command == COMMAND_PACKET && reply.data_size))
		relay->handle(relay, &request, &reply);
	reply_clear(&reply);
	return is_whole ? reply.size : 0;
}

static void handle_replies(struct relay *relay)
{
	size_t at = 0;

	while (relay_owes_replies(relay) && relay->in->len - at >= MAX(relay->needed, 1))
		at += handle_reply(relay, at, false);
	g_byte_array_remove_range(relay->in, 0, at);
}

/* `what` completes "the relay". */
static void lose_connection(struct relay *relay, const char *what)
{
	if (!relay->minor) {
		relay_fail(relay, "the relay %s, without a greeting; %s", what, port_hint);
		return;
	}
	if (relay->in->len)
		handle_reply(relay, 0, true);
	relay_fail(relay, "the relay %s%s", what,
		   relay->in->len ? ", in the middle of a reply" : "");
}

/*
 * Returns whether more may be waiting. The buffer grows with what comes, not with what is stated.
 */
static bool receive(struct relay *relay)
{
	guint held = relay->in->len;

	g_byte_array_set_size(relay->in, held + READ_SIZE);

	ssize_t count = recv(relay->descriptor, relay->in->data + held, READ_SIZE, 0);
	int reason = count < 0 ? errno : 0;
	int64_t now = g_get_monotonic_time();
	g_autofree char *what = NULL;

	g_byte_array_set_size(relay->in, held + MAX(count, 0));
	if (count > 0) {
		relay->deadline = now + relay->timeout_us;
		handle_replies(relay);
	} else if (!count || reason == ECONNRESET || reason == EPIPE) {
		what = g_strdup("has closed the connection");
	} else if (reason != EAGAIN && reason != EINTR) {
		what = g_strdup_printf("is out of reach (%s)", g_strerror(reason));
	} else if (now >= relay->deadline) {
		what = g_strdup_printf("has been silent for %" G_GINT64_FORMAT " ms",
				       relay->timeout_us / 1000);
	}
	if (what)
		lose_connection(relay, what);
	return count == READ_SIZE;
}

void relay_exchange(struct relay *relay)
{
	relay_send(relay);
	for (int i = 0; i < READS_AT_ONCE && relay_owes_replies(relay) && receive(relay); i++)
		continue;
	/* The relay holds back the next reply until the last is acknowledged, else 40 ms later. */
	if (relay_owes_replies(relay) && !relay->out->len)
		setsockopt(relay->descriptor, IPPROTO_TCP, TCP_QUICKACK, &(int){ 1 }, sizeof(int));
	relay_send(relay);
}

void relay_await(struct relay *relay, int64_t until)
{
	relay_send(relay);
	while (relay_owes_replies(relay) && g_get_monotonic_time() < until) {
		wait_for(relay->descriptor, POLLIN, MIN(relay->deadline, until));
		relay_exchange(relay);
	}
}

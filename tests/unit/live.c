/* The URLs of live sessions, and what a caller must allow. */
#include <criterion/criterion.h>
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <tsdl/tsdl.h>
#include <unistd.h>

#include "source/live/url.h"

static void expect_url(const char *text, const char *relay, unsigned port, const char *session)
{
	struct live_url url;

	cr_assert_null(live_url_parse(&url, text), "%s", text);
	cr_assert_str_eq(url.relay, relay);
	cr_assert_eq(url.port, port);
	cr_assert_eq(g_strcmp0(url.session, session), 0);
	cr_assert_eq(tsdl_url_get_kind(text), session ? TSDL_URL_SESSION : TSDL_URL_RELAY);
	live_url_clear(&url);
}

Test(live, urls)
{
	static const char *const invalid[] = {
		"net://",          "net://:1",        "net://a:",     "net://a:0",
		"net://a:65536",   "net://::1",       "net://[::1",   "net://[::1]x",
		"net://[]",        "net://a/b/c",     "net://a/host", "net://a/host/b",
		"net://a/host/b/", "net://a/host//c",
	};

	expect_url("net://relay.example", "relay.example", 5344, NULL);
	expect_url("net4://192.0.2.1:1/", "192.0.2.1", 1, NULL);
	expect_url("net6://[::1]/host/box/a%20b?", "::1", 5344, "a%20b?");
	expect_url("net://[fe80::1%eth0]:65535/host/box/demo/", "fe80::1%eth0", 65535, "demo");
	for (size_t i = 0; i < G_N_ELEMENTS(invalid); i++)
		cr_assert_eq(tsdl_url_get_kind(invalid[i]), TSDL_URL_INVALID, "%s", invalid[i]);
	cr_assert_eq(tsdl_url_get_kind("net:/a"), TSDL_URL_NONE);
}

static bool becomes_readable(int descriptor, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = descriptor, .events = POLLIN }, 1, timeout_ms) > 0;
}

Test(live, no_socket_without_permission)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	tsdl_reader_options options = { .size = sizeof options, .relay_timeout_ms = 100 };
	tsdl_error *error = NULL;

	cr_assert_eq(bind(listener, (struct sockaddr *)&address, size), 0);
	cr_assert_eq(listen(listener, 1), 0);
	cr_assert_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);

	g_autofree char *url =
		g_strdup_printf("net://127.0.0.1:%d/host/a/b", ntohs(address.sin_port));

	cr_assert_null(tsdl_reader_open(url, NULL, &error));
	cr_assert_eq(tsdl_error_errno(error), ENOENT);
	tsdl_error_free(error);
	cr_assert_null(tsdl_sessions_list(url, &options, NULL));
	cr_assert_not(becomes_readable(listener, 0));
	options.allow_network = true;
	cr_assert_null(tsdl_reader_open(url, &options, NULL));
	cr_assert(becomes_readable(listener, 0));
	close(listener);
}

Test(live, the_descriptor_tells_of_a_pipe_and_of_the_stop)
{
	tsdl_reader_options options = { .size = sizeof options,
					.metadata_path = SOURCE_DIR "/testdata/lttng/metadata" };
	int ends[2];

	cr_assert_eq(pipe(ends), 0);

	g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[0]);
	tsdl_reader *reader = tsdl_reader_open(path, &options, NULL);
	int descriptor = tsdl_reader_descriptor(reader, NULL);

	cr_assert(becomes_readable(descriptor, 10000));
	cr_assert_eq(tsdl_reader_step(reader)->kind, TSDL_STEP_AGAIN);
	cr_assert_not(becomes_readable(descriptor, 0));
	cr_assert_eq(write(ends[1], "\xC1", 1), 1);
	cr_assert(becomes_readable(descriptor, 10000));
	cr_assert_eq(tsdl_reader_step(reader)->kind, TSDL_STEP_AGAIN);
	cr_assert_not(becomes_readable(descriptor, 0));
	tsdl_reader_stop_following(reader);
	cr_assert(becomes_readable(descriptor, 10000));
	tsdl_reader_free(reader);
	close(ends[0]);
	close(ends[1]);
}

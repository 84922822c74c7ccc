/* A reply reads the same however it arrives, and a URL is taken or explained. */
#include "source/live/url.h"
#include "source/live/wire.h"
#include "tests/fuzz/fuzz.h"

static void check_names(const GArray *records)
{
	for (guint i = 0; i < records->len; i++) {
		const struct stream_record *record =
			&g_array_index(records, struct stream_record, i);
		g_autofree char *path =
			g_strconcat("/", record->path, "/", record->name, "/", NULL);

		g_assert_null(strstr(path, "/../"));
		g_assert_null(strstr(path, "//"));
		g_assert_null(strchr(record->name, '/'));
	}
}

/* On a copy of exactly that size, so that the sanitizer sees any read beyond it. */
static bool read_part(struct reply *reply, const struct request *request, uint32_t minor,
		      const uint8_t *bytes, size_t size)
{
	g_autofree uint8_t *copy = g_memdup2(bytes, size);
	bool is_whole = wire_read(reply, request, minor, copy, size);

	g_assert_true(is_whole ? reply->size <= size : reply->fault || reply->size > size);
	g_assert_cmpuint(reply->data_size, <=, size);
	g_assert_cmpuint(reply->size, <=, LARGEST_LIVE_PACKET);
	if (is_whole && reply->records && request->command != COMMAND_LIST_SESSIONS)
		check_names(reply->records);
	return is_whole;
}

static void check_url(const uint8_t *bytes, size_t size)
{
	g_autofree char *rest = g_strndup((const char *)bytes, size);
	g_autofree char *text = g_strconcat("net://", rest, NULL);
	struct live_url url;
	g_autoptr(tsdl_diagnostic) fault = live_url_parse(&url, text);

	if (fault)
		check_diagnostic(fault);
	else
		g_assert_true(*url.relay && url.port && g_str_has_prefix(text, url.origin));
	live_url_clear(&url);
}

void fuzz_relay(const uint8_t *bytes, size_t size)
{
	if (size < 2)
		return;
	struct request request = { .command = COMMAND_CONNECT + bytes[0] % COMMAND_CREATE_VIEWER,
				   .length = 4096 };
	uint32_t minor = bytes[1] % (WIRE_MINOR + 1);
	struct reply whole, part = { 0 };

	bytes += 2;
	size -= 2;
	check_url(bytes, size);

	bool is_whole = read_part(&whole, &request, minor, bytes, size), is_done = false;

	while (!is_done && !part.fault && part.size <= size) {
		reply_clear(&part);
		is_done = read_part(&part, &request, minor, bytes, part.size);
	}
	g_assert_true(is_done == is_whole);
	g_assert_true(!is_whole || part.size == whole.size);
	reply_clear(&part);
	reply_clear(&whole);
}

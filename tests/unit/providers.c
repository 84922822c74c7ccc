/* The provider interface as a network source uses it: feeds that come and go, and promises. */
#include <criterion/criterion.h>
#include <errno.h>
#include <glib/gstdio.h>

#include "reader/reader.h"

#define METADATA                                                                                   \
	"/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; }; clock { name = c; };"     \
	"typealias integer { size = 8; } := u8;"                                                   \
	"stream { event.header := struct { u8 id;"                                                 \
	"integer { size = 8; map = clock.c.value; } timestamp; }; };"                              \
	"event { name = first; id = 1; };"
#define MORE_METADATA "event { name = second; id = 2; };"

struct scripted_feed {
	struct feed feed;
	GString *bytes;
	bool has_ended;
};

struct script {
	struct provider provider;
	char *folder;
	tsdl_reader *reader;
	tsdl_trace *trace;
	struct scripted_feed feeds[3];
	bool has_ended;
};

static struct script script;

static ssize_t read_script(struct feed *feed, void *bytes, size_t size, G_GNUC_UNUSED int wait_ms)
{
	struct scripted_feed *own = (struct scripted_feed *)feed;

	size = MIN(size, own->bytes->len);
	memcpy(bytes, own->bytes->str, size);
	g_string_erase(own->bytes, 0, (gssize)size);
	errno = EAGAIN;
	return size || own->has_ended ? (ssize_t)size : -1;
}

static void poll_script(struct provider *provider, G_GNUC_UNUSED bool is_last)
{
	provider->may_add = !script.has_ended;
}

static void free_script(G_GNUC_UNUSED struct provider *provider)
{
	for (size_t i = 0; i < G_N_ELEMENTS(script.feeds); i++)
		if (script.feeds[i].bytes)
			g_string_free(script.feeds[i].bytes, TRUE);
}

static void offer_metadata(const char *text)
{
	struct intake *intake = script.provider.intake;
	tsdl_metadata *metadata = tsdl_metadata_parse(text, strlen(text), NULL, NULL, NULL);

	cr_assert(metadata);
	script.trace = intake->add_trace(intake, metadata, script.trace, ".", "relay");
}

static struct scripted_feed *offer_feed(size_t index, const char *bytes)
{
	struct scripted_feed *own = &script.feeds[index];
	struct source_file *file = source_file_new("relay/stream", ".", &(struct stat){ 0 });

	own->feed = (struct feed){ .read = read_script, .descriptor = -1, .gives_promises = true };
	own->bytes = g_string_new(bytes);
	file->feed = &own->feed;
	file->provider = &script.provider;
	file->trace = script.trace;
	script.provider.intake->add_file(script.provider.intake, file);
	return own;
}

/* The script takes the place of the provider of an empty folder. */
static void start(void)
{
	tsdl_reader_options options = { .size = sizeof options, .follow = true, .idle_ms = 600000 };

	script = (struct script){ .folder = g_dir_make_tmp(NULL, NULL) };
	script.reader = tsdl_reader_open(script.folder, &options, NULL);
	script.provider = (struct provider){ .poll = poll_script,
					     .free = free_script,
					     .intake = &script.reader->catalog.intake,
					     .may_add = true,
					     .descriptor = -1,
					     .due = NEVER };
	g_ptr_array_set_size(script.reader->catalog.providers, 0);
	g_ptr_array_add(script.reader->catalog.providers, &script.provider);
	offer_metadata(METADATA);
}

static void finish(void)
{
	tsdl_reader_free(script.reader);
	g_rmdir(script.folder);
	g_free(script.folder);
}

static void expect_times(const char *wanted, tsdl_step_kind last_kind)
{
	g_autoptr(GString) times = g_string_new(NULL);
	const tsdl_step *step;
	int64_t ns;

	while ((step = tsdl_reader_step(script.reader))->kind != TSDL_STEP_AGAIN &&
	       step->kind != TSDL_STEP_END) {
		cr_assert_null(step->diagnostic);
		if (step->kind == TSDL_STEP_EVENT && tsdl_event_time(step->event, &ns))
			g_string_append_printf(times, "%d", (int)ns);
	}
	cr_assert_str_eq(times->str, wanted);
	cr_assert_eq(step->kind, last_kind);
}

TestSuite(providers, .init = start, .fini = finish);

Test(providers, events_wait_for_promises_and_ends)
{
	struct scripted_feed *busy = offer_feed(0, "\1\2\1\4\1\6\1\11"), *quiet = offer_feed(1, "");

	expect_times("", TSDL_STEP_AGAIN);
	quiet->feed.has_promise = true;
	quiet->feed.promise = 4;
	expect_times("24", TSDL_STEP_AGAIN);
	g_string_append(quiet->bytes, "\1\5");
	expect_times("5", TSDL_STEP_AGAIN);
	offer_feed(2, "\1\7")->has_ended = true;
	quiet->has_ended = true;
	expect_times("679", TSDL_STEP_AGAIN);
	busy->has_ended = true;
	expect_times("", TSDL_STEP_AGAIN);
	script.has_ended = true;
	expect_times("", TSDL_STEP_END);
}

Test(providers, metadata_grows_under_an_open_stream)
{
	const tsdl_event_class *first = tsdl_reader_event_class(script.reader, 0);
	const tsdl_metadata *lent = tsdl_trace_metadata(script.trace);

	offer_feed(0, "\1\1\2\2\1\3");
	expect_times("1", TSDL_STEP_AGAIN);
	offer_metadata(METADATA MORE_METADATA);
	expect_times("23", TSDL_STEP_AGAIN);
	cr_assert_eq(tsdl_reader_trace_count(script.reader), 1);
	cr_assert_eq(tsdl_metadata_event_class(tsdl_trace_metadata(script.trace), 0), first);
	cr_assert_eq(tsdl_metadata_event_class_count(lent), 1);
}

Test(providers, old_generations_do_not_pile_up)
{
	g_autoptr(GString) text = g_string_new(METADATA);
	size_t held = 0;

	for (int id = 2; id < 200; id++) {
		g_string_append_printf(text, "event { name = e%d; id = %d; };", id, id);
		offer_metadata(text->str);
	}
	for (const tsdl_metadata *each = script.trace->metadata; each; each = each->previous)
		held += each->source.length;
	cr_assert_lt(held, 2 * text->len);
	cr_assert_str_eq(tsdl_event_class_name(tsdl_reader_event_class(script.reader, 99)), "e100");
}

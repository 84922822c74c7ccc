/* tsdl write */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/cli.h"
#include "tools/cli/interruption.h"
#include "tools/cli/open_metadata.h"

enum {
	READ_BYTES = 64 << 10,
	LONGEST_LINE = 1 << 30,
	MOST_SHOWN_LINES = 20,
	WAIT_MS = 200
};

struct write_options {
	char *metadata, *output, *packet_size;
	gboolean is_strict;
};

struct writing {
	tsdl_trace_writer *writer;
	const char *name; /* of the input */
	bool is_strict;
	uint64_t line_count, bad_count;
	bool has_stopped; /* nothing is to be published */
};

static void take_line(struct writing *writing, const char *line, size_t length)
{
	tsdl_error *error = NULL;

	if (tsdl_trace_writer_append_json(writing->writer, line, length, writing->name,
					  ++writing->line_count, &error))
		return;
	writing->has_stopped = writing->is_strict || length > LONGEST_LINE ||
			       tsdl_error_get_code(error) == TSDL_ERROR_WRITE;
	if (++writing->bad_count <= MOST_SHOWN_LINES || writing->has_stopped)
		report_error(error);
	else
		tsdl_error_free(error);
}

/* Takes the whole lines out of `held`, whose first `known` bytes end none. */
static void take_lines(struct writing *writing, GString *held, size_t known)
{
	const char *start = held->str, *last = held->str + held->len;

	for (const char *end = start + known;
	     !writing->has_stopped && (end = memchr(end, '\n', last - end)); start = ++end)
		take_line(writing, start, end - start);
	g_string_erase(held, 0, start - held->str);
}

static void fail_reading(struct writing *writing)
{
	fprintf(stderr, "%s: error: cannot read: %s [read-failed]\n", writing->name,
		g_strerror(errno));
	writing->has_stopped = true;
}

static void take_input(struct writing *writing, int descriptor)
{
	g_autoptr(GString) held = g_string_new(NULL);

	while (!writing->has_stopped && !is_interrupted() && held->len <= LONGEST_LINE) {
		size_t known = held->len;

		if (poll(&(struct pollfd){ .fd = descriptor, .events = POLLIN }, 1, WAIT_MS) <= 0)
			continue;
		g_string_set_size(held, known + READ_BYTES);

		ssize_t count = read(descriptor, held->str + known, READ_BYTES);

		if (count < 0 && errno != EINTR && errno != EAGAIN)
			fail_reading(writing);
		g_string_truncate(held, known + MAX(count, 0));
		if (!count)
			break;
		take_lines(writing, held, known);
	}
	writing->has_stopped |= is_interrupted();
	if (!writing->has_stopped && held->len)
		take_line(writing, held->str, held->len);
}

static enum status write_events(struct writing *writing, const char *path)
{
	int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : STDIN_FILENO;
	tsdl_error *error = NULL;

	if (descriptor < 0)
		fail_reading(writing);
	else
		take_input(writing, descriptor);
	if (path && descriptor >= 0)
		close(descriptor);
	if (writing->has_stopped) {
		tsdl_trace_writer_discard(writing->writer);
		return STATUS_FAILED;
	}
	if (writing->bad_count > MOST_SHOWN_LINES)
		fprintf(stderr, "%s: error: %" PRIu64 " more lines were left out [bad-value]\n",
			writing->name, writing->bad_count - MOST_SHOWN_LINES);
	if (!tsdl_trace_writer_close(writing->writer, &error))
		return report_error(error);
	return writing->bad_count ? STATUS_FAILED : STATUS_OK;
}

static enum status write_trace(const struct write_options *options, int argc, char **argv)
{
	const char *path = argc > 1 && strcmp(argv[1], "-") != 0 ? argv[1] : NULL;
	tsdl_trace_writer_options settings = { .size = sizeof settings };
	tsdl_error *error = NULL;
	guint64 packet_bytes = 0;

	if (!options->metadata || !options->output || strcmp(options->output, "-") == 0)
		return usage_error("write needs --metadata FILE and -o DIR");
	if (argc > 2)
		return usage_error("write takes one file of events");
	if (!path && strcmp(options->metadata, "-") == 0)
		return usage_error("standard input can be read only once");
	if (options->packet_size && !g_ascii_string_to_unsigned(options->packet_size, 10, 1,
								LONGEST_LINE, &packet_bytes, NULL))
		return usage_error("--packet-size takes a number of bytes from 1 to %d, not '%s'",
				   LONGEST_LINE, options->packet_size);
	settings.packet_bytes = packet_bytes;

	tsdl_metadata *metadata = open_metadata(options->metadata, NULL);

	if (!metadata)
		return STATUS_FAILED;
	defer_interruption();

	struct writing writing = {
		.writer = tsdl_trace_writer_open(options->output, metadata, &settings, &error),
		.name = path ? path : "<stdin>",
		.is_strict = options->is_strict,
	};

	tsdl_metadata_unref(metadata);
	return writing.writer ? write_events(&writing, path) : report_error_or_misuse(error);
}

enum status command_write(int argc, char **argv)
{
	struct write_options options = { 0 };
	const GOptionEntry entries[] = {
		{ "metadata", 0, 0, G_OPTION_ARG_FILENAME, &options.metadata,
		  "Describes the trace: a metadata file, or a trace's folder", "FILE" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
		  "The folder to write, which must be missing or empty", "DIR" },
		{ "packet-size", 0, 0, G_OPTION_ARG_FILENAME, &options.packet_size,
		  "Close a packet before it exceeds this (default: 262144)", "BYTES" },
		{ "strict", 0, 0, G_OPTION_ARG_NONE, &options.is_strict,
		  "End at the first bad line, and write nothing", NULL },
		{ 0 },
	};
	enum status status = STATUS_USAGE;

	if (parse_options(&argc, &argv, "[EVENTS]",
			  "Turns JSON Lines, from EVENTS or standard input, into a trace.", entries,
			  NULL))
		status = write_trace(&options, argc, argv);
	free_options(entries);
	resume_interruption();
	return status;
}

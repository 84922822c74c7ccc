#include "tools/cli/reading.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <tsdl/symbols.h>
#include <unistd.h>

enum {
	PROGRESS_DELAY_US = 500000,
	PROGRESS_PERIOD_US = 100000,
	BAR_WIDTH = 30
};

/* For the signal handler. */
static tsdl_reader *followed_reader;

void reading_init(struct reading *reading)
{
	const GOptionEntry entries[] = {
		OPTION_HEADING("Selection:"),
		{ "event", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->events,
		  "Keep events with such a name; repeatable", "GLOB" },
		{ "exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->excluded,
		  "Leave out events with such a name; repeatable", "GLOB" },
		{ "where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->filters,
		  "Keep events for which this is true, as in 'ret < 0 && $tid == 7'; repeatable",
		  "EXPR" },
		{ "begin", 'b', 0, G_OPTION_ARG_FILENAME, &reading->begin,
		  "Skip earlier events: [YYYY-MM-DD ]hh:mm[:ss[.n]], seconds[.n] or 123ns",
		  "TIME" },
		{ "end", 'e', 0, G_OPTION_ARG_FILENAME, &reading->end, "Skip later events",
		  "TIME" },
		{ "timerange", 't', 0, G_OPTION_ARG_FILENAME, &reading->timerange, "Both at once",
		  "BEGIN,END" },
		{ "stream-intersection", 0, 0, G_OPTION_ARG_NONE, &reading->intersects,
		  "Keep the time in which all streams of a trace are active", NULL },
		{ "limit", 0, 0, G_OPTION_ARG_FILENAME, &reading->limit, "End after N events",
		  "N" },
		OPTION_HEADING("Input:"),
		{ "metadata", 0, 0, G_OPTION_ARG_FILENAME, &reading->metadata,
		  "Describes bare stream files or - (standard input), or overrides a trace's own",
		  "FILE" },
		{ "resync", 0, 0, G_OPTION_ARG_NONE, &reading->resyncs,
		  "In a capture without packets, skip the bytes that are no events", NULL },
		{ "strict", 0, 0, G_OPTION_ARG_NONE, &reading->is_strict,
		  "End at the first warning or error", NULL },
		{ "jobs", 'j', 0, G_OPTION_ARG_FILENAME, &reading->jobs,
		  "Threads to use (default: the processors available)", "N" },
		OPTION_HEADING("Clocks:"),
		{ "clock-gmt", 0, 0, G_OPTION_ARG_NONE, &reading->is_utc,
		  "Times are in UTC, not local", NULL },
		{ "time-origin", 0, 0, G_OPTION_ARG_FILENAME, &reading->time_origin,
		  "Count times from the first event or from TIME", "first|TIME" },
		{ "clock-offset", 0, 0, G_OPTION_ARG_FILENAME, &reading->offset_seconds,
		  "Add seconds to every time", "SECONDS" },
		{ "clock-offset-ns", 0, 0, G_OPTION_ARG_FILENAME, &reading->offset_ns,
		  "Add nanoseconds to every time", "NS" },
		{ "trace-offset", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->trace_offsets,
		  "Add nanoseconds to the times of the traces at or below PATH; repeatable",
		  "PATH=NS" },
		{ "clock-force-correlate", 0, 0, G_OPTION_ARG_NONE, &reading->forces_correlation,
		  "Merge clocks without a common origin silently", NULL },
		OPTION_HEADING("Symbols:"),
		{ "debug-info", 0, 0, G_OPTION_ARG_NONE, &reading->adds_debug_info,
		  "Add the binary, function and source line of LTTng-UST's ip", NULL },
		{ "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->symbols,
		  "Also name functions, call sites, call stacks and such fields; repeatable",
		  "[GLOB]" },
		{ "elf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->elf_files,
		  "As --symbols, for firmware or a kernel with this binary; repeatable", "FILE" },
		{ "debug-info-dir", 0, 0, G_OPTION_ARG_FILENAME, &reading->debug_dir,
		  "Where separate debug files are (default: /usr/lib/debug)", "DIR" },
		{ "debug-info-target-prefix", 0, 0, G_OPTION_ARG_FILENAME, &reading->target_prefix,
		  "Where the traced system's root is", "DIR" },
		{ "debug-info-full-path", 0, 0, G_OPTION_ARG_NONE, &reading->shows_full_paths,
		  "Show whole paths of binaries and sources", NULL },
		OPTION_HEADING("Traces that are still being recorded:"),
		{ "follow", 0, 0, G_OPTION_ARG_NONE, &reading->follows,
		  "Wait for what the tracer adds, until interrupted", NULL },
		{ "idle-ms", 0, 0, G_OPTION_ARG_FILENAME, &reading->idle_ms,
		  "With --follow: how long an idle stream holds up the others (default: 1000)",
		  "MS" },
		{ "from-start", 0, 0, G_OPTION_ARG_NONE, &reading->from_start,
		  "Of a live session, also take what the relay has already", NULL },
		{ "wait", 0, 0, G_OPTION_ARG_NONE, &reading->waits,
		  "Wait for a live session that does not exist yet", NULL },
		{ "relay-timeout-ms", 0, 0, G_OPTION_ARG_FILENAME, &reading->relay_timeout_ms,
		  "How long a relay may be silent (default: 10000)", "MS" },
		{ 0 },
	};

	*reading = (struct reading){ .entries = g_memdup2(entries, sizeof entries) };
}

void reading_hide_progress(struct reading *reading)
{
	g_mutex_lock(&reading->terminal);
	if (reading->drawn)
		fputs("\r\033[K", stderr);
	reading->drawn = 0;
	g_mutex_unlock(&reading->terminal);
}

static void show_progress(void *data, uint64_t done, uint64_t total)
{
	struct reading *reading = data;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->terminal);
	int64_t now = g_get_monotonic_time();

	if (now - reading->started < PROGRESS_DELAY_US || now - reading->drawn < PROGRESS_PERIOD_US)
		return;
	double share = total ? (double)done / (double)total : 0;
	g_autofree char *bar = g_strnfill((gsize)(share * BAR_WIDTH), '#');

	reading->drawn = now;
	if (total)
		fprintf(stderr, "\r[%-*s] %3d%% of %.0f MB\033[K", BAR_WIDTH, bar,
			(int)(100 * share), (double)total / 1e6);
	else
		fprintf(stderr, "\r%.0f MB\033[K", (double)done / 1e6);
}

void reading_observe(void *data, const tsdl_diagnostic *diagnostic)
{
	struct reading *reading = data;

	reading_hide_progress(reading);
	reading->has_failed |= tsdl_diagnostic_severity(diagnostic) == TSDL_SEVERITY_ERROR;
	report_diagnostic(diagnostic);
}

/* An absent option keeps `*value`. */
static bool parse_number(const char *option, const char *text, gint64 least, gint64 most,
			 gint64 *value)
{
	if (!text || g_ascii_string_to_signed(text, 10, least, most, value, NULL))
		return true;
	usage_error("%s takes a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
		    ", not '%s'",
		    option, least, most, text);
	return false;
}

/* Cuts each of the texts at its last '='. NULL after a message. */
static GArray *parse_trace_offsets(char **texts)
{
	g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(tsdl_trace_offset));

	for (char **text = texts; text && *text; text++) {
		char *sign = strrchr(*text, '=');
		gint64 ns;

		if (!sign || sign == *text ||
		    !g_ascii_string_to_signed(sign + 1, 10, INT64_MIN, INT64_MAX, &ns, NULL)) {
			usage_error("--trace-offset takes PATH=NS, with a whole number of "
				    "nanoseconds, not '%s'",
				    *text);
			return NULL;
		}
		*sign = '\0';
		g_array_append_vals(offsets, &(tsdl_trace_offset){ *text, ns }, 1);
	}
	return g_steal_pointer(&offsets);
}

static bool check_time(const char *option, const char *text)
{
	tsdl_parsed_time time;

	if (!text || tsdl_reader_parse_time(NULL, text, false, &time, NULL))
		return true;
	usage_error("%s takes %s[YYYY-MM-DD ]hh:mm[:ss[.nnnnnnnnn]], seconds[.nnnnnnnnn] or "
		    "nanoseconds as in 123ns, not '%s'",
		    option, strcmp(option, "--time-origin") == 0 ? "'first', " : "", text);
	return false;
}

static bool split_timerange(struct reading *reading)
{
	const char *text = reading->timerange;

	if (!text)
		return true;
	bool has_brackets = *text == '[' && g_str_has_suffix(text, "]");
	g_autofree char *inner =
		g_strndup(text + has_brackets, strlen(text) - (has_brackets ? 2 : 0));
	g_auto(GStrv) parts = g_strsplit(inner, ",", -1);

	if (reading->begin || reading->end || g_strv_length(parts) != 2) {
		usage_error("--timerange takes BEGIN,END, and excludes --begin and --end");
		return false;
	}
	reading->begin = g_strdup(g_strstrip(parts[0]));
	reading->end = g_strdup(g_strstrip(parts[1]));
	return true;
}

bool reading_relay_timeout(const struct reading *reading, uint32_t *ms)
{
	gint64 value = 0;
	bool is_valid =
		parse_number("--relay-timeout-ms", reading->relay_timeout_ms, 1, INT32_MAX, &value);

	*ms = (uint32_t)value;
	return is_valid;
}

static bool has_url(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (tsdl_url_get_kind(argv[i]) != TSDL_URL_NONE)
			return true;
	return false;
}

static bool check_operands(const struct reading *reading, int argc, char **argv)
{
	int inputs = g_strcmp0(reading->metadata, "-") == 0;

	for (int i = 1; i < argc; i++)
		inputs += strcmp(argv[i], "-") == 0;
	if (argc < 2)
		usage_error("no trace given");
	else if (inputs > 1)
		usage_error("standard input can be read only once");
	else if (reading->idle_ms && !reading->follows)
		usage_error("--idle-ms needs --follow");
	else if ((reading->from_start || reading->waits || reading->relay_timeout_ms) &&
		 !has_url(argc, argv))
		usage_error("--from-start, --wait and --relay-timeout-ms need a live session: "
			    "net://RELAY/host/HOST/SESSION");
	else if (inputs && !reading->metadata)
		usage_error("a stream on standard input needs --metadata FILE");
	else
		return true;
	return false;
}

/* The time that an argument names, counted from `origin` as printed times are. */
static bool time_of(const struct reading *reading, const char *text, int64_t origin, int64_t *ns)
{
	tsdl_parsed_time time;
	tsdl_error *error = NULL;

	if (!tsdl_reader_parse_time(reading->reader, text, reading->is_utc, &time, &error)) {
		usage_error("%s", tsdl_diagnostic_message(
					  tsdl_diagnostics_at(tsdl_error_diagnostics(error), 0)));
		tsdl_error_free(error);
		return false;
	}
	if (time.ns != time.other_ns)
		fprintf(stderr,
			"tsdl: warning: '%s' is ambiguous, because the clocks went back then; it "
			"is "
			"taken as %" G_GINT64_FORMAT "ns, and the other is %" G_GINT64_FORMAT
			"ns\n",
			text, time.ns, time.other_ns);
	if (!__builtin_sub_overflow(time.ns, time.is_calendar ? origin : 0, ns))
		return true;
	usage_error("'%s' is beyond the times that a trace can have", text);
	return false;
}

static enum status select_times(struct reading *reading)
{
	int64_t origin = 0, begin = INT64_MIN, end = INT64_MAX;
	tsdl_error *error = NULL;

	if (g_strcmp0(reading->time_origin, "first") == 0)
		tsdl_reader_first_time(reading->reader, &origin);
	else if (reading->time_origin && !time_of(reading, reading->time_origin, 0, &origin))
		return STATUS_USAGE;
	if ((reading->begin && !time_of(reading, reading->begin, origin, &begin)) ||
	    (reading->end && !time_of(reading, reading->end, origin, &end)))
		return STATUS_USAGE;
	if (begin > end)
		return usage_error("the begin time '%s' is after the end time '%s'", reading->begin,
				   reading->end);
	tsdl_reader_set_time_origin(reading->reader, origin);
	if (((reading->begin || reading->end) &&
	     !tsdl_reader_select_times(reading->reader, begin, end, &error)) ||
	    (reading->intersects && !tsdl_reader_select_intersection(reading->reader, &error)))
		return report_error(error);
	return STATUS_OK;
}

static bool is_existing_file(const char *path)
{
	return path && strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool refuse_output(const char *path)
{
	usage_error("-o would overwrite '%s', which is read as part of the trace", path);
	return true;
}

static bool resolve_symbols(const struct reading *reading, tsdl_error **error)
{
	g_autoptr(GPtrArray) fields = g_ptr_array_new();

	if (!reading->adds_debug_info && !reading->debug_dir && !reading->target_prefix &&
	    !reading->shows_full_paths && !reading->symbols && !reading->elf_files)
		return true;
	for (char **glob = reading->symbols; glob && *glob; glob++)
		if (**glob)
			g_ptr_array_add(fields, *glob);
	g_ptr_array_add(fields, NULL);

	tsdl_symbol_options options = {
		.size = sizeof options,
		.debug_dir = reading->debug_dir,
		.target_prefix = reading->target_prefix,
		.fields = (const char *const *)fields->pdata,
		.elf_files = (const char *const *)reading->elf_files,
		.payloads = reading->symbols != NULL,
		.full_path = reading->shows_full_paths,
	};

	return tsdl_reader_resolve_symbols(reading->reader, &options, error);
}

static enum status select_events(struct reading *reading)
{
	tsdl_error *error = NULL;

	if (!resolve_symbols(reading, &error))
		return report_error(error);
	for (char **glob = reading->events; glob && *glob; glob++)
		tsdl_reader_select_events(reading->reader, *glob);
	for (char **glob = reading->excluded; glob && *glob; glob++)
		tsdl_reader_exclude_events(reading->reader, *glob);
	for (char **filter = reading->filters; filter && *filter; filter++) {
		if (!tsdl_reader_select_where(reading->reader, *filter, &error)) {
			report_error(error);
			return STATUS_USAGE;
		}
	}
	return STATUS_OK;
}

/* If so, it has given a usage message. `path` may be NULL. */
static bool output_replaces_input(const tsdl_reader *reader, const char *path)
{
	return is_existing_file(path) && tsdl_reader_has_input(reader, path) && refuse_output(path);
}

bool output_replaces_trace(const char *input, const char *path)
{
	if (!is_existing_file(path))
		return false;
	if (is_same_file(path, strcmp(input, "-") == 0 ? "/dev/stdin" : input))
		return refuse_output(path);
	g_autofree char *name = g_path_get_basename(input);

	if (!g_file_test(input, G_FILE_TEST_IS_DIR) && strcmp(name, "metadata") != 0)
		return false;
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *beside = g_build_filename(folder, "metadata", NULL);
	tsdl_reader *reader = tsdl_reader_open(input, NULL, NULL);
	/* Without a reader, nothing tells which of the folder's files are streams. */
	bool replaces = reader ? tsdl_reader_has_input(reader, path)
			       : is_same_file(folder, input) || is_same_file(beside, input);

	tsdl_reader_free(reader);
	return replaces && refuse_output(path);
}

static void stop_following(G_GNUC_UNUSED int number)
{
	if (followed_reader)
		tsdl_reader_stop_following(followed_reader);
}

/* The first interrupt ends the output in order; a second one ends the process. */
static void stop_on_signals(tsdl_reader *reader)
{
	struct sigaction action = { .sa_handler = stop_following,
				    .sa_flags = SA_RESETHAND | SA_RESTART };

	followed_reader = reader;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

enum status reading_open(struct reading *reading, int argc, char **argv, const char *output_path)
{
	const gint64 most_seconds = INT64_MAX / 1000000000;
	gint64 limit = -1, jobs = 0, idle_ms = 0, seconds = 0, ns = 0;
	uint32_t relay_timeout_ms;
	tsdl_error *error = NULL;

	if (!check_operands(reading, argc, argv) ||
	    !reading_relay_timeout(reading, &relay_timeout_ms) || !split_timerange(reading) ||
	    !check_time("--begin", reading->begin) || !check_time("--end", reading->end) ||
	    (g_strcmp0(reading->time_origin, "first") != 0 &&
	     !check_time("--time-origin", reading->time_origin)) ||
	    !parse_number("--limit", reading->limit, 0, INT64_MAX, &limit) ||
	    !parse_number("--jobs", reading->jobs, 1, 65536, &jobs) ||
	    !parse_number("--idle-ms", reading->idle_ms, 1, INT32_MAX, &idle_ms) ||
	    !parse_number("--clock-offset", reading->offset_seconds, -most_seconds, most_seconds,
			  &seconds) ||
	    !parse_number("--clock-offset-ns", reading->offset_ns, INT64_MIN, INT64_MAX, &ns))
		return STATUS_USAGE;
	if (__builtin_add_overflow(seconds * 1000000000, ns, &ns))
		return usage_error("the clock offset is beyond 64 signed bits of nanoseconds");

	g_autoptr(GArray) offsets = parse_trace_offsets(reading->trace_offsets);

	if (!offsets)
		return STATUS_USAGE;
	tsdl_reader_options options = {
		.size = sizeof options,
		.metadata_path = reading->metadata,
		.clock_offset_ns = ns,
		.trace_offsets = (const tsdl_trace_offset *)(void *)offsets->data,
		.trace_offset_count = offsets->len,
		.idle_ms = (uint32_t)idle_ms,
		.strict = reading->is_strict,
		.follow = reading->follows,
		.force_correlate = reading->forces_correlation,
		.file_order = reading->keeps_file_order,
		.allow_network = true,
		.from_start = reading->from_start,
		.wait_for_session = reading->waits,
		.relay_timeout_ms = relay_timeout_ms,
	};

	reading->follows |= has_url(argc, argv);
	reading->reader =
		tsdl_reader_open_many((const char *const *)argv + 1, argc - 1, &options, &error);
	if (!reading->reader) {
		bool is_misuse = offsets->len && tsdl_error_get_code(error) == TSDL_ERROR_ARGUMENT;

		report_error(error);
		return is_misuse ? STATUS_USAGE : STATUS_FAILED;
	}
	if (output_replaces_input(reading->reader, output_path))
		return STATUS_USAGE;
	if (reading->follows)
		stop_on_signals(reading->reader);
	tsdl_reader_on_diagnostic(reading->reader, reading_observe, reading);
	reading->started = g_get_monotonic_time();
	if (isatty(STDERR_FILENO) &&
	    (!isatty(STDOUT_FILENO) || (output_path && strcmp(output_path, "-") != 0)) &&
	    !reading->follows)
		tsdl_reader_on_progress(reading->reader, show_progress, reading);
	tsdl_reader_set_resync(reading->reader, reading->resyncs);
	tsdl_reader_set_jobs(reading->reader, (unsigned)jobs);
	if (limit >= 0)
		tsdl_reader_set_limit(reading->reader, limit);

	enum status status = select_times(reading);

	return status == STATUS_OK ? select_events(reading) : status;
}

enum status reading_close(struct reading *reading, enum status status)
{
	reading_hide_progress(reading);
	followed_reader = NULL;
	tsdl_reader_free(reading->reader);
	free_options(reading->entries);
	g_free(reading->entries);
	g_mutex_clear(&reading->terminal);
	return status == STATUS_OK && reading->has_failed ? STATUS_FAILED : status;
}

#include "source/event_log.h"

#include "source/cpel.h"
#include "source/csel.h"

enum {
	SNIFF_SIZE = 512,
	GIST_RECORD_SIZE = 20
};

static void open_input(struct log_input *input, const struct source_file *file, size_t read_size,
		       tsdl_diagnostics *findings)
{
	*input = (struct log_input){ .file = file, .pool.capacity = 1, .findings = findings };
	file_window_init(&input->window, &input->pool, read_size);
	file_window_aim(&input->window, file, file->size);
}

static bool starts_with(struct log_input *input, const char *signature, size_t size)
{
	const uint8_t *start = log_input_read(input, 0, size);

	return start && memcmp(start, signature, size) == 0;
}

static enum event_log_kind sniff(struct log_input *input)
{
	static const char elog_signature[] = "\0\0\0\7elog v0";

	if (starts_with(input, elog_signature, sizeof elog_signature - 1))
		return EVENT_LOG_ELOG;
	const uint8_t *start = log_input_read(input, 0, 4);

	if (start && !*start && input->file->size > 4 &&
	    input->file->size == 4 + GIST_RECORD_SIZE * (uint64_t)cpel_word(start, true))
		return EVENT_LOG_GIST;
	return starts_with(input, CSEL_SIGNATURE, strlen(CSEL_SIGNATURE)) ? EVENT_LOG_CSEL
									  : cpel_sniff(input);
}

static struct source_file *find_file(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)
		       ? source_file_new(path, "", &status)
		       : NULL;
}

enum event_log_kind event_log_sniff(const char *path)
{
	g_autoptr(tsdl_diagnostics) ignored = diagnostics_new();
	struct source_file *file = find_file(path);
	struct log_input input;

	if (!file)
		return EVENT_LOG_NONE;
	open_input(&input, file, SNIFF_SIZE, ignored);

	enum event_log_kind kind = sniff(&input);

	file_window_release(&input.window);
	source_file_free(file);
	return kind;
}

enum event_log_kind event_log_sniff_in_folder(const char *path)
{
	enum event_log_kind kind = event_log_sniff(path);

	if (kind == EVENT_LOG_DOUBTFUL_CPEL && g_str_has_suffix(path, ".cpel"))
		return kind;
	return kind == EVENT_LOG_CPEL || kind == EVENT_LOG_CSEL ? kind : EVENT_LOG_NONE;
}

static int compare_offsets(const void *a, const void *b)
{
	uint64_t first = (*(tsdl_diagnostic *const *)a)->offset;
	uint64_t second = (*(tsdl_diagnostic *const *)b)->offset;

	return (first > second) - (first < second);
}

static struct event_log read_log(const struct source_file *file, enum event_log_kind kind,
				 bool lints, tsdl_diagnostics *list)
{
	struct event_log log = { 0 };
	struct log_input input;

	open_input(&input, file, LOG_READ_SIZE, list);
	input.is_linted = lints;
	if (kind == EVENT_LOG_ELOG)
		log_report(&input, CHECK_LOG_FORMAT, NO_PLACE,
			   "this is VPP's native elog, not CPEL; convert it with c2cpel");
	else if (kind == EVENT_LOG_GIST)
		log_report(&input, CHECK_LOG_FORMAT, NO_PLACE,
			   "this is a Gist event log, which predates CPEL and holds neither names "
			   "nor a clock rate");
	else
		log = kind == EVENT_LOG_CSEL ? csel_open(&input) : cpel_open(&input);
	if (lints && log.metadata && kind == EVENT_LOG_CSEL)
		csel_check_entries(&input, log.metadata);
	if (log.truncation && (lints || !log.streams->len))
		diagnostics_add(list, g_steal_pointer(&log.truncation));
	g_ptr_array_sort(list->items, compare_offsets);
	file_window_release(&input.window);
	return log;
}

struct event_log event_log_open(const struct source_file *file, enum event_log_kind kind,
				tsdl_diagnostics *list)
{
	return read_log(file, kind, false, list);
}

bool event_log_lint(const char *path, tsdl_diagnostics *list)
{
	enum event_log_kind kind = event_log_sniff(path);
	struct source_file *file = kind == EVENT_LOG_NONE ? NULL : find_file(path);

	if (!file)
		return false;
	struct event_log log = read_log(file, kind, true, list);

	event_log_clear(&log);
	source_file_free(file);
	return true;
}

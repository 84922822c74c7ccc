/* Targets for the encoder: what it is given must be what is read back. */
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

/* A temporary folder, with the input's metadata text in `in`. */
struct workplace {
	char *root, *in, *out;
	const char *rest; /* of the input, after that text and its NUL */
	size_t rest_size;
};

static void put_file(const char *folder, const char *name, const char *bytes, size_t size)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0600, NULL));
}

static bool workplace_open(struct workplace *place, const uint8_t *bytes, size_t size)
{
	const char *text = (const char *)bytes, *end = size ? memchr(text, 0, size) : NULL;

	if (!end)
		return false;
	place->root = g_dir_make_tmp("tsdl-fuzz-XXXXXX", NULL);
	place->in = g_build_filename(place->root, "in", NULL);
	place->out = g_build_filename(place->root, "out", NULL);
	place->rest = end + 1;
	place->rest_size = size - (place->rest - text);
	g_assert_cmpint(g_mkdir_with_parents(place->in, 0700), ==, 0);
	put_file(place->in, "metadata", text, end - text);
	return true;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
			G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
	return remove(path);
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void workplace_close(struct workplace *place)
{
	remove_tree(place->root);
	g_free(place->root);
	g_free(place->in);
	g_free(place->out);
}

/* Its output must be sound. */
static void check_count(const char *path, uint64_t wanted)
{
	tsdl_reader *reader = tsdl_reader_open(path, NULL, NULL);
	uint64_t count = 0;

	g_assert_true(!wanted || tsdl_reader_count(reader, &count, NULL));
	g_assert_cmpuint(count, ==, wanted);
	tsdl_reader_free(reader);
}

void fuzz_json_lines(const uint8_t *bytes, size_t size)
{
	tsdl_trace_writer_options options = { .size = sizeof options, .packet_bytes = 200 };
	tsdl_error *error = NULL;
	struct workplace place;
	uint64_t count = 0, number = 0;

	if (!workplace_open(&place, bytes, size))
		return;
	tsdl_metadata *metadata = tsdl_metadata_open(place.in, NULL, NULL);
	tsdl_trace_writer *writer = tsdl_trace_writer_open(place.out, metadata, &options, NULL);
	const char *last = place.rest + place.rest_size;

	for (const char *line = place.rest, *end; (end = memchr(line, '\n', last - line));
	     line = end + 1) {
		/* A line without a brace is blank or bad. */
		count += tsdl_trace_writer_append_json(writer, line, end - line, "in", ++number,
						       &error) &&
			 memchr(line, '{', end - line);
		consume_error(&error);
	}
	if (tsdl_trace_writer_close(writer, &error))
		check_count(place.out, count);
	consume_error(&error);
	tsdl_metadata_unref(metadata);
	workplace_close(&place);
}

/* NULL if there is too much of it. */
static char *json_lines_of(const char *path, uint64_t *count)
{
	tsdl_reader *reader = tsdl_reader_open(path, NULL, NULL);
	GString *text = g_string_new(NULL);
	tsdl_sink sink = sink_into(text);
	tsdl_error *error = NULL;

	if (reader)
		tsdl_export_jsonl(reader, &sink, &error);

	bool is_whole = reader && (!error || tsdl_error_get_code(error) != TSDL_ERROR_WRITE);

	*count = 0;
	for (size_t i = 0; i < text->len; i++)
		*count += text->str[i] == '\n';
	tsdl_error_free(error);
	tsdl_reader_free(reader);
	return g_string_free(text, !is_whole);
}

static void note_change(void *is_changed, const tsdl_diagnostic *diagnostic)
{
	check_diagnostic(diagnostic);
	*(bool *)is_changed |= strcmp(tsdl_diagnostic_check(diagnostic), "export-changed") == 0;
}

static void check_cut(const struct workplace *place, tsdl_cut_format format, const char *lines,
		      uint64_t count)
{
	tsdl_cut_options options = { .size = sizeof options, .format = format };
	tsdl_reader *reader = tsdl_reader_open(place->in, NULL, NULL);
	tsdl_error *error = NULL;
	bool is_changed = false;

	tsdl_reader_on_diagnostic(reader, note_change, &is_changed);
	tsdl_reader_cut(reader, place->out, &options, &error);
	consume_error(&error);
	tsdl_reader_free(reader);
	if (!g_file_test(place->out, G_FILE_TEST_EXISTS))
		return;
	check_count(place->out, count);

	g_autofree char *copied = json_lines_of(place->out, &count);

	/* Several streams in one file get a file each. */
	if (!is_changed && count && !strstr(copied ? copied : "", "\"stream\":\"s~"))
		g_assert_cmpstr(copied, ==, lines);
	remove_tree(place->out);
}

void fuzz_cut(const uint8_t *bytes, size_t size)
{
	struct workplace place;
	uint64_t count;

	if (!workplace_open(&place, bytes, size))
		return;
	put_file(place.in, "s", place.rest, place.rest_size);

	g_autofree char *lines = json_lines_of(place.in, &count);

	for (int format = TSDL_CUT_SAME_FORMAT; lines && format <= TSDL_CUT_CTF2; format++)
		check_cut(&place, (tsdl_cut_format)format, lines, count);
	workplace_close(&place);
}

/* The reader and the decoder through their API. The command's tests cover damage and layouts. */
#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <tsdl/tsdl.h>

#include "base/error.h"

enum {
	SAMPLE_EVENTS = 280,
	HEADER_SIZE = 7
};

static const char metadata_text[] =
	"/* CTF 1.8 */ typealias integer { size = 8; } := u8;"
	"trace { major = 1; minor = 8; byte_order = be;"
	"  packet.header := struct { integer { size = 32; } magic; }; };"
	"stream { packet.context := struct {"
	"    integer { size = 16; } packet_size; u8 encryption_scheme; };"
	"  event.header := struct { u8 id; }; };"
	"event { name = list; id = 1; fields := struct { u8 count; u8 items[count]; string s; }; };"
	"event { name = choice; id = 2; fields := struct {"
	"  enum : u8 { a, b } tag; variant <tag> { u8 a; struct { u8 x; } b; } v; u8 last; }; };";

#define PACKET(size, scheme) 0xC1, 0xFC, 0x1F, 0xC1, (size)*8 >> 8, (size)*8 & 255, scheme
#define LIST_EVENT 1, 2, 10, 20, 'h', 'i', 0
#define CHOICE_EVENT(tag) 2, tag, 33, 44

static tsdl_decoder *new_decoder(void)
{
	tsdl_metadata *metadata =
		tsdl_metadata_parse(metadata_text, sizeof metadata_text - 1, "test", NULL, NULL);

	cr_assert_not_null(metadata);
	tsdl_decoder *decoder = tsdl_decoder_new(metadata, "uart", NULL);

	tsdl_metadata_unref(metadata);
	return decoder;
}

static const tsdl_step *step_to(tsdl_decoder *decoder, tsdl_step_kind kind)
{
	const tsdl_step *step;

	while ((step = tsdl_decoder_step(decoder))->kind != kind)
		cr_assert(step->kind != TSDL_STEP_END && step->kind != TSDL_STEP_AGAIN);
	return step;
}

static uint64_t number_at(const tsdl_event *event, const char *path)
{
	tsdl_field field = tsdl_event_field(event, path);

	return field.type ? tsdl_field_uint(&field) : UINT64_MAX;
}

/* Feeds `piece` bytes at a time, each from memory that is freed as soon as the API allows. */
static char *transcribe(tsdl_decoder *decoder, const uint8_t *bytes, size_t size, size_t piece)
{
	GString *text = g_string_new(NULL);
	g_autofree void *lent = NULL;

	for (const tsdl_step *step; (step = tsdl_decoder_step(decoder))->kind != TSDL_STEP_END;) {
		if (step->kind == TSDL_STEP_EVENT) {
			g_string_append_printf(text, "%s@%" PRIu64 " ",
					       tsdl_event_name(step->event),
					       tsdl_event_position(step->event) / 8);
		} else if (step->kind == TSDL_STEP_PACKET) {
			g_string_append_printf(text, "packet@%" PRIu64 " ",
					       tsdl_packet_offset(step->packet));
		} else if (step->diagnostic) {
			g_string_append_printf(text, "%s ",
					       tsdl_diagnostic_check(step->diagnostic));
		} else if (size) {
			piece = MIN(piece, size);
			g_free(lent);
			lent = g_memdup2(bytes, piece);
			tsdl_decoder_feed(decoder, lent, piece);
			bytes += piece;
			size -= piece;
		} else {
			tsdl_decoder_finish(decoder);
		}
	}
	tsdl_decoder_free(decoder);
	return g_string_free(text, FALSE);
}

Test(decoder, pieces_of_any_size_give_the_same_steps)
{
	const uint8_t bytes[] = { PACKET(18, 0),
				  LIST_EVENT,
				  CHOICE_EVENT(0),
				  9,
				  9,
				  9,
				  PACKET(15, 0),
				  CHOICE_EVENT(7),
				  CHOICE_EVENT(0),
				  PACKET(18, 0),
				  CHOICE_EVENT(1),
				  1,
				  2,
				  10 };

	for (size_t piece = 1; piece <= sizeof bytes; piece++) {
		g_autofree char *text = transcribe(new_decoder(), bytes, sizeof bytes, piece);

		cr_assert_str_eq(text, "packet@0 list@7 choice@14 bad-magic packet@21 bad-field "
				       "packet@36 choice@7 truncated ");
	}
}

Test(decoder, pieces_may_be_fed_ahead)
{
	const uint8_t bytes[] = { PACKET(18, 0), LIST_EVENT, CHOICE_EVENT(0) };
	tsdl_decoder *decoder = new_decoder();

	for (size_t i = 0; i < sizeof bytes; i++)
		tsdl_decoder_feed(decoder, &bytes[i], 1);
	g_autofree char *text = transcribe(decoder, NULL, 0, 0);

	cr_assert_str_eq(text, "packet@0 list@7 choice@14 ");
}

Test(decoder, a_rejected_event_has_a_readable_part)
{
	const uint8_t bytes[] = { PACKET(11, 0), CHOICE_EVENT(7) };
	tsdl_decoder *decoder = new_decoder();
	size_t count;
	uint64_t offset;

	tsdl_decoder_feed(decoder, bytes, sizeof bytes);
	const tsdl_step *step = step_to(decoder, TSDL_STEP_DIAGNOSTIC);

	cr_assert_str_eq(tsdl_diagnostic_file(step->diagnostic), "uart");
	cr_assert_str_eq(tsdl_diagnostic_event(step->diagnostic), "choice");
	cr_assert_str_eq(tsdl_diagnostic_field(step->diagnostic), "payload.v");
	cr_assert(tsdl_diagnostic_offset(step->diagnostic, &offset) && offset == HEADER_SIZE);
	cr_assert_eq(number_at(step->event, "header.id"), 2);
	cr_assert_eq(number_at(step->event, "payload.tag"), 7);
	cr_assert_eq(number_at(step->event, "payload.v.a"), UINT64_MAX);
	cr_assert_eq(number_at(step->event, "payload.last"), UINT64_MAX);
	tsdl_event_values(step->event, &count);
	cr_assert_eq(count, 0);
	tsdl_decoder_free(decoder);
}

Test(decoder, paths)
{
	const uint8_t bytes[] = { PACKET(18, 0), LIST_EVENT, CHOICE_EVENT(1) };
	static const char *const wrong[] = { "count",
					     "payload.absent",
					     "payload.count[0]",
					     "payload.items[",
					     "payload.items[-1]",
					     "payload.",
					     "context.count",
					     "" };
	tsdl_decoder *decoder = new_decoder();

	tsdl_decoder_feed(decoder, bytes, sizeof bytes);
	const tsdl_event *event = step_to(decoder, TSDL_STEP_EVENT)->event;
	tsdl_path *path = tsdl_path_new(tsdl_event_get_class(event), "payload.items[1]", NULL);
	tsdl_field field = tsdl_path_read(path, event);

	cr_assert_eq(tsdl_field_uint(&field), 20);
	cr_assert_eq(field.type, tsdl_path_type(path));
	cr_assert_eq(number_at(event, "payload.items[2]"), UINT64_MAX);
	cr_assert_eq(number_at(event, "packet_header.magic"), 0xC1FC1FC1);
	cr_assert_eq(number_at(event, "packet.packet_size"), 144);
	for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
		g_autoptr(tsdl_error) error = NULL;

		cr_assert_null(tsdl_path_new(tsdl_event_get_class(event), wrong[i], &error));
		cr_assert_eq(tsdl_error_get_code(error), TSDL_ERROR_ARGUMENT);
	}
	event = step_to(decoder, TSDL_STEP_EVENT)->event;
	cr_assert_null(tsdl_path_read(path, event).type);
	cr_assert_eq(number_at(event, "payload.v.b.x"), 33);
	cr_assert_eq(number_at(event, "payload.v.a"), UINT64_MAX);
	tsdl_path_free(path);
	tsdl_decoder_free(decoder);
}

/* The "cipher" adds the key to each byte, and one byte of padding that must be the key. */
static bool decrypt(void *key, const uint8_t *header, size_t header_size, uint8_t *bytes,
		    size_t *size)
{
	cr_assert(header_size == HEADER_SIZE && header[0] == 0xC1);
	for (size_t i = 0; i < *size; i++)
		bytes[i] -= *(uint8_t *)key;
	return bytes[--*size] == 0;
}

static const uint8_t encrypted[] = {
	PACKET(12, 1), 7, 5, 38, 49, 5, PACKET(12, 1), 8, 6, 39, 50, 6
};

Test(decoder, decryption)
{
	tsdl_decoder *decoder = new_decoder();
	uint8_t key = 6;

	tsdl_decoder_set_decryptor(decoder, &(tsdl_decryptor){ decrypt, &key });
	g_autofree char *text = transcribe(decoder, encrypted, sizeof encrypted, 5);

	cr_assert_str_eq(text, "packet@0 bad-packing packet@12 choice@7 ");
}

Test(reader, decrypts_and_reports_the_first_error_at_the_end)
{
	g_autofree char *folder = g_dir_make_tmp("tsdl-test-XXXXXX", NULL);
	g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
	g_autofree char *stream = g_build_filename(folder, "stream", NULL);
	g_autoptr(tsdl_error) error = NULL;
	uint8_t key = 6;
	tsdl_reader_options options = { .size = sizeof options,
					.decryptor = &(tsdl_decryptor){ decrypt, &key } };

	cr_assert(g_file_set_contents(metadata, metadata_text, -1, NULL));
	cr_assert(g_file_set_contents(stream, (const char *)encrypted, sizeof encrypted, NULL));
	tsdl_reader *reader = tsdl_reader_open(folder, &options, &error);

	cr_expect_eq(number_at(tsdl_reader_next(reader, &error), "payload.last"), 44);
	cr_expect_null(error);
	cr_expect_null(tsdl_reader_next(reader, &error));
	cr_expect_eq(tsdl_error_get_code(error), TSDL_ERROR_DATA);
	cr_expect_not(tsdl_reader_seek(reader, 5, NULL));
	cr_expect(tsdl_reader_seek(reader, INT64_MIN, NULL));
	cr_expect_eq(number_at(tsdl_reader_next(reader, NULL), "payload.v.a"), 33);
	tsdl_reader_free(reader);
	g_unlink(metadata);
	g_unlink(stream);
	g_rmdir(folder);
}

static tsdl_reader *open_sample(const char *name)
{
	g_autofree char *path = g_build_filename(SOURCE_DIR, "testdata", name, NULL);
	tsdl_reader *reader = tsdl_reader_open(path, NULL, NULL);

	cr_assert_not_null(reader);
	return reader;
}

static void read_times(tsdl_reader *reader, GArray *times)
{
	g_autoptr(tsdl_error) error = NULL;
	int64_t time;

	for (const tsdl_event *event; (event = tsdl_reader_next(reader, &error));) {
		cr_assert(tsdl_event_time(event, &time));
		g_array_append_val(times, time);
	}
	cr_assert_null(error);
}

static int compare_times(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static const char *const samples[] = { "lttng", "barectf", "barectf-packed" };

static void check_seek(tsdl_reader *reader, const GArray *all, int64_t time)
{
	g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, sizeof(int64_t));
	const int64_t *times = (const int64_t *)all->data;
	guint first = 0;

	while (first < all->len && times[first] < time)
		first++;
	cr_assert(tsdl_reader_seek(reader, time, NULL));
	read_times(reader, rest);
	cr_assert_eq(rest->len, all->len - first);
	cr_assert(!rest->len || memcmp(rest->data, times + first, rest->len * sizeof *times) == 0);
}

Test(reader, seeks_forwards_and_backwards)
{
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
		g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(int64_t));
		tsdl_reader *reader = open_sample(samples[i]);

		read_times(reader, all);
		for (guint j = 0; j < all->len; j++) {
			int64_t time = g_array_index(all, int64_t, j * 37 % all->len);

			check_seek(reader, all, time + j % 2);
			/* The next seek starts from the middle of a packet. */
			cr_assert(tsdl_reader_seek(reader, time, NULL));
			cr_assert_not_null(tsdl_reader_next(reader, NULL));
		}
		check_seek(reader, all, INT64_MAX);
		check_seek(reader, all, INT64_MIN);
		tsdl_reader_free(reader);
	}
}

Test(reader, seeks_within_the_selection_and_from_the_origin)
{
	tsdl_reader *reader = open_sample("lttng");
	int64_t first, time;
	uint64_t count;

	cr_assert(tsdl_reader_first_time(reader, &first));
	tsdl_reader_set_time_origin(reader, first);
	cr_assert(tsdl_event_time(tsdl_reader_next(reader, NULL), &time) && time == 0);
	cr_assert(tsdl_reader_seek(reader, 1, NULL));
	cr_assert(tsdl_reader_count(reader, &count, NULL) && count == SAMPLE_EVENTS - 1);
	tsdl_reader_select_events(reader, "*_end");
	cr_assert(tsdl_reader_seek(reader, 0, NULL));
	cr_assert_str_eq(tsdl_event_name(tsdl_reader_next(reader, NULL)), "demo:request_end");
	cr_assert(tsdl_reader_count(reader, &count, NULL) && count == 99);
	tsdl_reader_free(reader);
}

Test(reader, partitions_hold_each_event_once)
{
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
		g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(int64_t));
		tsdl_reader *reader = open_sample(samples[i]);

		read_times(reader, all);
		cr_assert_not(tsdl_reader_select_partition(reader, 2, 2, NULL));
		for (size_t count = 2; count < 50; count += count / 2) {
			g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(int64_t));

			for (size_t part = 0; part < count; part++) {
				cr_assert(tsdl_reader_select_partition(reader, part, count, NULL));
				read_times(reader, parts);
				cr_assert(part || parts->len < all->len);
			}
			g_array_sort(parts, compare_times);
			cr_assert_eq(parts->len, all->len);
			cr_assert_arr_eq(parts->data, all->data, all->len * sizeof(int64_t));
		}
		tsdl_reader_free(reader);
	}
}

static void check_value(const tsdl_event *event, const tsdl_value *value)
{
	tsdl_field field = tsdl_event_field(event, value->path);
	size_t length;

	cr_assert(field.type == value->type && field.kind == value->kind, "%s", value->path);
	if (field.kind == TSDL_KIND_UNSIGNED) {
		cr_assert_eq(value->as.uint, tsdl_field_uint(&field));
	} else if (field.kind == TSDL_KIND_SIGNED) {
		cr_assert_eq(value->as.sint, tsdl_field_int(&field));
	} else if (field.kind == TSDL_KIND_FLOAT) {
		cr_assert_eq(value->as.real, tsdl_field_double(&field));
	} else if (field.kind == TSDL_KIND_STRING) {
		cr_assert_eq(value->as.text, tsdl_field_string(&field, &length));
		cr_assert_eq(value->length, length);
	} else {
		cr_assert_eq(value->as.field->position, field.position);
		cr_assert_eq(tsdl_field_length(value->as.field), tsdl_field_length(&field));
	}
}

Test(reader, values_equal_the_cursors)
{
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
		tsdl_reader *reader = open_sample(samples[i]);

		for (const tsdl_event *event; (event = tsdl_reader_next(reader, NULL));) {
			size_t count, members = 0;
			const tsdl_value *values = tsdl_event_values(event, &count);

			for (tsdl_scope scope = TSDL_SCOPE_EVENT_HEADER + 1;
			     scope <= TSDL_SCOPE_PAYLOAD; scope++) {
				tsdl_field root = tsdl_event_scope(event, scope);

				members += tsdl_field_length(&root);
			}
			cr_assert_eq(count, members);
			for (size_t j = 0; j < count; j++)
				check_value(event, &values[j]);
		}
		tsdl_reader_free(reader);
	}
}

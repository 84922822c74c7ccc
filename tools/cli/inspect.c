/* tsdl inspect: every packet and field as stored, so that bytes and metadata can be compared. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "strings/quote.h"
#include "tools/cli/reading.h"

enum {
	SHOWN_BYTES = 8,
	BYTES_WIDTH = 3 * SHOWN_BYTES + 3,
	PLACE_WIDTH = 32,
	SHOWN_TEXT = 4096,
	UNREAD_BYTES = 32,
	MOST_LABELS = 8,
	MOST_PADDING_ROWS = 32
};
enum {
	FLUSH_BYTES = 1 << 16,
	WAIT_MS = 200
};

#define UNKNOWN_SIZE UINT64_MAX

struct inspection {
	struct output output;
	GString *text;
	GString *path;
	const char *file;
	uint64_t packet_offset;
	uint64_t position; /* the end of the last field shown */
	const char *check; /* that rejected what is being shown, or NULL */
	uint64_t refused_roles;
	bool has_skipped; /* bytes since the last event, which are no padding */
	/* After the content of the packet being shown, in bits. Its row comes after the events. */
	uint64_t padding_start, padding_end;
};

static void flush(struct inspection *inspection)
{
	output_write(&inspection->output, inspection->text->str, inspection->text->len);
	g_string_truncate(inspection->text, 0);
}

static void append_bytes(GString *out, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		g_string_append_printf(out, "%02x ", bytes[i]);
}

static void start_row(struct inspection *inspection, uint64_t position, uint64_t bits,
		      const uint8_t *bytes, size_t size)
{
	GString *out = inspection->text;

	g_string_append_printf(out, "%10" PRIu64 ".%u %10" PRIu64 " ",
			       inspection->packet_offset + position / 8, (unsigned)(position % 8),
			       position);
	if (bits == UNKNOWN_SIZE)
		g_string_append(out, "     ?  ");
	else
		g_string_append_printf(out, "%6" PRIu64 "  ", bits);

	size_t start = out->len;

	append_bytes(out, bytes, MIN(size, SHOWN_BYTES));
	g_string_append(out, size > SHOWN_BYTES ? ".." : "");
	g_string_append_printf(out, "%*s", (int)(BYTES_WIDTH - (out->len - start)), "");
}

static void append_number(GString *out, const tsdl_field *field)
{
	const char *labels[MOST_LABELS];
	size_t count = tsdl_field_labels(field, labels, MOST_LABELS),
	       size = tsdl_field_decimal(field, NULL, 0) + 1;
	g_autofree char *decimal = g_malloc(size);
	bool likes_hex =
		tsdl_type_base(field->type) == 16 || tsdl_type_roles(field->type) & TSDL_ROLE_MAGIC;

	tsdl_field_decimal(field, decimal, size);
	g_string_append(out, decimal);
	if (likes_hex && field->kind == TSDL_KIND_UNSIGNED && tsdl_field_words(field, NULL, 0) == 1)
		g_string_append_printf(out, " (0x%" PRIX64 ")", tsdl_field_uint(field));
	for (size_t i = 0; i < MIN(count, MOST_LABELS); i++) {
		g_string_append(out, i ? ", " : " (");
		append_printable(out, labels[i], -1);
	}
	g_string_append(out, count > MOST_LABELS ? ", ...)" : count ? ")" : "");
}

static void append_value(GString *out, const tsdl_field *field)
{
	size_t size;

	if (field->kind == TSDL_KIND_STRING) {
		const char *text = tsdl_field_string(field, &size);

		g_string_append_c(out, '"');
		append_printable(out, text, (gssize)MIN(size, SHOWN_TEXT));
		g_string_append(out, size > SHOWN_TEXT ? "\"..." : "\"");
	} else if (field->kind == TSDL_KIND_BLOB) {
		const uint8_t *bytes = tsdl_field_bytes(field, &size);

		append_bytes(out, bytes, MIN(size, SHOWN_TEXT));
		g_string_append_printf(out, "(%zu bytes)", size);
	} else if (field->kind == TSDL_KIND_BOOLEAN) {
		g_string_append(out, tsdl_field_bool(field) ? "true" : "false");
	} else if (field->kind == TSDL_KIND_STRUCT || field->kind == TSDL_KIND_UNION ||
		   field->kind == TSDL_KIND_ARRAY) {
		g_string_append(out, field->kind == TSDL_KIND_ARRAY ? "[]" : "{}");
	} else if (field->kind == TSDL_KIND_NULL || field->kind == TSDL_KIND_OPTIONAL) {
		g_string_append(out, "null");
	} else {
		append_number(out, field);
	}
}

static void show_padding(struct inspection *inspection, uint64_t end)
{
	if (end <= inspection->position)
		return;
	start_row(inspection, inspection->position, end - inspection->position, NULL, 0);
	g_string_append(inspection->text, "(padding)\n");
	inspection->position = end;
}

static void show_leaf(struct inspection *inspection, const tsdl_field *field)
{
	size_t size;
	const uint8_t *bytes = tsdl_field_bytes(field, &size);

	show_padding(inspection, field->position);
	start_row(inspection, field->position, tsdl_field_size(field), bytes, size);
	g_string_append_printf(inspection->text, "%s = ", inspection->path->str);
	append_value(inspection->text, field);
	if (tsdl_type_roles(field->type) & inspection->refused_roles)
		g_string_append_printf(inspection->text, "  <-- %s", inspection->check);
	g_string_append_c(inspection->text, '\n');
	inspection->position = field->position + tsdl_field_size(field);
	if (inspection->text->len >= FLUSH_BYTES)
		flush(inspection);
}

static void show_field(struct inspection *inspection, const tsdl_field *field)
{
	size_t length = inspection->path->len;

	if (field->type && !tsdl_field_length(field))
		show_leaf(inspection, field);
	for (tsdl_field child = tsdl_field_child(field, 0);
	     child.type && !inspection->output.errno_value; tsdl_field_next(field, &child)) {
		if (field->kind == TSDL_KIND_ARRAY) {
			g_string_append_printf(inspection->path, "[%" PRIu64 "]", child.index);
		} else if (child.name) {
			g_string_append_c(inspection->path, '.');
			append_printable(inspection->path, child.name, -1);
		}
		show_field(inspection, &child);
		g_string_truncate(inspection->path, length);
	}
}

static void show_root(struct inspection *inspection, tsdl_scope scope, tsdl_field root)
{
	g_string_assign(inspection->path, tsdl_scope_name(scope));
	show_field(inspection, &root);
}

/* What a packet's padding holds. */
struct leftovers {
	bool is_readable; /* not in a pipe */
	uint64_t end;     /* of the padding that the file has */
	uint64_t count;   /* of the bytes that are not zero */
	unsigned row_count;
	struct {
		uint64_t offset;
		size_t size;
		uint8_t bytes[SHOWN_BYTES];
	} rows[MOST_PADDING_ROWS];
};

static void note_leftovers(struct leftovers *leftovers, const uint8_t *bytes, size_t size)
{
	for (size_t first = 0; first < size; first += SHOWN_BYTES) {
		size_t row_size = MIN(size - first, SHOWN_BYTES);
		uint64_t before = leftovers->count;

		for (size_t i = 0; i < row_size; i++)
			leftovers->count += bytes[first + i] != 0;
		if (leftovers->count == before || leftovers->row_count == MOST_PADDING_ROWS)
			continue;
		leftovers->rows[leftovers->row_count].offset = leftovers->end + first;
		leftovers->rows[leftovers->row_count].size = row_size;
		memcpy(leftovers->rows[leftovers->row_count++].bytes, bytes + first, row_size);
	}
	leftovers->end += size;
}

static int open_again(const char *file)
{
	return open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static void read_leftovers(struct leftovers *leftovers, const char *file, uint64_t start,
			   uint64_t end)
{
	int descriptor = open_again(file);
	uint8_t bytes[1 << 14];
	ssize_t count = 0;

	*leftovers = (struct leftovers){ .end = start };
	if (descriptor < 0)
		return;
	while (leftovers->end < end &&
	       (count = pread(descriptor, bytes, MIN(sizeof bytes, end - leftovers->end),
			      (off_t)leftovers->end)) > 0)
		note_leftovers(leftovers, bytes, count);
	leftovers->is_readable = count >= 0;
	close(descriptor);
}

/* `next` is the packet that follows, or NULL. It may start within the padding that was claimed. */
static void show_packet_padding(struct inspection *inspection, const tsdl_packet *next)
{
	GString *out = inspection->text;
	uint64_t origin = inspection->packet_offset, start = inspection->padding_start;
	uint64_t end = inspection->padding_end;
	struct leftovers leftovers;

	inspection->padding_end = 0;
	if (next && inspection->file == tsdl_packet_file(next) && tsdl_packet_offset(next) > origin)
		end = MIN(end, 8 * (tsdl_packet_offset(next) - origin));
	if (start >= end)
		return;
	read_leftovers(&leftovers, inspection->file, origin + (start + 7) / 8, origin + end / 8);
	if (leftovers.is_readable)
		end = 8 * (leftovers.end - origin);
	if (start >= end)
		return;
	start_row(inspection, start, end - start, NULL, 0);
	g_string_append(out, "(padding after content_size)");
	if (!leftovers.is_readable)
		g_string_append(out, ", not read");
	else if (leftovers.count)
		g_string_append_printf(out, "  <-- %" PRIu64 " %s not zero", leftovers.count,
				       leftovers.count == 1 ? "byte is" : "bytes are");
	g_string_append_c(out, '\n');
	for (unsigned i = 0; i < leftovers.row_count; i++) {
		start_row(inspection, 8 * (leftovers.rows[i].offset - origin),
			  8 * leftovers.rows[i].size, leftovers.rows[i].bytes,
			  leftovers.rows[i].size);
		g_string_append(out, "(padding)  <-- not zero\n");
	}
}

/* A packet that was never closed has nothing in its content size to go by. */
static void expect_padding(struct inspection *inspection, const tsdl_packet *packet)
{
	if (!tsdl_packet_content_size(packet, &inspection->padding_start) ||
	    inspection->padding_start < inspection->position ||
	    !tsdl_packet_size(packet, &inspection->padding_end))
		inspection->padding_end = 0;
}

static void show_packet(struct inspection *inspection, const tsdl_packet *packet)
{
	GString *out = inspection->text;
	uint64_t bits;

	show_packet_padding(inspection, packet);
	if (inspection->file != tsdl_packet_file(packet)) {
		inspection->file = tsdl_packet_file(packet);
		g_string_append(out, "file ");
		append_printable(out, inspection->file, -1);
		g_string_append_printf(out, "\n%12s %10s %6s  %-*s%s\n", "byte.bit", "packet bit",
				       "bits", BYTES_WIDTH, "bytes", "field");
	}
	inspection->packet_offset = tsdl_packet_offset(packet);
	inspection->position = 0;
	g_string_append_printf(out, "packet %" PRIu64 " at byte %" PRIu64,
			       tsdl_packet_number(packet), inspection->packet_offset);
	if (tsdl_packet_size(packet, &bits))
		g_string_append_printf(out, ", %" PRIu64 " bytes", bits / 8);
	g_string_append(out, tsdl_packet_is_packed(packet)
				     ? "; its events' offsets are those after unpacking\n"
				     : "\n");
	for (tsdl_scope scope = TSDL_SCOPE_PACKET_HEADER; scope <= TSDL_SCOPE_PACKET_CONTEXT;
	     scope++)
		show_root(inspection, scope, tsdl_packet_scope(packet, scope));
}

static void show_event(struct inspection *inspection, const tsdl_event *event, bool follows_last)
{
	GString *out = inspection->text;
	int64_t time;

	/* Resynchronising may move the origin from which an event's fields are aligned. */
	inspection->packet_offset = tsdl_packet_offset(tsdl_event_packet(event));
	if (!follows_last)
		inspection->position = tsdl_event_position(event);
	show_padding(inspection, tsdl_event_position(event));
	g_string_append(out, "event ");
	append_printable(out,
			 tsdl_event_get_class(event) ? tsdl_event_name(event) : "of no known class",
			 -1);
	if (tsdl_event_time(event, &time))
		g_string_append_printf(out, " at %" PRId64 " ns", time);
	g_string_append_c(out, '\n');
	for (tsdl_scope scope = TSDL_SCOPE_EVENT_HEADER; scope <= TSDL_SCOPE_PAYLOAD; scope++)
		show_root(inspection, scope, tsdl_event_scope(event, scope));
}

static size_t read_unread(const tsdl_packet *packet, uint64_t offset, uint8_t *bytes)
{
	int descriptor = tsdl_packet_is_packed(packet) ? -1 : open_again(tsdl_packet_file(packet));

	if (descriptor < 0)
		return 0;
	ssize_t count = pread(descriptor, bytes, UNREAD_BYTES, (off_t)offset);

	close(descriptor);
	return MAX(count, 0);
}

static void show_unread(struct inspection *inspection, const tsdl_diagnostic *diagnostic,
			const tsdl_packet *packet)
{
	GString *out = inspection->text;
	uint8_t bytes[UNREAD_BYTES];
	size_t count =
		read_unread(packet, inspection->packet_offset + inspection->position / 8, bytes);

	start_row(inspection, inspection->position, UNKNOWN_SIZE, bytes, count);
	if (tsdl_diagnostic_field(diagnostic)) {
		append_printable(out, tsdl_diagnostic_field(diagnostic), -1);
		g_string_append_printf(out, "  <-- %s\n", inspection->check);
	} else {
		g_string_append(out, "(not read)\n");
	}
	for (size_t i = SHOWN_BYTES; i < count; i += SHOWN_BYTES) {
		g_string_append_printf(out, "%*s", PLACE_WIDTH, "");
		append_bytes(out, bytes + i, MIN(count - i, SHOWN_BYTES));
		out->str[out->len - 1] = '\n';
	}
}

/* The roles of the fields that could be read, but whose values a check refused. */
static uint64_t refused_roles(const char *check)
{
	static const struct {
		const char *check;
		uint64_t roles;
	} refusals[] = {
		{ "bad-magic", TSDL_ROLE_MAGIC },
		{ "bad-packet-size", TSDL_ROLE_PACKET_SIZE | TSDL_ROLE_CONTENT_SIZE },
		{ "unknown-event-id", TSDL_ROLE_EVENT_CLASS_ID },
		{ "unknown-stream-id", TSDL_ROLE_STREAM_CLASS_ID },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
		if (g_strcmp0(check, refusals[i].check) == 0)
			return refusals[i].roles;
	return 0;
}

static void show_step(struct inspection *inspection, const tsdl_step *step, bool shows_all_events)
{
	bool is_rejected = step->kind == TSDL_STEP_DIAGNOSTIC && step->packet;

	inspection->check = is_rejected ? tsdl_diagnostic_check(step->diagnostic) : NULL;
	inspection->refused_roles = refused_roles(inspection->check);
	if (step->event)
		show_event(inspection, step->event, shows_all_events && !inspection->has_skipped);
	else if (step->kind == TSDL_STEP_PACKET ||
		 (is_rejected && (inspection->file != tsdl_packet_file(step->packet) ||
				  inspection->packet_offset != tsdl_packet_offset(step->packet))))
		show_packet(inspection, step->packet);

	if (step->event || step->diagnostic)
		inspection->has_skipped =
			!step->event &&
			(inspection->has_skipped ||
			 strcmp(tsdl_diagnostic_check(step->diagnostic), "skipped-bytes") == 0);
	if (step->kind == TSDL_STEP_PACKET)
		expect_padding(inspection, step->packet);
	if (is_rejected)
		show_unread(inspection, step->diagnostic, step->packet);
}

static enum status inspect(struct reading *reading)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GString) path = g_string_new(NULL);
	struct inspection inspection = { .text = text, .path = path };
	bool shows_all_events =
		!reading->events && !reading->begin && !reading->end && !reading->intersects;

	/* Each message follows the fields that lead up to it, however often it repeats. */
	tsdl_reader_on_diagnostic(reading->reader, NULL, NULL);
	output_open(&inspection.output, NULL);
	for (const tsdl_step *step;
	     !inspection.output.errno_value &&
	     (step = tsdl_reader_step(reading->reader))->kind != TSDL_STEP_END;) {
		show_step(&inspection, step, shows_all_events);
		if (step->diagnostic || step->kind == TSDL_STEP_AGAIN || text->len >= FLUSH_BYTES)
			flush(&inspection);
		if (step->diagnostic)
			reading_observe(reading, step->diagnostic);
		if (step->kind == TSDL_STEP_AGAIN)
			tsdl_reader_wait(reading->reader, WAIT_MS);
	}
	show_packet_padding(&inspection, NULL);
	flush(&inspection);
	return output_close(&inspection.output, true);
}

enum status command_inspect(int argc, char **argv)
{
	struct reading reading;
	enum status status = STATUS_USAGE;

	reading_init(&reading);
	reading.keeps_file_order = true;
	if (parse_options(&argc, &argv, "PATH...",
			  "Shows every packet and field as stored, with its bit offset, size, "
			  "bytes and value.",
			  reading.entries, NULL))
		status = reading_open(&reading, argc, argv, NULL);
	return reading_close(&reading, status == STATUS_OK ? inspect(&reading) : status);
}

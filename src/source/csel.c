#include "source/csel.h"

#include <inttypes.h>

#include "decode/stream.h"
#include "tsdl/compile.h"

enum {
	VERSION_AT = 4,
	UUID_AT = 8,
	NAME_AT = 24,
	NAME_SIZE = 64,
	INIT_TIME_AT = 88,
	TIMEOUTS_AT = 96,
	HEADER_SIZE = 104
};
enum entry_id {
	START = 1,
	STOP,
	END,
	EVENT
};

static const char layout[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; } := u8;\n"
	"typealias integer { size = 16; } := u16;\n"
	"typealias integer { size = 32; } := u32;\n"
	"typealias integer { size = 64; } := u64;\n"
	"typealias integer { size = 8; encoding = UTF8; } := letter;\n"
	"trace {\n"
	"\tmajor = 1; minor = 8; byte_order = le;\n"
	"\tpacket.header := struct {\n"
	"\t\tletter signature[4]; u8 major; u8 minor; u16 reserved;\n"
	"\t\tu8 stream_uuid[16]; letter stream_name[64]; u64 init_time_us;\n"
	"\t\tu32 init_to_start_timeout_us; u32 start_to_event_timeout_us;\n"
	"\t};\n"
	"};\n"
	"clock { name = microseconds; freq = 1000000; absolute = true; };\n"
	"typealias integer { size = 64; map = clock.microseconds.value; } := time;\n"
	"stream { event.header := struct { u8 id; time timestamp; }; };\n"
	"event { name = start; id = 1; fields := struct {}; };\n"
	"event { name = stop; id = 2; fields := struct {}; };\n"
	"event { name = end; id = 3; fields := struct {}; };\n"
	"event { name = \"event\"; id = 4;\n"
	"\tfields := struct { u32 sequence_id; u16 event_id; u16 :16; }; };\n";

static void append_environment(GString *text, const uint8_t *header)
{
	g_autofree char *name = g_strndup((const char *)header + NAME_AT, NAME_SIZE);
	g_autofree char *escaped = g_strescape(name, NULL);

	g_string_append_printf(text, "env {\n\tstream_name = \"%s\";\n", escaped);
	g_string_append_printf(
		text,
		"\tinit_time_us = %" PRIu64 ";\n\tinit_to_start_timeout_us = %" PRIu64
		";\n\tstart_to_event_timeout_us = %" PRIu64 ";\n};\n",
		load_le64(header + INIT_TIME_AT), load_bits(header + TIMEOUTS_AT, 0, 32, false),
		load_bits(header + TIMEOUTS_AT + 4, 0, 32, false));
}

static bool check_header(struct log_input *input, const uint8_t *header)
{
	if (!header) {
		log_report(input, CHECK_LOG_TRUNCATED, input->file->size,
			   "the file ends inside its CSEL header of %d bytes; it was probably cut "
			   "short",
			   HEADER_SIZE);
		return false;
	}
	if (header[VERSION_AT] != 1 || header[VERSION_AT + 1] != 0) {
		log_report(input, CHECK_LOG_FORMAT, VERSION_AT,
			   "this is CSEL version %u.%u, and only 1.0 is known", header[VERSION_AT],
			   header[VERSION_AT + 1]);
		/* A later minor version is still worth reading. */
		if (header[VERSION_AT] != 1)
			return false;
	}
	if (!load_bits(header + TIMEOUTS_AT + 4, 0, 32, false))
		log_report(input, CHECK_CSEL_TIMEOUT, TIMEOUTS_AT + 4,
			   "the timeout from start to the first event must not be 0");
	return true;
}

struct event_log csel_open(struct log_input *input)
{
	const uint8_t *header = log_input_read(input, 0, HEADER_SIZE);

	if (!check_header(input, header))
		return (struct event_log){ 0 };
	g_autoptr(GString) text = g_string_new(layout);
	struct event_log_stream stream = { 0, input->file->size, 0 };
	struct event_log log = { .streams = g_array_new(FALSE, FALSE, sizeof stream) };

	append_environment(text, header);
	log.metadata = model_new(input->file->path, text->str, (uint32_t)text->len);
	compile_tsdl(log.metadata);
	log.metadata->format = TSDL_FORMAT_CSEL;
	log.metadata->major = header[VERSION_AT];
	log.metadata->minor = header[VERSION_AT + 1];
	log.metadata->has_uuid = true;
	memcpy(log.metadata->uuid, header + UUID_AT, UUID_SIZE);
	g_array_append_val(log.streams, stream);
	return log;
}

/* `last` is the entry that set the state, or 0 after the header. */
static void check_order(struct log_input *input, const tsdl_event *event, unsigned *last)
{
	unsigned id = (unsigned)event->event_class->id;
	const char *name = event->event_class->identity.name;
	uint64_t offset = event->start / 8;

	if (*last == END)
		log_report(input, CHECK_CSEL_SEQUENCE, offset, "'%s' follows the end of the stream",
			   name);
	else if (*last == START && (id == START || id == END))
		log_report(input, CHECK_CSEL_SEQUENCE, offset,
			   "'%s' comes while the stream is running; a 'stop' is missing", name);
	else if (*last != START && (id == EVENT || id == STOP))
		log_report(input, CHECK_CSEL_SEQUENCE, offset,
			   "'%s' comes while the stream is not running; a 'start' is missing",
			   name);
	if (id != EVENT && *last != END)
		*last = id;
}

void csel_check_entries(struct log_input *input, tsdl_metadata *metadata)
{
	uint64_t init_time = attribute_find(metadata->environment, "init_time_us")->integer;
	int64_t origin = 0;
	struct engine *engine = engine_new(metadata, 0, &origin, NULL);
	struct stream_decoder stream;
	unsigned last = 0;
	uint64_t count = 0;

	stream_init(&stream, engine, &input->window.source);
	stream.packet.origin.path = input->file->path;
	stream_resume(&stream, 0, 0);
	for (tsdl_step_kind kind; (kind = stream_step(&stream)) != TSDL_STEP_END;) {
		if (stream.notice.diagnostic)
			diagnostics_add(input->findings,
					g_steal_pointer(&stream.notice.diagnostic));
		if (kind != TSDL_STEP_EVENT)
			continue;
		if (!count++ && stream.event.cycles < init_time)
			log_report(input, CHECK_CSEL_SEQUENCE, HEADER_SIZE,
				   "the first entry is earlier than the stream's initialisation");
		check_order(input, &stream.event, &last);
	}
	if (count && last != END && !input->findings->fatal_count)
		log_report(input, CHECK_CSEL_SEQUENCE, input->file->size, "the log has no 'end'%s",
			   last == START ? ", and its last run no 'stop'" : "");
	stream_clear(&stream);
	engine_free(engine);
}

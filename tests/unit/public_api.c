/* The constants that the ABI baseline cannot see, and what packets, fields and streams tell. */
#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>
#include <tsdl/tsdl.h>

/* Programs have these numbers compiled in. */
G_STATIC_ASSERT(TSDL_RENDER_SOURCE == 1 && TSDL_RENDER_COLOR == 2);
G_STATIC_ASSERT(TSDL_TEXT_NAMES_NONE == 1 && TSDL_TEXT_NAMES_PAYLOAD == 2 &&
		TSDL_TEXT_NAMES_CONTEXT == 4 && TSDL_TEXT_NAMES_SCOPE == 8 &&
		TSDL_TEXT_NAMES_HEADER == 16);
G_STATIC_ASSERT(TSDL_TEXT_FIELDS_NONE == 1 && TSDL_TEXT_FIELDS_TRACE == 2 &&
		TSDL_TEXT_FIELDS_HOSTNAME == 4 && TSDL_TEXT_FIELDS_DOMAIN == 8 &&
		TSDL_TEXT_FIELDS_PROCNAME == 16 && TSDL_TEXT_FIELDS_VPID == 32 &&
		TSDL_TEXT_FIELDS_LOG_LEVEL == 64 && TSDL_TEXT_FIELDS_EMF_URI == 128);
G_STATIC_ASSERT(TSDL_ROLE_MAGIC == 0x1 && TSDL_ROLE_UUID == 0x2 &&
		TSDL_ROLE_STREAM_CLASS_ID == 0x4 && TSDL_ROLE_STREAM_ID == 0x8 &&
		TSDL_ROLE_PACKET_SIZE == 0x10 && TSDL_ROLE_CONTENT_SIZE == 0x20 &&
		TSDL_ROLE_TIME == 0x40 && TSDL_ROLE_END_TIME == 0x80);
G_STATIC_ASSERT(TSDL_ROLE_DISCARDED_EVENTS == 0x100 && TSDL_ROLE_SEQUENCE_NUMBER == 0x200 &&
		TSDL_ROLE_SEQUENCE_NUMBER_BITS == 0x400 && TSDL_ROLE_CHECKSUM == 0x800 &&
		TSDL_ROLE_CHECKSUM_SCHEME == 0x1000 && TSDL_ROLE_COMPRESSION_SCHEME == 0x2000 &&
		TSDL_ROLE_ENCRYPTION_SCHEME == 0x4000 && TSDL_ROLE_EVENT_CLASS_ID == 0x8000);

static const char text[] = "/* CTF 1.8 */ typealias integer { size = 8; } := u8;\n"
			   "trace { major = 1; minor = 8; byte_order = be; };\n"
			   "clock { name = c; description = \"slow\"; freq = 1000; precision = 2; "
			   "offset_s = 1; offset = -5; };\n"
			   "typealias integer { size = 8; map = clock.c.value; } := time;\n"
			   "stream { packet.context := struct { u8 packet_size; u8 content_size; "
			   "time timestamp_begin; time timestamp_end; u8 packet_seq_num; };\n"
			   "  event.header := struct { time timestamp; }; };\n"
			   "event { name = e; fields := struct { enum : u8 { A, B } tag; variant "
			   "<tag> { u8 A; string B; } v;\n"
			   "  integer { size = 72; signed = true; } wide; integer { size = 16; "
			   "signed = true; } list[3]; }; };\n";

static const uint8_t bytes[] = {
	208,  200, 10,   20,   7,             /* the packet's context */
	15,   1,   'h',  'i',  0,             /* time, tag, v */
	0xFE, 0,   0,    0,    0, 0, 0, 0, 1, /* wide */
	0,    1,   0xFF, 0xFE, 1, 0, 0,       /* list, padding */
};

static tsdl_metadata *metadata;
static tsdl_decoder *decoder;
static const tsdl_event *event;

static void decode(const char *source, const void *content, size_t size)
{
	metadata = tsdl_metadata_parse(source, strlen(source), "metadata", NULL, NULL);
	cr_assert(metadata);
	decoder = tsdl_decoder_new(metadata, "wire", NULL);
	tsdl_decoder_feed(decoder, content, size);
	cr_assert_eq(tsdl_decoder_step(decoder)->kind, TSDL_STEP_PACKET);
	event = tsdl_decoder_step(decoder)->event;
	cr_assert(event);
}

static void decode_event(void)
{
	decode(text, bytes, sizeof bytes);
}

static void free_all(void)
{
	tsdl_decoder_free(decoder);
	tsdl_metadata_unref(metadata);
}

TestSuite(public_api, .init = decode_event, .fini = free_all);

Test(public_api, the_headers_have_the_version_of_the_library)
{
	cr_assert(g_str_has_prefix(tsdl_version(), G_STRINGIFY(TSDL_VERSION_MAJOR) "." G_STRINGIFY(
							   TSDL_VERSION_MINOR) "."));
}

Test(public_api, a_packet_tells_its_sizes_and_times)
{
	const tsdl_packet *packet = tsdl_event_packet(event);
	uint64_t size, content, number, cycles;
	int64_t begin, end, time;

	cr_assert(tsdl_packet_size(packet, &size) && size == 208);
	cr_assert(tsdl_packet_content_size(packet, &content) && content == 200);
	cr_assert(tsdl_packet_sequence_number(packet, &number) && number == 7);
	cr_assert(tsdl_packet_begin_time(packet, &begin) && begin == 1005000000);
	cr_assert(tsdl_packet_end_time(packet, &end) && end == 1015000000);
	cr_assert(tsdl_event_time(event, &time) && time == 1010000000);
	cr_assert(tsdl_event_cycles(event, &cycles) && cycles == 15);
	cr_assert_eq(tsdl_event_position(event), 40);
	cr_assert_eq(tsdl_event_size(event), 160);
	cr_assert_str_eq(tsdl_packet_file(packet), "wire");
	cr_assert_null(tsdl_packet_stream(packet));
	cr_assert_not(tsdl_packet_is_packed(packet));
}

Test(public_api, a_packet_leads_to_its_class_and_clock)
{
	const tsdl_stream_class *stream_class = tsdl_packet_stream_class(tsdl_event_packet(event));
	const tsdl_clock *clock = tsdl_stream_class_clock(stream_class);
	uint64_t precision;
	bool is_negative;

	cr_assert_eq(tsdl_stream_class_metadata(stream_class), metadata);
	cr_assert(tsdl_stream_class_clock_carries(stream_class));
	cr_assert_str_eq(tsdl_clock_description(clock), "slow");
	cr_assert(tsdl_clock_precision(clock, &precision) && precision == 2);
	cr_assert_eq(tsdl_clock_offset_seconds(clock), 1);
	cr_assert(tsdl_clock_offset_cycles(clock, &is_negative) == 5 && is_negative);
}

Test(public_api, members_are_found_by_name)
{
	tsdl_field payload = tsdl_event_scope(event, TSDL_SCOPE_PAYLOAD);
	tsdl_field variant = tsdl_field_member(&payload, "v");
	tsdl_field chosen = tsdl_field_member(&variant, "B");
	size_t length;

	cr_assert_arr_eq(tsdl_field_string(&chosen, &length), "hi", 2);
	cr_assert_eq(length, 2);
	cr_assert_eq(tsdl_type_kind(tsdl_field_member(&variant, "A").type), TSDL_KIND_NONE);
	cr_assert_null(tsdl_field_member(&payload, "missing").type);
}

Test(public_api, wide_numbers_and_arrays_are_read_whole)
{
	tsdl_field wide = tsdl_event_field(event, "payload.wide");
	tsdl_field list = tsdl_event_field(event, "payload.list");
	uint64_t words[3];
	char decimal[32];

	cr_assert_eq(tsdl_field_words(&wide, words, 3), 2);
	cr_assert(words[0] == 1 && words[1] == (uint64_t)-2 && words[2] == UINT64_MAX);
	tsdl_field_decimal(&wide, decimal, sizeof decimal);
	cr_assert_str_eq(decimal, "-36893488147419103231");
	cr_assert_eq(tsdl_field_elements(&list, 1, words, 3), 2);
	cr_assert(words[0] == (uint64_t)-2 && words[1] == 256);
	cr_assert_eq(tsdl_field_elements(&list, 3, words, 3), 0);
}

/* Replaces the suite's event with one of these fields. */
static void decode_fields(const char *fields, const void *content, size_t size)
{
	g_autofree char *source =
		g_strdup_printf("/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };\n"
				"event { name = e; fields := struct { %s }; };",
				fields);

	free_all();
	decode(source, content, size);
}

Test(public_api, long_arrays_are_read_as_their_elements_are)
{
	uint8_t content[8 * 41];
	uint64_t values[41];

	for (size_t i = 0; i < sizeof content; i++)
		content[i] = (uint8_t)(i * 37);
	for (unsigned shape = 0; shape < 8; shape++) {
		g_autofree char *fields = g_strdup_printf(
			"integer { size = %u; signed = %u; } a[41];", 8 << shape / 2, shape % 2);

		decode_fields(fields, content, sizeof content);

		tsdl_field array = tsdl_event_field(event, "payload.a");

		cr_assert_eq(tsdl_field_elements(&array, 3, values, 41), 38);
		for (size_t i = 3; i < 41; i++) {
			tsdl_field element = tsdl_field_child(&array, i);

			cr_assert_eq(values[i - 3], tsdl_field_uint(&element), "%s %zu", fields, i);
		}
	}
}

Test(public_api, a_text_among_the_values_ends_at_its_nul_or_its_size)
{
	for (unsigned size = 15; size <= 34; size++)
		for (unsigned nul = 0; nul < 36; nul += 5) {
			g_autofree char *fields = g_strdup_printf(
				"integer { size = 8; encoding = UTF8; } a[%u];", size);
			char content[40];
			size_t count;

			memset(content, 'x', sizeof content);
			content[nul] = 0;
			decode_fields(fields, content, sizeof content);
			cr_assert_eq(tsdl_event_values(event, &count)->length, MIN(size, nul));
		}
}

/* Whatever the text says can be had from the metadata API. */
#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>
#include <tsdl/tsdl.h>

static const char source_tsdl[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 16; align = 16; signed = true; byte_order = le;\n"
	"  unit = \"mV\"; } := volts;\n"
	"trace { major = 1; minor = 8; byte_order = be; maker = 1;\n"
	"  packet.header := struct { integer { size = 8; } stream_id; }; };\n"
	"clock { name = tick; maker = 2; };\n"
	"stream { id = 3; maker = 3; event.header := struct {\n"
	"  integer { size = 32; map = clock.tick.value; } timestamp; }; };\n"
	"event { name = e; stream_id = 3; maker = 4; model.emf.uri = \"urn:e\";\n"
	"  loglevel.identifier = \"LOUD\"; loglevel.value = 2; fields := struct {\n"
	"  floating_point { exp_dig = 5; mant_dig = 11; } half;\n"
	"  enum : volts { low = -2 ... 1, high } _level;\n"
	"  variant <event.fields._level> { volts low[3]; string { encoding = ASCII; } high; } v;\n"
	"  struct { volts a:3; volts :2; volts b:4; volts :7; } bits; } align(4); };\n"
	"callsite { name = \"e\"; func = \"main\"; file = \"a.c\"; line = 9; ip = 0x40; };\n";

static const char ctf2_text[] =
	"\x1E{'type': 'preamble', 'version': 2}"
	"\x1E{'type': 'trace-class', 'namespace': 'tn', 'name': 't', 'uid': 'tu'}"
	"\x1E{'type': 'clock-class', 'id': 'i', 'namespace': 'cn', 'name': 'c', 'uid': 'cu',"
	"  'frequency': 1, 'accuracy': 6, 'origin': {'namespace': 'on', 'name': 'o', 'uid': 'ou'}}"
	"\x1E{'type': 'data-stream-class', 'namespace': 'sn', 'name': 's', 'uid': 'su'}"
	"\x1E{'type': 'event-record-class', 'namespace': 'en', 'name': 'e', 'uid': 'eu',"
	"  'payload-field-class': {'type': 'structure', 'member-classes': ["
	"  {'name': 'has', 'attributes': {'maker': 5}, 'field-class': {"
	"    'type': 'fixed-length-unsigned-integer', 'length': 8, 'byte-order': 'big-endian',"
	"    'bit-order': 'first-to-last'}},"
	"  {'name': 'image', 'field-class': {'type': 'optional',"
	"    'selector-field-location': {'path': ['has']}, 'selector-field-ranges': [[4, 9]],"
	"    'field-class': {'type': 'static-length-blob', 'length': 7,"
	"      'media-type': 'image/png'}}}]}}";

static tsdl_metadata *metadata;

/* Single quotes stand for double ones. */
static void parse(const char *text)
{
	g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');

	metadata = tsdl_metadata_parse(quoted, strlen(quoted), "text", NULL, NULL);
	cr_assert_not_null(metadata);
}

static void release(void)
{
	tsdl_metadata_unref(metadata);
}

TestSuite(metadata_details, .fini = release);

static bool starts_with(tsdl_span span, const char *text)
{
	return span.end > span.begin &&
	       g_str_has_prefix(tsdl_metadata_text(metadata, NULL) + span.begin, text);
}

static uint64_t maker(const tsdl_attribute *attributes)
{
	uint64_t number;

	cr_assert(tsdl_attribute_uint(tsdl_attribute_find(attributes, "maker"), &number));
	return number;
}

static const tsdl_type *payload(void)
{
	return tsdl_event_class_scope(tsdl_metadata_event_class(metadata, 0), TSDL_SCOPE_PAYLOAD);
}

static const tsdl_type *member_type(const tsdl_type *type, const char *name)
{
	const tsdl_member *member = tsdl_type_find_declared_member(type, name);

	cr_assert_not_null(member, "%s", name);
	return tsdl_member_type(member);
}

Test(metadata_details, the_trace_block)
{
	parse(source_tsdl);
	cr_assert(tsdl_metadata_major(metadata) == 1 && tsdl_metadata_minor(metadata) == 8);
	cr_assert_eq(tsdl_metadata_byte_order(metadata), TSDL_BIG_ENDIAN);
	cr_assert_str_eq(tsdl_metadata_file(metadata), "text");
	cr_assert_not(tsdl_metadata_is_packetized(metadata));
	cr_assert(starts_with(tsdl_metadata_trace_span(metadata), "trace"));
	cr_assert_eq(maker(tsdl_metadata_trace_attributes(metadata)), 1);
	cr_assert(tsdl_type_has_only_roles(tsdl_metadata_packet_header(metadata)));
	cr_assert_not(tsdl_type_has_only_roles(payload()));
}

Test(metadata_details, the_other_blocks)
{
	parse(source_tsdl);

	const tsdl_stream_class *stream = tsdl_metadata_find_stream_class(metadata, 3);
	const tsdl_type *header = tsdl_stream_class_scope(stream, TSDL_SCOPE_EVENT_HEADER);
	const tsdl_clock *clock = tsdl_type_clock(member_type(header, "timestamp"));
	const tsdl_event_class *event = tsdl_metadata_event_class(metadata, 0);

	cr_assert_eq(tsdl_metadata_stream_class_count(metadata), 1);
	cr_assert_eq(tsdl_stream_class_id(tsdl_metadata_stream_class(metadata, 0)), 3);
	cr_assert_null(tsdl_metadata_find_stream_class(metadata, 0));
	cr_assert_not(tsdl_stream_class_is_implicit(stream) || tsdl_clock_is_implicit(clock));
	cr_assert(starts_with(tsdl_stream_class_span(stream), "stream"));
	cr_assert(starts_with(tsdl_clock_span(clock), "clock"));
	cr_assert_eq(maker(tsdl_clock_attributes(clock)), 2);
	cr_assert_eq(maker(tsdl_stream_class_attributes(stream)), 3);
	cr_assert_eq(maker(tsdl_event_class_attributes(event)), 4);
	cr_assert_str_eq(tsdl_event_class_emf_uri(event), "urn:e");
	cr_assert_str_eq(tsdl_event_class_log_level_name(event), "LOUD");
}

Test(metadata_details, what_no_text_declares_is_implicit)
{
	parse("/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };\n"
	      "event { name = e; };");
	cr_assert(tsdl_stream_class_is_implicit(tsdl_metadata_stream_class(metadata, 0)));
	release();
	parse("/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };\n"
	      "stream { event.header := struct { integer { size = 8; } timestamp; }; };");
	cr_assert(tsdl_clock_is_implicit(
		tsdl_stream_class_clock(tsdl_metadata_stream_class(metadata, 0))));
}

Test(metadata_details, a_callsite)
{
	parse(source_tsdl);

	const tsdl_callsite *callsite = tsdl_metadata_callsite(metadata, 0);

	cr_assert_eq(tsdl_metadata_callsite_count(metadata), 1);
	cr_assert_str_eq(tsdl_callsite_event_name(callsite), "e");
	cr_assert_str_eq(tsdl_callsite_function(callsite), "main");
	cr_assert_str_eq(tsdl_callsite_file(callsite), "a.c");
	cr_assert_eq(tsdl_callsite_line(callsite), 9);
	cr_assert(starts_with(tsdl_callsite_span(callsite), "callsite"));
}

Test(metadata_details, numbers)
{
	parse(source_tsdl);

	const tsdl_type *volts = tsdl_metadata_declaration_type(metadata, 0);
	const tsdl_attribute *unit = tsdl_attribute_find(tsdl_type_attributes(volts), "unit");
	const tsdl_type *half = member_type(payload(), "half");

	cr_assert_eq(tsdl_metadata_declaration_count(metadata), 1);
	cr_assert(starts_with(tsdl_metadata_declaration_span(metadata, 0), "volts"));
	cr_assert(starts_with(tsdl_type_span(volts), "integer"));
	cr_assert_str_eq(tsdl_type_name(volts), "volts");
	cr_assert(tsdl_type_bits(volts) == 16 && tsdl_type_alignment(volts) == 16);
	cr_assert_eq(tsdl_type_byte_order(volts), TSDL_LITTLE_ENDIAN);
	cr_assert_not(tsdl_type_is_enumeration(volts) || tsdl_type_reverses_bits(volts));
	cr_assert_eq(tsdl_attribute_get_kind(unit), TSDL_ATTRIBUTE_STRING);
	cr_assert(starts_with(tsdl_attribute_span(unit), "unit = "));
	cr_assert(tsdl_type_exponent_bits(half) == 5 && tsdl_type_mantissa_bits(half) == 11);
	cr_assert_eq(tsdl_type_byte_order(half), TSDL_BIG_ENDIAN);
}

Test(metadata_details, a_variant_and_its_tag)
{
	parse(source_tsdl);

	const tsdl_type *level = member_type(payload(), "_level");
	const tsdl_type *variant = member_type(payload(), "v");
	const tsdl_type *low = member_type(variant, "low"), *high = member_type(variant, "high");
	const tsdl_reference *tag = tsdl_type_reference(variant);
	size_t count;
	const tsdl_range *ranges = tsdl_member_ranges(tsdl_type_member(variant, 1), &count);
	tsdl_scope scope;

	cr_assert(tsdl_type_is_enumeration(level) && tsdl_type_has_signed_ranges(level));
	cr_assert_eq(tsdl_type_mapping_count(level), 2);
	cr_assert_str_eq(tsdl_mapping_label(tsdl_type_mapping(level, 1)), "high");
	cr_assert(starts_with(tsdl_mapping_span(tsdl_type_mapping(level, 1)), "high"));
	cr_assert(count == 1 && ranges->lower == 2 && ranges->upper == 2);
	cr_assert(tsdl_reference_origin(tag, &scope) && scope == TSDL_SCOPE_PAYLOAD);
	cr_assert_eq(tsdl_reference_path_length(tag), 1);
	cr_assert(starts_with(tsdl_reference_span(tag), "event.fields._level"));
	cr_assert(tsdl_type_length(low) == 3 && tsdl_type_stride(low) == 16);
	cr_assert_eq(tsdl_type_extent(low), TSDL_EXTENT_FIXED);
	cr_assert_eq(tsdl_type_extent(high), TSDL_EXTENT_TERMINATED);
	cr_assert_eq(tsdl_type_encoding(high), TSDL_ENCODING_ASCII);
}

Test(metadata_details, bitfields)
{
	parse(source_tsdl);

	const tsdl_type *bits = member_type(payload(), "bits");
	const tsdl_member *b = tsdl_type_find_member(bits, "b");

	cr_assert_str_eq(tsdl_type_name(tsdl_member_bitfield_unit(b)), "volts");
	cr_assert(tsdl_member_gap(b) == 2 && tsdl_type_tail_gap(bits) == 7);
	cr_assert_eq(tsdl_type_alignment(bits), 16);
	cr_assert_eq(tsdl_type_alignment(payload()), 16);
	cr_assert_eq(tsdl_type_declared_alignment(payload()), 4);
}

#define ASSERT_IDENTITY(prefix, object, letter)                                                    \
	do {                                                                                       \
		cr_assert_str_eq(prefix##_name(object), letter);                                   \
		cr_assert_str_eq(prefix##_namespace(object), letter "n");                          \
		cr_assert_str_eq(prefix##_uid(object), letter "u");                                \
	} while (0)

Test(metadata_details, identities_of_ctf2)
{
	parse(ctf2_text);

	const tsdl_clock *clock = tsdl_metadata_clock(metadata, 0);
	uint64_t cycles;

	ASSERT_IDENTITY(tsdl_metadata_trace, metadata, "t");
	ASSERT_IDENTITY(tsdl_clock, clock, "c");
	ASSERT_IDENTITY(tsdl_clock_origin, clock, "o");
	ASSERT_IDENTITY(tsdl_stream_class, tsdl_metadata_stream_class(metadata, 0), "s");
	ASSERT_IDENTITY(tsdl_event_class, tsdl_metadata_event_class(metadata, 0), "e");
	cr_assert(tsdl_clock_accuracy(clock, &cycles) && cycles == 6);
}

Test(metadata_details, field_classes_of_ctf2)
{
	parse(ctf2_text);

	const tsdl_type *image = member_type(payload(), "image");
	size_t count;
	const tsdl_range *ranges = tsdl_type_ranges(image, &count);

	cr_assert_eq(maker(tsdl_member_attributes(tsdl_type_member(payload(), 0))), 5);
	cr_assert(tsdl_type_reverses_bits(member_type(payload(), "has")));
	cr_assert(count == 1 && ranges->lower == 4 && ranges->upper == 9);
	cr_assert_not(tsdl_reference_origin(tsdl_type_reference(image), NULL));
	cr_assert_str_eq(tsdl_type_media_type(tsdl_type_element(image)), "image/png");
}

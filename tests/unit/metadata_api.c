/* The public view of the model. */
#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>
#include <tsdl/tsdl.h>

static const char source_tsdl[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; } := byte;\n"
	"trace { major = 1; minor = 8; byte_order = be; };\n"
	"env { host = \"box\"; below = -3; };\n"
	"clock { name = tick; freq = 50; offset_s = 2; offset = -7; };\n"
	"stream { event.header := struct {\n"
	"  byte id; integer { size = 16; map = clock.tick.value; } timestamp; }; };\n"
	"event { name = \"e\"; id = 4; loglevel = 3; fields := struct {\n"
	"  byte _count;\n"
	"  enum : integer { size = 32; align = 32; signed = true; } { low = -2 ... 1 } level;\n"
	"  struct { byte items[_count]; } inner; byte last; }; };\n"
	"callsite { name = \"e\"; func = \"main\"; file = \"a.c\"; line = 9; ip = 0x40; };\n";

static tsdl_metadata *parse(const char *text)
{
	tsdl_metadata *metadata = tsdl_metadata_parse(text, strlen(text), "text", NULL, NULL);

	cr_assert_not_null(metadata);
	return metadata;
}

Test(metadata_api, describes_the_trace)
{
	tsdl_metadata *metadata = parse(source_tsdl);
	const tsdl_attribute *environment = tsdl_metadata_environment(metadata);
	const tsdl_event_class *event_class = tsdl_metadata_find_event_class(metadata, 0, 4);
	const tsdl_clock *clock =
		tsdl_stream_class_clock(tsdl_event_class_stream_class(event_class));
	int64_t number;
	bool is_negative;

	cr_assert_eq(tsdl_metadata_format(metadata), TSDL_FORMAT_CTF1);
	cr_assert_str_eq(tsdl_metadata_text(metadata, NULL), source_tsdl);
	cr_assert_str_eq(tsdl_attribute_string(tsdl_attribute_find(environment, "host")), "box");
	cr_assert(tsdl_attribute_int(tsdl_attribute_at(environment, 1), &number) && number == -3);
	cr_assert_null(tsdl_attribute_string(tsdl_attribute_find(environment, "absent")));
	cr_assert_str_eq(tsdl_event_class_name(event_class), "e");
	cr_assert(tsdl_event_class_log_level(event_class, &number) && number == 3);
	cr_assert_eq(tsdl_clock_frequency(clock), 50);
	cr_assert(tsdl_clock_offset_cycles(clock, &is_negative) == 7 && is_negative);
	cr_assert_eq(tsdl_callsite_address(tsdl_metadata_callsite(metadata, 0)), 0x40);
	cr_assert_null(tsdl_metadata_callsite(metadata, 1));
	cr_assert_str_eq(tsdl_metadata_declaration_name(metadata, 0), "byte");
	tsdl_metadata_unref(metadata);
}

Test(metadata_api, describes_types)
{
	tsdl_metadata *metadata = parse(source_tsdl);
	const tsdl_event_class *event_class = tsdl_metadata_event_class(metadata, 0);
	const tsdl_type *header = tsdl_event_class_scope(event_class, TSDL_SCOPE_EVENT_HEADER);
	const tsdl_type *payload = tsdl_event_class_scope(event_class, TSDL_SCOPE_PAYLOAD);
	const tsdl_member *count = tsdl_type_find_member(payload, "count");
	const tsdl_member *level = tsdl_type_member(payload, 1);
	const tsdl_type *inner = tsdl_member_type(tsdl_type_member(payload, 2));
	const tsdl_reference *length =
		tsdl_type_reference(tsdl_member_type(tsdl_type_member(inner, 0)));
	size_t range_count;
	const tsdl_range *ranges =
		tsdl_mapping_ranges(tsdl_type_mapping(tsdl_member_type(level), 0), &range_count);
	uint32_t line, column;
	uint64_t bits;

	cr_assert(tsdl_type_size(header, &bits) && bits == 24);
	cr_assert_eq(tsdl_type_roles(tsdl_member_type(tsdl_type_member(header, 1))),
		     TSDL_ROLE_TIME);
	cr_assert_str_eq(tsdl_member_declared_name(count), "_count");
	tsdl_metadata_locate(metadata, tsdl_member_span(count).begin, &line, &column);
	cr_assert(line == 9 && column == 8);
	cr_assert(tsdl_member_offset(level, &bits) && bits == 32);
	cr_assert_not(tsdl_member_offset(tsdl_type_member(payload, 3), NULL));
	cr_assert_not(tsdl_type_size(payload, NULL));
	cr_assert(range_count == 1 && (int64_t)ranges[0].lower == -2 && ranges[0].upper == 1);
	cr_assert_eq(tsdl_reference_levels_up(length), 1);
	cr_assert_str_eq(tsdl_reference_path_element(length, 0), "_count");
	cr_assert_eq(tsdl_reference_target(length), tsdl_member_type(count));
	tsdl_metadata_unref(metadata);
}

Test(metadata_api, keeps_attributes_exact)
{
	tsdl_metadata *metadata =
		parse("\x1E{\"type\": \"preamble\", \"version\": 2, \"attributes\":"
		      "{\"ns\": [18446744073709551615, -9223372036854775808, 2.5e-1, true]}}"
		      "\x1E{\"type\": \"data-stream-class\"}");
	const tsdl_attribute *list =
		tsdl_attribute_find(tsdl_metadata_preamble_attributes(metadata), "ns");
	uint64_t most;
	int64_t least;

	cr_assert(tsdl_attribute_uint(tsdl_attribute_at(list, 0), &most) && most == UINT64_MAX);
	cr_assert_not(tsdl_attribute_int(tsdl_attribute_at(list, 0), &least));
	cr_assert(tsdl_attribute_int(tsdl_attribute_at(list, 1), &least) && least == INT64_MIN);
	cr_assert_eq(tsdl_attribute_double(tsdl_attribute_at(list, 2)), 0.25);
	cr_assert_str_eq(tsdl_attribute_number_text(tsdl_attribute_at(list, 2)), "2.5e-1");
	cr_assert(tsdl_attribute_bool(tsdl_attribute_at(list, 3)));
	tsdl_metadata_unref(metadata);
}

static int refuse(void *data, const void *bytes, size_t size)
{
	(void)data, (void)bytes, (void)size;
	return ENOSPC;
}

Test(metadata_api, reports_a_sink_that_fails)
{
	tsdl_metadata *metadata = parse(source_tsdl);
	tsdl_error *error = NULL;

	cr_assert_not(tsdl_metadata_write(metadata, TSDL_METADATA_CTF2,
					  &(tsdl_sink){ refuse, NULL }, &error));
	cr_assert_eq(tsdl_error_get_code(error), TSDL_ERROR_WRITE);
	cr_assert_eq(tsdl_error_errno(error), ENOSPC);
	tsdl_error_free(error);
	tsdl_metadata_unref(metadata);
}

Test(metadata_api, finds_classes_by_name)
{
	tsdl_metadata *metadata = parse(source_tsdl);

	cr_assert_eq(tsdl_event_class_id(tsdl_metadata_find_event_class_by_name(metadata, "e")), 4);
	cr_assert_eq(tsdl_clock_frequency(tsdl_metadata_find_clock(metadata, "tick")), 50);
	cr_assert_null(tsdl_metadata_find_event_class_by_name(metadata, "tick"));
	cr_assert_null(tsdl_metadata_find_clock(metadata, "e"));
	tsdl_metadata_unref(metadata);
}

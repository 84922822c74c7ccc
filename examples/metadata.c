/* Lists the event classes of a trace, with the place and the fields of each. */
#include <inttypes.h>
#include <stdio.h>
#include <tsdl/tsdl.h>

static void show_member(const tsdl_member *member)
{
	const tsdl_type *type = tsdl_member_type(member);
	uint64_t bits;

	printf("  %s: %s", tsdl_member_name(member), tsdl_kind_name(tsdl_type_kind(type)));
	if (tsdl_type_size(type, &bits))
		printf(", %" PRIu64 " bits", bits);
	if (tsdl_member_offset(member, &bits))
		printf(", at bit %" PRIu64, bits);
	if (tsdl_type_reference(type))
		printf(", depends on %s", tsdl_reference_text(tsdl_type_reference(type)));
	putchar('\n');
}

static void show_class(const tsdl_metadata *metadata, const tsdl_event_class *event_class)
{
	const tsdl_type *payload = tsdl_event_class_scope(event_class, TSDL_SCOPE_PAYLOAD);
	const char *name = tsdl_event_class_name(event_class);
	uint32_t line, column;

	tsdl_metadata_locate(metadata, tsdl_event_class_span(event_class).begin, &line, &column);
	printf("%s (line %" PRIu32 ")\n", name ? name : "unnamed", line);
	for (size_t i = 0; payload && i < tsdl_type_member_count(payload); i++)
		show_member(tsdl_type_member(payload, i));
}

int main(int argc, char **argv)
{
	tsdl_error *error = NULL;
	tsdl_metadata *metadata = tsdl_metadata_open(argc > 1 ? argv[1] : "-", NULL, &error);

	if (!metadata) {
		fprintf(stderr, "%s\n", tsdl_error_message(error));
		tsdl_error_free(error);
		return 1;
	}
	for (size_t i = 0; i < tsdl_metadata_event_class_count(metadata); i++)
		show_class(metadata, tsdl_metadata_event_class(metadata, i));
	tsdl_metadata_unref(metadata);
	return 0;
}

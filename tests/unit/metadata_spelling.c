/* What the author wrote: type names, spans, comments, and where lengths and tags lead. */
#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>
#include <tsdl/tsdl.h>

static const char author_text[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 32; } := uint32_t;\n"
	"typealias uint32_t := count_t;\n"
	"typealias uint32_t := void *;\n"
	"typedef uint32_t pair_t[2];\n"
	"struct point { uint32_t x; };\n"
	"trace { major = 1; minor = 8; byte_order = le; };\n"
	"env { cores = 4; };\n"
	"stream { event.context := struct { count_t depth; }; };\n"
	"// One reading.\n"
	"event { name = e; fields := struct { // about the structure\n"
	"  count_t totals[env.cores]; /**< since boot */\n"
	"  uint32_t plain, other;\n"
	"  /* a heading */\n"
	"\n"
	"  /**\r\n"
	"   * First line,\r\n"
	"   * second line.\r\n"
	"   */\r\n"
	"  struct point at; // and a third\n"
	"  void *pointer; pair_t pairs[3];\n"
	"  integer { size = 8; } spelt;\n"
	"  enum kind : uint32_t { idle, /* nothing to do */\n"
	"    // at work\n"
	"    busy = 2 ... 3 } kind;\n"
	"  variant <kind> { uint32_t idle[at.x]; uint32_t busy[stream.event.context.depth]; } v;\n"
	"}; };\n";

static const char ctf2_text[] =
	"\x1E{'type': 'preamble', 'version': 2}"
	"\x1E{'type': 'field-class-alias', 'name': 'u8', 'field-class': {"
	"  'type': 'fixed-length-unsigned-integer', 'length': 8, 'byte-order': 'big-endian'}}"
	"\x1E{'type': 'field-class-alias', 'name': 'size', 'field-class': 'u8'}"
	"\x1E{'type': 'data-stream-class'}"
	"\x1E{'type': 'event-record-class', 'payload-field-class': {"
	"  'type': 'structure', 'member-classes': [{'name': 'n', 'field-class': 'size'},"
	"  {'name': 'text', 'field-class': {'type': 'dynamic-length-string',"
	"    'length-field-location': {'path': ['n']}}}]}}";

static tsdl_metadata *metadata;

/* Single quotes stand for double ones. */
static void compile(const char *text)
{
	g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');

	metadata = tsdl_metadata_parse(quoted, strlen(quoted), "text", NULL, NULL);
	cr_assert_not_null(metadata);
}

static void release(void)
{
	tsdl_metadata_unref(metadata);
}

TestSuite(metadata_spelling, .fini = release);

static const tsdl_member *member(const char *name)
{
	const tsdl_event_class *event = tsdl_metadata_event_class(metadata, 0);

	return tsdl_type_find_member(tsdl_event_class_scope(event, TSDL_SCOPE_PAYLOAD), name);
}

static const tsdl_member *referred_by(const tsdl_member *field)
{
	return tsdl_reference_member(tsdl_type_reference(tsdl_member_type(field)));
}

static void assert_declaration(const char *name, const char *expected)
{
	tsdl_span span = tsdl_member_declaration_span(member(name));
	g_autofree char *text =
		g_strndup(tsdl_metadata_text(metadata, NULL) + span.begin, span.end - span.begin);

	cr_assert_str_eq(text, expected);
}

Test(metadata_spelling, type_names_and_spans)
{
	compile(author_text);
	cr_assert_str_eq(tsdl_member_type_name(member("totals")), "count_t");
	cr_assert_str_eq(tsdl_member_type_name(member("other")), "uint32_t");
	cr_assert_str_eq(tsdl_member_type_name(member("at")), "struct point");
	cr_assert_str_eq(tsdl_member_type_name(member("pointer")), "void *");
	cr_assert_str_eq(tsdl_member_type_name(member("pairs")), "pair_t");
	cr_assert_str_eq(tsdl_member_type_name(member("kind")), "enum kind");
	cr_assert_null(tsdl_member_type_name(member("spelt")));
	assert_declaration("totals", "count_t totals[env.cores]");
	assert_declaration("other", "uint32_t plain, other");
}

Test(metadata_spelling, comments)
{
	compile(author_text);
	cr_assert_str_eq(tsdl_event_class_comment(tsdl_metadata_event_class(metadata, 0)),
			 "One reading.");
	cr_assert_str_eq(tsdl_member_comment(member("totals")), "since boot");
	cr_assert_null(tsdl_member_comment(member("plain")));
	cr_assert_str_eq(tsdl_member_comment(member("at")),
			 "First line,\nsecond line.\nand a third");
	cr_assert_null(tsdl_member_comment(member("pointer")));

	const tsdl_type *kind = tsdl_member_type(member("kind"));

	cr_assert_str_eq(tsdl_mapping_comment(tsdl_type_mapping(kind, 0)), "nothing to do");
	cr_assert_str_eq(tsdl_mapping_comment(tsdl_type_mapping(kind, 1)), "at work");
}

Test(metadata_spelling, lengths_and_tags)
{
	compile(author_text);

	const tsdl_type *options = tsdl_member_type(member("v"));

	cr_assert_eq(tsdl_type_length_entry(tsdl_member_type(member("totals"))),
		     tsdl_attribute_find(tsdl_metadata_environment(metadata), "cores"));
	cr_assert_null(tsdl_type_length_entry(tsdl_member_type(member("pairs"))));
	cr_assert_eq(tsdl_member_span(referred_by(member("v"))).begin,
		     tsdl_member_span(member("kind")).begin);
	cr_assert_eq(referred_by(tsdl_type_member(options, 0)),
		     tsdl_type_member(tsdl_member_type(member("at")), 0));
	cr_assert_str_eq(tsdl_member_name(referred_by(tsdl_type_member(options, 1))), "depth");
}

Test(metadata_spelling, ctf2)
{
	compile(ctf2_text);
	cr_assert_str_eq(tsdl_member_type_name(member("n")), "size");
	cr_assert_null(tsdl_member_type_name(member("text")));
	cr_assert_eq(referred_by(member("text")), member("n"));
	assert_declaration("n", "{\"name\": \"n\", \"field-class\": \"size\"}");
}

static int append(void *text, const void *bytes, size_t size)
{
	g_string_append_len(text, bytes, (gssize)size);
	return 0;
}

Test(metadata_spelling, canonical_tsdl_keeps_type_names)
{
	static const char *const lines[] = {
		"\tcount_t totals[4];",     "\tuint32_t other;",  "\tstruct point at;",
		"\tvoid * pointer;",        "\tpair_t pairs[3];", "\ntypedef uint32_t pair_t[2];",
		"\nenum kind : uint32_t {",
	};
	g_autoptr(GString) text = g_string_new(NULL);

	compile(author_text);
	cr_assert(tsdl_metadata_write(metadata, TSDL_METADATA_TSDL,
				      &(tsdl_sink){ .write = append, .data = text }, NULL));
	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
		cr_assert_not_null(strstr(text->str, lines[i]), "%s in %s", lines[i], text->str);
}

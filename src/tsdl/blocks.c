/* The trace, stream, event and callsite blocks, each by itself. */
#include "tsdl/compiler.h"

void begin_trace(struct compiler *compiler, const struct specifier *trace_block)
{
	compiler->metadata->span = trace_block->span;
	for (const struct entry *entry = trace_block->body->entries; entry; entry = entry->next)
		if (entry->kind == ENTRY_VALUE &&
		    strcmp(path_text(compiler, entry->key), "byte_order") == 0) {
			value_byte_order(
				compiler,
				&(struct attribute){ .name = "byte_order", .entry = entry }, false,
				&compiler->metadata->byte_order);
			return;
		}
}

static void read_version(struct compiler *compiler, const struct attributes *attributes,
			 size_t rule, const char *wanted, uint64_t *number)
{
	const struct attribute *attribute = &attributes->known[rule];
	uint64_t usual = *number;

	if (require_attribute(compiler, attributes, rule, CHECK_VERSION, wanted) &&
	    value_unsigned(compiler, attribute, CHECK_VERSION, number) && *number != usual)
		diagnostic_set_fix(report(compiler, VERSION, attribute->entry->value->span,
					  "'%s' must be %s: it is the version of CTF, 1.8, and not "
					  "that of the tracer",
					  attribute->name, wanted),
				   wanted);
}

void compile_trace(struct compiler *compiler, const struct specifier *block)
{
	enum {
		MAJOR,
		MINOR,
		UUID,
		ORDER,
		HEADER
	};
	static const struct attribute_rule rules[] = {
		{ "major", REQUIRED_VALUE },    { "minor", REQUIRED_VALUE },
		{ "uuid", OPTIONAL_VALUE },     { "byte_order", REQUIRED_VALUE },
		{ "packet.header", ROOT_TYPE }, { 0 },
	};
	tsdl_metadata *metadata = compiler->metadata;
	struct attributes attributes;

	read_attributes(compiler, block, rules, &attributes);
	if (block->span.begin != metadata->span.begin) {
		add_note(compiler,
			 report(compiler, REDEFINITION, block->name->span, "a second trace block"),
			 span_start(metadata->span, "trace"), "the first one is here");
		return;
	}

	metadata->attributes = attributes.unknown;
	metadata->packet_header = attributes.known[HEADER].type;
	metadata->has_uuid = value_uuid(compiler, &attributes.known[UUID], metadata->uuid);
	read_version(compiler, &attributes, MAJOR, "1", &metadata->major);
	read_version(compiler, &attributes, MINOR, "8", &metadata->minor);
	require_attribute(compiler, &attributes, ORDER, CHECK_MISSING_ATTRIBUTE, "le");
}

static tsdl_span value_span(const struct attribute *attribute)
{
	return attribute->entry ? attribute->entry->value->span : (tsdl_span){ 0, 0 };
}

/* Up to 07, an octal number means what it seems to. */
static void check_octal(struct compiler *compiler, const struct attribute *attribute, uint64_t id)
{
	tsdl_span span = attribute->entry->value->span;
	const char *text = compiler->metadata->source.text + span.begin;

	if (id < 8 || text[0] != '0' || !g_ascii_isdigit(text[1]))
		return;

	g_autofree char *decimal = g_strdup_printf("%" PRIu64, id);

	diagnostic_set_fix(report(compiler, OCTAL_ID, span,
				  "the leading 0 makes %.*s octal, so the %s is %s",
				  SOURCE_OF(compiler, span), attribute->name, decimal),
			   decimal);
}

/* Returns false if a mistake hides the id. */
static bool read_id(struct compiler *compiler, const struct attributes *attributes, size_t rule,
		    uint64_t *id)
{
	const struct attribute *attribute = &attributes->known[rule];

	if (!attribute->entry)
		return !(attributes->excused >> rule & 1);
	if (!value_unsigned(compiler, attribute, CHECK_INVALID_VALUE, id))
		return false;
	check_octal(compiler, attribute, *id);
	return true;
}

void compile_stream(struct compiler *compiler, const struct specifier *block)
{
	enum {
		ID,
		PACKET_CONTEXT,
		HEADER,
		CONTEXT
	};
	static const struct attribute_rule rules[] = {
		{ "id", OPTIONAL_VALUE },
		{ "packet.context", ROOT_TYPE },
		{ "event.header", ROOT_TYPE },
		{ "event.context", ROOT_TYPE },
		{ 0 },
	};
	tsdl_stream_class *stream_class = arena_new(compiler->arena, tsdl_stream_class, 1);
	struct stream_block *stream = arena_new(&compiler->scratch, struct stream_block, 1);
	struct attributes attributes;

	read_attributes(compiler, block, rules, &attributes);
	*stream_class = (tsdl_stream_class){
		.span = block->span,
		.packet_context = attributes.known[PACKET_CONTEXT].type,
		.event_header = attributes.known[HEADER].type,
		.common_context = attributes.known[CONTEXT].type,
		.clock_carries = true,
		.attributes = attributes.unknown,
	};
	*stream = (struct stream_block){ stream_class, value_span(&attributes.known[ID]), false };
	stream->is_damaged = !read_id(compiler, &attributes, ID, &stream_class->id);
	g_ptr_array_add(compiler->streams, stream);
}

void compile_event(struct compiler *compiler, const struct specifier *block)
{
	enum {
		NAME,
		ID,
		STREAM_ID,
		FIELDS,
		CONTEXT,
		LEVEL,
		URI,
		LEVEL_NAME,
		LEVEL_VALUE
	};
	static const struct attribute_rule rules[] = {
		{ "name", OPTIONAL_VALUE },
		{ "id", OPTIONAL_VALUE },
		{ "stream_id", OPTIONAL_VALUE },
		{ "fields", ROOT_TYPE },
		{ "context", ROOT_TYPE },
		{ "loglevel", OPTIONAL_VALUE },
		{ "model.emf.uri", OPTIONAL_VALUE },
		{ "loglevel.identifier", OPTIONAL_VALUE },
		{ "loglevel.value", OPTIONAL_VALUE },
		{ 0 },
	};
	tsdl_event_class *event_class = arena_new(compiler->arena, tsdl_event_class, 1);
	struct event_block *event = arena_new(&compiler->scratch, struct event_block, 1);
	struct attributes attributes;
	const struct attribute *known = attributes.known;

	read_attributes(compiler, block, rules, &attributes);
	event_class->span = block->span;
	event_class->context = known[CONTEXT].type;
	event_class->payload = known[FIELDS].type;
	event_class->attributes = attributes.unknown;
	value_name(compiler, &known[NAME], CHECK_IGNORED_VALUE, &event_class->identity.name);
	value_name(compiler, &known[LEVEL_NAME], CHECK_IGNORED_VALUE, &event_class->log_level_name);
	value_string(compiler, &known[URI], &event_class->emf_uri);
	event_class->has_log_level = value_signed(compiler, &known[LEVEL_VALUE],
						  CHECK_IGNORED_VALUE, &event_class->log_level);
	event_class->has_log_level |=
		value_signed(compiler, &known[LEVEL], CHECK_IGNORED_VALUE, &event_class->log_level);
	if (!known[NAME].entry && !attributes.excused)
		unportable(compiler, block->name->span, "an event without a name");
	*event = (struct event_block){
		.event_class = event_class,
		.id = value_span(&known[ID]),
		.stream_id = value_span(&known[STREAM_ID]),
	};
	event->is_damaged = !read_id(compiler, &attributes, ID, &event_class->id);
	event->has_id = known[ID].entry && !event->is_damaged;
	event->is_damaged |= !read_id(compiler, &attributes, STREAM_ID, &event->stream_class_id);
	g_ptr_array_add(compiler->events, event);
	g_ptr_array_add(compiler->metadata->written_events, event_class);
}

void compile_callsite(struct compiler *compiler, const struct specifier *block)
{
	enum {
		NAME,
		FUNCTION,
		FILE_NAME,
		LINE,
		ADDRESS
	};
	static const struct attribute_rule rules[] = {
		{ "name", OPTIONAL_VALUE }, { "func", OPTIONAL_VALUE }, { "file", OPTIONAL_VALUE },
		{ "line", OPTIONAL_VALUE }, { "ip", OPTIONAL_VALUE },   { 0 },
	};
	tsdl_callsite *callsite = arena_new(compiler->arena, tsdl_callsite, 1);
	struct attributes attributes;
	const struct attribute *known = attributes.known;

	read_attributes(compiler, block, rules, &attributes);
	callsite->span = block->span;
	value_name(compiler, &known[NAME], CHECK_IGNORED_VALUE, &callsite->event_name);
	value_name(compiler, &known[FUNCTION], CHECK_IGNORED_VALUE, &callsite->function);
	value_name(compiler, &known[FILE_NAME], CHECK_IGNORED_VALUE, &callsite->file);
	value_unsigned(compiler, &known[LINE], CHECK_IGNORED_VALUE, &callsite->line);
	value_unsigned(compiler, &known[ADDRESS], CHECK_IGNORED_VALUE, &callsite->address);
	g_ptr_array_add(compiler->metadata->callsites, callsite);
}

/* Classes as TSDL blocks. */
#include "tsdl/write.h"

#include "model/uuid.h"

static const struct alias_syntax alias_syntax = {
	.before = "\ntypealias ",
	.between = " := ",
	.after = ";\n",
	.avoids_underscores = true,
	.quote = "",
	.indentation = "",
};

static const char *const root_attributes[SCOPE_COUNT] = {
	"packet.header", "packet.context", "event.header", "event.context", "context", "fields",
};

static void add_string(GString *out, const char *name, const char *text)
{
	if (!text)
		return;
	g_string_append_printf(out, "\t%s = ", name);
	append_tsdl_string(out, text);
	g_string_append(out, ";\n");
}

static void add_unsigned(GString *out, const char *name, uint64_t value)
{
	g_string_append_printf(out, "\t%s = %" PRIu64 ";\n", name, value);
}

static void add_signed(GString *out, const char *name, int64_t value)
{
	g_string_append_printf(out, "\t%s = %" PRId64 ";\n", name, value);
}

static void add_root(struct tsdl_writer *writer, GString *out,
		     const tsdl_stream_class *stream_class, const tsdl_event_class *event_class,
		     tsdl_scope scope)
{
	const tsdl_type *root = rewriter_enter(writer->rewriter, stream_class, event_class, scope);

	if (root)
		g_string_append_printf(out, "\t%s := %s;\n", root_attributes[scope],
				       write_tsdl_root(writer, root));
}

static void write_trace(struct tsdl_writer *writer, GString *out)
{
	const tsdl_metadata *metadata = writer->rewriter->metadata;
	char uuid[UUID_TEXT_SIZE];

	g_string_append(out, "\ntrace {\n\tmajor = 1;\n\tminor = 8;\n");
	add_string(out, "uuid", metadata->has_uuid ? uuid_to_text(metadata->uuid, uuid) : NULL);
	g_string_append_printf(out, "\tbyte_order = %s;\n",
			       metadata->byte_order == TSDL_BIG_ENDIAN ? "be" : "le");
	add_root(writer, out, NULL, NULL, TSDL_SCOPE_PACKET_HEADER);
	g_string_append(out, "};\n");
}

static bool is_attribute_name(const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, ".", -1);

	for (char **part = parts; *part; part++)
		if (!is_tsdl_identifier(*part))
			return false;
	return *parts != NULL;
}

static void write_environment(struct rewriter *rewriter, GString *out)
{
	const tsdl_attribute *environment = rewriter->metadata->environment;

	if (!environment || !environment->child_count)
		return;
	g_string_append(out, "\nenv {\n");
	for (size_t i = 0; i < environment->child_count; i++) {
		const tsdl_attribute *entry = &environment->children[i];

		if (rewriter->metadata->format != TSDL_FORMAT_CTF1 &&
		    !is_attribute_name(entry->name))
			rewriter_refuse(rewriter, entry->span,
					"the name '%s', which is no identifier", entry->name);
		else if (entry->kind == TSDL_ATTRIBUTE_STRING)
			add_string(out, entry->name, entry->text);
		else if (entry->kind == TSDL_ATTRIBUTE_UNSIGNED)
			add_unsigned(out, entry->name, entry->integer);
		else if (entry->kind == TSDL_ATTRIBUTE_SIGNED)
			add_signed(out, entry->name, (int64_t)entry->integer);
		else
			rewriter_refuse(
				rewriter, entry->span,
				"a value that is neither a string nor an integer of up to 64 bits");
	}
	g_string_append(out, "};\n");
}

static void write_clock(struct tsdl_writer *writer, const tsdl_clock *clock, GString *out)
{
	const char *name = rewriter_new_name(writer->rewriter, clock->id,
					     is_tsdl_keyword(clock->id) ? "_" : "");
	int64_t seconds = clock->offset_seconds;
	uint64_t cycles = clock->offset_cycles;
	uint8_t uuid[UUID_SIZE];

	g_hash_table_insert(writer->clock_names, (void *)clock, (void *)name);
	g_string_append_printf(out, "\nclock {\n\tname = %s;\n", name);
	add_string(out, "uuid",
		   uuid_from_text(clock->identity.uid, uuid) ? clock->identity.uid : NULL);
	add_string(out, "description", clock->description);
	add_unsigned(out, "freq", clock->frequency);
	if (clock->has_precision)
		add_unsigned(out, "precision", clock->precision);
	if (clock->offset_cycles_is_negative && !clock_split_offset(clock, &seconds, &cycles))
		rewriter_refuse(writer->rewriter, clock->span, "an offset beyond 2^63 seconds");
	add_signed(out, "offset_s", seconds);
	add_unsigned(out, "offset", cycles);
	g_string_append_printf(out, "\tabsolute = %s;\n};\n",
			       clock->is_absolute ? "true" : "false");
}

static void write_stream(struct tsdl_writer *writer, const tsdl_stream_class *stream_class,
			 bool has_ids, GString *out)
{
	g_string_append(out, "\nstream {\n");
	if (has_ids)
		add_unsigned(out, "id", stream_class->id);
	else if (stream_class->id && !writer->rewriter->metadata->picks_only_class)
		rewriter_refuse(writer->rewriter, stream_class->span,
				"a stream class that no packet header can choose");
	for (int scope = TSDL_SCOPE_PACKET_CONTEXT; scope <= TSDL_SCOPE_COMMON_CONTEXT; scope++)
		add_root(writer, out, stream_class, NULL, (tsdl_scope)scope);
	g_string_append(out, "};\n");
}

static void write_event(struct tsdl_writer *writer, const tsdl_event_class *event_class,
			bool has_stream_ids, GString *out)
{
	g_string_append(out, "\nevent {\n");
	add_string(out, "name", event_class->identity.name);
	add_unsigned(out, "id", event_class->id);
	if (has_stream_ids)
		add_unsigned(out, "stream_id", event_class->stream_class->id);
	add_string(out, "loglevel.identifier", event_class->log_level_name);
	if (event_class->has_log_level)
		add_signed(out, "loglevel", event_class->log_level);
	add_string(out, "model.emf.uri", event_class->emf_uri);
	add_root(writer, out, event_class->stream_class, event_class, TSDL_SCOPE_EVENT_CONTEXT);
	add_root(writer, out, event_class->stream_class, event_class, TSDL_SCOPE_PAYLOAD);
	g_string_append(out, "};\n");
}

static void write_callsite(const tsdl_callsite *callsite, GString *out)
{
	g_string_append(out, "\ncallsite {\n");
	add_string(out, "name", callsite->event_name);
	add_string(out, "func", callsite->function);
	add_string(out, "file", callsite->file);
	add_unsigned(out, "line", callsite->line);
	g_string_append_printf(out, "\tip = 0x%" PRIx64 ";\n};\n", callsite->address);
}

void write_tsdl(struct rewriter *rewriter, GString *out)
{
	const tsdl_metadata *metadata = rewriter->metadata;
	bool has_stream_ids = roles_within(metadata->packet_header) & TSDL_ROLE_STREAM_CLASS_ID;
	g_autoptr(GHashTable) clock_names = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) tag_users = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) option_names = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) named_types = g_hash_table_new(g_str_hash, g_str_equal);
	struct tsdl_writer writer = { rewriter, clock_names, tag_users, option_names, named_types };
	g_autoptr(GString) head = g_string_new("/* CTF 1.8 */\n");
	g_autoptr(GString) body = g_string_new(NULL);

	write_environment(rewriter, head);
	for (guint i = 0; i < metadata->clocks->len; i++)
		if (!((const tsdl_clock *)metadata->clocks->pdata[i])->is_implicit)
			write_clock(&writer, metadata->clocks->pdata[i], head);
	write_trace(&writer, body);
	for (guint i = 0; i < metadata->stream_classes->len; i++)
		write_stream(&writer, metadata->stream_classes->pdata[i], has_stream_ids, body);
	for (guint i = 0; i < metadata->event_classes->len; i++)
		write_event(&writer, metadata->event_classes->pdata[i], has_stream_ids, body);
	for (guint i = 0; i < metadata->callsites->len; i++)
		write_callsite(metadata->callsites->pdata[i], body);
	rewriter_finish(rewriter, &alias_syntax, head, body, out);
}

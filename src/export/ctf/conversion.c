/* The classes, clocks, environment and text of a converted model. */
#include "export/ctf/conversion.h"

#include "base/error.h"
#include "decode/time_base.h"
#include "export/ctf/converter.h"
#include "export/ctf/metadata_text.h"
#include "model/rewriter.h"
#include "model/uuid.h"
#include "tsdl/write.h"

enum {
	MOST_FRAMING_MEMBERS = 6
};

static const char *const descriptions[CHANGE_COUNT] = {
	[CHANGED_BOOLEAN] = "booleans become enumerations of 'false' and 'true'",
	[CHANGED_BIT_MAP] = "bit maps become hexadecimal integers, without their flags",
	[CHANGED_BLOB] = "BLOBs become arrays of bytes",
	[CHANGED_OPTIONAL] = "optionals become variants of an empty 'false' and a 'true'",
	[CHANGED_LEB128] = "variable-length integers become integers of 64 bits",
	[CHANGED_TEXT] = "UTF-16 and UTF-32 text becomes UTF-8",
	[CHANGED_DERIVED_TEXT] = "the texts that the log's formats give are stored as strings",
	[CHANGED_BIT_ORDER] = "numbers get the bit order of their byte order",
	[CHANGED_FLOAT] = "floating point numbers get the next wider format of IEEE 754",
	[CHANGED_UNION] = "unions become structures",
	[CHANGED_NULL] = "null fields become empty structures",
	[CHANGED_NAME] = "names that are no identifiers, or have a special meaning, are respelled",
	[CHANGED_SELECTOR] = "selectors that cannot be referred to get a field NAME_tag",
	[CHANGED_LENGTH] = "lengths get a field NAME_length of their own",
	[CHANGED_PADDING] = "padding that the format cannot declare is dropped",
	[CHANGED_CLOCK_FIELD] = "fields that moved the clock become plain integers",
	[CHANGED_FRAMING] = "packets and headers that cannot hold this cut get the usual layout",
	[CHANGED_OFFSET] = "the clock offset is rounded down to a whole cycle",
};

/* The members of a root that have a role. */
struct framing_members {
	tsdl_member members[MOST_FRAMING_MEMBERS];
	size_t count;
};

void conversion_free(struct conversion *conversion)
{
	if (!conversion)
		return;
	tsdl_metadata_unref(conversion->model);
	g_string_free(conversion->text, TRUE);
	g_hash_table_unref(conversion->origins);
	g_hash_table_unref(conversion->moved);
	tsdl_diagnostics_free(conversion->remarks);
	g_free(conversion);
}

static void shift_clock(struct converter *converter, tsdl_clock *clock)
{
	int64_t shift = converter->request.shift_ns;
	int64_t rest = (shift % NS_PER_SECOND + NS_PER_SECOND) % NS_PER_SECOND;
	uint64_t part = clock->frequency % NS_PER_SECOND * rest;
	uint64_t cycles = clock->frequency / NS_PER_SECOND * rest + part / NS_PER_SECOND;
	int64_t seconds;
	uint64_t own_cycles;

	if (!clock_split_offset(clock, &seconds, &own_cycles))
		return;
	if (part % NS_PER_SECOND)
		converter_note(converter, CHANGED_OFFSET, clock->span);

	bool carries = cycles >= clock->frequency - own_cycles;

	clock->offset_seconds = (int64_t)((uint64_t)seconds + carries + shift / NS_PER_SECOND -
					  (shift % NS_PER_SECOND < 0));
	clock->offset_cycles = own_cycles + cycles - (carries ? clock->frequency : 0);
	clock->offset_cycles_is_negative = false;
}

static void convert_clocks(struct converter *converter)
{
	const GPtrArray *clocks = converter->source->clocks;

	for (guint i = 0; i < clocks->len; i++) {
		tsdl_clock *clock = arena_copy(converter->arena, clocks->pdata[i], sizeof *clock);

		if (converter->request.shift_ns)
			shift_clock(converter, clock);
		clock->is_implicit &= !converter->request.shift_ns;
		g_ptr_array_add(converter->result->model->clocks, clock);
		g_hash_table_insert(converter->clocks, (void *)clock->id, clock);
	}
}

static const char *without_secrets(struct converter *converter, const char *text)
{
	g_autofree char *clean = text ? secrets_replace(converter->request.secrets, text) : NULL;

	return g_strcmp0(clean, text) == 0 ? text : arena_strdup(converter->arena, clean);
}

static const tsdl_attribute *convert_environment(struct converter *converter)
{
	const tsdl_attribute *source = converter->source->environment;
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	if (!source)
		return NULL;
	tsdl_attribute *copy = arena_copy(converter->arena, source, sizeof *copy);
	tsdl_attribute *entries = arena_copy(converter->arena, source->children,
					     source->child_count * sizeof *entries);

	copy->children = entries;
	for (size_t i = 0; i < copy->child_count; i++)
		g_hash_table_insert(names, (void *)entries[i].name,
				    arena_new(converter->arena, unsigned, 1));
	for (tsdl_attribute *entry = entries; entry < entries + copy->child_count; entry++) {
		if (g_hash_table_contains(converter->request.blanked_entries, entry->name)) {
			bool is_string = entry->kind == TSDL_ATTRIBUTE_STRING;

			entry->kind = is_string ? entry->kind : TSDL_ATTRIBUTE_UNSIGNED;
			entry->text = is_string ? "" : "0";
			entry->integer = 0;
		} else if (entry->kind == TSDL_ATTRIBUTE_STRING) {
			entry->text = without_secrets(converter, entry->text);
		}
		if (converter->request.format == TSDL_FORMAT_CTF1 &&
		    converter->source->format != TSDL_FORMAT_CTF1 &&
		    !is_tsdl_identifier(entry->name)) {
			converter_note(converter, CHANGED_NAME, entry->span);
			entry->name = converter_new_name(converter, names, entry->name, "");
		}
	}
	return copy;
}

/* It is derived, so that the same cut gives the same bytes. */
static void give_new_uuid(struct converter *converter)
{
	tsdl_metadata *model = converter->result->model;
	char text[UUID_TEXT_SIZE];
	g_autofree char *seed =
		g_strconcat(uuid_to_text(model->uuid, text), converter->request.alteration,
			    model->identity.uid, NULL);
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
	uint8_t digest[20];

	g_checksum_update(checksum, (const guchar *)seed, -1);
	g_checksum_get_digest(checksum, digest, &(gsize){ sizeof digest });
	/* The marks of a name-based UUID, from RFC 4122. */
	digest[6] = (digest[6] & 0x0F) | 0x50;
	digest[8] = (digest[8] & 0x3F) | 0x80;
	memcpy(model->uuid, digest, UUID_SIZE);
	if (model->identity.uid)
		model->identity.uid = arena_strdup(converter->arena, uuid_to_text(digest, text));
}

static void add_role(struct converter *converter, struct framing_members *framing, const char *name,
		     tsdl_role role, tsdl_type type)
{
	type.roles = role;
	framing->members[framing->count++] = (tsdl_member){
		.declared_name = name,
		.name = name,
		.type = converter_seal(converter, &type),
	};
}

static tsdl_type id_type(const struct converter *converter, bool is_of_events)
{
	const GPtrArray *classes =
		is_of_events ? converter->source->event_classes : converter->source->stream_classes;
	uint64_t bits = 0;

	for (guint i = 0; i < classes->len; i++)
		bits |= is_of_events ? ((const tsdl_event_class *)classes->pdata[i])->id
				     : ((const tsdl_stream_class *)classes->pdata[i])->id;
	return converter_integer(converter, bits >> 32 ? 64 : 32);
}

static const tsdl_type *convert_packet_header(struct converter *converter)
{
	const tsdl_metadata *source = converter->source;
	struct framing_members framing = { 0 };
	tsdl_type byte = converter_integer(converter, 8);

	if (converter->request.reframes) {
		add_role(converter, &framing, "magic", TSDL_ROLE_MAGIC,
			 converter_integer(converter, 32));
		if (source->has_uuid)
			add_role(converter, &framing, "uuid", TSDL_ROLE_UUID,
				 (tsdl_type){ .kind = TSDL_KIND_ARRAY,
					      .length = UUID_SIZE,
					      .element = converter_seal(converter, &byte) });
		add_role(converter, &framing, "stream_id", TSDL_ROLE_STREAM_CLASS_ID,
			 id_type(converter, false));
		add_role(converter, &framing, "stream_instance_id", TSDL_ROLE_STREAM_ID,
			 converter_integer(converter, 64));
	}
	/* The environment has what a CSEL file's header says. */
	return convert_root(converter,
			    source->format == TSDL_FORMAT_CSEL ? NULL : source->packet_header,
			    TSDL_SCOPE_PACKET_HEADER, framing.members, framing.count);
}

static void convert_stream_class(struct converter *converter, const tsdl_stream_class *source,
				 tsdl_type event_id)
{
	tsdl_stream_class *own = arena_copy(converter->arena, source, sizeof *own);
	struct framing_members context = { 0 }, header = { 0 };
	tsdl_type word = converter_integer(converter, 64), time = word;

	own->clock =
		source->clock ? g_hash_table_lookup(converter->clocks, source->clock->id) : NULL;
	own->clock_carries = converter->request.format == TSDL_FORMAT_CTF1;
	own->header_overlap = 0;
	time.clock = own->clock;
	if (converter->request.reframes) {
		add_role(converter, &header, "id", TSDL_ROLE_EVENT_CLASS_ID, event_id);
		if (own->clock) {
			add_role(converter, &header, "timestamp", TSDL_ROLE_TIME, time);
			add_role(converter, &context, "timestamp_begin", TSDL_ROLE_TIME, time);
			add_role(converter, &context, "timestamp_end", TSDL_ROLE_END_TIME, time);
		}
		add_role(converter, &context, "content_size", TSDL_ROLE_CONTENT_SIZE, word);
		add_role(converter, &context, "packet_size", TSDL_ROLE_PACKET_SIZE, word);
		add_role(converter, &context, "packet_seq_num", TSDL_ROLE_SEQUENCE_NUMBER, word);
		add_role(converter, &context, "events_discarded", TSDL_ROLE_DISCARDED_EVENTS, word);
	}
	own->packet_context =
		convert_root(converter, source->packet_context, TSDL_SCOPE_PACKET_CONTEXT,
			     context.members, context.count);
	own->event_header = convert_root(converter, source->event_header, TSDL_SCOPE_EVENT_HEADER,
					 header.members, header.count);
	own->common_context =
		convert_root(converter, source->common_context, TSDL_SCOPE_COMMON_CONTEXT, NULL, 0);
	model_add_stream_class(converter->result->model, own);
}

static void convert_event_class(struct converter *converter, const tsdl_event_class *source)
{
	tsdl_metadata *model = converter->result->model;
	tsdl_event_class *own = arena_copy(converter->arena, source, sizeof *own);

	own->stream_class = model_find_stream_class(model, source->stream_class->id);
	own->context = convert_root(converter, source->context, TSDL_SCOPE_EVENT_CONTEXT, NULL, 0);
	own->payload = convert_root(converter, source->payload, TSDL_SCOPE_PAYLOAD, NULL, 0);
	model_add_event_class(model, own);
}

static void convert_model(struct converter *converter)
{
	const tsdl_metadata *source = converter->source;
	tsdl_metadata *model = converter->result->model;
	tsdl_type event_id = id_type(converter, true);

	/*
	 * It shares names and attributes with the source. The writers spell by that one's format.
	 */
	model->previous = tsdl_metadata_ref(source);
	model->format = source->format == TSDL_FORMAT_CTF1 ? source->format : TSDL_FORMAT_CTF2;
	model->byte_order = source->byte_order;
	model->has_uuid = source->has_uuid;
	memcpy(model->uuid, source->uuid, UUID_SIZE);
	model->identity = source->identity;
	model->identity.name = without_secrets(converter, source->identity.name);
	model->span = source->span;
	model->attributes = source->attributes;
	model->preamble_attributes = source->preamble_attributes;
	model->picks_only_class = source->picks_only_class;
	g_ptr_array_extend(model->callsites, source->callsites, NULL, NULL);
	if (converter->request.alteration)
		give_new_uuid(converter);
	convert_clocks(converter);
	model->environment = convert_environment(converter);
	model->packet_header = convert_packet_header(converter);
	for (guint i = 0; i < source->stream_classes->len; i++)
		convert_stream_class(converter, source->stream_classes->pdata[i], event_id);
	for (guint i = 0; i < source->event_classes->len; i++)
		convert_event_class(converter, source->event_classes->pdata[i]);
}

static bool is_event_log(const tsdl_metadata *metadata)
{
	return metadata->format == TSDL_FORMAT_CPEL || metadata->format == TSDL_FORMAT_CSEL;
}

/* Returns whether there are any. */
static bool list_changes(struct converter *converter)
{
	struct conversion *result = converter->result;

	if (converter->request.reframes && !is_event_log(converter->source))
		converter_note(converter, CHANGED_FRAMING, (tsdl_span){ 0 });
	for (int change = 0; change < CHANGE_COUNT; change++) {
		if (!converter->changes[change].is_made)
			continue;
		tsdl_diagnostic *remark =
			diagnostic_new(CHECK_EXPORT_CHANGED, converter->source->source.name, "%s",
				       descriptions[change]);

		if (converter->changes[change].span.end)
			diagnostic_place(remark, &result->model->source,
					 converter->changes[change].span);
		diagnostics_add(result->remarks, remark);
	}
	return result->remarks->items->len;
}

static void list_omissions(struct converter *converter)
{
	g_autoptr(tsdl_diagnostics) omissions = tsdl_metadata_omissions(
		converter->result->model, converter->request.format == TSDL_FORMAT_CTF1
						  ? TSDL_METADATA_TSDL
						  : TSDL_METADATA_CTF2);

	for (guint i = 0; !is_event_log(converter->source) && i < omissions->items->len; i++)
		diagnostics_add(converter->result->remarks,
				diagnostic_copy(omissions->items->pdata[i]))
			->severity = TSDL_SEVERITY_NOTE;
}

/* The author's own text, if all that has changed is a UUID which can be replaced in it. */
static bool take_stored_text(struct converter *converter)
{
	const tsdl_metadata *source = converter->source, *model = converter->result->model;
	GString *text = converter->result->text;
	char old[UUID_TEXT_SIZE], new[UUID_TEXT_SIZE];

	append_stored_metadata(text, source);
	if (!converter->request.alteration || (!source->has_uuid && !source->identity.uid))
		return true;
	uuid_to_text(source->uuid, old);
	uuid_to_text(model->uuid, new);
	if (source->format == TSDL_FORMAT_CTF1 && g_string_replace(text, old, new, 0) == 1) {
		g_autoptr(tsdl_metadata) check =
			tsdl_metadata_parse(text->str, text->len, NULL, NULL, NULL);

		if (check && memcmp(check->uuid, model->uuid, UUID_SIZE) == 0)
			return true;
	}
	g_string_truncate(text, 0);
	return false;
}

static bool choose_text(struct converter *converter, bool is_changed, tsdl_error **error)
{
	const struct conversion_request *request = &converter->request;
	const tsdl_metadata *source = converter->source;
	bool is_same = !is_changed && !request->reframes && !converter->simplifies &&
		       request->format == source->format && !request->shift_ns &&
		       !g_hash_table_size(request->blanked_entries) &&
		       !request->secrets->items->len;

	/*
	 * What draws a warning here may be refused elsewhere, so it is spelled anew if it can be.
	 */
	if (is_same && metadata_is_free_of(source, TSDL_SEVERITY_WARNING) &&
	    take_stored_text(converter))
		return true;
	if (append_canonical_metadata(converter->result->text, converter->result->model,
				      request->format, error)) {
		list_omissions(converter);
		return true;
	}
	return is_same && !source->is_salvaging && take_stored_text(converter);
}

static struct conversion *try_conversion(const tsdl_metadata *source,
					 struct conversion_request request, bool simplifies,
					 tsdl_error **error)
{
	g_autoptr(GHashTable) clocks = g_hash_table_new(g_str_hash, g_str_equal);
	struct conversion *result = g_new(struct conversion, 1);

	*result = (struct conversion){
		.model = model_new(source->source.name, source->source.text, source->source.length),
		.text = g_string_new(NULL),
		.origins = g_hash_table_new(NULL, NULL),
		.moved = g_hash_table_new(NULL, NULL),
		.remarks = diagnostics_new(),
	};
	struct converter converter = {
		.source = source,
		.request = request,
		.simplifies = simplifies,
		.result = result,
		.arena = &result->model->arena,
		.clocks = clocks,
	};

	convert_model(&converter);
	for (int i = 0; i < 2 * SCOPE_COUNT; i++)
		g_clear_pointer(&converter.types[i / 2][i % 2], g_hash_table_unref);
	if (choose_text(&converter, list_changes(&converter), error))
		return result;
	conversion_free(result);
	return NULL;
}

struct conversion *conversion_new(const tsdl_metadata *source,
				  const struct conversion_request *request, tsdl_error **error)
{
	/* From the least change to the most. The writer of the format judges each. */
	static const struct {
		bool reframes, simplifies;
	} attempts[] = { { false, false }, { true, false }, { false, true }, { true, true } };
	g_autoptr(tsdl_error) refusal = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) {
		struct conversion_request own = *request;

		if ((request->reframes || is_event_log(source)) && !attempts[i].reframes)
			continue;
		own.reframes = attempts[i].reframes;
		g_clear_pointer(&refusal, tsdl_error_free);

		struct conversion *result =
			try_conversion(source, own, attempts[i].simplifies, &refusal);

		if (result) {
			result->attempt = i;
			return result;
		}
	}
	tsdl_diagnostic *reason =
		diagnostic_copy(tsdl_diagnostics_at(tsdl_error_diagnostics(refusal), 0));

	reason->check = CHECK_EXPORT_REFUSED;
	error_take(error, reason);
	return NULL;
}

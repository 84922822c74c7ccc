/*
 * A CPEL file as a model. The decoder reads its entries as they are stored: the header is the time
 * and a look ahead at the code, and the texts are fields of no bits that are derived on demand.
 */
#include <inttypes.h>

#include "base/bounds.h"
#include "source/cpel.h"

enum {
	MOST_CLASSES = 1 << 18,
	RECENT_CODES = 1024,
	EVENTS_PER_READ = LOG_READ_SIZE / CPEL_EVENT_SIZE
};

/* Formats the number that precedes the field: a datum by `format`, or a track by its definition. */
struct cpel_text {
	struct derivation derivation;
	bool is_big_endian;
	const char *format;
	struct cpel_lookup lookup;
	struct cpel_definitions tracks;
};

/* A direct-mapped cache before the model's own table of classes. */
struct recent_code {
	uint64_t code_after; /* the code + 1, so that 0 is none */
	bool takes_string;
};

struct model_builder {
	struct cpel_file file;
	tsdl_metadata *metadata;
	bool seeks_undefined;
	const tsdl_type *word, *track_name;
	GHashTable *stream_classes; /* by rate and string table */
	GHashTable *clocks;         /* by rate */
	GHashTable *payloads;       /* by string table and datum format */
	GHashTable *undefined_codes, *undefined_tracks;
	bool has_too_many_classes;
};

static size_t format_datum(const struct derivation *self, const uint8_t *position, char *text,
			   size_t size)
{
	const struct cpel_text *own = (const struct cpel_text *)self;

	return cpel_format(text, size, own->format, cpel_word(position - 4, own->is_big_endian),
			   &own->lookup);
}

static size_t format_track(const struct derivation *self, const uint8_t *position, char *text,
			   size_t size)
{
	const struct cpel_text *own = (const struct cpel_text *)self;
	uint32_t track = cpel_word(position - 4, own->is_big_endian);
	const struct cpel_definition *definition = cpel_find(own->tracks, track);

	return cpel_format(text, size, definition && definition->text ? definition->text : "%d",
			   track, NULL);
}

static const tsdl_type *seal(const struct model_builder *builder, tsdl_type type)
{
	tsdl_type *sealed = type_copy(builder->file.arena, &type);

	type_seal(builder->file.arena, sealed);
	return sealed;
}

static const tsdl_type *number_type(const struct model_builder *builder, unsigned bits,
				    unsigned roles)
{
	bool is_big_endian = builder->file.is_big_endian;

	return seal(builder,
		    (tsdl_type){
			    .kind = TSDL_KIND_UNSIGNED,
			    .declared_alignment = 8,
			    .roles = roles,
			    .bits = bits,
			    .byte_order = is_big_endian ? TSDL_BIG_ENDIAN : TSDL_LITTLE_ENDIAN,
			    .swaps_halves = bits == 64 && !is_big_endian,
		    });
}

static const tsdl_type *text_type(const struct model_builder *builder, struct cpel_text text)
{
	text.is_big_endian = builder->file.is_big_endian;
	return seal(builder,
		    (tsdl_type){
			    .kind = TSDL_KIND_STRING,
			    .encoding = TSDL_ENCODING_UTF8,
			    .derivation = arena_copy(builder->file.arena, &text, sizeof text),
		    });
}

static tsdl_member member(const char *name, const tsdl_type *type)
{
	return (tsdl_member){ .declared_name = name, .name = name, .type = type };
}

static const tsdl_type *payload_type(const struct model_builder *builder, const char *format,
				     const struct cpel_strings *strings)
{
	struct cpel_text text = { { format_datum },
				  .format = format,
				  .lookup = { strings, builder->file.symbols } };
	tsdl_member members[] = {
		member("track", builder->word),
		member("track_name", builder->track_name),
		member("code", builder->word),
		member("datum", builder->word),
		member("datum_text", text_type(builder, text)),
	};

	return seal(builder, (tsdl_type){ .kind = TSDL_KIND_STRUCT,
					  .members = members,
					  .member_count = G_N_ELEMENTS(members) });
}

static const tsdl_type *payload_of(const struct model_builder *builder,
				   const struct cpel_definition *definition,
				   const struct cpel_strings *strings)
{
	const char *format =
		definition && definition->datum_format ? definition->datum_format : "0x%08x";
	g_autofree char *key = g_strdup_printf("%p %s", (const void *)strings, format);
	const tsdl_type *payload = g_hash_table_lookup(builder->payloads, key);

	if (!payload) {
		payload = payload_type(builder, format, strings);
		g_hash_table_insert(builder->payloads, arena_strdup(builder->file.arena, key),
				    (void *)payload);
	}
	return payload;
}

static const tsdl_clock *clock_of(const struct model_builder *builder, uint32_t rate)
{
	struct arena *arena = builder->file.arena;
	tsdl_clock *clock = g_hash_table_lookup(builder->clocks, GUINT_TO_POINTER(rate));

	if (clock || !rate)
		return clock;
	g_autofree char *name = g_strdup_printf("ticks_%u", rate);

	clock = arena_new(arena, tsdl_clock, 1);
	g_hash_table_insert(builder->clocks, GUINT_TO_POINTER(rate), clock);
	clock->id = clock->identity.name = arena_strdup(arena, name);
	clock->frequency = rate;
	/* The sections of one file count from one unknown moment. */
	clock->origin =
		(struct identity){ .name = "cpel",
				   .uid = arena_strdup(arena, builder->file.input->file->path) };
	g_ptr_array_add(builder->metadata->clocks, clock);
	return clock;
}

static const tsdl_stream_class *stream_class_of(struct model_builder *builder,
						const struct cpel_events *events)
{
	char *key = g_strdup_printf("%u %p", events->rate, (const void *)events->strings);
	tsdl_stream_class *stream_class = g_hash_table_lookup(builder->stream_classes, key);

	if (!stream_class) {
		tsdl_member members[] = {
			member("ticks",
			       number_type(builder, 64, events->rate ? TSDL_ROLE_TIME : 0)),
			member("id", number_type(builder, 32, TSDL_ROLE_EVENT_CLASS_ID)),
		};

		members[1].gap = 8 * (uint64_t)(CPEL_CODE_AT - CPEL_TRACK_AT);
		stream_class = arena_new(builder->file.arena, tsdl_stream_class, 1);
		stream_class->id = builder->metadata->stream_classes->len;
		stream_class->clock = clock_of(builder, events->rate);
		stream_class->event_header = seal(builder, (tsdl_type){ .kind = TSDL_KIND_STRUCT,
									.members = members,
									.member_count = 2 });
		stream_class->header_overlap = 8 * (uint64_t)(CPEL_DATUM_AT - CPEL_TRACK_AT);
		model_add_stream_class(builder->metadata, stream_class);
	}
	g_hash_table_insert(builder->stream_classes, key, stream_class);
	return stream_class;
}

static void check_defined(const struct model_builder *builder, struct cpel_definitions definitions,
			  GHashTable *reported, const char *noun, uint32_t key, uint64_t offset)
{
	/* One more than a list holds makes it say that it is cut. */
	if (!cpel_find(definitions, key) && g_hash_table_size(reported) <= LIMIT_DIAGNOSTICS &&
	    g_hash_table_add(reported, GUINT_TO_POINTER(key)))
		log_report(builder->file.input, CHECK_CPEL_UNDEFINED, offset,
			   "%s %u has no definition", noun, key);
}

static bool has_room_for_class(struct model_builder *builder, uint64_t offset)
{
	if (builder->has_too_many_classes)
		return false;
	if (builder->metadata->event_classes->len >= MOST_CLASSES)
		log_report(builder->file.input, CHECK_LIMIT, offset,
			   "there are more event codes than the limit of %d", MOST_CLASSES);
	else if (builder->file.arena->total > 2 * LIMIT_METADATA_BYTES)
		log_report(builder->file.input, CHECK_LIMIT, offset,
			   "the names and formats of the event codes exceed the limit of 512 MiB");
	else
		return true;
	builder->has_too_many_classes = true;
	return false;
}

static void add_event_class(struct model_builder *builder, const tsdl_stream_class *stream_class,
			    const struct cpel_events *events, uint32_t code, uint64_t offset)
{
	const struct cpel_definition *definition = cpel_find(builder->file.codes, code);
	const char *format = definition && definition->text ? definition->text : "%d";
	struct arena *arena = builder->file.arena;

	if (!has_room_for_class(builder, offset))
		return;
	if (builder->seeks_undefined)
		check_defined(builder, builder->file.codes, builder->undefined_codes, "event code",
			      code, offset);

	tsdl_event_class *event_class = arena_new(arena, tsdl_event_class, 1);
	size_t size = cpel_format(NULL, 0, format, code, NULL) + 1;
	char *name = arena_alloc(arena, size);

	cpel_format(name, size, format, code, NULL);
	event_class->id = code;
	event_class->identity.name = name;
	event_class->stream_class = stream_class;
	event_class->payload = payload_of(builder, definition, events->strings);
	model_add_event_class(builder->metadata, event_class);
}

static struct recent_code meet_code(struct model_builder *builder,
				    const tsdl_stream_class *stream_class,
				    const struct cpel_events *events, uint32_t code,
				    uint64_t offset)
{
	const struct cpel_definition *definition = cpel_find(builder->file.codes, code);
	bool has_stray = false;

	if (!model_find_event_class(builder->metadata, stream_class->id, code))
		add_event_class(builder, stream_class, events, code, offset);
	return (struct recent_code){
		(uint64_t)code + 1,
		events->strings && definition && definition->datum_format &&
			cpel_format_conversion(definition->datum_format, true, &has_stray) == 's',
	};
}

/* Any code may occur, defined or not, so the events themselves say which classes there are. */
static void survey_events(struct model_builder *builder, const tsdl_stream_class *stream_class,
			  const struct cpel_events *events)
{
	struct recent_code recent[RECENT_CODES] = { { 0 } };
	bool is_big_endian = builder->file.is_big_endian;
	uint32_t table_size = events->strings ? events->strings->size : 0;
	uint64_t offset = events->offset, stray_count = 0, first_stray = 0;

	for (uint64_t left = events->count, count; left; left -= count) {
		count = MIN(left, EVENTS_PER_READ);

		const uint8_t *entry =
			log_input_read(builder->file.input, offset, count * CPEL_EVENT_SIZE);

		if (!entry)
			return;
		for (uint64_t i = 0; i < count;
		     i++, entry += CPEL_EVENT_SIZE, offset += CPEL_EVENT_SIZE) {
			uint32_t code = cpel_word(entry + CPEL_CODE_AT, is_big_endian);
			struct recent_code *known = &recent[code % RECENT_CODES];

			if (G_UNLIKELY(known->code_after != (uint64_t)code + 1))
				*known = meet_code(builder, stream_class, events, code,
						   offset + CPEL_CODE_AT);
			if (G_UNLIKELY(known->takes_string &
				       (cpel_word(entry + CPEL_DATUM_AT, is_big_endian) >=
					table_size)) &&
			    !stray_count++)
				first_stray = offset + CPEL_DATUM_AT;
			if (G_UNLIKELY(builder->seeks_undefined))
				check_defined(builder, builder->file.tracks,
					      builder->undefined_tracks, "track",
					      cpel_word(entry + CPEL_TRACK_AT, is_big_endian),
					      offset + CPEL_TRACK_AT);
		}
	}
	if (stray_count && !builder->file.truncation)
		log_report(builder->file.input, CHECK_CPEL_OFFSET, first_stray,
			   "this datum lies outside the string table '%.64s' of %u bytes (%" PRIu64
			   " in this section)",
			   events->strings->bytes, table_size, stray_count);
}

static void describe_file(const struct model_builder *builder)
{
	tsdl_metadata *metadata = builder->metadata;
	tsdl_attribute *entries = arena_new(&metadata->arena, tsdl_attribute, 2);
	g_autofree char *date = g_strdup_printf("%u", builder->file.date);

	entries[0] = (tsdl_attribute){ .kind = TSDL_ATTRIBUTE_OBJECT,
				       .children = &entries[1],
				       .child_count = 1 };
	entries[1] = (tsdl_attribute){ .kind = TSDL_ATTRIBUTE_UNSIGNED,
				       .name = "file_date",
				       .integer = builder->file.date,
				       .text = arena_strdup(&metadata->arena, date) };
	metadata->environment = entries;
	metadata->format = TSDL_FORMAT_CPEL;
	metadata->major = 1;
	metadata->byte_order = builder->file.is_big_endian ? TSDL_BIG_ENDIAN : TSDL_LITTLE_ENDIAN;
}

struct event_log cpel_open(struct log_input *input)
{
	g_autoptr(tsdl_metadata) metadata = model_new(input->file->path, "", 0);
	g_autoptr(GHashTable) stream_classes =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) clocks = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) payloads = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) undefined_codes = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) undefined_tracks = g_hash_table_new(NULL, NULL);
	struct model_builder builder = {
		.file = { .input = input, .arena = &metadata->arena },
		.metadata = metadata,
		.stream_classes = stream_classes,
		.clocks = clocks,
		.payloads = payloads,
		.undefined_codes = undefined_codes,
		.undefined_tracks = undefined_tracks,
	};

	if (!cpel_read_sections(&builder.file))
		return (struct event_log){ 0 };
	g_autoptr(GArray) sections = builder.file.event_sections;
	struct event_log log = { tsdl_metadata_ref(metadata),
				 g_array_new(FALSE, FALSE, sizeof(struct event_log_stream)),
				 builder.file.truncation };

	describe_file(&builder);
	builder.seeks_undefined = input->is_linted && !log.truncation;
	builder.word = number_type(&builder, 32, 0);
	builder.track_name = text_type(
		&builder, (struct cpel_text){ { format_track }, .tracks = builder.file.tracks });
	for (guint i = 0; i < sections->len; i++) {
		const struct cpel_events *events = &g_array_index(sections, struct cpel_events, i);
		const tsdl_stream_class *stream_class = stream_class_of(&builder, events);
		struct event_log_stream stream = { events->offset,
						   events->offset + events->count * CPEL_EVENT_SIZE,
						   stream_class->id };

		survey_events(&builder, stream_class, events);
		g_array_append_val(log.streams, stream);
	}
	return log;
}

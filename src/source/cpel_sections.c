/* Reading and checking everything in a CPEL file but its events. */
#include <inttypes.h>

#include "base/bounds.h"
#include "source/cpel.h"

enum {
	FILE_HEADER_SIZE = 8,
	SECTION_HEADER_SIZE = 8,
	NAME_SIZE = 64,
	LITTLE_ENDIAN_BIT = 0x80
};
enum section_type {
	STRINGS = 1,
	SYMBOLS,
	CODES,
	TRACKS,
	EVENTS
};

static const struct {
	const char *entries;
	unsigned header_size, entry_size;
} layouts[] = {
	[SYMBOLS] = { "symbols", NAME_SIZE + 4, 8 },
	[CODES] = { "event definitions", NAME_SIZE + 4, 12 },
	[TRACKS] = { "track definitions", NAME_SIZE + 4, 8 },
	[EVENTS] = { "events", NAME_SIZE + 8, CPEL_EVENT_SIZE },
};

struct section {
	uint32_t type;
	uint64_t offset; /* of its payload */
	uint32_t length;
	uint32_t present; /* of that, what the file holds */
};

struct walk {
	struct log_input *input;
	bool is_big_endian;
	unsigned version, count, done;
	uint32_t date;
	uint64_t next;
};

struct section_reader {
	struct cpel_file *file;
	GHashTable *tables;         /* by name: the last in the file */
	GHashTable *earlier_tables; /* by name: the last so far */
	GArray *definitions[EVENTS];
	uint64_t budget;
};

static bool start_walk(struct walk *walk, struct log_input *input)
{
	const uint8_t *header = log_input_read(input, 0, FILE_HEADER_SIZE);

	if (!header)
		return false;
	bool is_big_endian = !(header[0] & LITTLE_ENDIAN_BIT);

	*walk = (struct walk){
		.input = input,
		.is_big_endian = is_big_endian,
		.version = header[0] & ~LITTLE_ENDIAN_BIT,
		.count = is_big_endian ? header[2] << 8 | header[3] : header[3] << 8 | header[2],
		.date = cpel_word(header + 4, is_big_endian),
		.next = FILE_HEADER_SIZE,
	};
	return true;
}

static bool next_section(struct walk *walk, struct section *section)
{
	const uint8_t *header = walk->done < walk->count ? log_input_read(walk->input, walk->next,
									  SECTION_HEADER_SIZE)
							 : NULL;

	if (!header)
		return false;
	section->type = cpel_word(header, walk->is_big_endian);
	section->length = cpel_word(header + 4, walk->is_big_endian);
	section->offset = walk->next + SECTION_HEADER_SIZE;
	section->present =
		(uint32_t)MIN(section->length, walk->input->file->size - section->offset);
	walk->next = section->offset + section->length;
	walk->done++;
	return true;
}

static bool walk_is_whole(const struct walk *walk)
{
	return walk->done == walk->count && walk->next <= walk->input->file->size;
}

enum event_log_kind cpel_sniff(struct log_input *input)
{
	const uint8_t *first = log_input_read(input, 0, 1);
	bool has_version = first && (*first & ~LITTLE_ENDIAN_BIT) == 1, has_known_type = false;
	struct section section;
	struct walk walk;

	if (!start_walk(&walk, input))
		return has_version ? EVENT_LOG_DOUBTFUL_CPEL : EVENT_LOG_NONE;
	while (next_section(&walk, &section))
		has_known_type |= section.type >= STRINGS && section.type <= EVENTS;

	bool fits_exactly = walk_is_whole(&walk) && walk.next == input->file->size;

	if (has_version && has_known_type && walk_is_whole(&walk))
		return EVENT_LOG_CPEL;
	if (has_version ? has_known_type || fits_exactly || (walk.count && !walk.done)
			: has_known_type && fits_exactly)
		return EVENT_LOG_DOUBTFUL_CPEL;
	return EVENT_LOG_NONE;
}

static bool spend(struct section_reader *reader, const struct section *section, uint64_t bytes)
{
	if (bytes <= reader->budget) {
		reader->budget -= bytes;
		return true;
	}
	log_report(
		reader->file->input, CHECK_LIMIT, section->offset - SECTION_HEADER_SIZE,
		"strings and definitions exceed the limit of 256 MiB, so this section is skipped");
	return false;
}

static const struct cpel_strings *read_strings(struct section_reader *reader,
					       const struct section *section)
{
	struct cpel_file *file = reader->file;

	if (!spend(reader, section, section->present))
		return NULL;
	struct cpel_strings *strings = arena_new(file->arena, struct cpel_strings, 1);
	char *bytes = arena_alloc(file->arena, (size_t)section->present + 1);

	for (uint32_t count; strings->size < section->present; strings->size += count) {
		count = MIN(section->present - strings->size, LOG_READ_SIZE);

		const uint8_t *piece =
			log_input_read(file->input, section->offset + strings->size, count);

		if (!piece)
			break;
		memcpy(bytes + strings->size, piece, count);
	}
	/* The start of a cut string would pass for a whole one. */
	while (section->present < section->length && strings->size && bytes[strings->size - 1])
		bytes[--strings->size] = '\0';
	strings->bytes = bytes;
	strings->offset = section->offset - SECTION_HEADER_SIZE;
	if (!g_hash_table_replace(reader->tables, bytes, strings))
		log_report(file->input, CHECK_CPEL_DUPLICATE, strings->offset,
			   "a second string table is named '%.64s'", bytes);
	return strings;
}

static const struct cpel_strings *find_strings(const struct section_reader *reader,
					       const struct section *section, const uint8_t *header)
{
	g_autofree char *name = g_strndup((const char *)header, NAME_SIZE);
	const struct cpel_strings *strings =
		section->type == EVENTS ? NULL : g_hash_table_lookup(reader->earlier_tables, name);

	if (!strings)
		strings = g_hash_table_lookup(reader->tables, name);
	if (!strings && !reader->file->truncation)
		log_report(reader->file->input, CHECK_CPEL_MISSING_TABLE, section->offset,
			   "the %s refer to the string table '%s', which the file does not have",
			   layouts[section->type].entries, name);
	return strings;
}

/* The number of entries to read. */
static uint32_t check_count(struct log_input *input, const struct section *section, uint32_t count)
{
	unsigned header_size = layouts[section->type].header_size,
		 entry_size = layouts[section->type].entry_size;
	uint32_t room = (section->length - header_size) / entry_size;

	if (count != room)
		log_report(input, count > room ? CHECK_CPEL_COUNT : CHECK_CPEL_SPARE_BYTES,
			   section->offset + NAME_SIZE,
			   "the section's count of %s is %u, but its %u bytes hold %u",
			   layouts[section->type].entries, count, section->length, room);
	return MIN(count, (section->present - header_size) / entry_size);
}

static const char *text_at(const struct section_reader *reader, const struct cpel_strings *strings,
			   const uint8_t *word, uint64_t place)
{
	const struct cpel_file *file = reader->file;
	uint32_t offset = cpel_word(word, file->is_big_endian);

	if (strings && offset < strings->size)
		return strings->bytes + offset;
	if (strings && !file->truncation)
		log_report(file->input, CHECK_CPEL_OFFSET, place,
			   "the offset %u lies outside the string table '%.64s' of %u bytes",
			   offset, strings->bytes, strings->size);
	return NULL;
}

/* A format is searched at each use, so its length is bounded like any other size. */
static const char *check_format(struct log_input *input, const char *format, bool is_datum,
				uint64_t place)
{
	enum {
		LONGEST_FORMAT = 4096
	};
	bool has_stray = false;

	if (format && strnlen(format, LONGEST_FORMAT + 1) > LONGEST_FORMAT) {
		log_report(input, CHECK_LIMIT, place,
			   "a format is longer than the limit of %d bytes", LONGEST_FORMAT);
		return NULL;
	}
	if (format && input->is_linted)
		cpel_format_conversion(format, is_datum, &has_stray);
	if (has_stray)
		log_report(input, CHECK_CPEL_DIRECTIVE, place,
			   "the format '%.100s' has a directive that is shown as it is written",
			   format);
	return format;
}

static void read_definitions(struct section_reader *reader, const struct section *section,
			     uint32_t count, const struct cpel_strings *strings)
{
	struct log_input *input = reader->file->input;
	unsigned entry_size = layouts[section->type].entry_size;
	uint64_t offset = section->offset + layouts[section->type].header_size;
	GArray *all = reader->definitions[section->type];
	bool is_sorted = true;
	const uint8_t *entry;

	for (uint32_t i = 0; i < count && (entry = log_input_read(input, offset, entry_size));
	     i++, offset += entry_size) {
		struct cpel_definition definition = {
			.key = cpel_word(entry, reader->file->is_big_endian),
			.text = text_at(reader, strings, entry + 4, offset + 4),
			.offset = offset,
		};

		if (section->type == CODES)
			definition.datum_format =
				check_format(input, text_at(reader, strings, entry + 8, offset + 8),
					     true, offset + 8);
		if (section->type != SYMBOLS) {
			definition.text = check_format(input, definition.text, false, offset + 4);
		} else if (is_sorted && i &&
			   definition.key <
				   g_array_index(all, struct cpel_definition, all->len - 1).key) {
			log_report(input, CHECK_CPEL_SYMBOL_ORDER, offset,
				   "the symbol with value 0x%x follows a greater one",
				   definition.key);
			is_sorted = false;
		}
		g_array_append_val(all, definition);
	}
}

static void read_section(struct section_reader *reader, const struct section *section)
{
	struct cpel_file *file = reader->file;
	unsigned header_size = layouts[section->type].header_size;

	if (section->length < header_size)
		log_report(file->input, CHECK_CPEL_COUNT, section->offset - 4,
			   "a section of %s needs at least %u bytes, but has %u",
			   layouts[section->type].entries, header_size, section->length);

	const uint8_t *header = section->present >= header_size
					? log_input_read(file->input, section->offset, header_size)
					: NULL;

	if (!header)
		return;
	const struct cpel_strings *strings = find_strings(reader, section, header);
	uint32_t count = check_count(file->input, section,
				     cpel_word(header + NAME_SIZE, file->is_big_endian));

	if (section->type == EVENTS) {
		struct cpel_events events = {
			section->offset + header_size, count,
			cpel_word(header + NAME_SIZE + 4, file->is_big_endian), strings
		};

		if (!events.rate)
			log_report(
				file->input, CHECK_CPEL_RATE, section->offset + NAME_SIZE + 4,
				"the section has 0 ticks per second, so its events have no time");
		g_array_append_val(file->event_sections, events);
	} else if (spend(reader, section, (uint64_t)count * sizeof(struct cpel_definition))) {
		read_definitions(reader, section, count, strings);
	}
}

static int compare_keys(const void *a, const void *b)
{
	const struct cpel_definition *first = a, *second = b;

	return (first->key > second->key) - (first->key < second->key);
}

/* Of equal keys the first stays. `noun` is NULL where repeats are no fault. */
static struct cpel_definitions sort_definitions(struct cpel_file *file, GArray *all,
						const char *noun)
{
	struct cpel_definition *sorted = arena_new(file->arena, struct cpel_definition, all->len);
	size_t count = 0;

	g_array_sort(all, compare_keys);
	for (guint i = 0; i < all->len; i++) {
		const struct cpel_definition *definition =
			&g_array_index(all, struct cpel_definition, i);

		if (!count || sorted[count - 1].key != definition->key)
			sorted[count++] = *definition;
		else if (noun)
			log_report(file->input, CHECK_CPEL_DUPLICATE, definition->offset,
				   "%s %u is defined again; the definition at byte %" PRIu64
				   " stays",
				   noun, definition->key, sorted[count - 1].offset);
	}
	g_array_unref(all);
	return (struct cpel_definitions){ sorted, count };
}

static tsdl_diagnostic *describe_truncation(const struct walk *walk)
{
	const struct source_file *source = walk->input->file;
	tsdl_diagnostic *diagnostic =
		walk->next > source->size
			? diagnostic_new(CHECK_LOG_TRUNCATED, source->path,
					 "the file ends in section %u of %u, of which %" PRIu64
					 " bytes are missing; it was probably cut short",
					 walk->done, walk->count, walk->next - source->size)
			: diagnostic_new(CHECK_LOG_TRUNCATED, source->path,
					 "the file ends after %u of its %u sections; it was "
					 "probably cut short",
					 walk->done, walk->count);

	diagnostic->offset = source->size;
	return diagnostic;
}

/* String tables may follow the sections that use them, so they get a pass of their own. */
static void read_all(struct section_reader *reader, struct walk first)
{
	g_autoptr(GPtrArray) tables = g_ptr_array_new();
	struct walk second = first;
	struct section section;

	while (next_section(&first, &section))
		g_ptr_array_add(tables, section.type == STRINGS
						? (void *)read_strings(reader, &section)
						: NULL);
	if (!walk_is_whole(&first))
		reader->file->truncation = describe_truncation(&first);
	for (guint i = 0; i < tables->len && next_section(&second, &section); i++) {
		struct cpel_strings *strings = tables->pdata[i];

		if (strings)
			g_hash_table_replace(reader->earlier_tables, (char *)strings->bytes,
					     strings);
		else if (section.type > STRINGS && section.type <= EVENTS)
			read_section(reader, &section);
	}
}

bool cpel_read_sections(struct cpel_file *file)
{
	struct walk walk;

	if (!start_walk(&walk, file->input)) {
		log_report(file->input, CHECK_LOG_TRUNCATED, file->input->file->size,
			   "the file ends inside its CPEL header of %d bytes", FILE_HEADER_SIZE);
		return false;
	}
	if (walk.version != 1) {
		log_report(file->input, CHECK_LOG_FORMAT, 0,
			   "this is CPEL version %u, and only version 1 is known", walk.version);
		return false;
	}
	g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) earlier_tables = g_hash_table_new(g_str_hash, g_str_equal);
	struct section_reader reader = { file, tables, earlier_tables,
					 .budget = LIMIT_METADATA_BYTES };

	for (int type = SYMBOLS; type < EVENTS; type++)
		reader.definitions[type] =
			g_array_new(FALSE, FALSE, sizeof(struct cpel_definition));
	file->is_big_endian = walk.is_big_endian;
	file->date = walk.date;
	file->event_sections = g_array_new(FALSE, FALSE, sizeof(struct cpel_events));
	read_all(&reader, walk);
	file->symbols = sort_definitions(file, reader.definitions[SYMBOLS], NULL);
	file->codes = sort_definitions(file, reader.definitions[CODES], "event code");
	file->tracks = sort_definitions(file, reader.definitions[TRACKS], "track");
	return true;
}

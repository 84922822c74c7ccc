#include "export/timeline/perfetto/sequence.h"

enum {
	OUTPUT_CAPACITY = 1 << 18,
	LONGEST_INTERNED = 4096,
	TABLE_BUDGET = 4 << 20, /* bytes */
	STATE_IS_CLEARED = 1,
};

struct interned {
	tsdl_text text;
	uint32_t hash, id;
};

static const struct {
	unsigned table, by_id, spelt;
} string_fields[] = {
	[STRING_CATEGORY] = { INTERNED_CATEGORIES, TRACK_EVENT_CATEGORY_ID, TRACK_EVENT_CATEGORY },
	[STRING_TITLE] = { INTERNED_EVENT_NAMES, TRACK_EVENT_NAME_ID, TRACK_EVENT_NAME },
	[STRING_ARGUMENT_NAME] = { INTERNED_ANNOTATION_NAMES, ANNOTATION_NAME_ID, ANNOTATION_NAME },
	[STRING_ARGUMENT_VALUE] = { INTERNED_ANNOTATION_VALUES, ANNOTATION_STRING_ID,
				    ANNOTATION_STRING },
};

static guint hash_interned(const void *string)
{
	return ((const struct interned *)string)->hash;
}

static gboolean interned_are_equal(const void *a, const void *b)
{
	return texts_are_equal(((const struct interned *)a)->text,
			       ((const struct interned *)b)->text);
}

static void put_clock(struct buffer *packet, unsigned id)
{
	size_t clock = proto_open(packet, SNAPSHOT_CLOCK);

	proto_number(packet, SNAPSHOT_CLOCK_ID, id);
	proto_number(packet, SNAPSHOT_CLOCK_TIMESTAMP, 0);
	proto_number(packet, SNAPSHOT_CLOCK_IS_INCREMENTAL, id == RUNNING_CLOCK);
	proto_close(packet, clock);
}

static void put_first_packet(struct sequence *sequence)
{
	struct buffer *packet = &sequence->packet;

	proto_number(packet, PACKET_SEQUENCE_ID, SEQUENCE_ID);
	proto_number(packet, PACKET_SEQUENCE_FLAGS, STATE_IS_CLEARED);

	size_t start = proto_open(packet, PACKET_CLOCK_SNAPSHOT);

	put_clock(packet, BOOT_CLOCK);
	put_clock(packet, RUNNING_CLOCK);
	proto_number(packet, SNAPSHOT_PRIMARY_CLOCK, BOOT_CLOCK);
	proto_close(packet, start);
	start = proto_open(packet, PACKET_DEFAULTS);
	proto_number(packet, PACKET_CLOCK_ID, RUNNING_CLOCK);
	proto_close(packet, start);
	sequence_end_packet(sequence);
}

void sequence_init(struct sequence *sequence, const tsdl_sink *sink)
{
	*sequence = (struct sequence){ 0 };
	buffer_init(&sequence->out, sink, OUTPUT_CAPACITY);
	buffer_init(&sequence->packet, NULL, 0);
	buffer_init(&sequence->entry, NULL, 0);
	for (int kind = 0; kind < STRING_KINDS; kind++)
		sequence->tables[kind].strings =
			g_hash_table_new(hash_interned, interned_are_equal);
	put_first_packet(sequence);
}

void sequence_clear(struct sequence *sequence)
{
	buffer_clear(&sequence->out);
	buffer_clear(&sequence->packet);
	buffer_clear(&sequence->entry);
	for (int kind = 0; kind < STRING_KINDS; kind++)
		g_hash_table_unref(sequence->tables[kind].strings);
	arena_clear(&sequence->arena);
}

static void put_entry(struct sequence *sequence, enum string_kind kind,
		      const struct interned *string)
{
	struct buffer *packet = &sequence->entry;

	proto_number(packet, PACKET_SEQUENCE_ID, SEQUENCE_ID);

	size_t data = proto_open(packet, PACKET_INTERNED_DATA);
	size_t entry = proto_open(packet, string_fields[kind].table);

	proto_number(packet, INTERNED_ENTRY_ID, string->id);
	proto_text(packet, INTERNED_ENTRY_TEXT, string->text.bytes, string->text.length);
	proto_close(packet, entry);
	proto_close(packet, data);
	proto_take(&sequence->out, TRACE_PACKET, packet);
}

static NEVER_INLINE const struct interned *
obtain_string(struct sequence *sequence, enum string_kind kind, tsdl_text text, uint32_t hash)
{
	struct string_table *table = &sequence->tables[kind];
	struct interned wanted = { text, hash, g_hash_table_size(table->strings) + 1 };
	struct interned *string = g_hash_table_lookup(table->strings, &wanted);

	if (string || table->size >= TABLE_BUDGET)
		return string;
	wanted.text.bytes =
		text.length ? arena_copy(&sequence->arena, text.bytes, text.length) : "";
	string = arena_copy(&sequence->arena, &wanted, sizeof wanted);
	g_hash_table_add(table->strings, string);
	table->size += sizeof wanted + text.length;
	put_entry(sequence, kind, string);
	return string;
}

uint32_t sequence_intern(struct sequence *sequence, enum string_kind kind, tsdl_text text)
{
	if (text.length > LONGEST_INTERNED)
		return 0;
	uint32_t hash = hash_text(text);
	const struct interned **recent =
		&sequence->tables[kind].recent[hash >> (32 - RECENT_STRING_BITS)];

	if (G_UNLIKELY(!*recent || !texts_are_equal((*recent)->text, text)))
		*recent = obtain_string(sequence, kind, text, hash);
	return *recent ? (*recent)->id : 0;
}

void sequence_put_string(struct sequence *sequence, struct buffer *message, enum string_kind kind,
			 tsdl_text text)
{
	uint32_t id = sequence_intern(sequence, kind, text);

	if (id)
		proto_number(message, string_fields[kind].by_id, id);
	else
		proto_text(message, string_fields[kind].spelt, text.bytes, text.length);
}

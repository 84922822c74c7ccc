#include "reader/ledger.h"

#include "source/copies.h"
#include "source/growth.h"

enum {
	MOST_ENTRIES = 1 << 14,
	MOST_NAMESAKES = 16,
	WINDOW_BYTES = 64 << 10,
	FILTER_BITS = 1 << 23,
	FILTER_PROBES = 6
};

struct ledger {
	GHashTable *entries; /* the latest for each key, with the others behind it */
	GQueue by_age;
	uint8_t *forgotten;       /* a Bloom filter of the keys of older entries, or NULL */
	uint64_t forgotten_place; /* the greatest */
};

static guint hash_key(const void *data)
{
	const struct packet_key *key = data;

	return (guint)((key->place * UINT64_C(0x9E3779B97F4A7C15) + key->sequence) >> 32) ^
	       (guint)key->sequence;
}

static gboolean keys_are_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct packet_key)) == 0;
}

struct ledger *ledger_new(void)
{
	struct ledger *ledger = g_new0(struct ledger, 1);

	ledger->entries = g_hash_table_new(hash_key, keys_are_equal);
	return ledger;
}

void ledger_free(struct ledger *ledger)
{
	g_hash_table_unref(ledger->entries);
	g_queue_clear_full(&ledger->by_age, g_free);
	g_free(ledger->forgotten);
	g_free(ledger);
}

static uint64_t scramble(uint64_t number)
{
	for (int round = 0; round < 2; round++)
		number = (number ^ number >> 32) * UINT64_C(0x9E3779B97F4A7C15);
	return number ^ number >> 32;
}

static size_t filter_bit(const struct packet_key *key, unsigned probe)
{
	return scramble(scramble(scramble(key->place) + key->sequence) + probe) % FILTER_BITS;
}

/* Its time alone cannot tell: a device may have started anew, or a header may have been damaged. */
static bool seems_forgotten(const struct ledger *ledger, const struct packet_key *key)
{
	if (!ledger->forgotten || key->place > ledger->forgotten_place)
		return false;
	for (unsigned probe = 0; probe < FILTER_PROBES; probe++) {
		size_t bit = filter_bit(key, probe);

		if (!(ledger->forgotten[bit / 8] >> bit % 8 & 1))
			return false;
	}
	return true;
}

static void forget_oldest(struct ledger *ledger)
{
	g_autofree struct ledger_entry *oldest = g_queue_pop_head(&ledger->by_age);
	struct ledger_entry *entry = g_hash_table_lookup(ledger->entries, oldest);

	if (!ledger->forgotten)
		ledger->forgotten = g_malloc0(FILTER_BITS / 8);
	for (unsigned probe = 0; probe < FILTER_PROBES; probe++) {
		size_t bit = filter_bit(&oldest->key, probe);

		ledger->forgotten[bit / 8] |= 1 << bit % 8;
	}
	ledger->forgotten_place = MAX(ledger->forgotten_place, oldest->key.place);
	if (entry == oldest)
		g_hash_table_remove(ledger->entries, oldest);
	for (; entry; entry = entry->namesake)
		if (entry->namesake == oldest)
			entry->namesake = NULL;
}

void ledger_enter(struct ledger *ledger, const struct ledger_entry *entry)
{
	struct ledger_entry *latest = g_hash_table_lookup(ledger->entries, entry);
	unsigned count = 0;

	for (struct ledger_entry *other = latest; other; other = other->namesake) {
		struct ledger_entry *next = ++count < MOST_NAMESAKES ? other->namesake : NULL;
		bool is_same = other->file == entry->file && other->offset == entry->offset;

		if (is_same)
			*other = *entry;
		other->namesake = next;
		if (is_same)
			return;
	}
	struct ledger_entry *copy = g_memdup2(entry, sizeof *entry);

	copy->namesake = latest;
	g_hash_table_add(ledger->entries, copy);
	g_queue_push_tail(&ledger->by_age, copy);
	if (ledger->by_age.length > MOST_ENTRIES)
		forget_oldest(ledger);
}

static uint64_t first_byte(const struct ledger_entry *entry)
{
	return entry->offset + entry->header_end / 8;
}

void ledger_entry_absorb(struct ledger_entry *entry, GChecksum *digest,
			 const struct byte_source *source, uint64_t end)
{
	uint64_t next = first_byte(entry) + entry->length;
	size_t count = next < end ? MIN(window_left(source, next), end - next) : 0;

	if (!count)
		return;
	if (entry->length < START_SIZE)
		memcpy(entry->start + entry->length, window_at(source, next),
		       MIN(count, START_SIZE - entry->length));
	g_checksum_update(digest, window_at(source, next), (gssize)count);
	entry->length += count;
}

enum fill ledger_entry_read(struct ledger_entry *entry, GChecksum *digest,
			    struct byte_source *source, uint64_t end)
{
	enum fill fill = FILL_DONE;

	while (first_byte(entry) + entry->length < end &&
	       (fill = window_require(source, first_byte(entry) + entry->length, 1)) == FILL_DONE)
		ledger_entry_absorb(entry, digest, source, end);
	/* The decoder will meet the failure itself. */
	g_clear_pointer(&source->failure, diagnostic_free);
	return fill;
}

void ledger_entry_seal(struct ledger_entry *entry, const GChecksum *digest)
{
	g_autoptr(GChecksum) so_far = g_checksum_copy(digest);
	gsize size = DIGEST_SIZE;

	g_checksum_get_digest(so_far, entry->digest, &size);
}

/* A digest says nothing of a part of its bytes, so this needs the file that was read. */
static enum recognition compare_shorter(const struct ledger_entry *known,
					const struct ledger_entry *fresh,
					struct file_window *window)
{
	struct descriptor_pool pool = { .capacity = 1 };
	struct file_window original;

	if (fresh->length <= START_SIZE)
		return PACKET_IS_SHORTER;
	file_window_init(&original, &pool, WINDOW_BYTES);
	file_window_aim(&original, known->file, OPEN_END);

	bool agree = common_prefix(&original.source, first_byte(known), &window->source,
				   first_byte(fresh), fresh->length) == fresh->length;
	bool is_gone = original.is_astray;

	file_window_release(&original);
	return agree ? PACKET_IS_SHORTER : is_gone ? PACKET_SEEMS_KNOWN : PACKET_IS_NEW;
}

static enum recognition compare(const struct ledger_entry *known, const tsdl_packet *packet,
				struct file_window *window, struct ledger_entry *fresh,
				GChecksum *digest)
{
	uint64_t content = packet->content_size / 8 + (packet->content_size % 8 != 0);
	uint64_t end = fresh->offset + MIN(content, fresh->header_end / 8 + known->length);
	enum fill fill = ledger_entry_read(fresh, digest, &window->source, end);

	if (fill == FILL_FAILED ||
	    memcmp(fresh->start, known->start, MIN(fresh->length, START_SIZE)) != 0)
		return PACKET_IS_NEW;
	if (fill == FILL_LATER)
		return PACKET_IS_UNFINISHED;
	if (fresh->length < known->length)
		return compare_shorter(known, fresh, window);
	ledger_entry_seal(fresh, digest);
	return memcmp(fresh->digest, known->digest, DIGEST_SIZE) == 0 ? PACKET_IS_KNOWN
								      : PACKET_IS_NEW;
}

enum recognition ledger_recognise(const struct ledger *ledger, const tsdl_packet *packet,
				  struct file_window *window, struct ledger_entry *fresh,
				  GChecksum *digest)
{
	const struct ledger_entry *known = g_hash_table_lookup(ledger->entries, fresh);
	enum recognition found = PACKET_IS_NEW;

	if (!known && seems_forgotten(ledger, &fresh->key))
		return PACKET_SEEMS_KNOWN;
	for (; known; known = known->namesake) {
		bool is_itself = known->file == fresh->file && known->offset == fresh->offset;

		if (is_itself && known->mark.position >= packet->content_size)
			found = PACKET_IS_KNOWN;
		else if (is_itself ||
			 (known->file != fresh->file && known->header_end == fresh->header_end))
			found = compare(known, packet, window, fresh, digest);
		if (found == PACKET_IS_KNOWN)
			fresh->mark = known->mark;
		if (found != PACKET_IS_NEW)
			break;
		fresh->length = 0;
		g_checksum_reset(digest);
	}
	return found;
}

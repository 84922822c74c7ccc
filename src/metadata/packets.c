/* Metadata packets. */
#include <inttypes.h>
#include <string.h>

#include "base/bounds.h"
#include "codec/codec.h"
#include "metadata/envelope.h"

#define MAGIC UINT32_C(0x75D11D57)

/* Offsets in the header. */
enum {
	AT_UUID = 4,
	AT_CHECKSUM = 20,
	AT_CONTENT_SIZE = 24,
	AT_PACKET_SIZE = 28,
	AT_COMPRESSION = 32,
	AT_ENCRYPTION = 33,
	AT_CHECKSUM_SCHEME = 34,
	AT_MAJOR = 35,
	AT_MINOR = 36,
};

enum {
	UNVERSIONED_HEADER = 35, /* LTTng before 2.0 */
	CTF1_HEADER = 37,
	CTF2_HEADER = 44,
};

struct unpacker {
	struct envelope *envelope;
	const uint8_t *bytes;
	size_t size, header_size;
	size_t offset;
	uint64_t index;
	bool has_other_uuid;
	uint8_t start[AT_CHECKSUM]; /* the first packet's magic number and UUID */
	size_t length;              /* of the text so far */
	uint8_t *copy; /* of the file, once the text may outgrow the packets that it replaces */
};

static uint32_t load(const uint8_t *bytes, tsdl_byte_order order)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof value);
	return order == TSDL_BIG_ENDIAN ? GUINT32_FROM_BE(value) : GUINT32_FROM_LE(value);
}

bool starts_with_metadata_packet(const uint8_t *bytes, size_t size)
{
	return size >= sizeof(uint32_t) &&
	       (load(bytes, TSDL_LITTLE_ENDIAN) == MAGIC || load(bytes, TSDL_BIG_ENDIAN) == MAGIC);
}

G_GNUC_PRINTF(4, 5)
static void complain(const struct unpacker *unpacker, enum check check, size_t within,
		     const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tsdl_diagnostic *diagnostic =
		diagnostic_new_valist(check, unpacker->envelope->name, format, arguments);
	va_end(arguments);
	diagnostic->packet = unpacker->index;
	diagnostic->offset = unpacker->offset + within;
	diagnostics_add(unpacker->envelope->diagnostics, diagnostic);
}

static bool is_text(uint8_t byte)
{
	return g_ascii_isprint(byte) || byte == '\n' || byte == '\r';
}

static void read_first_header(struct unpacker *unpacker)
{
	struct envelope *envelope = unpacker->envelope;
	const uint8_t *header = unpacker->bytes;

	envelope->byte_order =
		load(header, TSDL_BIG_ENDIAN) == MAGIC ? TSDL_BIG_ENDIAN : TSDL_LITTLE_ENDIAN;
	unpacker->header_size = CTF1_HEADER;
	if (unpacker->size < CTF1_HEADER)
		return;
	if (is_text(header[AT_MAJOR]) && is_text(header[AT_MINOR])) {
		unpacker->header_size = UNVERSIONED_HEADER;
		complain(unpacker, CHECK_METADATA_PACKET, AT_MAJOR,
			 "the packet header lacks its version, as those written before CTF 1.8 do");
		return;
	}
	envelope->has_version = true;
	envelope->major = header[AT_MAJOR];
	envelope->minor = header[AT_MINOR];
	if (envelope->major == 2 && unpacker->size >= CTF2_HEADER &&
	    memcmp(header + CTF1_HEADER, "\0\0", 3) == 0)
		unpacker->header_size = CTF2_HEADER;
}

/* Where the next magic number and UUID like the first ones lie, or the end of the file. */
static size_t find_next_packet(const struct unpacker *unpacker, size_t from)
{
	for (; from + AT_CHECKSUM <= unpacker->size; from++)
		if (unpacker->bytes[from] == unpacker->start[0] &&
		    memcmp(unpacker->bytes + from, unpacker->start, AT_CHECKSUM) == 0)
			return from;
	return unpacker->size;
}

static size_t without_trailing_zeros(const uint8_t *bytes, size_t size, size_t least)
{
	while (size > least && !bytes[size - 1])
		size--;
	return size;
}

static void append_text(struct unpacker *unpacker, const uint8_t *bytes, size_t size)
{
	GByteArray *text = unpacker->envelope->text;

	if (unpacker->length + size > text->len)
		g_byte_array_set_size(text, (guint)(unpacker->length + size));
	memmove(text->data + unpacker->length, bytes, size);
	unpacker->length += size;
}

static void append_content(struct unpacker *unpacker, size_t content_size)
{
	struct envelope *envelope = unpacker->envelope;
	const uint8_t *packet = unpacker->bytes + unpacker->offset;
	size_t header_size = unpacker->header_size;
	uint32_t checksum = GUINT32_TO_BE(load(packet + AT_CHECKSUM, envelope->byte_order));
	struct packet_schemes schemes = {
		.compression = packet[AT_COMPRESSION],
		.encryption = packet[AT_ENCRYPTION],
		.checksum = packet[AT_CHECKSUM_SCHEME],
		.checksum_bits = 32,
	};
	struct unpacked plain = { NULL, content_size };

	if (schemes.compression || schemes.encryption || schemes.checksum) {
		memcpy(schemes.expected, &checksum, sizeof checksum);

		g_autofree char *reason = codec_unpack(
			&schemes, envelope->decryptor, packet, header_size, content_size,
			LIMIT_METADATA_BYTES - MIN(unpacker->length, LIMIT_METADATA_BYTES), &plain);

		if (reason)
			complain(unpacker, CHECK_UNREADABLE_METADATA, 0, "%s", reason);
		if (!unpacker->copy)
			unpacker->bytes = unpacker->copy =
				g_memdup2(unpacker->bytes, unpacker->size);
		packet = plain.bytes;
	}
	if (packet && plain.size > header_size)
		append_text(unpacker, packet + header_size, plain.size - header_size);
	g_free(plain.bytes);
}

static const char *judge_sizes(const struct unpacker *unpacker, uint32_t content_bits,
			       uint32_t packet_bits)
{
	if (content_bits % 8 || packet_bits % 8)
		return "are not whole bytes";
	if (content_bits > packet_bits)
		return "contradict each other";
	return content_bits / 8 < unpacker->header_size ? "leave no room for the header" : NULL;
}

/* Returns the size of the packet. */
static size_t read_content(struct unpacker *unpacker)
{
	const uint8_t *packet = unpacker->bytes + unpacker->offset;
	size_t left = unpacker->size - unpacker->offset;
	uint32_t content_bits = load(packet + AT_CONTENT_SIZE, unpacker->envelope->byte_order);
	uint32_t packet_bits = load(packet + AT_PACKET_SIZE, unpacker->envelope->byte_order);
	const char *fault = judge_sizes(unpacker, content_bits, packet_bits);

	if (!fault && packet_bits / 8 <= left) {
		append_content(unpacker, content_bits / 8);
		return packet_bits / 8;
	}

	size_t size = find_next_packet(unpacker, unpacker->offset + unpacker->header_size) -
		      unpacker->offset;

	if (fault || size < left)
		complain(unpacker, CHECK_METADATA_PACKET, AT_CONTENT_SIZE,
			 "the content and packet sizes, %" PRIu32 " and %" PRIu32 " bits, %s",
			 content_bits, packet_bits, fault ? fault : "reach beyond the file");
	else
		complain(unpacker, CHECK_METADATA_PACKET, left,
			 "the file is cut: the last %zu bytes of this packet are missing%s",
			 packet_bits / 8 - left,
			 content_bits / 8 <= left ? ", all of them padding" : "");
	append_content(unpacker,
		       !fault && content_bits / 8 <= size
			       ? content_bits / 8
			       : without_trailing_zeros(packet, size, unpacker->header_size));
	return size;
}

/* Returns how many bytes to skip. */
static size_t skip_damage(struct unpacker *unpacker)
{
	size_t left = unpacker->size - unpacker->offset;
	size_t size = find_next_packet(unpacker, unpacker->offset + 1) - unpacker->offset;
	bool holds_nothing = !without_trailing_zeros(unpacker->bytes + unpacker->offset, size, 0);

	if (size < left)
		complain(unpacker,
			 holds_nothing ? CHECK_METADATA_PACKET : CHECK_UNREADABLE_METADATA, 0,
			 "%zu bytes before the next packet are no metadata packet", size);
	else if (!holds_nothing)
		complain(unpacker, CHECK_METADATA_PACKET, 0,
			 "the last %zu bytes are no whole metadata packet header", size);
	return size;
}

static size_t read_packet(struct unpacker *unpacker)
{
	const uint8_t *packet = unpacker->bytes + unpacker->offset;

	if (unpacker->size - unpacker->offset < unpacker->header_size)
		return skip_damage(unpacker);

	bool has_magic = load(packet, unpacker->envelope->byte_order) == MAGIC;
	bool has_uuid = memcmp(packet + AT_UUID, unpacker->start + AT_UUID, UUID_SIZE) == 0;

	if (!has_magic && !(has_uuid && without_trailing_zeros(packet, AT_CHECKSUM, 0) > AT_UUID))
		return skip_damage(unpacker);
	if (!has_magic)
		complain(unpacker, CHECK_METADATA_PACKET, 0, "the magic number is not 0x%" PRIX32,
			 MAGIC);
	if (!has_uuid && !unpacker->has_other_uuid)
		complain(unpacker, CHECK_METADATA_PACKET, AT_UUID,
			 "the UUID differs from that of the first packet");
	unpacker->has_other_uuid |= !has_uuid;
	return read_content(unpacker);
}

void unpack_metadata(struct envelope *envelope)
{
	GByteArray *text = envelope->text;
	struct unpacker unpacker = { .envelope = envelope, .bytes = text->data, .size = text->len };

	memcpy(unpacker.start, text->data, MIN(text->len, sizeof unpacker.start));
	read_first_header(&unpacker);
	for (; unpacker.offset < unpacker.size && !envelope->diagnostics->fatal_count;
	     unpacker.index++)
		unpacker.offset += read_packet(&unpacker);
	g_byte_array_set_size(text, (guint)unpacker.length);
	g_free(unpacker.copy);
}

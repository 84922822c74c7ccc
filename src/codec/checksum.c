#include "codec/checksum.h"

#include <inttypes.h>
#include <string.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

enum {
	CHECKSUM_NONE,
	CHECKSUM_MD5,
	CHECKSUM_SHA1,
	CHECKSUM_CRC32,
};

static const char *const names[] = { "none", "md5", "sha1", "crc32" };

uint32_t crc32_of(const uint8_t *bytes, size_t size)
{
#ifdef HAVE_ZLIB
	return (uint32_t)crc32_z(0, bytes, size);
#else
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (int bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ (crc & 1 ? UINT32_C(0xedb88320) : 0);
	}
	return ~crc;
#endif
}

/* Returns the size of the digest in bytes. */
static size_t compute(uint64_t scheme, const uint8_t *bytes, size_t size, uint8_t *digest)
{
	if (scheme == CHECKSUM_CRC32) {
		uint32_t crc = GUINT32_TO_BE(crc32_of(bytes, size));

		memcpy(digest, &crc, sizeof crc);
		return sizeof crc;
	}

	g_autoptr(GChecksum) state =
		g_checksum_new(scheme == CHECKSUM_MD5 ? G_CHECKSUM_MD5 : G_CHECKSUM_SHA1);
	gsize digest_size = CODEC_LONGEST_DIGEST;

	for (size_t done = 0, step; done < size; done += step) {
		step = MIN(size - done, (size_t)G_MAXINT);
		g_checksum_update(state, bytes + done, (gssize)step);
	}
	g_checksum_get_digest(state, digest, &digest_size);
	return digest_size;
}

/* The leading bits in hexadecimal, as the number that a field of that size would hold. */
static void format_leading_bits(const uint8_t *digest, unsigned bits, char *text)
{
	unsigned digit = 0;

	for (unsigned i = 0; i < bits; i++) {
		digit = digit << 1 | (digest[i / 8] >> (7 - i % 8) & 1);
		if ((bits - 1 - i) % 4 == 0) {
			*text++ = "0123456789abcdef"[digit];
			digit = 0;
		}
	}
	*text = '\0';
}

char *checksum_verify(const struct packet_schemes *schemes, const uint8_t *bytes, size_t size)
{
	uint8_t digest[CODEC_LONGEST_DIGEST];
	char stated[2 * CODEC_LONGEST_DIGEST + 1], actual[sizeof stated];

	if (schemes->checksum == CHECKSUM_NONE)
		return NULL;
	if (schemes->checksum > CHECKSUM_CRC32)
		return g_strdup_printf("unknown checksum scheme %" PRIu64
				       " (1 is md5, 2 is sha1, 3 is crc32)",
				       schemes->checksum);

	unsigned digest_bits = 8 * (unsigned)compute(schemes->checksum, bytes, size, digest);
	unsigned bits = MIN(schemes->checksum_bits, digest_bits);

	format_leading_bits(schemes->expected, bits, stated);
	format_leading_bits(digest, bits, actual);
	if (strcmp(stated, actual) == 0)
		return NULL;
	return g_strdup_printf("wrong %s checksum: the packet states 0x%s, its content has 0x%s",
			       names[schemes->checksum], stated, actual);
}

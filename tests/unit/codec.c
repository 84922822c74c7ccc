#include <criterion/criterion.h>
#include <string.h>

#include "codec/codec.h"

#ifdef HAVE_BZIP2
#include <bzlib.h>
#endif
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_LZMA
#include <lzma.h>
#endif

enum {
	BZIP2 = 1,
	GZIP,
	XZ,
	HEADER_SIZE = 4,
	NO_LIMIT = 1 << 30,
};

/* Appends the compressed bytes. False if this build lacks the scheme. */
static bool compress_onto(GByteArray *packet, uint64_t scheme, const uint8_t *bytes, size_t size)
{
	size_t room = size + size / 8 + 1024, used = 0;
	g_autofree uint8_t *out = g_malloc(room);

#ifdef HAVE_BZIP2
	if (scheme == BZIP2) {
		unsigned length = (unsigned)room;

		BZ2_bzBuffToBuffCompress((char *)out, &length, (char *)bytes, (unsigned)size, 1, 0,
					 0);
		used = length;
	}
#endif
#ifdef HAVE_ZLIB
	if (scheme == GZIP) {
		z_stream stream = { .next_in = (uint8_t *)bytes,
				    .avail_in = (unsigned)size,
				    .next_out = out,
				    .avail_out = (unsigned)room };

		deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
		deflate(&stream, Z_FINISH);
		used = stream.total_out;
		deflateEnd(&stream);
	}
#endif
#ifdef HAVE_LZMA
	if (scheme == XZ)
		cr_assert_eq(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, bytes, size, out,
						     &used, room),
			     LZMA_OK);
#endif
	(void)scheme, (void)bytes;
	g_byte_array_append(packet, out, (unsigned)used);
	return used > 0;
}

static GByteArray *packet_with(const char *content)
{
	GByteArray *packet =
		g_byte_array_append(g_byte_array_new(), (const uint8_t *)"HEAD", HEADER_SIZE);

	return g_byte_array_append(packet, (const uint8_t *)content, (unsigned)strlen(content));
}

static uint8_t *noise(size_t size)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint8_t *bytes = g_malloc(size);

	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)g_rand_int_range(random, 0, 64);
	return bytes;
}

static void expect_content(struct packet_schemes schemes, const tsdl_decryptor *decryptor,
			   const GByteArray *packet, const void *content, size_t size)
{
	static const uint8_t zeros[CODEC_PADDING];
	struct unpacked out;
	char *reason = codec_unpack(&schemes, decryptor, packet->data, HEADER_SIZE, packet->len,
				    HEADER_SIZE + size, &out);

	cr_assert_null(reason, "%s", reason);
	cr_assert_eq(out.size, HEADER_SIZE + size);
	cr_assert_eq(memcmp(out.bytes, "HEAD", HEADER_SIZE), 0);
	cr_assert_eq(memcmp(out.bytes + HEADER_SIZE, content, size), 0);
	cr_assert_eq(memcmp(out.bytes + out.size, zeros, sizeof zeros), 0);
	g_free(out.bytes);
}

/* Returns the number of bytes that were recovered. */
static size_t expect_failure(struct packet_schemes schemes, const tsdl_decryptor *decryptor,
			     const GByteArray *packet, uint64_t limit, const char *words)
{
	struct unpacked out;
	g_autofree char *reason = codec_unpack(&schemes, decryptor, packet->data, HEADER_SIZE,
					       packet->len, limit, &out);

	cr_assert_not_null(reason, "wanted: %s", words);
	cr_assert_not_null(strstr(reason, words), "%s", reason);
	g_free(out.bytes);
	return out.size;
}

Test(codec, each_compression_reads_up_to_the_limit_or_names_its_library)
{
	const size_t size = 300000;
	g_autofree uint8_t *plain = noise(size);

	for (uint64_t scheme = BZIP2; scheme <= XZ; scheme++) {
		struct packet_schemes schemes = { .compression = scheme };
		g_autoptr(GByteArray) packet = packet_with("");

		if (!compress_onto(packet, scheme, plain, size)) {
			expect_failure(schemes, NULL, packet, NO_LIMIT, "built without");
			continue;
		}
		expect_content(schemes, NULL, packet, plain, size);
		cr_assert_eq(expect_failure(schemes, NULL, packet, HEADER_SIZE + size - 1,
					    "limit of 300003 bytes"),
			     0);
	}
}

Test(codec, streams_may_be_joined_and_padded_or_absent)
{
	for (uint64_t scheme = BZIP2; scheme <= XZ; scheme++) {
		struct packet_schemes schemes = { .compression = scheme };
		g_autoptr(GByteArray) packet = packet_with("");
		g_autoptr(GByteArray) empty = packet_with("");

		if (!compress_onto(packet, scheme, (const uint8_t *)"one", 3))
			continue;
		compress_onto(packet, scheme, (const uint8_t *)"two", 3);
		g_byte_array_append(packet, (const uint8_t *)"\0\0\0", 3);
		expect_content(schemes, NULL, packet, "onetwo", 6);
		expect_content(schemes, NULL, empty, "", 0);
		g_byte_array_append(packet, (const uint8_t *)"this is no stream", 17);
		cr_assert_eq(expect_failure(schemes, NULL, packet, NO_LIMIT, "corrupt after 6"),
			     HEADER_SIZE + 6);
	}
}

Test(codec, a_cut_stream_yields_its_start)
{
	const size_t size = 300000;
	g_autofree uint8_t *plain = noise(size);

	for (uint64_t scheme = BZIP2; scheme <= XZ; scheme++) {
		struct packet_schemes schemes = { .compression = scheme };
		g_autoptr(GByteArray) packet = packet_with("");

		if (!compress_onto(packet, scheme, plain, size))
			continue;
		g_byte_array_set_size(packet, packet->len / 2);
		cr_assert_gt(expect_failure(schemes, NULL, packet, NO_LIMIT, "cut short"),
			     size / 4);
	}
}

Test(codec, large_content_is_measured_and_then_kept)
{
	const size_t size = 17 << 20;
	g_autofree uint8_t *plain = g_malloc0(size);
	g_autoptr(GByteArray) packet = packet_with("");
	struct packet_schemes schemes = { .compression = GZIP };

	for (size_t i = 0; i < size; i += 4099)
		plain[i] = (uint8_t)i;
	if (!compress_onto(packet, GZIP, plain, size))
		cr_skip_test("built without zlib");
	expect_content(schemes, NULL, packet, plain, size);
	expect_failure(schemes, NULL, packet, size, "limit of 17 MiB");
}

/* The digests of "abc" are those of RFC 1321 and FIPS 180; "123456789" gives the CRC's check. */
Test(codec, a_checksum_field_holds_the_leading_bits)
{
	static const struct {
		uint64_t scheme;
		const char *content, *digest;
		unsigned bits;
	} cases[] = {
		{ 1, "abc", "\x90\x01\x50\x98\x3c\xd2\x4f\xb0\xd6\x96\x3f\x7d\x28\xe1\x7f\x72",
		  128 },
		{ 2, "abc",
		  "\xa9\x99\x3e\x36\x47\x06\x81\x6a\xba\x3e\x25\x71\x78\x50\xc2\x6c\x9c\xd0\xd8"
		  "\x9d",
		  160 },
		{ 3, "123456789", "\xcb\xf4\x39\x26", 32 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GByteArray) packet = packet_with(cases[i].content);

		for (unsigned bits = 1; bits <= 200; bits++) {
			struct packet_schemes schemes = { .checksum = cases[i].scheme,
							  .checksum_bits = bits };
			unsigned last = MIN(bits, cases[i].bits) - 1;

			memcpy(schemes.expected, cases[i].digest, last / 8 + 1);
			expect_content(schemes, NULL, packet, cases[i].content,
				       strlen(cases[i].content));
			schemes.expected[last / 8] ^= 0x80 >> last % 8;
			expect_failure(schemes, NULL, packet, NO_LIMIT, "checksum");
		}
	}
}

Test(codec, a_wrong_checksum_shows_both_values)
{
	g_autoptr(GByteArray) packet = packet_with("123456789");
	struct packet_schemes schemes = { .checksum = 3,
					  .expected = { 0x12, 0x34 },
					  .checksum_bits = 14 };

	expect_failure(schemes, NULL, packet, NO_LIMIT, "states 0x048d, its content has 0x32fd");
}

/* Undoes an exclusive or with the header's first byte, and drops one byte of padding. */
static bool toy_decrypt(void *data, const uint8_t *header, size_t header_size, uint8_t *bytes,
			size_t *size)
{
	cr_assert_eq(header_size, HEADER_SIZE);
	for (size_t i = 0; i < *size; i++)
		bytes[i] ^= header[0];
	*size -= 1;
	return *(bool *)data;
}

Test(codec, the_checksum_covers_stored_bytes_and_decryption_precedes_decompression)
{
	bool accept = true;
	tsdl_decryptor decryptor = { toy_decrypt, &accept };
	g_autoptr(GByteArray) packet = packet_with("");
	g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
	struct packet_schemes schemes = { .encryption = 1, .checksum = 1, .checksum_bits = 32 };
	gsize size = sizeof schemes.expected;

	if (compress_onto(packet, GZIP, (const uint8_t *)"secret", 6))
		schemes.compression = GZIP;
	else
		g_byte_array_append(packet, (const uint8_t *)"secret", 6);
	g_byte_array_append(packet, (const uint8_t *)"#", 1);
	for (size_t i = HEADER_SIZE; i < packet->len; i++)
		packet->data[i] ^= 'H';
	g_checksum_update(md5, packet->data + HEADER_SIZE, (gssize)packet->len - HEADER_SIZE);
	g_checksum_get_digest(md5, schemes.expected, &size);

	expect_content(schemes, &decryptor, packet, "secret", 6);
	expect_failure(schemes, NULL, packet, NO_LIMIT, "needs a decryption callback");
	accept = false;
	expect_failure(schemes, &decryptor, packet, NO_LIMIT, "refused");
}

Test(codec, unknown_schemes_are_named)
{
	g_autoptr(GByteArray) packet = packet_with("abc");

	expect_failure((struct packet_schemes){ .compression = 4 }, NULL, packet, NO_LIMIT,
		       "unknown compression scheme 4");
	expect_failure((struct packet_schemes){ .encryption = 2 }, NULL, packet, NO_LIMIT,
		       "unknown encryption scheme 2");
	expect_failure((struct packet_schemes){ .checksum = 9 }, NULL, packet, NO_LIMIT,
		       "unknown checksum scheme 9");
}

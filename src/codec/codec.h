/* The compression, encryption and checksum schemes of data and metadata packets. */
#ifndef CODEC_CODEC_H
#define CODEC_CODEC_H

#include <glib.h>
#include <tsdl/base.h>

enum {
	CODEC_LONGEST_DIGEST = 20,
	CODEC_PADDING = 64
};

struct packet_schemes {
	uint64_t compression; /* 0 none, 1 bzip2, 2 gzip, 3 xz */
	uint64_t encryption;  /* 0 none, 1 AES */
	uint64_t checksum;    /* 0 none, 1 md5, 2 sha1, 3 crc32 */
	/* The leading `checksum_bits` bits of the digest, most significant first. */
	uint8_t expected[CODEC_LONGEST_DIGEST];
	unsigned checksum_bits;
};

struct unpacked {
	uint8_t *bytes; /* the header, the plain content, CODEC_PADDING zeros; free with g_free() */
	size_t size;    /* of the header and the plain content */
};

/*
 * Checks, decrypts and decompresses the bytes of `packet` from `header_size` to `stored_size`, into
 * at most `limit` bytes, header included. Returns NULL, or the reason for a failure, which the
 * caller frees. `decryptor` may be NULL. After cut or corrupt compressed data, `out` holds what
 * could be recovered; after any other failure its `bytes` is NULL.
 */
char *codec_unpack(const struct packet_schemes *schemes, const tsdl_decryptor *decryptor,
		   const uint8_t *packet, size_t header_size, size_t stored_size, uint64_t limit,
		   struct unpacked *out);

#endif

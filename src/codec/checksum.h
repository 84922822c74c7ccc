/* The checksum schemes of packets. */
#ifndef CODEC_CHECKSUM_H
#define CODEC_CHECKSUM_H

#include "codec/codec.h"

/* Returns NULL if the bytes have the expected digest, or a reason that the caller frees. */
char *checksum_verify(const struct packet_schemes *schemes, const uint8_t *bytes, size_t size);
/* The CRC of gzip, PNG and Ethernet. */
uint32_t crc32_of(const uint8_t *bytes, size_t size);

#endif

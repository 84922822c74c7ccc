/* Text from a trace, made safe inside the quotes of JSON or of the text format. */
#ifndef EXPORT_ESCAPE_H
#define EXPORT_ESCAPE_H

#include "base/bits.h"
#include "export/buffer.h"

enum escaping {
	ESCAPE_JSON,     /* ill-formed UTF-8 becomes U+FFFD */
	ESCAPE_TEXT,     /* as babeltrace2 does, and C1 controls too */
	ESCAPE_TERMINAL, /* the same, and ill-formed UTF-8 */
};

enum {
	ESCAPE_BLOCK = 16
};

/* Copies a block, and returns a bit for each of its bytes that is NUL or may need an escape. */
static inline unsigned copy_block(char *out, const char *text, bool is_json)
{
#ifdef __SSE2__
	__m128i block = _mm_loadu_si128((const __m128i *)text);
	/* Adding 1 makes DEL negative, as the bytes above it are. */
	__m128i special =
		_mm_cmplt_epi8(_mm_add_epi8(block, _mm_set1_epi8(1)), _mm_set1_epi8(0x21));

	_mm_storeu_si128((__m128i *)out, block);
	special = _mm_or_si128(special, _mm_cmpeq_epi8(block, _mm_set1_epi8('"')));
	special = _mm_or_si128(special, _mm_cmpeq_epi8(block, _mm_set1_epi8('\\')));
	if (!is_json) {
		special = _mm_or_si128(special, _mm_cmpeq_epi8(block, _mm_set1_epi8('\'')));
		special = _mm_or_si128(special, _mm_cmpeq_epi8(block, _mm_set1_epi8('?')));
	}
	return _mm_movemask_epi8(special);
#else
	unsigned special = 0;

	memcpy(out, text, ESCAPE_BLOCK);
	for (unsigned i = 0; i < ESCAPE_BLOCK; i++) {
		unsigned char byte = text[i];

		special |= (unsigned)(byte < ' ' || byte > '~' || byte == '"' || byte == '\\' ||
				      (!is_json && (byte == '\'' || byte == '?')))
			   << i;
	}
	return special;
#endif
}

/* Writes `text`, which needs no padding and may hold NULs, without quotes. */
void put_escaped(struct buffer *out, const char *text, size_t length, enum escaping escaping);

/*
 * The length of the UTF-8 sequence at `text`. If it is ill-formed, `*is_valid` is cleared, and the
 * length is that of the part which one U+FFFD replaces.
 */
size_t utf8_sequence_length(const char *text, size_t length, bool *is_valid);

/* With quotes. */
static inline void put_json_string(struct buffer *out, const char *text, size_t length)
{
	buffer_putc(out, '"');
	put_escaped(out, text, length, ESCAPE_JSON);
	buffer_putc(out, '"');
}

/* A string, or null. */
void put_json_name(struct buffer *out, const char *name);
/* Lower-case hexadecimal, without quotes. */
void put_hex_bytes(struct buffer *out, const uint8_t *bytes, size_t size);

#endif

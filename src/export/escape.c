#include "export/escape.h"

enum {
	PIECE = 4096,
	LONGEST_ESCAPE = 16
};

static const char hex_digits[] = "0123456789abcdef";

size_t utf8_sequence_length(const char *text, size_t length, bool *is_valid)
{
	unsigned char lead = text[0];
	size_t wanted = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
	/* These bounds exclude overlong forms, surrogates and values above U+10FFFF. */
	unsigned char least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
	unsigned char most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
	size_t count = 1;

	*is_valid = lead < 0x80 || (lead >= 0xC2 && lead <= 0xF4);
	if (!*is_valid)
		return 1;
	for (; count < wanted && count < length; count++, least = 0x80, most = 0xBF)
		if ((unsigned char)text[count] < least || (unsigned char)text[count] > most)
			break;
	*is_valid = count == wanted;
	return count;
}

static char *put_code(char *out, unsigned char code, enum escaping escaping)
{
	out = g_stpcpy(out, escaping == ESCAPE_JSON ? "\\u00" : "\\x");
	*out++ = hex_digits[code >> 4];
	*out++ = hex_digits[code & 15];
	return out;
}

static char *escape_ascii(char *out, char byte, enum escaping escaping)
{
	static const char named[] = "\"\\\b\f\n\r\t\a\033\v'?", names[] = "\"\\bfnrtaev'?";
	const char *found = memchr(named, byte, escaping == ESCAPE_JSON ? 7 : sizeof named - 1);

	if (!found)
		return put_code(out, byte, escaping);
	*out++ = '\\';
	*out++ = names[found - named];
	return out;
}

/* Writes the character at `text`, which is not plain, and returns its length. */
static size_t escape_character(struct buffer *buffer, const char *text, size_t length,
			       enum escaping escaping)
{
	char *out = buffer_reserve(buffer, LONGEST_ESCAPE);
	bool is_valid;
	size_t count = utf8_sequence_length(text, length, &is_valid);
	bool is_control = is_valid && text[0] == '\xC2' && (unsigned char)text[1] < 0xA0;

	if (is_valid && count == 1) {
		out = escape_ascii(out, text[0], escaping);
	} else if (escaping == ESCAPE_JSON && is_control) {
		out = put_code(out, text[1], escaping);
	} else if (escaping == ESCAPE_JSON && !is_valid) {
		out = g_stpcpy(out, "\xEF\xBF\xBD");
	} else if (is_control || (escaping == ESCAPE_TERMINAL && !is_valid)) {
		for (size_t i = 0; i < count; i++)
			out = put_code(out, text[i], escaping);
	} else {
		for (size_t i = 0; i < count; i++)
			*out++ = text[i];
	}
	buffer->next = out;
	return count;
}

/* Returns how many of the block's leading bytes are plain. */
static ALWAYS_INLINE unsigned copy_plain_block(char *out, const char *text, bool is_json)
{
	return __builtin_ctz(copy_block(out, text, is_json) | 1 << ESCAPE_BLOCK);
}

static ALWAYS_INLINE size_t copy_plain(char *out, const char *text, size_t length, bool is_json)
{
	size_t done = 0;

	for (; done + ESCAPE_BLOCK <= length; done += ESCAPE_BLOCK) {
		unsigned count = copy_plain_block(out + done, text + done, is_json);

		if (count < ESCAPE_BLOCK)
			return done + count;
	}
	if (done == length)
		return done;
	if (done) {
		/* The last block overlaps the one before it, which is known to be plain. */
		done = length - ESCAPE_BLOCK;
		return done + copy_plain_block(out + done, text + done, is_json);
	}
	char tail[ESCAPE_BLOCK] = { 0 };

	memcpy(tail, text, length);
	return copy_plain_block(out, tail, is_json);
}

void put_escaped(struct buffer *out, const char *text, size_t length, enum escaping escaping)
{
	while (length) {
		size_t piece = MIN(length, PIECE);
		char *next = buffer_reserve(out, piece + ESCAPE_BLOCK);
		size_t count = escaping == ESCAPE_JSON ? copy_plain(next, text, piece, true)
						       : copy_plain(next, text, piece, false);

		out->next += count;
		if (count < piece)
			count += escape_character(out, text + count, length - count, escaping);
		text += count;
		length -= count;
	}
}

void put_json_name(struct buffer *out, const char *name)
{
	if (name)
		put_json_string(out, name, strlen(name));
	else
		buffer_puts(out, "null");
}

void put_hex_bytes(struct buffer *out, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		char *next = buffer_reserve(out, 2);

		next[0] = hex_digits[bytes[i] >> 4];
		next[1] = hex_digits[bytes[i] & 15];
		out->next += 2;
	}
}

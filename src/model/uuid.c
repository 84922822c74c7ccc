#include "model/uuid.h"

static bool follows_dash(size_t byte)
{
	return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

bool uuid_from_text(const char *text, uint8_t *bytes)
{
	if (!text || !g_uuid_string_is_valid(text))
		return false;
	for (size_t i = 0; i < UUID_SIZE; i++, text += 2) {
		text += follows_dash(i);
		bytes[i] = (uint8_t)(g_ascii_xdigit_value(text[0]) << 4 |
				     g_ascii_xdigit_value(text[1]));
	}
	return true;
}

char *uuid_to_text(const uint8_t *bytes, char *text)
{
	char *end = text;

	for (size_t i = 0; i < UUID_SIZE; i++)
		end += g_snprintf(end, 4, follows_dash(i) ? "-%02x" : "%02x", bytes[i]);
	return text;
}

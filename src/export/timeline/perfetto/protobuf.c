#include "export/timeline/perfetto/protobuf.h"

void proto_text(struct buffer *out, unsigned field, const char *text, size_t length)
{
	g_autofree char *repaired = g_utf8_validate_len(text, length, NULL)
					    ? NULL
					    : g_utf8_make_valid(text, (gssize)length);

	proto_bytes(out, field, repaired ? repaired : text, repaired ? strlen(repaired) : length);
}

void proto_close_long(struct buffer *out, size_t start)
{
	char digits[LONGEST_VARINT];

	buffer_reserve(out, LONGEST_VARINT);
	if (out->errno_value)
		return;
	size_t length = buffer_size(out) - start, count = store_varint(digits, length) - digits;

	memmove(out->begin + start - 1 + count, out->begin + start, length);
	memcpy(out->begin + start - 1, digits, count);
	out->next += count - 1;
}

#include "encode/value.h"

#include "encode/bit_buffer.h"

const char *type_description(const tsdl_type *type)
{
	static const char *const descriptions[] = {
		[TSDL_KIND_UNSIGNED] = "an unsigned integer",
		[TSDL_KIND_SIGNED] = "a signed integer",
		[TSDL_KIND_FLOAT] = "a floating point number",
		[TSDL_KIND_BOOLEAN] = "a boolean",
		[TSDL_KIND_BIT_ARRAY] = "a bit array",
		[TSDL_KIND_BIT_MAP] = "a bit map",
		[TSDL_KIND_STRING] = "a string",
		[TSDL_KIND_BLOB] = "a BLOB",
		[TSDL_KIND_NULL] = "null",
		[TSDL_KIND_STRUCT] = "a structure",
		[TSDL_KIND_UNION] = "a union",
		[TSDL_KIND_ARRAY] = "an array",
		[TSDL_KIND_VARIANT] = "a variant",
		[TSDL_KIND_OPTIONAL] = "an optional",
	};

	return descriptions[type->kind];
}

char *value_mismatch(const tsdl_type *type, const char *given)
{
	return g_strdup_printf("this field is %s, not %s", type_description(type), given);
}

struct value *value_set_children(struct value *value, struct arena *arena, size_t count)
{
	value->kind = VALUE_CHILDREN;
	value->count = count;
	return value->children = arena_new(arena, struct value, count);
}

struct value *value_set_choice(struct value *value, struct arena *arena, uint32_t option)
{
	value_set_children(value, arena, 1);
	value->kind = VALUE_CHOICE;
	value->option = option;
	return value->children;
}

static size_t convert_from_utf8(uint8_t *out, const char *text, size_t length,
				tsdl_encoding encoding)
{
	bool is_big_endian =
		encoding == TSDL_ENCODING_UTF16_BE || encoding == TSDL_ENCODING_UTF32_BE;
	unsigned unit = code_unit_bytes(encoding);
	size_t size = 0;

	for (const char *at = text; at < text + length; at = g_utf8_next_char(at), size += unit) {
		gunichar character = g_utf8_get_char(at);

		if (unit == 2 && character > 0xFFFF) {
			store_bits(out + size, 0, 16, is_big_endian,
				   0xD800 | (character - 0x10000) >> 10);
			size += unit;
			character = 0xDC00 | (character & 0x3FF);
		}
		store_bits(out + size, 0, 8 * unit, is_big_endian, character);
	}
	return size;
}

char *value_set_text(struct value *value, const tsdl_type *type, struct arena *arena,
		     const char *text, size_t length)
{
	unsigned unit = code_unit_bytes(type->encoding);

	if (length && memchr(text, 0, length))
		return g_strdup("a string ends at its first NUL, so it cannot hold one");
	if (unit > 1 && !g_utf8_validate_len(text, length, NULL))
		return g_strdup_printf("the text is not UTF-8, so it cannot become UTF-%u",
				       8 * unit);
	value->kind = VALUE_BYTES;
	value->bytes = (const uint8_t *)text;
	value->count = length;
	if (unit > 1) {
		uint8_t *converted = arena_alloc(arena, unit * length + STORE_PADDING);

		value->count = convert_from_utf8(converted, text, length, type->encoding);
		value->bytes = converted;
	}
	return NULL;
}

void value_move(struct value *value, struct arena *arena)
{
	if (value->kind == VALUE_BYTES && value->bytes) {
		value->bytes = arena_copy(arena, value->bytes, value->count);
	} else if (value->kind == VALUE_WIDE || value->kind == VALUE_ELEMENTS) {
		size_t count = value->count + (value->kind == VALUE_WIDE);

		value->words = arena_copy(arena, value->words, count * sizeof *value->words);
	} else if (value->kind == VALUE_CHILDREN || value->kind == VALUE_CHOICE) {
		value->children =
			arena_copy(arena, value->children, value->count * sizeof *value->children);
		if (value->kind == VALUE_CHILDREN)
			value->room = 0;
		for (size_t i = 0; i < value->count; i++)
			value_move(&value->children[i], arena);
	}
}

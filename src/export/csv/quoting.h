/* Text as a cell of RFC 4180, which no spreadsheet takes for a formula. */
#ifndef EXPORT_CSV_QUOTING_H
#define EXPORT_CSV_QUOTING_H

#include <tsdl/field.h>

#include "export/escape.h"

enum {
	SHORT_CELL = 3 * ESCAPE_BLOCK
};

/* Repairs ill-formed UTF-8. Empty text is "", which sets it apart from an absent value. */
void put_csv_text(struct buffer *out, const char *text, size_t length, bool is_verbatim);

/* Copies a block, and returns a bit for each byte that is NUL, or may need quotes or repair. */
static ALWAYS_INLINE uint64_t copy_cell_block(char *out, const char *text)
{
	return copy_block(out, text, true) | matches_in_block((const uint8_t *)text, ',') |
	       matches_in_block((const uint8_t *)text, ';');
}

/*
 * Most texts are short and go into their cell as they are, so they are copied before that is known.
 * `room` is padded, and a NUL may end the text earlier. `out` has room for SHORT_CELL bytes.
 * Returns the length of the cell, or 0 if put_csv_text() is needed.
 */
static ALWAYS_INLINE size_t try_plain_cell(char *out, tsdl_text room)
{
	const char *text = room.bytes;
	size_t size = room.length;
	uint64_t special = copy_cell_block(out, text) | UINT64_C(1) << SHORT_CELL;

	if (size > ESCAPE_BLOCK && !(uint16_t)special)
		for (size_t at = ESCAPE_BLOCK; at < SHORT_CELL; at += ESCAPE_BLOCK)
			special |= copy_cell_block(out + at, text + at) << at;

	size_t length = MIN(size, (size_t)__builtin_ctzll(special));
	/* Spaces, apostrophes, + and - come before the dot in ASCII. */
	bool may_be_formula = (*text < '.') | (*text == '=') | (*text == '@');

	return may_be_formula | ((length != size) & (text[length] != '\0')) ? 0 : length;
}

#endif

#include "export/tables/cells.h"

#include "base/digits.h"
#include "export/escape.h"

const char *const column_prefixes[] = { "", "payload.", "context.", "common.", "packet.", NULL };

enum {
	/* Arrow's and Parquet's readers refuse much deeper types. */
	DEEPEST_EXPANDED = 24,
	LARGEST_EXPANDED = 4096,
	FEW_LABELS = 16
};

/* Stops counting beyond `most`. */
static size_t count_fields(const tsdl_type *type, size_t most)
{
	size_t count = 1;

	if (kind_is_compound(type->kind) && type->element)
		count += count_fields(type->element, most);
	for (size_t i = 0; i < type->member_count && count <= most; i++)
		count += count_fields(type->members[i].type, most - count);
	return count;
}

bool member_is_expanded(const tsdl_type *type, size_t *budget)
{
	if (!kind_is_compound(type->kind))
		return true;
	if (type->depth > DEEPEST_EXPANDED)
		return false;
	size_t most = MIN(*budget, LARGEST_EXPANDED);
	size_t count = count_fields(type, most);

	*budget -= MIN(count, *budget);
	return count <= most;
}

void put_repaired(struct buffer *out, const char *text, size_t length)
{
	size_t copied = 0;

	for (size_t at = 0; at < length;) {
		bool is_valid = true;
		size_t size = (unsigned char)text[at] < 0x80
				      ? 1
				      : utf8_sequence_length(text + at, length - at, &is_valid);

		if (!is_valid) {
			buffer_put(out, text + copied, at - copied);
			buffer_puts(out, "\xEF\xBF\xBD");
			copied = at + size;
		}
		at += size;
	}
	buffer_put(out, text + copied, length - copied);
}

char *repaired_copy(const char *text)
{
	struct buffer repaired;

	buffer_init(&repaired, NULL, 0);
	put_repaired(&repaired, text, strlen(text));
	char *copy = g_strndup(repaired.begin, buffer_size(&repaired));

	buffer_clear(&repaired);
	return copy;
}

void put_decimal(struct buffer *out, const tsdl_field *field)
{
	uint32_t bits = field->type->bits;

	if (field->kind != TSDL_KIND_FLOAT && bits && bits <= 64) {
		char *at = buffer_reserve(out, DIGITS_ROOM);

		out->next = field->kind == TSDL_KIND_SIGNED
				    ? put_signed(at, tsdl_field_int(field))
				    : put_unsigned(at, tsdl_field_uint(field));
		return;
	}
	char *at = buffer_reserve(out, WIDE_DIGITS_ROOM);
	size_t length = tsdl_field_decimal(field, at, WIDE_DIGITS_ROOM);

	out->next = at + MIN(length, WIDE_DIGITS_ROOM - 1);
}

size_t put_labels(struct buffer *out, const tsdl_field *field)
{
	const char *few[FEW_LABELS];
	size_t count = tsdl_field_labels(field, few, FEW_LABELS);
	const char **labels = few;

	if (count > FEW_LABELS) {
		labels = g_new(const char *, count);
		tsdl_field_labels(field, labels, count);
	}
	for (size_t i = 0; i < count; i++) {
		if (i)
			buffer_putc(out, '|');
		put_repaired(out, labels[i], strlen(labels[i]));
	}
	if (labels != few)
		g_free(labels);
	return count;
}

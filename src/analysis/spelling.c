#include "analysis/spelling.h"

bool append_labels(GString *out, const tsdl_field *field)
{
	size_t count = tsdl_field_labels(field, NULL, 0);
	g_autofree const char **labels = g_new(const char *, count);

	tsdl_field_labels(field, labels, count);
	for (size_t i = 0; i < count; i++) {
		if (i)
			g_string_append_c(out, '|');
		g_string_append(out, labels[i]);
	}
	return count;
}

void append_decimal(GString *out, const tsdl_field *field)
{
	size_t start = out->len, length = tsdl_field_decimal(field, NULL, 0);

	g_string_set_size(out, start + length);
	tsdl_field_decimal(field, out->str + start, length + 1);
}

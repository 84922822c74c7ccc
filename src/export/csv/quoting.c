#include "export/csv/quoting.h"

#include "export/tables/cells.h"

/* Apostrophes are passed over, so that one can always tell whether the first was added. */
static bool looks_like_formula(const char *text, size_t length)
{
	/* East Asian spreadsheets also start a formula with the full-width = + - and @. */
	static const char wide_signs[][4] = { "\xEF\xBC\x9D", "\xEF\xBC\x8B", "\xEF\xBC\x8D",
					      "\xEF\xBC\xA0" };
	size_t at = 0;

	while (at < length && (text[at] == '\'' || text[at] == ' '))
		at++;
	if (at == length || g_ascii_isalnum(text[at]))
		return false;
	if (strchr("=+-@\t\r\n", text[at]))
		return true;
	for (size_t i = 0; length - at >= 3 && i < G_N_ELEMENTS(wide_signs); i++)
		if (memcmp(text + at, wide_signs[i], 3) == 0)
			return true;
	return false;
}

enum {
	NEEDS_QUOTES = 1
};

/* Spreadsheets of some locales split at semicolons and tabs too. */
static const uint8_t needs[256] = {
	['"'] = NEEDS_QUOTES,  [','] = NEEDS_QUOTES,  [';'] = NEEDS_QUOTES,
	['\t'] = NEEDS_QUOTES, ['\r'] = NEEDS_QUOTES, ['\n'] = NEEDS_QUOTES,
};

static void put_doubling_quotes(struct buffer *out, const char *text, size_t length)
{
	const char *end = text + length;

	for (const char *quote; (quote = memchr(text, '"', end - text)); text = quote + 1) {
		put_repaired(out, text, quote - text);
		buffer_puts(out, "\"\"");
	}
	put_repaired(out, text, end - text);
}

void put_csv_text(struct buffer *out, const char *text, size_t length, bool is_verbatim)
{
	unsigned all = length ? 0 : NEEDS_QUOTES;

	for (size_t i = 0; i < length; i++)
		all |= needs[(uint8_t)text[i]] | (text[i] & 0x80);
	if (all & NEEDS_QUOTES)
		buffer_putc(out, '"');
	if (!is_verbatim && looks_like_formula(text, length))
		buffer_putc(out, '\'');
	if (all)
		put_doubling_quotes(out, text, length);
	else
		buffer_put(out, text, length);
	if (all & NEEDS_QUOTES)
		buffer_putc(out, '"');
}

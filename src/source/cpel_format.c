#include "source/cpel_format.h"

#include "base/digits.h"

enum {
	WIDEST = 1024,
	LARGEST_COUNT = 400000000 /* beyond any string table, and safe to multiply by 10 */
};

struct directive {
	const char *end;
	char conversion; /* 0 if it has no meaning */
	bool is_left, is_centred, pads_with_zeros, is_alternative;
	char sign;
	unsigned bits;
	size_t width;
	size_t precision; /* or SIZE_MAX */
};

struct text {
	char *bytes;
	size_t size, length;
};

/* The last definition whose key is `key` or less, or NULL. */
static const struct cpel_definition *cpel_find_below(struct cpel_definitions definitions,
						     uint32_t key)
{
	size_t low = 0, high = definitions.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (definitions.sorted[middle].key <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &definitions.sorted[low - 1] : NULL;
}

const struct cpel_definition *cpel_find(struct cpel_definitions definitions, uint32_t key)
{
	const struct cpel_definition *found = cpel_find_below(definitions, key);

	return found && found->key == key ? found : NULL;
}

static size_t parse_count(const char **at)
{
	size_t count = 0;

	for (; g_ascii_isdigit(**at); ++*at)
		count = MIN(10 * count + (**at - '0'), LARGEST_COUNT);
	return count;
}

/* `at` follows the percent sign. */
static struct directive parse_directive(const char *at, bool is_datum)
{
	struct directive directive = { .bits = 32, .precision = SIZE_MAX };

	for (; *at && strchr(is_datum ? "-0+ #" : "-0+=#", *at); at++) {
		directive.is_left |= *at == '-';
		directive.is_centred |= *at == '=';
		directive.pads_with_zeros |= *at == '0';
		directive.is_alternative |= *at == '#';
		if (is_datum && (*at == '+' || (*at == ' ' && !directive.sign)))
			directive.sign = *at;
	}
	directive.width = parse_count(&at);
	if (*at == '.') {
		at++;
		directive.precision = parse_count(&at);
	}
	for (; *at == 'h' || *at == 'l'; at++)
		directive.bits = *at == 'l' ? 64 : MAX(directive.bits / 2, 8);

	bool is_too_wide =
		directive.width > WIDEST ||
		(*at != 's' && directive.precision != SIZE_MAX && directive.precision > WIDEST);

	if (*at && !is_too_wide && strchr(is_datum ? "diuxXocsk" : "diuxXoc", *at))
		directive.conversion = *at;
	directive.end = at + 1;
	return directive;
}

static void append(struct text *text, const char *bytes, size_t length)
{
	if (text->length < text->size)
		memcpy(text->bytes + text->length, bytes, MIN(length, text->size - text->length));
	text->length += length;
}

static void repeat(struct text *text, char byte, size_t count)
{
	while (count--)
		append(text, &byte, 1);
}

static void append_padded(struct text *text, const struct directive *directive, const char *head,
			  size_t head_length, size_t zeros, const char *tail)
{
	size_t length = head_length + zeros + strlen(tail);
	size_t padding = MAX(directive->width, length) - length;
	size_t after = directive->is_left ? padding : directive->is_centred ? padding / 2 : 0;

	repeat(text, ' ', padding - after);
	append(text, head, head_length);
	repeat(text, '0', zeros);
	append(text, tail, strlen(tail));
	repeat(text, ' ', after);
}

static void write_digits(char *digits, uint64_t value, char conversion)
{
	char *end = conversion == 'o' ? put_wide_digits(digits, &value, 11, 3, false)
		    : g_ascii_tolower(conversion) == 'x' ? put_hexadecimal(digits, value)
							 : put_unsigned(digits, value);

	*end = '\0';
	for (; conversion == 'x' && digits < end; digits++)
		*digits = g_ascii_tolower(*digits);
}

static void append_number(struct text *text, const struct directive *directive, uint64_t value)
{
	char conversion = directive->conversion, prefix[3] = "", digits[DIGITS_ROOM] = "";

	value &= UINT64_MAX >> (64 - directive->bits);
	if (conversion == 'd' || conversion == 'i') {
		int64_t number = sign_extend(value, directive->bits);

		prefix[0] = (char)(number < 0 ? '-' : directive->sign);
		value = number < 0 ? -number : number;
	} else if (directive->is_alternative && value && g_ascii_tolower(conversion) == 'x') {
		memcpy(prefix, conversion == 'x' ? "0x" : "0X", 3);
	}
	if (value || directive->precision)
		write_digits(digits, value, conversion);

	size_t count = strlen(digits), least = directive->precision;

	if (least == SIZE_MAX)
		least = directive->pads_with_zeros && !directive->is_left
				? MAX(directive->width, strlen(prefix)) - strlen(prefix)
				: 0;
	if (conversion == 'o' && directive->is_alternative && *digits != '0')
		least = MAX(least, count + 1);
	append_padded(text, directive, prefix, strlen(prefix), MAX(least, count) - count, digits);
}

static void append_string(struct text *text, const struct directive *directive, uint32_t offset,
			  const struct cpel_strings *strings)
{
	char note[DIGITS_ROOM];

	if (strings && offset < strings->size) {
		append_padded(text, directive, strings->bytes + offset,
			      strnlen(strings->bytes + offset,
				      MIN(directive->precision, strings->size - offset)),
			      0, "");
		return;
	}
	g_snprintf(note, sizeof note, "<offset 0x%x>", offset);
	append_padded(text, directive, "", 0, 0, note);
}

static void append_symbol(struct text *text, const struct directive *directive, uint32_t value,
			  struct cpel_definitions symbols)
{
	const struct cpel_definition *symbol = cpel_find_below(symbols, value);
	const char *name = symbol ? symbol->text : NULL;
	char distance[DIGITS_ROOM] = "";

	if (!name || value != symbol->key)
		g_snprintf(distance, sizeof distance, "%s0x%x", name ? "+" : "",
			   name ? value - symbol->key : value);
	append_padded(text, directive, name ? name : "", name ? strlen(name) : 0, 0, distance);
}

static void append_argument(struct text *text, const struct directive *directive, uint32_t value,
			    const struct cpel_lookup *lookup)
{
	char character = (char)value;

	if (directive->conversion == 's' && lookup)
		append_string(text, directive, value, lookup->strings);
	else if (directive->conversion == 'k' && lookup)
		append_symbol(text, directive, value, lookup->symbols);
	else if (directive->conversion == 'c')
		append_padded(text, directive, &character, character != '\0', 0, "");
	else
		append_number(text, directive, value);
}

size_t cpel_format(char *text, size_t size, const char *format, uint32_t value,
		   const struct cpel_lookup *lookup)
{
	struct text out = { text, size, 0 };
	bool has_argument = true;

	for (const char *percent; (percent = strchr(format, '%'));) {
		struct directive directive = parse_directive(percent + 1, lookup);

		if (has_argument && directive.conversion) {
			append(&out, format, percent - format);
			append_argument(&out, &directive, value, lookup);
			has_argument = false;
			format = directive.end;
		} else {
			append(&out, format, percent + 1 - format);
			format = percent + 1 + (percent[1] == '%');
		}
	}
	append(&out, format, strlen(format));
	if (size)
		text[MIN(out.length, size - 1)] = '\0';
	return out.length;
}

char cpel_format_conversion(const char *format, bool is_datum, bool *has_stray)
{
	char conversion = 0;

	for (; (format = strchr(format, '%')); format += 1 + (format[1] == '%')) {
		struct directive directive = parse_directive(format + 1, is_datum);

		if (!conversion && directive.conversion)
			conversion = directive.conversion;
		else
			*has_stray |= format[1] != '%';
	}
	return conversion;
}

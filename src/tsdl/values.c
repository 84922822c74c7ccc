/* The values of attributes. */
#include "model/uuid.h"
#include "tsdl/compiler.h"

tsdl_diagnostic *report_value(struct compiler *compiler, const struct attribute *attribute,
			      enum check check, const char *wanted)
{
	tsdl_span span = attribute->entry->value->span;

	return model_report(compiler->metadata, check, span, "'%s' must be %s, not %.*s",
			    attribute->name, wanted, SOURCE_OF(compiler, span));
}

static const struct expression *value_of(const struct attribute *attribute)
{
	const struct expression *value = attribute->entry ? attribute->entry->value : NULL;

	return value && value->kind != EXPRESSION_INVALID ? value : NULL;
}

/* Where a number has no meaning, single quotes make a string. */
static const char *take_characters(struct compiler *compiler, const struct attribute *attribute,
				   enum check check, const char *wanted)
{
	const struct expression *value = attribute->entry->value;

	if (compiler->metadata->is_salvaging)
		syntax_single_quotes(&compiler->tree, value);
	else
		syntax_offer_double_quotes(&compiler->tree, value,
					   report_value(compiler, attribute, check, wanted));
	return value->characters;
}

static void report_spelling(struct compiler *compiler, const struct expression *value,
			    const char *right)
{
	diagnostic_set_fix(report(compiler, VALUE_SPELLING, value->span, "%.*s must be written %s",
				  SOURCE_OF(compiler, value->span), right),
			   right);
}

/* Also takes a decimal number in quotes, after saying so. */
static bool take_integer(struct compiler *compiler, const struct expression *value,
			 uint64_t *magnitude, bool *is_negative)
{
	if (value->kind == EXPRESSION_INTEGER) {
		*magnitude = value->magnitude;
		*is_negative = value->is_negative;
		return true;
	}
	if (value->kind != EXPRESSION_STRING)
		return false;

	const char *digits = value->text + (*value->text == '-');
	guint64 number;

	if ((digits[0] == '0' && digits[1]) ||
	    !g_ascii_string_to_unsigned(digits, 10, 0, UINT64_MAX, &number, NULL))
		return false;
	report_spelling(compiler, value, value->text);
	*magnitude = number;
	*is_negative = number && digits != value->text;
	return true;
}

bool value_integer(struct compiler *compiler, const struct attribute *attribute, enum check check,
		   uint64_t *magnitude, bool *is_negative)
{
	const struct expression *value = value_of(attribute);

	if (value && take_integer(compiler, value, magnitude, is_negative))
		return true;
	if (value)
		report_value(compiler, attribute, check, "an integer");
	return false;
}

bool value_unsigned(struct compiler *compiler, const struct attribute *attribute, enum check check,
		    uint64_t *out)
{
	uint64_t magnitude;
	bool is_negative;

	if (!value_integer(compiler, attribute, check, &magnitude, &is_negative))
		return false;
	if (is_negative)
		report_value(compiler, attribute, check, "an unsigned integer");
	else
		*out = magnitude;
	return !is_negative;
}

bool value_signed(struct compiler *compiler, const struct attribute *attribute, enum check check,
		  int64_t *out)
{
	uint64_t magnitude;
	bool is_negative;

	if (!value_integer(compiler, attribute, check, &magnitude, &is_negative))
		return false;
	if (magnitude - is_negative > INT64_MAX) {
		report_value(compiler, attribute, check, "a signed 64-bit integer");
		return false;
	}
	*out = (int64_t)(is_negative ? 0 - magnitude : magnitude);
	return true;
}

bool value_alignment(struct compiler *compiler, const struct expression *value, uint64_t *out)
{
	uint64_t bits;
	bool is_negative;

	if (!value || value->kind == EXPRESSION_INVALID)
		return false;
	if (!take_integer(compiler, value, &bits, &is_negative) || is_negative ||
	    !is_power_of_two(bits)) {
		report(compiler, INVALID_VALUE, value->span,
		       "an alignment must be a power of two, in bits, not %.*s",
		       SOURCE_OF(compiler, value->span));
		return false;
	}
	if (bits > LIMIT_EVENT_BYTES * 8) {
		report(compiler, LIMIT, value->span,
		       "the alignment exceeds the limit of %" PRIu64 " bytes for an event",
		       LIMIT_EVENT_BYTES);
		return false;
	}
	*out = bits;
	return true;
}

static const struct choice *find_choice(const struct choice *choices, const char *word)
{
	for (const struct choice *choice = choices; choice->word; choice++)
		if (strcmp(choice->word, word) == 0)
			return choice;
	for (const struct choice *choice = choices; choice->word; choice++)
		if (g_ascii_strcasecmp(choice->word, word) == 0)
			return choice;
	return NULL;
}

bool value_choice(struct compiler *compiler, const struct attribute *attribute, enum check check,
		  const struct choice *choices, const char *wanted, int *out)
{
	const struct expression *value = value_of(attribute);
	char digits[sizeof "18446744073709551615"] = "";
	const char *word = digits;

	if (!value)
		return false;
	if (value->kind == EXPRESSION_PATH)
		word = path_text(compiler, value);
	else if (value->kind == EXPRESSION_STRING)
		word = value->text;
	else if (value->characters && compiler->metadata->is_salvaging)
		word = value->characters;
	else if (value->kind == EXPRESSION_INTEGER && !value->is_negative && value->magnitude < 10)
		digits[0] = (char)('0' + value->magnitude);
	else if (value->kind == EXPRESSION_INTEGER && !value->is_negative)
		g_snprintf(digits, sizeof digits, "%" PRIu64, value->magnitude);

	const struct choice *choice = find_choice(choices, word);

	if (!choice) {
		struct guess guess = { .written = word };

		for (choice = choices; choice->word; choice++)
			weigh_candidate(compiler, &guess, choice->word);
		suggest(report_value(compiler, attribute, check, wanted), guess.best);
		return false;
	}
	if (value->kind == EXPRESSION_STRING || word == value->characters ||
	    strcmp(choice->word, word) != 0)
		report_spelling(compiler, value, choice->word);
	*out = choice->value;
	return true;
}

bool value_boolean(struct compiler *compiler, const struct attribute *attribute, enum check check,
		   bool *out)
{
	static const struct choice choices[] = {
		{ "0", false },     { "1", true },    { "false", false }, { "true", true },
		{ "FALSE", false }, { "TRUE", true }, { NULL, 0 },
	};
	int value;

	if (!value_choice(compiler, attribute, check, choices, "true or false", &value))
		return false;
	*out = value;
	return true;
}

bool value_byte_order(struct compiler *compiler, const struct attribute *attribute,
		      bool allows_native, tsdl_byte_order *out)
{
	const struct choice choices[] = {
		{ "native", (int)compiler->metadata->byte_order },
		{ "le", TSDL_LITTLE_ENDIAN },
		{ "be", TSDL_BIG_ENDIAN },
		{ "network", TSDL_BIG_ENDIAN },
		{ NULL, 0 },
	};
	int value;

	if (!value_choice(compiler, attribute, CHECK_INVALID_VALUE, choices + !allows_native,
			  allows_native ? "le, be, network or native" : "le or be", &value))
		return false;
	*out = (tsdl_byte_order)value;
	return true;
}

bool value_string(struct compiler *compiler, const struct attribute *attribute, const char **out)
{
	const struct expression *value = value_of(attribute);

	if (!value)
		return false;
	if (value->kind == EXPRESSION_STRING) {
		*out = value->text;
		return true;
	}
	if (value->characters) {
		*out = take_characters(compiler, attribute, CHECK_IGNORED_VALUE, "a quoted string");
		return true;
	}

	g_autofree char *fix = g_strdup_printf("\"%.*s\"", SOURCE_OF(compiler, value->span));

	diagnostic_set_fix(
		report_value(compiler, attribute, CHECK_IGNORED_VALUE, "a quoted string"), fix);
	return false;
}

bool value_name(struct compiler *compiler, const struct attribute *attribute, enum check check,
		const char **out)
{
	const struct expression *value = value_of(attribute);

	if (!value)
		return false;
	if (value->characters) {
		*out = take_characters(compiler, attribute, check, "a name or a quoted string");
		return true;
	}
	if (value->kind != EXPRESSION_PATH && value->kind != EXPRESSION_STRING) {
		report_value(compiler, attribute, check, "a name or a quoted string");
		return false;
	}
	*out = value->kind == EXPRESSION_PATH ? path_text(compiler, value) : value->text;
	return true;
}

bool value_uuid(struct compiler *compiler, const struct attribute *attribute, uint8_t *out)
{
	const struct expression *value = value_of(attribute);

	if (!value)
		return false;
	if (value->kind != EXPRESSION_STRING || !uuid_from_text(value->text, out)) {
		report_value(compiler, attribute, CHECK_IGNORED_VALUE,
			     "a string of 8-4-4-4-12 hexadecimal digits");
		return false;
	}
	return true;
}

/* Integers, floating point numbers and strings. */
#include "tsdl/compiler.h"

enum {
	LONGEST_REMEMBERED_INTEGER = 255
};

static const struct choice encodings[] = {
	{ "none", TSDL_ENCODING_NONE },   { "UTF8", TSDL_ENCODING_UTF8 },
	{ "ASCII", TSDL_ENCODING_ASCII }, { "utf8", TSDL_ENCODING_UTF8 },
	{ "ascii", TSDL_ENCODING_ASCII }, { NULL, 0 },
};

static const struct choice bases[] = {
	{ "10", 10 }, { "16", 16 }, { "decimal", 10 },     { "dec", 10 }, { "d", 10 },
	{ "i", 10 },  { "u", 10 },  { "hexadecimal", 16 }, { "hex", 16 }, { "x", 16 },
	{ "X", 16 },  { "p", 16 },  { "octal", 8 },        { "oct", 8 },  { "o", 8 },
	{ "8", 8 },   { "2", 2 },   { "binary", 2 },       { "b", 2 },    { NULL, 0 },
};

static void read_encoding(struct compiler *compiler, const struct attribute *attribute,
			  tsdl_type *type)
{
	const struct expression *value = attribute->entry ? attribute->entry->value : NULL;
	int encoding;

	if (value && value->kind == EXPRESSION_STRING &&
	    !g_ascii_strcasecmp(value->text, "utf-8")) {
		diagnostic_set_fix(report_value(compiler, attribute, CHECK_VALUE_SPELLING, "UTF8"),
				   "UTF8");
		type->encoding = TSDL_ENCODING_UTF8;
	} else if (value_choice(compiler, attribute, CHECK_IGNORED_VALUE, encodings,
				"none, UTF8 or ASCII", &encoding)) {
		type->encoding = (tsdl_encoding)encoding;
	}
}

static bool read_bits(struct compiler *compiler, const struct attributes *attributes, size_t rule,
		      const char *example, uint32_t *out)
{
	const struct attribute *attribute = &attributes->known[rule];
	uint64_t bits;

	if (!require_attribute(compiler, attributes, rule, CHECK_MISSING_ATTRIBUTE, example) ||
	    !value_unsigned(compiler, attribute, CHECK_INVALID_VALUE, &bits))
		return false;
	if (!bits)
		report_value(compiler, attribute, CHECK_INVALID_VALUE, "at least 1 bit");
	else if (bits > LIMIT_NUMBER_BITS)
		report(compiler, LIMIT, attribute->entry->value->span,
		       "the size exceeds the limit of %d bits for a number", LIMIT_NUMBER_BITS);
	*out = (uint32_t)bits;
	return bits && bits <= LIMIT_NUMBER_BITS;
}

static void read_layout(struct compiler *compiler, const struct attribute *alignment,
			const struct attribute *byte_order, tsdl_type *type)
{
	type->byte_order = compiler->metadata->byte_order;
	value_byte_order(compiler, byte_order, true, &type->byte_order);
	if (!alignment->entry ||
	    !value_alignment(compiler, alignment->entry->value, &type->declared_alignment))
		return;
	if ((type->bits == 16 || type->bits == 32) && type->declared_alignment == type->bits / 8)
		suggest(report(compiler, ALIGNMENT_IN_BYTES, alignment->entry->value->span,
			       "'align' counts bits, not bytes"),
			type->bits == 16 ? "16" : "32");
}

static const tsdl_clock *find_clock(struct compiler *compiler, const struct word *name)
{
	const tsdl_clock *clock = g_hash_table_lookup(compiler->clocks, name->symbol->text);
	const GPtrArray *clocks = compiler->metadata->clocks;
	struct guess guess = { .written = name->symbol->text };

	compiler->unreported_faults += !clock;
	if (clock || syntax_intern(&compiler->tree, "clock")->is_suspect ||
	    compiler->tree.is_abandoned)
		return clock;
	for (unsigned i = 0; i < clocks->len; i++)
		if (!weigh_candidate(compiler, &guess, ((const tsdl_clock *)clocks->pdata[i])->id))
			break;
	suggest(report(compiler, UNKNOWN_CLOCK, name->span, "no clock block is named '%s'",
		       name->symbol->text),
		clocks->len == 1 ? ((const tsdl_clock *)clocks->pdata[0])->id : guess.best);
	return NULL;
}

static void read_map(struct compiler *compiler, const struct attribute *map, tsdl_type *type)
{
	const struct expression *value = map->entry->value;
	const struct word *first = value->kind == EXPRESSION_PATH ? value->path : NULL;
	const struct word *last = first && first->next ? first->next->next : NULL;

	if (!last || last->next || first->symbol->keyword != KEYWORD_CLOCK ||
	    strcmp(last->symbol->text, "value") != 0) {
		if (value->kind != EXPRESSION_INVALID)
			report_value(compiler, map, CHECK_INVALID_VALUE, "clock.NAME.value");
		return;
	}
	type->clock = find_clock(compiler, first->next);
	if (type->clock && (type->kind == TSDL_KIND_SIGNED || type->bits > 64)) {
		report(compiler, SPECIAL_FIELD_TYPE, value->span,
		       "only an unsigned integer of up to 64 bits can hold a clock's value; "
		       "this mapping is ignored");
		type->clock = NULL;
	}
}

static const tsdl_type *read_integer(struct compiler *compiler, const struct specifier *block)
{
	enum {
		SIZE,
		ALIGN,
		SIGNED,
		ENCODING,
		BASE,
		ORDER,
		MAP
	};
	static const struct attribute_rule rules[] = {
		{ "size", REQUIRED_VALUE },   { "align", OPTIONAL_VALUE },
		{ "signed", OPTIONAL_VALUE }, { "encoding", OPTIONAL_VALUE },
		{ "base", OPTIONAL_VALUE },   { "byte_order", OPTIONAL_VALUE },
		{ "map", OPTIONAL_VALUE },    { 0 },
	};
	tsdl_type *type = new_type(compiler, TSDL_KIND_UNSIGNED, block->span);
	struct attributes attributes;
	const struct attribute *known = attributes.known;
	bool is_signed = false;
	int base = 10;

	read_attributes(compiler, block, rules, &attributes);

	bool has_size = read_bits(compiler, &attributes, SIZE, "32", &type->bits);

	type->attributes = attributes.unknown;
	type->declared_alignment = type->bits % 8 ? 1 : 8;
	read_layout(compiler, &known[ALIGN], &known[ORDER], type);
	if (value_boolean(compiler, &known[SIGNED], CHECK_INVALID_VALUE, &is_signed) && is_signed)
		type->kind = TSDL_KIND_SIGNED;
	value_choice(compiler, &known[BASE], CHECK_IGNORED_VALUE, bases,
		     "decimal, hexadecimal, octal or binary", &base);
	type->base = (uint8_t)base;
	read_encoding(compiler, &known[ENCODING], type);
	if (known[MAP].entry)
		read_map(compiler, &known[MAP], type);
	if (has_size && type->bits > 64)
		unportable(compiler, known[SIZE].entry->span, "integers wider than 64 bits");
	return has_size ? finish_type(compiler, type) : compiler->broken;
}

/* Tables of IEEE 754 give the stored bits, 23 for a float, which is one less than `mant_dig`. */
static bool lacks_implied_bit(const tsdl_type *type)
{
	static const struct {
		uint32_t exponent_bits, bits;
	} formats[] = { { 5, 16 }, { 8, 16 }, { 8, 32 }, { 11, 64 }, { 15, 128 } };

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (type->exponent_bits == formats[i].exponent_bits &&
		    type->bits + 1 == formats[i].bits)
			return true;
	return false;
}

static void report_mantissa(struct compiler *compiler, const struct attribute *mantissa,
			    const tsdl_type *type)
{
	g_autofree char *digits = g_strdup_printf("%u", type->bits - type->exponent_bits + 1);

	suggest(report(compiler, MANTISSA_DIGITS, mantissa->entry->value->span,
		       "this type has %u bits, not %u, as 'mant_dig' must count the implied bit "
		       "too",
		       type->bits, type->bits + 1),
		digits);
}

/* Most of a tracer's metadata is a few integer types, spelt out for each field. */
const tsdl_type *compile_integer(struct compiler *compiler, const struct specifier *block)
{
	char text[LONGEST_REMEMBERED_INTEGER + 1];
	size_t length = block->span.end - block->span.begin;

	/* A repetition of a mistake must be reported again. */
	if (length > LONGEST_REMEMBERED_INTEGER ||
	    tsdl_diagnostics_count(compiler->metadata->diagnostics))
		return read_integer(compiler, block);
	memcpy(text, compiler->metadata->source.text + block->span.begin, length);
	text[length] = '\0';

	const tsdl_type *known = g_hash_table_lookup(compiler->integers, text);

	if (!known) {
		known = read_integer(compiler, block);
		if (known != compiler->broken)
			g_hash_table_insert(compiler->integers,
					    arena_strdup(&compiler->scratch, text), (void *)known);
		return known;
	}

	tsdl_type *type = type_copy(compiler->arena, known);

	type->span = block->span;
	type->name = NULL;
	return type;
}

const tsdl_type *compile_float(struct compiler *compiler, const struct specifier *block)
{
	enum {
		EXPONENT,
		MANTISSA,
		ALIGN,
		ORDER
	};
	static const struct attribute_rule rules[] = {
		{ "exp_dig", REQUIRED_VALUE },
		{ "mant_dig", REQUIRED_VALUE },
		{ "align", OPTIONAL_VALUE },
		{ "byte_order", OPTIONAL_VALUE },
		{ 0 },
	};
	tsdl_type *type = new_type(compiler, TSDL_KIND_FLOAT, block->span);
	struct attributes attributes;
	uint32_t mantissa_bits = 0;

	read_attributes(compiler, block, rules, &attributes);

	bool has_exponent = read_bits(compiler, &attributes, EXPONENT, "8", &type->exponent_bits);
	bool has_mantissa = read_bits(compiler, &attributes, MANTISSA, "24", &mantissa_bits);

	type->attributes = attributes.unknown;
	type->bits = type->exponent_bits + mantissa_bits;
	type->declared_alignment = 8;
	read_layout(compiler, &attributes.known[ALIGN], &attributes.known[ORDER], type);
	if (!has_exponent || !has_mantissa)
		return compiler->broken;
	if (lacks_implied_bit(type))
		report_mantissa(compiler, &attributes.known[MANTISSA], type);
	else if (!(type->exponent_bits == 8 && type->bits == 32) &&
		 !(type->exponent_bits == 11 && type->bits == 64))
		unportable(compiler, block->name->span,
			   "floating point types other than C's float and double, whose mant_dig "
			   "is 24 and 53");
	if (type->bits <= LIMIT_NUMBER_BITS)
		return finish_type(compiler, type);
	report(compiler, LIMIT, block->name->span,
	       "the size exceeds the limit of %d bits for a number", LIMIT_NUMBER_BITS);
	return compiler->broken;
}

const tsdl_type *compile_string(struct compiler *compiler, const struct specifier *specifier)
{
	static const struct attribute_rule rules[] = { { "encoding", OPTIONAL_VALUE }, { 0 } };
	tsdl_type *type = new_type(compiler, TSDL_KIND_STRING, specifier->span);
	struct attributes attributes;

	read_attributes(compiler, specifier, rules, &attributes);
	read_encoding(compiler, &attributes.known[0], type);
	if (type->encoding == TSDL_ENCODING_NONE)
		type->encoding = TSDL_ENCODING_UTF8;
	type->attributes = attributes.unknown;
	type->extent = TSDL_EXTENT_TERMINATED;
	return finish_type(compiler, type);
}

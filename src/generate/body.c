#include "generate/body.h"

#include "generate/c_types.h"

/* A number of a run. Its offset counts from the byte in which the run starts. */
struct piece {
	uint64_t offset;
	unsigned bits;
	tsdl_byte_order order;
	const char *value;
	bool is_unsigned_word;
};

bool position_is_on_byte(struct position position)
{
	return position.phase.modulus >= 8 && position.phase.remainder % 8 == 0;
}

struct position position_at(struct phase phase, unsigned byte_orders)
{
	struct position position = { phase, 0 };

	if (!position_is_on_byte(position))
		position.byte_orders = byte_orders;
	return position;
}

struct position position_join(struct position first, struct position second)
{
	return position_at(phase_meet(first.phase, second.phase),
			   first.byte_orders | second.byte_orders);
}

unsigned odd_byte_orders(const tsdl_type *type)
{
	unsigned content = type ? type->content : 0, orders = 0;

	if (content & (HOLDS_ODD_SIZE_LITTLE | HOLDS_ODD_START_LITTLE))
		orders |= 1U << TSDL_LITTLE_ENDIAN;
	if (content & (HOLDS_ODD_SIZE_BIG | HOLDS_ODD_START_BIG))
		orders |= 1U << TSDL_BIG_ENDIAN;
	return orders;
}

void body_init(struct body *body, struct generator *generator, struct position start,
	       const char *failure)
{
	*body = (struct body){
		.generator = generator,
		.text = g_string_new(NULL),
		.failure = failure,
		.depth = 1,
		.position = start,
		.largest_alignment = 8,
		.run_start = start.phase,
		.run = g_array_new(FALSE, FALSE, sizeof(struct piece)),
	};
}

void body_clear(struct body *body)
{
	g_string_free(body->text, TRUE);
	g_array_unref(body->run);
}

void body_line(struct body *body, const char *format, ...)
{
	size_t start = body->text->len;
	va_list arguments;

	for (unsigned i = 0; i < body->depth; i++)
		g_string_append_c(body->text, '\t');
	va_start(arguments, format);
	g_string_append_vprintf(body->text, format, arguments);
	va_end(arguments);
	g_string_append_c(body->text, '\n');
	generator_charge(body->generator, body->text->len - start);
}

void body_fail_if(struct body *body, const char *condition)
{
	body_line(body, "if (%s)", condition);
	body_line(body, "\t%s", body->failure);
}

const char *body_helper(struct body *body, const char *name)
{
	template_set_flag(body->generator, name, true);
	return generator_text(body->generator, "%s_%s_", body->generator->prefix, name);
}

void body_move(struct body *body, struct position position)
{
	body->position = position;
	body->run_start = position.phase;
}

void body_skip(struct body *body, uint64_t bits, tsdl_span span)
{
	if (bits > MOST_BUFFER_BITS - body->run_bits) {
		generator_refuse(body->generator, span, "more than %" PRIu64 " MiB at once",
				 MOST_BUFFER_BITS / 8 >> 20);
		return;
	}
	body->run_bits += bits;
	body->position =
		position_at(phase_add(body->position.phase, bits), body->position.byte_orders);
}

void body_align(struct body *body, uint64_t alignment, tsdl_span span)
{
	if (alignment > MOST_BUFFER_BITS) {
		body_skip(body, alignment, span);
		return;
	}
	body->largest_alignment = MAX(body->largest_alignment, alignment);
	if (alignment <= body->position.phase.modulus) {
		body_skip(body, -(uint64_t)body->position.phase.remainder % alignment, span);
		return;
	}
	body_update_at(body);
	body_line(body, "at = %s_ALIGN_(at, %" PRIu64 ");", body->generator->macro_prefix,
		  alignment);
	body_move(body, position_at(phase_align(body->position.phase, alignment),
				    body->position.byte_orders));
	body->is_unchecked = true;
}

static bool knows_bit_in_byte(const struct body *body)
{
	return body->run_start.modulus >= 8;
}

void body_put_number(struct body *body, const tsdl_type *type, const char *value,
		     bool is_unsigned_word, tsdl_span span)
{
	uint64_t lead = knows_bit_in_byte(body) ? body->run_start.remainder % 8 : 0;
	struct piece piece = { lead + body->run_bits, type->bits, type->byte_order, value,
			       is_unsigned_word };
	unsigned order = 1U << type->byte_order;

	if (body->position.byte_orders & ~order)
		generator_refuse(body->generator, span,
				 "a field that may share a byte with one of the other byte order; "
				 "align it on 8 bits");
	if (value && lead && !body->run->len && piece.offset < 8) {
		const char *earlier =
			type->byte_order == TSDL_LITTLE_ENDIAN
				? "out[0]"
				: generator_text(body->generator, "out[0] >> %" PRIu64, 8 - lead);
		struct piece kept = { 0, (unsigned)lead, type->byte_order, earlier, false };

		g_array_append_val(body->run, kept);
	}
	if (value)
		g_array_append_val(body->run, piece);
	body->position.byte_orders = order;
	body_skip(body, type->bits, span);
}

static const char *order_name(tsdl_byte_order order)
{
	return order == TSDL_LITTLE_ENDIAN ? "le" : "be";
}

static const char *plus(struct body *body, const char *base, uint64_t offset)
{
	return offset ? generator_text(body->generator, "%s + %" PRIu64, base, offset) : base;
}

static void store_word(struct body *body, const char *pointer, unsigned bits, tsdl_byte_order order,
		       const char *word)
{
	const char *name =
		bits == 8 ? "put8"
			  : generator_text(body->generator, "put_%s%u", order_name(order), bits);

	body_line(body, "%s(%s, %s);", body_helper(body, name), pointer, word);
}

static void store_bits(struct body *body, const char *where, unsigned bits, tsdl_byte_order order,
		       const char *value)
{
	const char *name = generator_text(body->generator, "put_%s_bits", order_name(order));

	body_line(body, "%s(stream->buffer, %s, %u, (uint64_t)%s);", body_helper(body, name), where,
		  bits, value);
}

void body_patch(struct body *body, const tsdl_type *type, const char *where, bool is_on_byte,
		const char *value)
{
	if (is_on_byte && type->bits == c_width(type->bits))
		store_word(body, generator_text(body->generator, "stream->buffer + %s / 8", where),
			   type->bits, type->byte_order,
			   generator_text(body->generator, "(uint%u_t)%s", type->bits, value));
	else
		store_bits(body, where, type->bits, type->byte_order, value);
}

static uint64_t piece_end(const struct piece *piece)
{
	return piece->offset + piece->bits;
}

/* The word of `bits` bits at `start`, made of the parts of the pieces that lie in it. */
static const char *compose_word(struct body *body, const struct piece *piece,
				const struct piece *end, uint64_t start, unsigned bits)
{
	struct generator *generator = body->generator;
	g_autoptr(GString) terms = g_string_new(NULL);

	if (piece->offset == start && piece->bits == bits)
		return piece->is_unsigned_word
			       ? piece->value
			       : generator_text(generator, "(uint%u_t)%s", bits, piece->value);
	for (; piece < end && piece->offset < start + bits; piece++) {
		uint64_t from = MAX(piece->offset, start), to = MIN(piece_end(piece), start + bits);
		bool is_little = piece->order == TSDL_LITTLE_ENDIAN;
		uint64_t shift = is_little ? from - start : start + bits - to;

		if (terms->len)
			g_string_append(terms, " |\n\t\t");
		for (unsigned i = 1; terms->len && i < body->depth; i++)
			g_string_append_c(terms, '\t');
		g_string_append_printf(terms, "%s_BITS_(%s, %" PRIu64 ", %" PRIu64 ")",
				       generator->macro_prefix, piece->value,
				       is_little ? from - piece->offset : piece_end(piece) - to,
				       to - from);
		if (shift)
			g_string_append_printf(terms, " << %" PRIu64, shift);
	}
	return generator_text(generator, "(uint%u_t)(%s)", bits, terms->str);
}

/* Stores pieces that are linked by shared bytes, in words of 8, 4, 2 and 1 bytes. */
static void store_cluster(struct body *body, const struct piece *piece, const struct piece *end)
{
	uint64_t stop = (piece_end(end - 1) + 7) / 8 * 8;

	for (uint64_t start = piece->offset / 8 * 8; start < stop;) {
		unsigned bits = 64;

		while (bits > stop - start)
			bits /= 2;
		while (piece_end(piece) <= start)
			piece++;
		store_word(body, plus(body, "out", start / 8), bits, piece->order,
			   compose_word(body, piece, end, start, bits));
		start += bits;
	}
}

static void store_run(struct body *body)
{
	const struct piece *first = &g_array_index(body->run, struct piece, 0);
	const struct piece *end = first + body->run->len;

	if (!knows_bit_in_byte(body)) {
		for (; first < end; first++)
			store_bits(body, plus(body, "at", first->offset), first->bits, first->order,
				   first->value);
		return;
	}
	body->uses_out = true;
	body_line(body, "out = stream->buffer + at / 8;");
	for (const struct piece *next = first + 1; first < end; next++) {
		if (next == end || next->offset / 8 > (piece_end(next - 1) - 1) / 8) {
			store_cluster(body, first, next);
			first = next;
		}
	}
}

void body_end_run(struct body *body)
{
	if (body->run_bits || body->is_unchecked)
		body_fail_if(body, generator_text(body->generator, "%s > stream->end",
						  plus(body, "at", body->run_bits)));
	if (body->run->len)
		store_run(body);
	if (body->run_bits)
		body_line(body, "at += %" PRIu64 ";", body->run_bits);
	g_array_set_size(body->run, 0);
	body->run_bits = 0;
	body->run_start = body->position.phase;
	body->is_unchecked = false;
}

void body_update_at(struct body *body)
{
	if (body->run_bits)
		body_end_run(body);
}

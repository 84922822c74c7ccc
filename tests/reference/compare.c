#include "tests/reference/compare.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tests/reference/reference.h"

#define EXPECT_EQUAL(what, got, wanted)                                                            \
	do {                                                                                       \
		uint64_t got_ = (got), wanted_ = (wanted);                                         \
		if (got_ != wanted_)                                                               \
			return g_strdup_printf(": %s is %" PRIu64 ", the reference has %" PRIu64,  \
					       what, got_, wanted_);                               \
	} while (0)

static char *prefix(const char *text, char *difference)
{
	g_autofree char *rest = difference;

	return rest ? g_strconcat(text, rest, NULL) : NULL;
}

static char *compare_number(const tsdl_field *field, const struct value *value)
{
	size_t count = (value->bits->len + 63) / 64;
	g_autofree uint64_t *words = g_new(uint64_t, count);

	if (field->kind == TSDL_KIND_BOOLEAN) {
		EXPECT_EQUAL("the truth", tsdl_field_bool(field),
			     memchr(value->bits->data, 1, value->bits->len) != NULL);
		return NULL;
	}
	if (field->kind == TSDL_KIND_SIGNED)
		EXPECT_EQUAL("the value", (uint64_t)tsdl_field_int(field), value_word(value, 0));
	else
		EXPECT_EQUAL("the value", tsdl_field_uint(field), value_word(value, 0));
	tsdl_field_words(field, words, count);
	for (size_t i = 0; i < count; i++)
		EXPECT_EQUAL("a word", words[i], value_word(value, 64 * i));
	return NULL;
}

static char *compare_bytes(const tsdl_field *field, const struct value *value)
{
	bool is_text = field->kind == TSDL_KIND_STRING;
	size_t size, wanted = 0;
	const void *bytes = is_text ? (const void *)tsdl_field_string(field, &size)
				    : tsdl_field_bytes(field, &size);

	/* Conversions to UTF-8 are checked against the encoder, through JSON Lines. */
	if (is_text && value->type->encoding > TSDL_ENCODING_UTF8)
		return NULL;
	while (wanted < value->bytes->len && (!is_text || value->bytes->data[wanted]))
		wanted++;
	EXPECT_EQUAL("the length", size, wanted);
	for (size_t i = 0; i < size; i++)
		EXPECT_EQUAL("a byte", ((const uint8_t *)bytes)[i], value->bytes->data[i]);
	return NULL;
}

static char *compare_field(const tsdl_field *field, const struct value *value);

static char *compare_child(const tsdl_field *parent, const tsdl_field *child,
			   const struct value *value, uint64_t rank)
{
	const char *name = value->member ? value->member->name : NULL;
	tsdl_field by_rank = tsdl_field_child(parent, rank);

	EXPECT_EQUAL("the name's order", (uint64_t)g_strcmp0(child->name, name), 0);
	EXPECT_EQUAL("the index", child->index, value->index);
	EXPECT_EQUAL("the position by rank", by_rank.position, value->position);
	EXPECT_EQUAL("the size by rank", tsdl_field_size(&by_rank), value->end - value->position);
	return compare_field(child, value);
}

/* In batches of five from the second element, so that a batch starts and ends anywhere. */
static char *compare_elements(const tsdl_field *field, const struct value *value)
{
	const GPtrArray *elements = value->children;
	uint64_t batch[5];

	for (unsigned first = 0, count; first < elements->len; first += count) {
		size_t room = first ? G_N_ELEMENTS(batch) : 1;

		count = MIN(room, elements->len - first);
		EXPECT_EQUAL("the batch", tsdl_field_elements(field, first, batch, room), count);
		for (unsigned i = 0; i < count; i++) {
			tsdl_field element = tsdl_field_child(field, first + i);

			EXPECT_EQUAL("an element of a batch", batch[i], tsdl_field_uint(&element));
		}
	}
	return NULL;
}

static char *compare_children(const tsdl_field *field, const struct value *value)
{
	tsdl_field child = tsdl_field_child(field, 0);

	EXPECT_EQUAL("the length", tsdl_field_length(field), value->children->len);
	for (unsigned i = 0; i < value->children->len; i++) {
		char *difference = compare_child(field, &child, value->children->pdata[i], i);

		if (difference) {
			g_autofree char *step = child.name ? g_strconcat(".", child.name, NULL)
							   : g_strdup_printf("[%u]", i);

			return prefix(step, difference);
		}
		EXPECT_EQUAL("having a next child", tsdl_field_next(field, &child),
			     i + 1 < value->children->len);
	}
	EXPECT_EQUAL("the kind after the last child", child.kind, TSDL_KIND_NONE);
	if (field->kind == TSDL_KIND_ARRAY && kind_is_number(value->type->element->kind))
		return compare_elements(field, value);
	return NULL;
}

static char *compare_field(const tsdl_field *field, const struct value *value)
{
	EXPECT_EQUAL("the kind", field->kind, value ? value->type->kind : TSDL_KIND_NONE);
	if (!value)
		return NULL;
	EXPECT_EQUAL("the position", field->position, value->position);
	EXPECT_EQUAL("the size", tsdl_field_size(field), value->end - value->position);
	if (kind_is_number(field->kind))
		return compare_number(field, value);
	if (field->kind == TSDL_KIND_STRING || field->kind == TSDL_KIND_BLOB)
		return compare_bytes(field, value);
	return compare_children(field, value);
}

/* `field` has been compared with the reference. */
static char *compare_flat_value(const tsdl_value *flat, const tsdl_field *field,
				const struct value *value)
{
	double real = tsdl_field_double(field);
	size_t length = 0;
	const void *bytes = field->kind == TSDL_KIND_BLOB
				    ? (const void *)tsdl_field_bytes(field, &length)
				    : tsdl_field_string(field, &length);

	EXPECT_EQUAL("the kind", flat->kind, field->kind);
	if (kind_is_compound(field->kind))
		return compare_field(flat->as.field, value);
	if (field->kind == TSDL_KIND_FLOAT) {
		EXPECT_EQUAL("being the same real",
			     flat->as.real == real || (isnan(flat->as.real) && isnan(real)), true);
	} else if (field->kind == TSDL_KIND_BOOLEAN) {
		EXPECT_EQUAL("the truth", flat->as.uint, tsdl_field_bool(field));
	} else if (kind_is_number(field->kind)) {
		EXPECT_EQUAL("the value", flat->as.uint, value_word(value, 0));
	} else if (field->kind != TSDL_KIND_NULL) {
		EXPECT_EQUAL("the length", flat->length, length);
		EXPECT_EQUAL("having other bytes",
			     length && memcmp(flat->as.text, bytes, length) != 0, false);
	}
	return NULL;
}

/* Takes the values of a field from the start of `*flat`: its own, or those of its members. */
static char *compare_flat(const tsdl_value **flat, const tsdl_value *end, const tsdl_field *field,
			  const struct value *value)
{
	if (field->kind != TSDL_KIND_STRUCT || (*flat < end && (*flat)->type == field->type)) {
		EXPECT_EQUAL("having one more", *flat < end, true);

		const tsdl_value *own = (*flat)++;

		return prefix(own->path, compare_flat_value(own, field, value));
	}
	for (tsdl_field child = tsdl_field_child(field, 0); child.type;
	     tsdl_field_next(field, &child)) {
		char *difference =
			compare_flat(flat, end, &child, value->children->pdata[child.index]);

		if (difference)
			return difference;
	}
	return NULL;
}

static char *compare_event_values(const tsdl_event *event, const struct reference *reference)
{
	size_t count;
	const tsdl_value *flat = tsdl_event_values(event, &count),
			 *end = count ? flat + count : flat;

	for (tsdl_scope scope = TSDL_SCOPE_COMMON_CONTEXT; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		tsdl_field root = tsdl_event_scope(event, scope);
		char *difference =
			root.type ? compare_flat(&flat, end, &root, reference->roots[scope]) : NULL;

		if (difference)
			return difference;
	}
	EXPECT_EQUAL("the surplus", (uint64_t)(end - flat), 0);
	return NULL;
}

static char *compare_event(const tsdl_event *event, const struct reference *reference)
{
	uint64_t cycles = 0;

	EXPECT_EQUAL("the packet's offset", tsdl_packet_offset(tsdl_event_packet(event)),
		     reference->packet_offset);
	EXPECT_EQUAL("the class", tsdl_event_get_class(event)->index,
		     reference->event_class->index);
	EXPECT_EQUAL("the end", tsdl_event_position(event) + tsdl_event_size(event),
		     reference->position);
	EXPECT_EQUAL("having a clock", tsdl_event_cycles(event, &cycles),
		     reference->stream_class->clock != NULL);
	if (reference->stream_class->clock)
		EXPECT_EQUAL("the clock", cycles, reference->cycles);
	for (tsdl_scope scope = TSDL_SCOPE_PACKET_HEADER; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		tsdl_field root = tsdl_event_scope(event, scope);
		char *difference = compare_field(&root, reference->roots[scope]);

		if (difference)
			return prefix(", ", prefix(tsdl_scope_name(scope), difference));
	}
	return prefix(", tsdl_event_values() ", compare_event_values(event, reference));
}

struct feeder {
	tsdl_decoder *decoder;
	const uint8_t *bytes;
	size_t left, largest_piece;
	GRand *random;
	uint8_t *piece; /* an exact copy, so that a sanitizer sees any read beside or after it */
};

/* The next step that is an event, an error or the end. */
static const tsdl_step *advance(struct feeder *feeder, bool *warned)
{
	for (;;) {
		const tsdl_step *step = tsdl_decoder_step(feeder->decoder);
		size_t size = feeder->left;

		if (step->kind == TSDL_STEP_DIAGNOSTIC &&
		    tsdl_diagnostic_severity(step->diagnostic) != TSDL_SEVERITY_ERROR)
			*warned = true;
		else if (step->kind == TSDL_STEP_DIAGNOSTIC || step->kind == TSDL_STEP_EVENT ||
			 step->kind == TSDL_STEP_END)
			return step;
		if (step->kind != TSDL_STEP_AGAIN)
			continue;
		g_clear_pointer(&feeder->piece, g_free);
		if (!size) {
			tsdl_decoder_finish(feeder->decoder);
			continue;
		}
		if (feeder->largest_piece)
			size = 1 + g_rand_int(feeder->random) % MIN(size, feeder->largest_piece);
		feeder->piece = g_memdup2(feeder->bytes, size);
		tsdl_decoder_feed(feeder->decoder, feeder->piece, size);
		feeder->bytes += size;
		feeder->left -= size;
	}
}

static char *compare_streams(struct feeder *feeder, struct reference *reference,
			     struct comparison *comparison)
{
	for (bool warned = false;; comparison->events++) {
		const tsdl_step *step = advance(feeder, &warned);
		bool has_event = reference_next(reference);

		if (step->kind == TSDL_STEP_END && !warned && reference->state <= REFERENCE_END)
			EXPECT_EQUAL("the existence", false, has_event);
		comparison->is_whole =
			step->kind == TSDL_STEP_END && reference->state == REFERENCE_END;
		if (step->kind != TSDL_STEP_EVENT || !has_event)
			return NULL;

		char *difference = compare_event(step->event, reference);

		if (difference)
			return difference;
	}
}

char *compare_decoders(tsdl_metadata *metadata, const uint8_t *bytes, size_t size,
		       struct comparison *comparison)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(comparison->seed);
	struct reference reference = {
		.metadata = metadata, .bytes = bytes, .size = size, .budget = comparison->budget
	};
	struct feeder feeder = { tsdl_decoder_new(metadata, "stream", NULL),
				 bytes,
				 size,
				 comparison->largest_piece,
				 random,
				 NULL };
	bool warned;

	comparison->events = 0;
	comparison->is_whole = false;
	if (!feeder.decoder)
		return NULL;

	char *difference = compare_streams(&feeder, &reference, comparison);
	g_autofree char *place = g_strdup_printf("event %" PRIu64, comparison->events);

	while (advance(&feeder, &warned)->kind != TSDL_STEP_END)
		continue;
	tsdl_decoder_free(feeder.decoder);
	g_free(feeder.piece);
	reference_clear(&reference);
	return prefix(place, difference);
}

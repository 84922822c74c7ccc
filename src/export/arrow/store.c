#include "export/arrow/store.h"

#include "decode/column.h"
#include "export/lines/json_value.h"
#include "export/tables/cells.h"

void filling_init(struct filling *filling)
{
	*filling = (struct filling){ 0 };
	buffer_init(&filling->scratch, NULL, 0);
	dictionary_init(&filling->texts);
}

void filling_clear(struct filling *filling)
{
	buffer_clear(&filling->scratch);
	dictionary_clear(&filling->texts);
}

void filling_forget_texts(struct filling *filling)
{
	dictionary_empty(&filling->texts);
	memset(filling->labels, 0, sizeof filling->labels);
	memset(filling->names, 0, sizeof filling->names);
	memset(filling->origins, 0, sizeof filling->origins);
}

static void refuse(struct filling *filling, enum refusal refusal, const struct column *column)
{
	if (filling->refusal)
		return;
	filling->refusal = refusal;
	filling->refuser = column;
}

bool filling_charge(struct filling *filling, const struct column *column, uint64_t size)
{
	if (G_UNLIKELY(size > filling->room)) {
		refuse(filling, REFUSED_SIZE, column);
		return false;
	}
	filling->room -= size;
	return true;
}

static inline void *claim(const struct column *column, size_t row, struct filling *filling)
{
	return vector_claim(vector_of(filling, column), row, 1);
}

static inline void store_bytes(const struct column *column, size_t row, const void *bytes,
			       size_t size, struct filling *filling)
{
	if (filling_charge(filling, column, size))
		vector_set_bytes(vector_of(filling, column), row, bytes, size);
}

static void store_scratch(const struct column *column, size_t row, struct filling *filling)
{
	if (filling->scratch.errno_value)
		refuse(filling, REFUSED_SIZE, column);
	else
		store_bytes(column, row, filling->scratch.begin, buffer_size(&filling->scratch),
			    filling);
}

void store_text(const struct column *column, const char *text, size_t length, size_t row,
		struct filling *filling)
{
	if (G_LIKELY(text_is_ascii(text, length))) {
		store_bytes(column, row, text, length, filling);
		return;
	}
	put_repaired(buffer_reuse(&filling->scratch), text, length);
	store_scratch(column, row, filling);
}

static void store_words(const struct column *column, const tsdl_field *field, size_t row,
			struct filling *filling)
{
	size_t count = column->width / sizeof(uint64_t);
	struct number number;

	field_number(&number, field);
	if (!field->type->bits && !number_fits_word(&number, field->type)) {
		refuse(filling, REFUSED_VARINT, column);
		return;
	}
	uint64_t *words = claim(column, row, filling);

	for (size_t i = 0; i < count; i++)
		words[i] = number.words[G_BYTE_ORDER == G_BIG_ENDIAN ? count - 1 - i : i];
}

static int32_t intern_scratch(struct filling *filling)
{
	buffer_putc(&filling->scratch, '\0');
	return dictionary_intern(&filling->texts, filling->scratch.begin);
}

static int32_t intern_name(const char *name, struct filling *filling)
{
	put_repaired(buffer_reuse(&filling->scratch), name, strlen(name));
	return intern_scratch(filling);
}

void intern_origin(struct known_origin *origin, struct filling *filling)
{
	origin->trace = intern_name(origin->trace_name, filling);
	origin->stream = intern_name(origin->file_name, filling);
}

int32_t known_name(struct filling *filling, const char *name)
{
	struct known_name *known = &filling->names[hash_pair(name, 0, KNOWN_BITS)];

	if (known->name != name)
		*known = (struct known_name){ name, intern_name(name, filling) };
	return known->index;
}

int32_t intern_labels(const struct column *column, const tsdl_field *field, struct filling *filling)
{
	uint64_t value = tsdl_field_uint(field);
	struct known_labels *known = known_labels(filling, field->type, value);

	if (known->type != field->type || known->value != value) {
		bool is_narrow = field->type->bits && field->type->bits <= 64;
		size_t size_before = filling->texts.size;

		*known = (struct known_labels){ is_narrow ? field->type : NULL, value, NO_LABEL };
		if (put_labels(buffer_reuse(&filling->scratch), field))
			known->index = intern_scratch(filling);
		filling_charge(filling, column, filling->texts.size - size_before);
	}
	return known->index;
}

static void store_labels(const struct column *column, const tsdl_field *field, size_t row,
			 struct filling *filling)
{
	int32_t index = intern_labels(column, field, filling);

	if (index != NO_LABEL)
		*(int32_t *)claim(column, row, filling) = index;
}

static void store_all(const struct steps *steps, const tsdl_field *field, size_t row,
		      struct filling *filling)
{
	for (size_t i = 0; i < steps->count; i++)
		store_field(&steps->items[i], field, row, filling);
}

static void store_members(const struct steps *steps, const tsdl_field *parent, size_t row,
			  struct filling *filling)
{
	for (size_t i = 0; i < steps->count; i++) {
		tsdl_field member = tsdl_field_child(parent, steps->items[i].member);

		store_field(&steps->items[i], &member, row, filling);
	}
}

static void store_list(const struct step *step, const tsdl_field *field, size_t row,
		       struct filling *filling)
{
	const struct column *elements = column_child(step->column, 0);
	struct vector *lists = vector_of(filling, step->column);
	uint64_t count = tsdl_field_length(field);
	size_t next = lists->end;

	if (!filling_charge(filling, step->column, MIN(count, UINT32_MAX) * elements->row_size))
		return;
	vector_set_extent(lists, row, count);
	if (!count)
		return;
	if (step->operation == STORE_BYTE_LIST) {
		size_t size;

		memcpy(vector_claim(vector_of(filling, elements), next, count),
		       tsdl_field_bytes(field, &size), count);
		return;
	}
	for (tsdl_field element = tsdl_field_child(field, 0); element.type && !filling->refusal;
	     tsdl_field_next(field, &element))
		store_all(step->inner, &element, next++, filling);
}

static void store_choice(const struct step *step, const tsdl_field *field, size_t row,
			 struct filling *filling)
{
	tsdl_field child = tsdl_field_child(field, 0);

	if (child.type)
		store_all(&step->inner[step->operation == STORE_VARIANT ? child.index : 0], &child,
			  row, filling);
}

void store_field(const struct step *step, const tsdl_field *field, size_t row,
		 struct filling *filling)
{
	const struct column *column = step->column;
	const void *bytes;
	size_t size;

	switch (step->operation) {
	case STORE_BITS:
		store_low_bytes(claim(column, row, filling), column->width, tsdl_field_uint(field));
		break;
	case STORE_VARINT:
	case STORE_DECIMAL:
		store_words(column, field, row, filling);
		break;
	case STORE_FLOAT:
		*(float *)claim(column, row, filling) = (float)tsdl_field_double(field);
		break;
	case STORE_DOUBLE:
		*(double *)claim(column, row, filling) = tsdl_field_double(field);
		break;
	case STORE_DIGITS:
		put_decimal(buffer_reuse(&filling->scratch), field);
		store_scratch(column, row, filling);
		break;
	case STORE_BOOLEAN:
		*(uint8_t *)claim(column, row, filling) = tsdl_field_bool(field);
		break;
	case STORE_MARK:
		*(uint8_t *)claim(column, row, filling) = true;
		break;
	case STORE_LABELS:
		store_labels(column, field, row, filling);
		break;
	case STORE_STRING:
		bytes = tsdl_field_string(field, &size);
		store_text(column, bytes, size, row, filling);
		break;
	case STORE_BINARY:
		bytes = tsdl_field_bytes(field, &size);
		store_bytes(column, row, bytes, size, filling);
		break;
	case STORE_JSON:
		put_json_value(buffer_reuse(&filling->scratch), field);
		store_scratch(column, row, filling);
		break;
	case STORE_LIST:
	case STORE_BYTE_LIST:
		store_list(step, field, row, filling);
		break;
	case STORE_STRUCT:
		if (column)
			claim(column, row, filling);
		if (step->inner)
			store_members(step->inner, field, row, filling);
		break;
	case STORE_VARIANT:
	case STORE_OPTIONAL:
		store_choice(step, field, row, filling);
		break;
	case STORE_SYMBOL: /* reads no field */
		break;
	}
}

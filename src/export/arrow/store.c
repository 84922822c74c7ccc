#include "export/arrow/store.h"

#include "decode/view.h"
#include "export/json_value.h"
#include "export/tables/cells.h"

enum {
	NO_LABEL = -1
};

static void store(const struct step *step, const tsdl_field *field, size_t row,
		  struct filling *filling);

static void refuse(struct filling *filling, enum refusal refusal, const struct column *column)
{
	filling->refusal = refusal;
	filling->refuser = column;
}

static inline bool charge(struct filling *filling, const struct column *column, uint64_t size)
{
	if (G_UNLIKELY(size + filling->size > LARGEST_BATCH)) {
		refuse(filling, REFUSED_SIZE, column);
		return false;
	}
	filling->size += size;
	return true;
}

static inline void store_bytes(struct column *column, size_t row, const void *bytes, size_t size,
			       struct filling *filling)
{
	if (charge(filling, column, size))
		column_set_bytes(column, row, bytes, size);
}

static void store_scratch(struct column *column, size_t row, struct filling *filling)
{
	if (filling->scratch.errno_value)
		refuse(filling, REFUSED_SIZE, column);
	else
		store_bytes(column, row, filling->scratch.begin, buffer_size(&filling->scratch),
			    filling);
}

void store_text(struct column *column, const char *text, size_t length, size_t row,
		struct filling *filling)
{
	if (G_LIKELY(text_is_ascii(text, length))) {
		store_bytes(column, row, text, length, filling);
		return;
	}
	put_repaired(buffer_reuse(&filling->scratch), text, length);
	store_scratch(column, row, filling);
}

static void store_words(struct column *column, const tsdl_field *field, size_t row,
			struct filling *filling)
{
	size_t count = column->width / sizeof(uint64_t);
	struct number number;

	number_read(&number, field->private_view, field->type, field->position);
	if (!field->type->bits && !number_fits_word(&number, field->type)) {
		refuse(filling, REFUSED_VARINT, column);
		return;
	}
	column_claim(column, row);
	for (size_t i = 0; i < count; i++)
		((uint64_t *)(void *)column->values)[row * count + i] =
			number.words[G_BYTE_ORDER == G_BIG_ENDIAN ? count - 1 - i : i];
}

static int32_t intern_scratch(struct column *column, struct filling *filling)
{
	return column_intern(column, filling->scratch.begin, buffer_size(&filling->scratch),
			     &filling->size);
}

int32_t intern_name(struct column *column, const char *name, struct filling *filling)
{
	put_repaired(buffer_reuse(&filling->scratch), name, strlen(name));

	int32_t index = intern_scratch(column, filling);

	*column_recent(column, name, 0) = (struct recent_entry){ name, 0, index };
	return index;
}

void store_labels(struct column *column, const tsdl_field *field, size_t row,
		  struct filling *filling)
{
	uint64_t value = tsdl_field_uint(field);
	struct recent_entry *recent = column_recent(column, field->type, value);

	if (recent->source != field->type || recent->value != value) {
		bool is_narrow = field->type->bits && field->type->bits <= 64;

		*recent = (struct recent_entry){ is_narrow ? field->type : NULL, value, NO_LABEL };
		if (put_labels(buffer_reuse(&filling->scratch), field))
			recent->index = intern_scratch(column, filling);
	}
	if (recent->index != NO_LABEL && charge(filling, column, 0))
		COLUMN_SET(column, row, int32_t, recent->index);
}

static void store_all(const struct steps *steps, const tsdl_field *field, size_t row,
		      struct filling *filling)
{
	for (size_t i = 0; i < steps->count; i++)
		store(&steps->items[i], field, row, filling);
}

static void store_members(const struct steps *steps, const tsdl_field *parent, size_t row,
			  struct filling *filling)
{
	for (size_t i = 0; i < steps->count; i++) {
		tsdl_field member = tsdl_field_child(parent, steps->items[i].member);

		store(&steps->items[i], &member, row, filling);
	}
}

static void store_list(const struct step *step, const tsdl_field *field, size_t row,
		       struct filling *filling)
{
	struct column *elements = column_child(step->column, 0);
	uint64_t count = tsdl_field_length(field);
	size_t next = step->column->end;

	if (!charge(filling, step->column, MIN(count, UINT32_MAX) * elements->row_size))
		return;
	column_set_extent(step->column, row, count);
	if (!count)
		return;
	if (step->operation == STORE_BYTE_LIST) {
		size_t size;

		column_prepare(elements, next, count);
		memcpy(elements->values + next, tsdl_field_bytes(field, &size), count);
		elements->length += count;
		return;
	}
	for (tsdl_field element = tsdl_field_child(field, 0); element.type;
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

static void store(const struct step *step, const tsdl_field *field, size_t row,
		  struct filling *filling)
{
	struct column *column = step->column;
	const void *bytes;
	size_t size;

	switch (step->operation) {
	case STORE_BITS:
		column_set_word(column, row, tsdl_field_uint(field));
		break;
	case STORE_VARINT:
	case STORE_DECIMAL:
		store_words(column, field, row, filling);
		break;
	case STORE_FLOAT:
		COLUMN_SET(column, row, float, tsdl_field_double(field));
		break;
	case STORE_DOUBLE:
		COLUMN_SET(column, row, double, tsdl_field_double(field));
		break;
	case STORE_DIGITS:
		put_decimal(buffer_reuse(&filling->scratch), field);
		store_scratch(column, row, filling);
		break;
	case STORE_BOOLEAN:
		COLUMN_SET(column, row, uint8_t, tsdl_field_bool(field));
		break;
	case STORE_MARK:
		COLUMN_SET(column, row, uint8_t, true);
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
			column_claim(column, row);
		if (step->inner)
			store_members(step->inner, field, row, filling);
		break;
	case STORE_VARIANT:
	case STORE_OPTIONAL:
		store_choice(step, field, row, filling);
		break;
	}
}

void store_steps(const struct plan *plan, const tsdl_event *event, size_t row,
		 struct filling *filling)
{
	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++) {
		if (!plan->scopes[scope].count)
			continue;
		tsdl_field root = tsdl_event_scope(event, scope);

		store_members(&plan->scopes[scope], &root, row, filling);
	}
}

#include "export/arrow/shape.h"

#include "base/bounds.h"
#include "export/tables/cells.h"

enum {
	/* Any integer of this size has at most the 38 digits of a decimal128. */
	DECIMAL_BITS = 126,
	DOUBLE_PRECISION = 53
};

struct widening {
	bool wide_varints;
	bool has_changed;
};

struct shape *shape_new(const char *name)
{
	struct shape *shape = g_new0(struct shape, 1);

	shape->name = name;
	return shape;
}

void shape_free(struct shape *shape)
{
	if (!shape)
		return;
	shape_free(shape->element);
	g_clear_pointer(&shape->members_by_name, g_hash_table_unref);
	g_clear_pointer(&shape->members, g_ptr_array_unref);
	g_free(shape);
}

struct shape *shape_member(const struct shape *shape, const char *name)
{
	return shape->members ? g_hash_table_lookup(shape->members_by_name, name) : NULL;
}

/* Returns false if the shape is, or has now become, JSON text. */
static bool become(struct shape *shape, enum shape_kind kind, struct widening *widening)
{
	/* An empty structure is a structure whose members are all absent. */
	if (shape->kind == kind || (shape->kind == SHAPE_STRUCT && kind == SHAPE_MARK))
		return true;
	if (shape->kind == SHAPE_JSON)
		return false;
	bool fits =
		shape->kind == SHAPE_NULL || (shape->kind == SHAPE_MARK && kind == SHAPE_STRUCT);

	widening->has_changed = true;
	shape->kind = fits ? kind : SHAPE_JSON;
	shape->has_labels = false;
	return fits;
}

static struct shape *obtain_member(struct shape *shape, const char *name, struct widening *widening)
{
	struct shape *member = shape_member(shape, name);

	if (member)
		return member;
	if (!shape->members) {
		shape->members = g_ptr_array_new_with_free_func((GDestroyNotify)shape_free);
		shape->members_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	}
	member = shape_new(name);
	g_ptr_array_add(shape->members, member);
	g_hash_table_insert(shape->members_by_name, (char *)name, member);
	widening->has_changed = true;
	return member;
}

/* The size of the least IEEE 754 format that holds every value of the type. */
static uint32_t real_bits(const tsdl_type *type)
{
	uint32_t precision = type->bits - type->exponent_bits;

	if (type->exponent_bits <= 8 && precision <= 24)
		return 32;
	return type->exponent_bits <= 11 && precision <= DOUBLE_PRECISION ? 64 : LIMIT_NUMBER_BITS;
}

static void add_number(struct shape *shape, const tsdl_type *type, struct widening *widening)
{
	uint32_t *widest =
		type->kind == TSDL_KIND_SIGNED ? &shape->signed_bits : &shape->unsigned_bits;
	uint32_t bits = type->bits;

	if (type->kind == TSDL_KIND_FLOAT) {
		widest = &shape->real_bits;
		bits = real_bits(type);
	} else if (!bits) {
		bits = widening->wide_varints ? LIMIT_NUMBER_BITS : 64;
	}
	if (bits > *widest || (type->is_enumeration && !shape->has_labels))
		widening->has_changed = true;
	*widest = MAX(*widest, bits);
	shape->has_labels |= type->is_enumeration;
}

static void add_type(struct shape *shape, const tsdl_type *type, struct widening *widening);

static void add_members(struct shape *shape, const tsdl_type *type, struct widening *widening)
{
	if (!become(shape, SHAPE_MARK, widening))
		return;
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];

		if (!type_is_only_roles(member->type) && become(shape, SHAPE_STRUCT, widening))
			add_type(obtain_member(shape, member->name, widening), member->type,
				 widening);
	}
}

/* A named option is a member, and an unnamed one stands for the variant: so in JSON Lines. */
static void add_options(struct shape *shape, const tsdl_type *type, struct widening *widening)
{
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *option = &type->members[i];

		if (!option->name) {
			add_type(shape, option->type, widening);
		} else if (become(shape, SHAPE_STRUCT, widening)) {
			struct shape *member = obtain_member(shape, option->name, widening);

			if (option->type->kind == TSDL_KIND_NULL)
				become(member, SHAPE_MARK, widening);
			add_type(member, option->type, widening);
		}
	}
}

static void add_type(struct shape *shape, const tsdl_type *type, struct widening *widening)
{
	switch (type->kind) {
	case TSDL_KIND_NONE:
	case TSDL_KIND_NULL:
		break;
	case TSDL_KIND_BOOLEAN:
		become(shape, SHAPE_BOOLEAN, widening);
		break;
	case TSDL_KIND_STRING:
		become(shape, SHAPE_STRING, widening);
		break;
	case TSDL_KIND_BLOB:
		become(shape, SHAPE_BINARY, widening);
		break;
	case TSDL_KIND_STRUCT:
	case TSDL_KIND_UNION:
		add_members(shape, type, widening);
		break;
	case TSDL_KIND_VARIANT:
		add_options(shape, type, widening);
		break;
	case TSDL_KIND_OPTIONAL:
		add_type(shape, type->element, widening);
		break;
	case TSDL_KIND_ARRAY:
		if (!become(shape, SHAPE_LIST, widening))
			break;
		if (!shape->element)
			shape->element = shape_new("item");
		add_type(shape->element, type->element, widening);
		break;
	default:
		if (become(shape, SHAPE_NUMBER, widening))
			add_number(shape, type, widening);
	}
}

bool shape_add_root(struct shape *shape, const tsdl_type *root, bool wide_varints)
{
	struct widening widening = { .wide_varints = wide_varints };
	size_t budget = EXPANSION_BUDGET;

	shape->kind = SHAPE_STRUCT;
	for (size_t i = 0; root && i < root->member_count; i++) {
		const tsdl_member *member = &root->members[i];

		if (type_is_only_roles(member->type))
			continue;
		struct shape *column = obtain_member(shape, member->name, &widening);

		if (member_is_expanded(member->type, &budget))
			add_type(column, member->type, &widening);
		else
			become(column, SHAPE_JSON, &widening);
	}
	return widening.has_changed;
}

bool shape_add_symbol(struct shape *shape, const char *name)
{
	struct widening widening = { 0 };
	struct shape *symbol = obtain_member(shape, name, &widening);

	for (int part = 0; part < SYMBOL_PARTS && become(symbol, SHAPE_STRUCT, &widening); part++)
		become(obtain_member(symbol, symbol_part_names[part], &widening), SHAPE_STRING,
		       &widening);
	return widening.has_changed;
}

static enum column_type number_type(const struct shape *shape)
{
	uint32_t bits = shape->unsigned_bits;

	if (shape->signed_bits)
		bits = MAX(shape->signed_bits, bits + 1);
	if (shape->real_bits == 32 && !bits)
		return COLUMN_FLOAT;
	if (shape->real_bits)
		return shape->real_bits <= 64 && bits <= DOUBLE_PRECISION ? COLUMN_DOUBLE
									  : COLUMN_TEXT;
	if (bits > 64)
		return bits <= DECIMAL_BITS ? COLUMN_DECIMAL : COLUMN_TEXT;
	return (shape->signed_bits ? COLUMN_INT8 : COLUMN_UINT8) + (bits > 8) + (bits > 16) +
	       (bits > 32);
}

static struct column *make_column(struct shape *shape, const char *name)
{
	if (!shape->has_labels)
		return shape_make_values(shape, name);
	shape->pair = column_new(name, COLUMN_STRUCT);
	column_add_child(shape->pair, shape_make_values(shape, "value"));
	column_add_child(shape->pair, shape_make_labels(shape, "labels"));
	return shape->pair;
}

struct column *shape_make_values(struct shape *shape, const char *name)
{
	static const enum column_type types[] = {
		[SHAPE_NULL] = COLUMN_NULL,       [SHAPE_MARK] = COLUMN_BOOLEAN,
		[SHAPE_BOOLEAN] = COLUMN_BOOLEAN, [SHAPE_STRING] = COLUMN_TEXT,
		[SHAPE_BINARY] = COLUMN_BINARY,   [SHAPE_LIST] = COLUMN_LIST,
		[SHAPE_STRUCT] = COLUMN_STRUCT,   [SHAPE_JSON] = COLUMN_TEXT,
	};

	shape->column = column_new(name, shape->kind == SHAPE_NUMBER ? number_type(shape)
								     : types[shape->kind]);
	if (shape->kind == SHAPE_LIST)
		column_add_child(shape->column, make_column(shape->element, shape->element->name));
	for (guint i = 0; shape->kind == SHAPE_STRUCT && i < shape->members->len; i++) {
		struct shape *member = shape->members->pdata[i];

		column_add_child(shape->column, make_column(member, member->name));
	}
	return shape->column;
}

struct column *shape_make_labels(struct shape *shape, const char *name)
{
	return shape->labels = column_new(name, COLUMN_DICTIONARY);
}

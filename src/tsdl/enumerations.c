#include "tsdl/compiler.h"

/* Any value of a signed or unsigned 64-bit integer, and the one after the greatest. */
struct number {
	int high; /* -1, 0 or 1: the bits above `low` */
	uint64_t low;
};

struct labelled_range {
	unsigned mapping;
	tsdl_range range;
};

struct enumeration {
	const tsdl_type *container;
	struct number least, greatest, next;
	GArray *mappings, *ranges;
	GHashTable *indexes; /* label -> index of its mapping + 1 */
	bool is_past_end;    /* the latest entry was out of range, so its followers are too */
};

static bool is_less(struct number a, struct number b)
{
	return a.high != b.high ? a.high < b.high : a.low < b.low;
}

static bool read_number(struct compiler *compiler, const struct expression *value,
			struct number *out)
{
	if (value->kind == EXPRESSION_INTEGER)
		*out = value->is_negative ? (struct number){ -1, 0 - value->magnitude }
					  : (struct number){ 0, value->magnitude };
	else if (value->kind != EXPRESSION_INVALID)
		report(compiler, INVALID_ENUMERATION, value->span,
		       "a label's value must be an integer, not %.*s",
		       SOURCE_OF(compiler, value->span));
	return value->kind == EXPRESSION_INTEGER;
}

static tsdl_span values_span(const struct enumerator *entry)
{
	if (!entry->lower)
		return entry->span;
	return span_join(entry->lower->span, (entry->upper ? entry->upper : entry->lower)->span);
}

static void add_range(struct compiler *compiler, struct enumeration *enumeration,
		      const struct enumerator *entry, tsdl_range range)
{
	unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(enumeration->indexes, entry->label));

	if (!index) {
		tsdl_mapping mapping = { .label = entry->label, .span = entry->span };

		mapping.comment = comment_of(compiler, span_join(entry->span, values_span(entry)));
		index = g_array_append_val(enumeration->mappings, mapping)->len;
		g_hash_table_insert(enumeration->indexes, (void *)entry->label,
				    GUINT_TO_POINTER(index));
	}

	struct labelled_range labelled = { index - 1, range };

	g_array_index(enumeration->mappings, tsdl_mapping, index - 1).range_count++;
	g_array_append_val(enumeration->ranges, labelled);
}

static void report_out_of_range(struct compiler *compiler, const struct enumeration *enumeration,
				const struct enumerator *entry)
{
	const tsdl_type *container = enumeration->container;

	report(compiler, LABEL_OUT_OF_RANGE, values_span(entry),
	       "the value of '%s' does not fit in the %s %u-bit container, which holds %" PRId64
	       " to %" PRIu64,
	       entry->label, container->kind == TSDL_KIND_SIGNED ? "signed" : "unsigned",
	       container->bits, (int64_t)enumeration->least.low, enumeration->greatest.low);
}

static bool add_entry(struct compiler *compiler, struct enumeration *enumeration,
		      const struct enumerator *entry)
{
	struct number lower = enumeration->next, upper;

	if (entry->lower && !read_number(compiler, entry->lower, &lower))
		return false;
	upper = lower;
	if (entry->upper && !read_number(compiler, entry->upper, &upper))
		return false;
	if (is_less(upper, lower)) {
		report(compiler, INVALID_ENUMERATION, values_span(entry),
		       "the range of '%s' ends before it begins", entry->label);
		return false;
	}
	enumeration->next =
		(struct number){ upper.high + (upper.low == UINT64_MAX), upper.low + 1 };

	bool is_low = is_less(lower, enumeration->least);
	bool is_high = is_less(enumeration->greatest, upper);

	if ((is_low || is_high) && (entry->lower || !enumeration->is_past_end))
		report_out_of_range(compiler, enumeration, entry);
	enumeration->is_past_end = is_low || is_high;
	lower = is_low ? enumeration->least : lower;
	upper = is_high ? enumeration->greatest : upper;
	if (!is_less(upper, lower))
		add_range(compiler, enumeration, entry, (tsdl_range){ lower.low, upper.low });
	return true;
}

/* Gathers the ranges of each label, in their order. */
static void store_mappings(struct compiler *compiler, const struct enumeration *enumeration,
			   tsdl_type *type)
{
	size_t count = enumeration->mappings->len, used = 0;
	tsdl_mapping *mappings =
		arena_copy(compiler->arena, enumeration->mappings->data, count * sizeof *mappings);
	tsdl_range *ranges = arena_new(compiler->arena, tsdl_range, enumeration->ranges->len);

	for (size_t i = 0; i < count; i++) {
		mappings[i].ranges = ranges + used;
		used += mappings[i].range_count;
		mappings[i].range_count = 0;
	}
	for (unsigned i = 0; i < enumeration->ranges->len; i++) {
		const struct labelled_range *each =
			&g_array_index(enumeration->ranges, struct labelled_range, i);
		tsdl_mapping *mapping = &mappings[each->mapping];

		ranges[mapping->ranges - ranges + mapping->range_count++] = each->range;
	}
	type->mappings = mappings;
	type->mapping_count = count;
}

static const tsdl_type *compile_container(struct compiler *compiler,
					  const struct specifier *specifier)
{
	tsdl_span span = { specifier->span.begin, specifier->span.begin + sizeof "enum" - 1 };
	const struct symbol *fallback = syntax_intern(&compiler->tree, "int");
	const tsdl_type *type = compiler->broken;

	if (specifier->argument) {
		span = specifier->argument->span;
		type = compile_type(
			compiler, &(struct declaration_syntax){ specifier->argument->type, NULL });
	} else if (find_type_name(compiler, fallback) || fallback->is_suspect) {
		type = use_type(compiler, fallback, span);
	} else {
		report(compiler, UNKNOWN_TYPE, span,
		       "an enumeration without ': TYPE' is stored in 'int', which is not declared");
	}
	if (type == compiler->broken || (kind_is_integer(type->kind) && !type->is_enumeration))
		return type;
	report(compiler, INVALID_ENUMERATION, span,
	       "the container of an enumeration must be an integer, not %s", describe_type(type));
	return compiler->broken;
}

static const tsdl_type *compile_labels(struct compiler *compiler, const struct specifier *specifier,
				       const tsdl_type *container)
{
	g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(tsdl_mapping));
	g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct labelled_range));
	g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
	bool is_signed = container->kind == TSDL_KIND_SIGNED, is_sound = true;
	uint64_t greatest = low_mask(MIN(container->bits, 64) - is_signed);
	struct enumeration enumeration = {
		.container = container,
		.least = { -is_signed, is_signed ? ~greatest : 0 },
		.greatest = { 0, greatest },
		.mappings = mappings,
		.ranges = ranges,
		.indexes = indexes,
	};

	for (const struct enumerator *entry = specifier->body->enumerators; entry;
	     entry = entry->next)
		is_sound &= add_entry(compiler, &enumeration, entry);
	if (!is_sound)
		return compiler->broken;

	tsdl_type *type = type_copy(compiler->arena, container);

	type->name = NULL;
	type->span = specifier->span;
	type->is_enumeration = true;
	if (specifier->argument)
		type->named_container = find_named_type(compiler, specifier->argument->type);
	store_mappings(compiler, &enumeration, type);
	return finish_type(compiler, type);
}

const tsdl_type *compile_enumeration(struct compiler *compiler, const struct specifier *specifier)
{
	const struct body *body = specifier->body;

	if (!body)
		return use_type(compiler, tagged_name(compiler, specifier), specifier->span);
	if (specifier->has_draft_container)
		report_draft_enumeration(compiler, specifier);

	const tsdl_type *type = compile_container(compiler, specifier);

	if (!body->enumerators && !body->is_damaged)
		report(compiler, EMPTY_ENUMERATION, body->span,
		       "an enumeration needs at least one label");
	if (body->is_damaged)
		type = compiler->broken;
	if (type != compiler->broken)
		type = compile_labels(compiler, specifier, type);
	if (specifier->name)
		declare_type(compiler, tagged_name(compiler, specifier), type,
			     specifier->name->span);
	return type;
}

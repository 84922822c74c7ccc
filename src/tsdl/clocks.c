/* The clock and env blocks. */
#include "model/mending.h"
#include "model/uuid.h"
#include "tsdl/compiler.h"

static void read_uuid(struct compiler *compiler, const struct attribute *attribute,
		      tsdl_clock *clock)
{
	uint8_t bytes[UUID_SIZE];

	if (value_uuid(compiler, attribute, bytes))
		clock->identity.uid =
			uuid_to_text(bytes, arena_alloc(compiler->arena, UUID_TEXT_SIZE));
}

static void add_clock(struct compiler *compiler, tsdl_clock *clock, tsdl_span name_span)
{
	tsdl_clock *rival = g_hash_table_lookup(compiler->clocks, clock->id);

	if (rival) {
		rival->is_faulty |=
			!model_is_same_text(compiler->metadata, rival->span, clock->span);
		add_note(compiler,
			 report(compiler, REDEFINITION, name_span, "a second clock is named '%s'",
				clock->id),
			 span_start(rival->span, "clock"), "first declared here");
		return;
	}
	g_hash_table_insert(compiler->clocks, (void *)clock->id, clock);
	g_ptr_array_add(compiler->metadata->clocks, clock);
}

static void read_offset(struct compiler *compiler, const struct attribute *seconds,
			const struct attribute *cycles, tsdl_clock *clock)
{
	const struct expression *value = seconds->entry ? seconds->entry->value : NULL;
	tsdl_metadata *metadata = compiler->metadata;

	if (metadata->is_salvaging && value && value->kind == EXPRESSION_INTEGER &&
	    !value->is_negative && value->magnitude > INT64_MAX)
		unwrap_offset_seconds(metadata, clock, value->magnitude, value->span);
	else
		value_signed(compiler, seconds, CHECK_INVALID_VALUE, &clock->offset_seconds);
	if (!value_integer(compiler, cycles, CHECK_INVALID_VALUE, &clock->offset_cycles,
			   &clock->offset_cycles_is_negative))
		return;
	if (clock->offset_cycles_is_negative)
		unportable(compiler, cycles->entry->span,
			   "a negative 'offset'; 'offset_s' may be negative");
	unwrap_offset_cycles(metadata, clock, cycles->entry->value->span);
}

void compile_clock(struct compiler *compiler, const struct specifier *block, bool is_faulty)
{
	enum {
		NAME,
		UUID,
		DESCRIPTION,
		FREQUENCY,
		PRECISION,
		SECONDS,
		CYCLES,
		ABSOLUTE
	};
	static const struct attribute_rule rules[] = {
		{ "name", REQUIRED_VALUE },
		{ "uuid", OPTIONAL_VALUE },
		{ "description", OPTIONAL_VALUE },
		{ "freq", OPTIONAL_VALUE },
		{ "precision", OPTIONAL_VALUE },
		{ "offset_s", OPTIONAL_VALUE },
		{ "offset", OPTIONAL_VALUE },
		{ "absolute", OPTIONAL_VALUE },
		{ 0 },
	};
	tsdl_clock *clock = arena_new(compiler->arena, tsdl_clock, 1);
	struct attributes attributes;
	const struct attribute *known = attributes.known;
	uint64_t frequency = 1000000000;
	size_t faults = count_faults(compiler);

	read_attributes(compiler, block, rules, &attributes);
	clock->span = block->span;
	clock->attributes = attributes.unknown;
	read_uuid(compiler, &known[UUID], clock);
	value_string(compiler, &known[DESCRIPTION], &clock->description);
	if (value_unsigned(compiler, &known[FREQUENCY], CHECK_INVALID_VALUE, &frequency) &&
	    !frequency)
		report_value(compiler, &known[FREQUENCY], CHECK_INVALID_VALUE, "at least 1 Hz");
	clock->frequency = MAX(frequency, 1);
	clock->has_precision =
		value_unsigned(compiler, &known[PRECISION], CHECK_IGNORED_VALUE, &clock->precision);
	read_offset(compiler, &known[SECONDS], &known[CYCLES], clock);
	value_boolean(compiler, &known[ABSOLUTE], CHECK_IGNORED_VALUE, &clock->is_absolute);
	if (!known[FREQUENCY].entry && !attributes.excused)
		unportable(compiler, block->name->span, "a clock without 'freq'");
	if (require_attribute(compiler, &attributes, NAME, CHECK_MISSING_ATTRIBUTE, "monotonic") &&
	    value_name(compiler, &known[NAME], CHECK_INVALID_VALUE, &clock->id)) {
		clock->identity.name = clock->id;
		clock->is_faulty = is_faulty || count_faults(compiler) > faults;
		add_clock(compiler, clock, known[NAME].entry->value->span);
	} else {
		syntax_intern(&compiler->tree, "clock")->is_suspect = true;
		/* An unmapped timestamp would be given another clock. */
		compiler->metadata->is_beyond_salvage = true;
	}
}

static bool is_environment_entry(struct compiler *compiler, const struct entry *entry)
{
	if (entry->kind != ENTRY_VALUE) {
		report(compiler, MISPLACED_ENTRY, entry->span,
		       "an env block holds only entries of the form 'name = value;'");
		return false;
	}

	const struct expression *value = entry->value;
	const char *name = path_text(compiler, entry->key);

	if (value->kind == EXPRESSION_INVALID || value->kind == EXPRESSION_STRING)
		return value->kind == EXPRESSION_STRING;
	if (value->kind == EXPRESSION_PATH)
		return true;
	if (value->kind == EXPRESSION_INTEGER &&
	    !(value->is_negative && value->magnitude - 1 > INT64_MAX))
		return true;
	report_value(compiler, &(struct attribute){ .name = name, .entry = entry },
		     CHECK_IGNORED_VALUE, "a 64-bit integer or a quoted string");
	return false;
}

static void add_environment_entry(struct compiler *compiler, GArray *entries,
				  const struct entry *entry)
{
	tsdl_attribute attribute = attribute_from(compiler, entry);
	const char *characters = entry->value->characters;
	unsigned index =
		GPOINTER_TO_UINT(g_hash_table_lookup(compiler->environment, attribute.name));

	if (characters && g_utf8_validate(characters, -1, NULL) &&
	    g_utf8_strlen(characters, -1) > 1) {
		syntax_single_quotes(&compiler->tree, entry->value);
		attribute = (tsdl_attribute){ .kind = TSDL_ATTRIBUTE_STRING,
					      .name = attribute.name,
					      .span = attribute.span,
					      .text = characters };
	}
	if (!index) {
		g_array_append_val(entries, attribute);
		g_hash_table_insert(compiler->environment, (void *)attribute.name,
				    GUINT_TO_POINTER(entries->len));
		return;
	}

	tsdl_attribute *earlier = &g_array_index(entries, tsdl_attribute, index - 1);

	if (strcmp(earlier->text, attribute.text) != 0)
		add_note(compiler,
			 report(compiler, REPEATED_ENV_ENTRY, entry->key->span,
				"'%s' is set again; the last value counts", attribute.name),
			 earlier->span, "it was set here");
	*earlier = attribute;
}

/* LTTng's offsets make its clocks count from the epoch, though it does not say so. */
static void trust_lttng_clocks(struct compiler *compiler)
{
	const tsdl_attribute *tracer = g_hash_table_lookup(compiler->environment, "tracer_name");
	const GPtrArray *clocks = compiler->metadata->clocks;

	if (tracer && g_str_has_prefix(tracer->text, "lttng"))
		for (unsigned i = 0; i < clocks->len; i++)
			((tsdl_clock *)clocks->pdata[i])->is_absolute = true;
}

void compile_environment(struct compiler *compiler, const GPtrArray *blocks)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(tsdl_attribute));

	if (!blocks->len)
		return;
	for (unsigned i = 0; i < blocks->len; i++) {
		const struct specifier *block = blocks->pdata[i];

		for (const struct entry *entry = block->body->entries; entry; entry = entry->next)
			if (is_environment_entry(compiler, entry))
				add_environment_entry(compiler, entries, entry);
	}

	const tsdl_attribute *object =
		object_of(compiler, entries, ((const struct specifier *)blocks->pdata[0])->span);

	/* Until now the table held indexes, as the entries could move. */
	for (size_t i = 0; i < object->child_count; i++)
		g_hash_table_insert(compiler->environment, (void *)object->children[i].name,
				    (void *)&object->children[i]);
	compiler->metadata->environment = object;
	trust_lttng_clocks(compiler);
}

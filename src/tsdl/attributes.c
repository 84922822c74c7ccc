/* The entries of a block: known attributes, unknown ones, and declarations. */
#include "tsdl/compiler.h"

static const char *copy_source(struct compiler *compiler, tsdl_span span)
{
	return arena_strndup(compiler->arena, compiler->metadata->source.text + span.begin,
			     span.end - span.begin);
}

static tsdl_span value_span(const struct entry *entry)
{
	return entry->value ? entry->value->span
			    : span_join(entry->left.specifiers->span, entry->span);
}

tsdl_attribute attribute_from(struct compiler *compiler, const struct entry *entry)
{
	const struct expression *value = entry->value;
	tsdl_attribute attribute = {
		.kind = TSDL_ATTRIBUTE_STRING,
		.name = path_text(compiler, entry->key),
		.span = entry->span,
	};

	if (value && value->kind == EXPRESSION_STRING) {
		attribute.text = value->text;
		return attribute;
	}
	attribute.text = copy_source(compiler, value_span(entry));
	if (!value || value->kind != EXPRESSION_INTEGER)
		return attribute;
	attribute.real = value->is_negative ? -(double)value->magnitude : (double)value->magnitude;
	if (value->is_negative && value->magnitude - 1 > INT64_MAX) {
		attribute.kind = TSDL_ATTRIBUTE_REAL;
	} else {
		attribute.kind =
			value->is_negative ? TSDL_ATTRIBUTE_SIGNED : TSDL_ATTRIBUTE_UNSIGNED;
		attribute.integer = value->is_negative ? 0 - value->magnitude : value->magnitude;
	}
	return attribute;
}

const tsdl_attribute *object_of(struct compiler *compiler, const GArray *children, tsdl_span span)
{
	tsdl_attribute *object = arena_new(compiler->arena, tsdl_attribute, 1);

	object->kind = TSDL_ATTRIBUTE_OBJECT;
	object->span = span;
	object->child_count = children->len;
	object->children =
		arena_copy(compiler->arena, children->data, children->len * sizeof(tsdl_attribute));
	return object;
}

void report_misplaced(struct compiler *compiler, const struct entry *entry)
{
	report(compiler, MISPLACED_ENTRY, entry->key->span,
	       compiler->place.frame ? "the attribute '%s' stands among members"
				     : "the attribute '%s' stands outside any block",
	       path_text(compiler, entry->key));
}

static bool says_the_same(struct compiler *compiler, const struct entry *a, const struct entry *b)
{
	return model_is_same_text(compiler->metadata, value_span(a), value_span(b));
}

static const tsdl_type *compile_root(struct compiler *compiler, const struct entry *entry,
				     const char *name)
{
	const tsdl_type *type = compile_type(compiler, &entry->left);

	if (type->kind == TSDL_KIND_STRUCT || type == compiler->broken)
		return type;
	report(compiler, INVALID_VALUE, value_span(entry), "'%s' must be a structure, not %s", name,
	       describe_type(type));
	return compiler->broken;
}

/* Returns false if the attribute is to be treated as absent. */
static bool take_attribute(struct compiler *compiler, const struct entry *entry,
			   const struct attribute_rule *rule, struct attribute *attribute)
{
	bool takes_type = rule->kind == ROOT_TYPE;

	if (attribute->entry) {
		bool is_same = says_the_same(compiler, attribute->entry, entry);

		add_note(compiler,
			 model_report(compiler->metadata,
				      is_same ? CHECK_REPETITION : CHECK_REDEFINITION,
				      entry->key->span, "'%s' is set twice", rule->name),
			 attribute->entry->key->span, "first set here");
		return true;
	}
	if (takes_type != (entry->kind == ENTRY_TYPE)) {
		diagnostic_set_fix(report(compiler, SYNTAX, entry->operator_span,
					  takes_type ? "'%s' takes a type, after ':='"
						     : "'%s' takes a value, after '='",
					  rule->name),
				   takes_type ? ":=" : "=");
		return false;
	}
	attribute->entry = entry;
	if (takes_type)
		attribute->type = compile_root(compiler, entry, rule->name);
	return true;
}

/* The index of the rule, or of the end of the rules. */
static size_t find_rule(const struct attribute_rule *rules, const char *name)
{
	size_t rule = 0;

	while (rules[rule].name &&
	       (*rules[rule].name != *name || strcmp(rules[rule].name, name) != 0))
		rule++;
	return rule;
}

static void report_ignored(struct compiler *compiler, const struct entry *entry, const char *meant)
{
	suggest(model_report(compiler->metadata,
			     meant ? CHECK_MISSPELT_ATTRIBUTE : CHECK_UNKNOWN_ATTRIBUTE,
			     entry->key->span, "unknown attribute '%s' is ignored",
			     path_text(compiler, entry->key)),
		meant);
}

/* The word that other languages, CTF 2 among them, have for an attribute. */
static bool is_synonym(const char *name, const char *attribute)
{
	static const char *const pairs[][2] = {
		{ "payload", "fields" },    { "frequency", "freq" }, { "endianness", "byte_order" },
		{ "endian", "byte_order" }, { "length", "size" },    { "bits", "size" },
		{ "width", "size" },        { "event_id", "id" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		if (strcmp(name, pairs[i][0]) == 0 && strcmp(attribute, pairs[i][1]) == 0)
			return true;
	return false;
}

static void report_unknown(struct compiler *compiler, const struct entry *entry,
			   const struct attribute_rule *rules, struct attributes *attributes)
{
	const char *name = path_text(compiler, entry->key);
	struct guess guess = { .written = name, .distance = SIZE_MAX };

	for (size_t i = 0; rules[i].name; i++) {
		/* "header" for "event.header", "alignment" for "align" */
		if (strlen(name) > 4 &&
		    (g_str_has_suffix(rules[i].name, name) ||
		     (strlen(rules[i].name) > 4 && g_str_has_prefix(name, rules[i].name))))
			guess.best = guess.best ? guess.best : rules[i].name;
		if (is_synonym(name, rules[i].name))
			guess.best = rules[i].name;
		weigh_candidate(compiler, &guess, rules[i].name);
	}

	size_t rule = find_rule(rules, guess.best ? guess.best : "");

	/* Only the block's end shows whether this is why a required attribute is missing. */
	if (rules[rule].kind == REQUIRED_VALUE && !attributes->known[rule].misspelt)
		attributes->known[rule].misspelt = entry;
	else
		report_ignored(compiler, entry, guess.best);
	if (entry->kind == ENTRY_TYPE)
		compile_type(compiler, &entry->left);
}

static void read_assignment(struct compiler *compiler, const struct entry *entry,
			    const struct attribute_rule *rules, struct attributes *attributes,
			    GArray **unknown)
{
	size_t rule = find_rule(rules, path_text(compiler, entry->key));

	if ((!rules[rule].name || rules[rule].kind == ROOT_TYPE) &&
	    report_draft_attribute(compiler, attributes->block, entry)) {
		attributes->excused = ~0U;
	} else if (rules[rule].name) {
		if (!take_attribute(compiler, entry, &rules[rule], &attributes->known[rule]))
			attributes->excused |= 1U << rule;
	} else {
		tsdl_attribute attribute = attribute_from(compiler, entry);

		report_unknown(compiler, entry, rules, attributes);
		if (!*unknown)
			*unknown = g_array_new(FALSE, FALSE, sizeof attribute);
		g_array_append_val(*unknown, attribute);
	}
}

/* To the grammar, "size: 8;" is an unnamed bitfield. */
static bool report_colon(struct compiler *compiler, const struct entry *entry)
{
	const struct specifier *key = entry->left.specifiers;
	const struct declarator *declarator = entry->left.declarators;

	if (entry->kind != ENTRY_DECLARATION || key->kind != SPECIFIER_WORD || key->next ||
	    !declarator->width || compiler->metadata->source.text[declarator->span.begin] != ':')
		return false;
	diagnostic_set_fix(report(compiler, SYNTAX, span_start(declarator->span, ":"),
				  "an attribute takes its value after '=', not ':'"),
			   "=");
	return true;
}

void read_attributes(struct compiler *compiler, const struct specifier *block,
		     const struct attribute_rule *rules, struct attributes *attributes)
{
	g_autoptr(GArray) unknown = NULL;
	struct scope scope;

	*attributes = (struct attributes){ .block = block };
	for (size_t i = 0; rules[i].name; i++)
		attributes->known[i].name = rules[i].name;
	if (!block->body)
		return;
	attributes->excused = block->body->is_damaged ? ~0U : 0;
	enter_scope(compiler, &scope);
	for (const struct entry *entry = block->body->entries; entry; entry = entry->next)
		if (entry->kind == ENTRY_VALUE || entry->kind == ENTRY_TYPE)
			read_assignment(compiler, entry, rules, attributes, &unknown);
		else if (report_colon(compiler, entry))
			attributes->excused = ~0U;
		else
			compile_declaration(compiler, entry, NULL);
	leave_scope(compiler);
	if (attributes->excused && keyword_opens_root_block(block->name->symbol->keyword))
		compiler->has_lost_root = true;
	if (unknown)
		attributes->unknown = object_of(compiler, unknown, block->span);
}

bool require_attribute(struct compiler *compiler, const struct attributes *attributes, size_t rule,
		       enum check check, const char *example)
{
	const struct attribute *attribute = &attributes->known[rule];
	const struct specifier *block = attributes->block;

	if (attribute->misspelt && attribute->entry)
		report_ignored(compiler, attribute->misspelt, attribute->name);
	else if (attribute->misspelt)
		suggest(model_report(compiler->metadata, check, attribute->misspelt->key->span,
				     "'%s' is no attribute, and a required one is missing",
				     path_text(compiler, attribute->misspelt->key)),
			attribute->name);
	else if (!attribute->entry && !(attributes->excused >> rule & 1))
		model_report(compiler->metadata, check, block->name->span,
			     "this %s lacks '%s', as in '%s = %s;'",
			     keyword_opens_root_block(block->name->symbol->keyword) ? "block"
										    : "type",
			     attribute->name, attribute->name, example);
	return attribute->entry != NULL;
}

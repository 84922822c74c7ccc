#include <string.h>

#include "grammar/parse.h"

#define new_node(parse, type) arena_new(&(parse)->tree->nodes, type, 1)

static const struct {
	const char *text;
	enum keyword keyword;
} keywords[] = {
	{ "_Bool", KEYWORD_C_TYPE },      { "_Complex", KEYWORD_C_TYPE },
	{ "_Imaginary", KEYWORD_C_TYPE }, { "align", KEYWORD_ALIGN },
	{ "callsite", KEYWORD_CALLSITE }, { "char", KEYWORD_C_TYPE },
	{ "clock", KEYWORD_CLOCK },       { "const", KEYWORD_CONST },
	{ "double", KEYWORD_C_TYPE },     { "enum", KEYWORD_ENUM },
	{ "env", KEYWORD_ENV },           { "event", KEYWORD_EVENT },
	{ "float", KEYWORD_C_TYPE },      { "floating_point", KEYWORD_FLOATING_POINT },
	{ "int", KEYWORD_C_TYPE },        { "integer", KEYWORD_INTEGER },
	{ "long", KEYWORD_C_TYPE },       { "short", KEYWORD_C_TYPE },
	{ "signed", KEYWORD_C_TYPE },     { "stream", KEYWORD_STREAM },
	{ "string", KEYWORD_STRING },     { "struct", KEYWORD_STRUCT },
	{ "trace", KEYWORD_TRACE },       { "typealias", KEYWORD_TYPEALIAS },
	{ "typedef", KEYWORD_TYPEDEF },   { "unsigned", KEYWORD_C_TYPE },
	{ "variant", KEYWORD_VARIANT },   { "void", KEYWORD_C_TYPE },
};

/* Takes eight bytes at a time, where g_str_hash() takes one. */
static guint hash_text(const void *key)
{
	const char *text = key;
	uint64_t hash = 0;

	for (size_t left = strlen(text); left;) {
		uint64_t part = 0;

		if (left >= sizeof part) {
			memcpy(&part, text, sizeof part);
			text += sizeof part;
			left -= sizeof part;
		} else {
			for (; left; left--)
				part = part << 8 | (uint8_t)*text++;
		}
		hash = (hash ^ part) * UINT64_C(0x9E3779B97F4A7C15);
		hash ^= hash >> 32;
	}
	return (guint)hash;
}

void syntax_init(struct syntax_tree *tree, struct source_text *source, struct arena *texts,
		 GArray *comments, tsdl_diagnostics *diagnostics)
{
	*tree = (struct syntax_tree){
		.texts = texts,
		.source = source,
		.comments = comments,
		.diagnostics = diagnostics,
		.unportable = g_ptr_array_new(),
		.symbols = g_hash_table_new(hash_text, g_str_equal),
	};
	for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
		syntax_intern(tree, keywords[i].text)->keyword = keywords[i].keyword;
}

void syntax_clear(struct syntax_tree *tree)
{
	g_hash_table_unref(tree->symbols);
	g_ptr_array_unref(tree->unportable);
	arena_clear(&tree->nodes);
	arena_clear(&tree->lasting);
}

static struct symbol *find_or_add(struct syntax_tree *tree, const char *text)
{
	struct symbol *symbol = g_hash_table_lookup(tree->symbols, text);

	if (!symbol) {
		char *copy = arena_strdup(tree->texts, text);

		symbol = arena_new(&tree->lasting, struct symbol, 1);
		symbol->text = copy;
		g_hash_table_insert(tree->symbols, copy, symbol);
	}
	return symbol;
}

struct symbol *syntax_intern(struct syntax_tree *tree, const char *text)
{
	/* A few words make up most of a text, and their first letters tell most of them apart. */
	const uint8_t *bytes = (const uint8_t *)text;
	size_t slot = bytes[0] && bytes[1]
			      ? bytes[0] * 7U + bytes[1] * 3U + bytes[2] + (bytes[2] ? bytes[3] : 0)
			      : 0;
	struct symbol **recent = &tree->recent[slot % G_N_ELEMENTS(tree->recent)];

	if (!*recent || strcmp((*recent)->text, text) != 0)
		*recent = find_or_add(tree, text);
	return *recent;
}

void syntax_unportable(struct syntax_tree *tree, tsdl_span span, const char *construct)
{
	if (g_ptr_array_find(tree->unportable, construct, NULL))
		return;
	g_ptr_array_add(tree->unportable, (void *)construct);
	diagnostics_report(tree->diagnostics, CHECK_PORTABILITY, tree->source, span,
			   "babeltrace2 2.0 refuses %s", construct);
}

void list_append(struct list *list, void *node)
{
	if (!node)
		return;
	if (list->last)
		memcpy(list->last, &node, sizeof(void *));
	else
		list->first = node;
	list->last = node;
}

struct ring *ring_add(struct ring *ring, void *node)
{
	if (!ring)
		return memcpy(node, &node, sizeof(void *));
	memcpy(node, ring, sizeof(void *));
	memcpy(ring, &node, sizeof(void *));
	return node;
}

void *ring_open(struct ring *ring)
{
	void *first = NULL, *none = NULL;

	if (ring) {
		memcpy(&first, ring, sizeof first);
		memcpy(ring, &none, sizeof none);
	}
	return first;
}

void add_root_entry(struct parse *parse, struct entry *entry)
{
	if (!entry)
		return;
	entry->is_faulty = parse->is_entry_faulty;
	parse->is_entry_faulty = false;
	list_append(&parse->entries, entry);
}

void add_lost_entry(struct parse *parse, tsdl_span span)
{
	parse->is_entry_faulty = true;
	add_root_entry(parse, new_declaration(parse, ENTRY_LOST, &(struct declaration_syntax){ 0 },
					      NULL, span));
}

/* Until the body is closed, its entries are a ring. */
struct body *add_entry(struct body *body, struct entry *entry)
{
	if (entry)
		body->entries = (struct entry *)ring_add((struct ring *)body->entries, entry);
	return body;
}

struct body *close_body(struct body *body, bool is_damaged, tsdl_span span)
{
	body->entries = ring_open((struct ring *)body->entries);
	body->is_damaged |= is_damaged;
	body->span = span;
	return body;
}

struct declaration_syntax *new_declaration_syntax(struct parse *parse, struct specifier *specifiers,
						  struct declarator *declarators)
{
	struct declaration_syntax *syntax = new_node(parse, struct declaration_syntax);

	*syntax = (struct declaration_syntax){ specifiers, declarators };
	return syntax;
}

struct word *new_word(struct parse *parse, const char *text, tsdl_span span)
{
	struct word *word = new_node(parse, struct word);

	word->symbol = syntax_intern(parse->tree, text);
	word->span = span;
	return word;
}

struct expression *new_expression(struct parse *parse, enum expression_kind kind, tsdl_span span)
{
	struct expression *expression = new_node(parse, struct expression);

	expression->kind = kind;
	expression->span = span;
	return expression;
}

struct expression *new_path(struct parse *parse, struct ring *words, tsdl_span span)
{
	struct expression *expression = new_expression(parse, EXPRESSION_PATH, span);

	expression->path = ring_open(words);
	return expression;
}

struct expression *new_type_value(struct parse *parse, struct specifier *type, tsdl_span span)
{
	struct expression *expression = new_expression(parse, EXPRESSION_TYPE, span);

	expression->type = type;
	return expression;
}

struct expression *apply_sign(struct expression *operand, bool negates, tsdl_span span)
{
	if (operand->kind == EXPRESSION_INTEGER)
		operand->is_negative = operand->magnitude && operand->is_negative != negates;
	else if (operand->kind != EXPRESSION_INVALID)
		operand->kind = EXPRESSION_OTHER;
	operand->span = span;
	return operand;
}

struct enumerator *new_enumerator(struct parse *parse, const char *label, tsdl_span span)
{
	struct enumerator *enumerator = new_node(parse, struct enumerator);

	enumerator->label = label;
	enumerator->span = span;
	return enumerator;
}

struct enumerator *set_range(struct enumerator *enumerator, struct expression *lower,
			     struct expression *upper)
{
	enumerator->lower = lower;
	enumerator->upper = upper;
	return enumerator;
}

struct body *new_body(struct parse *parse, struct enumerator *enumerators, bool is_damaged,
		      tsdl_span span)
{
	struct body *body = new_node(parse, struct body);

	*body = (struct body){ NULL, enumerators, span, is_damaged };
	return body;
}

struct specifier *new_specifier(struct parse *parse, enum specifier_kind kind, struct word *name,
				struct expression *argument, struct body *body, tsdl_span span)
{
	struct specifier *specifier = new_node(parse, struct specifier);

	*specifier = (struct specifier){
		.kind = kind, .span = span, .name = name, .body = body, .argument = argument
	};
	return specifier;
}

struct specifier *new_word_specifier(struct parse *parse, struct word *word, struct specifier *next)
{
	struct specifier *specifier =
		new_specifier(parse, SPECIFIER_WORD, word, NULL, NULL, word->span);

	specifier->next = next;
	return specifier;
}

struct specifier *new_draft_enum(struct parse *parse, struct word *name,
				 struct expression *container, struct body *body, tsdl_span span)
{
	struct specifier *specifier =
		new_specifier(parse, SPECIFIER_ENUM, name, container, body, span);

	specifier->has_draft_container = true;
	return specifier;
}

struct declarator *new_declarator(struct parse *parse, struct word *name, tsdl_span span)
{
	struct declarator *declarator = new_node(parse, struct declarator);

	declarator->name = name;
	declarator->span = span;
	return declarator;
}

struct declarator *add_length(struct declarator *declarator, struct expression *length,
			      tsdl_span span)
{
	declarator->points_to_array |= declarator->stars != NULL;
	declarator->span = span;
	list_append(&declarator->lengths, length);
	return declarator;
}

struct declarator *add_stars(struct declarator *declarator, struct ring *stars, tsdl_span span)
{
	struct word *first = ring_open(stars);

	((struct word *)stars)->next = declarator->stars;
	declarator->stars = first;
	declarator->span = span;
	return declarator;
}

struct declarator *enclose(struct parse *parse, struct declarator *declarator, tsdl_span span)
{
	syntax_unportable(parse->tree, span, "parentheses around a declarator");
	return declarator;
}

struct entry *skip_empty_entry(struct parse *parse, tsdl_span span)
{
	if (span.end > span.begin && !parse->error_count)
		syntax_unportable(parse->tree, span, "a ';' that ends nothing");
	return NULL;
}

struct declarator *set_width(struct declarator *declarator, struct expression *width)
{
	declarator->width = width;
	return declarator;
}

struct entry *new_declaration(struct parse *parse, enum entry_kind kind,
			      const struct declaration_syntax *left,
			      const struct declaration_syntax *right, tsdl_span span)
{
	struct entry *entry = new_node(parse, struct entry);

	entry->kind = kind;
	entry->span = span;
	entry->left = *left;
	if (right)
		entry->right = *right;
	return entry;
}

struct entry *new_assignment(struct parse *parse, struct expression *key, tsdl_span operator_span,
			     struct expression *value, const struct declaration_syntax *type,
			     tsdl_span span)
{
	struct entry *entry = new_node(parse, struct entry);

	entry->kind = value ? ENTRY_VALUE : ENTRY_TYPE;
	entry->span = span;
	entry->key = key;
	entry->value = value;
	entry->operator_span = operator_span;
	if (type)
		entry->left = *type;
	return entry;
}

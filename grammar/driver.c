/*
 * Feeds the scanner's tokens to the parser. Seeing one token ahead, it tells keywords from names,
 * and puts in a forgotten ';', ',' or '}', so that the text around such a slip is still checked.
 */
#include <string.h>

#include "base/bounds.h"
#include "grammar/scanner.h"

enum {
	MOST_SYNTAX_ERRORS = 100,
	BATCH_BYTES = 32 << 10,
	RECENT_SYMBOLS = 64,

	/* An integer's braces and a length's brackets lie inside the deepest structure. */
	DEEPEST_BRACKET = LIMIT_NESTING + 8,
};

struct token {
	int kind;
	tsdl_span span;
	GRAMMAR_STYPE value;
	bool is_faulty; /* the scanner reported an error in it, or on the way to it */
};

struct driver {
	struct parse parse;
	yyscan_t scanner;
	grammar_pstate *parser;
	struct token previous, current, next;
	struct token opening; /* the first token of the root's current entry */
	bool is_inside_entry;
	unsigned entry_length; /* tokens since the latest ';' or '{' */
	bool is_inside_alias;  /* between "typealias" and the end of its first part */
	struct symbol *symbols[RECENT_SYMBOLS]; /* the latest of the innermost entry: a ring */
	size_t symbol_count;
	tsdl_span braces[DEEPEST_BRACKET];
	unsigned depth, parentheses;

	void (*take)(void *data, struct entry *entries);
	void *data;
	uint32_t settings_end;    /* no trace, clock or env block starts after this offset */
	struct arena older_nodes; /* the previous batch's, and the tokens that were scanned ahead */
};

static enum keyword keyword_of(const struct token *token)
{
	return token->kind == TOKEN_WORD ? token->value.TOKEN_WORD->symbol->keyword : KEYWORD_NONE;
}

static int classify_word(const struct driver *driver)
{
	int previous = driver->previous.kind, next = driver->next.kind;
	bool opens_type = next == TOKEN_WORD || next == TOKEN_OPEN_BRACE;

	if (previous == TOKEN_DOT || previous == TOKEN_STRUCT || previous == TOKEN_VARIANT ||
	    previous == TOKEN_ENUM)
		return TOKEN_WORD;
	switch (keyword_of(&driver->current)) {
	case KEYWORD_CONST:
		return previous == TOKEN_STAR ? TOKEN_STAR : TOKEN_WORD;
	case KEYWORD_TYPEALIAS:
		return next == TOKEN_WORD || next == TOKEN_ASSIGN_TYPE ? TOKEN_TYPEALIAS
								       : TOKEN_WORD;
	case KEYWORD_ALIGN:
		return next == TOKEN_OPEN_PARENTHESIS ? TOKEN_ALIGN : TOKEN_WORD;
	case KEYWORD_INTEGER:
		return next == TOKEN_OPEN_BRACE ? TOKEN_INTEGER : TOKEN_WORD;
	case KEYWORD_STRUCT:
		return opens_type ? TOKEN_STRUCT : TOKEN_WORD;
	case KEYWORD_VARIANT:
		return opens_type || next == TOKEN_LESS ? TOKEN_VARIANT : TOKEN_WORD;
	case KEYWORD_ENUM:
		return opens_type || next == TOKEN_LESS || next == TOKEN_COLON ? TOKEN_ENUM
									       : TOKEN_WORD;
	default:
		return TOKEN_WORD;
	}
}

/* Whether the current token can be the end of a member's type. */
static bool may_end_type(const struct driver *driver)
{
	int kind = driver->current.kind;
	enum keyword keyword = keyword_of(&driver->current);

	if (kind == TOKEN_WORD)
		return keyword <= KEYWORD_C_TYPE || keyword == KEYWORD_STRING;
	return kind == TOKEN_CLOSE_BRACE || kind == TOKEN_CLOSE_PARENTHESIS ||
	       kind == TOKEN_GREATER;
}

/* Makes one token of text that a tracer has put in as it came. */
static bool scan_odd_text(struct driver *driver)
{
	struct parse *parse = &driver->parse;
	struct expression *string = NULL;
	struct word *name = NULL;

	if (!driver->is_inside_entry)
		return false;
	if (keyword_of(&driver->opening) == KEYWORD_ENV)
		string = driver->current.kind == TOKEN_ASSIGN ? take_raw_string(parse) : NULL;
	else if (driver->current.kind == TOKEN_OPEN_BRACKET)
		name = take_odd_length(parse);
	else if (may_end_type(driver) &&
		 driver->depth > (driver->current.kind == TOKEN_CLOSE_BRACE))
		name = take_odd_name(parse);
	if (string)
		driver->next = (struct token){
			TOKEN_STRING, string->span, { .TOKEN_STRING = string }, false
		};
	else if (name)
		driver->next =
			(struct token){ TOKEN_WORD, name->span, { .TOKEN_WORD = name }, false };
	else
		return false;
	parse->skip_end = driver->next.span.end;
	return true;
}

static void scan(struct driver *driver)
{
	struct parse *parse = &driver->parse;
	struct token *token = &driver->next;
	size_t fatal_count = parse->diagnostics->fatal_count;

	if (parse->tree->is_salvaging && parse->offset >= parse->skip_end && scan_odd_text(driver))
		return;
	token->kind = scanner_lex(&token->value, &token->span, driver->scanner);
	token->is_faulty = parse->diagnostics->fatal_count > fatal_count;
}

/* A label in single quotes is a string, and so is what scan_character() has found to be one. */
static int classify_number(struct driver *driver)
{
	struct expression *number = driver->current.value.TOKEN_NUMBER;

	if (number->characters && !grammar_accepts(driver->parser, TOKEN_NUMBER) &&
	    grammar_accepts(driver->parser, TOKEN_STRING))
		read_as_string(&driver->parse, number);
	return number->kind == EXPRESSION_STRING ? TOKEN_STRING : TOKEN_NUMBER;
}

static void advance(struct driver *driver)
{
	driver->current = driver->next;
	if (driver->current.kind != TOKEN_YYEOF)
		scan(driver);
	if (driver->current.kind == TOKEN_WORD)
		driver->current.kind = classify_word(driver);
	else if (driver->current.kind == TOKEN_NUMBER && driver->parse.tree->is_salvaging)
		driver->current.kind = classify_number(driver);
}

static void suspect_symbols(struct driver *driver)
{
	for (size_t i = 0; i < MIN(driver->symbol_count, RECENT_SYMBOLS); i++)
		driver->symbols[i]->is_suspect = true;
	driver->symbol_count = 0;
}

static bool is_root_block_next(const struct driver *driver)
{
	const char *after = driver->parse.source->text + driver->next.span.end;

	return keyword_opens_root_block(keyword_of(&driver->next)) &&
	       after[strspn(after, " \t\r\n")] == '{';
}

/* The parser must not take a ';' or '}' of a body that it never saw open as the place to resume. */
static void skip_body(struct driver *driver)
{
	for (size_t depth = 1; depth && driver->next.kind != TOKEN_YYEOF;) {
		if (driver->parse.tree->is_salvaging && is_root_block_next(driver))
			return;
		advance(driver);
		depth += driver->current.kind == TOKEN_OPEN_BRACE;
		depth -= driver->current.kind == TOKEN_CLOSE_BRACE;
	}
}

static void abandon_for_depth(struct driver *driver, tsdl_span span)
{
	parse_report(&driver->parse, CHECK_LIMIT, span,
		     "nesting is deeper than the limit of %d levels", LIMIT_NESTING);
	driver->parse.tree->is_abandoned = true;
}

static void track(struct driver *driver, const struct token *token)
{
	driver->entry_length++;
	switch (token->kind) {
	case TOKEN_OPEN_BRACE:
		driver->entry_length = 0;
		if (driver->parse.is_recovering)
			skip_body(driver);
		else
			driver->braces[driver->depth++] = token->span;
		break;
	case TOKEN_CLOSE_BRACE:
		driver->depth -= driver->depth > 0;
		break;
	case TOKEN_OPEN_PARENTHESIS:
	case TOKEN_OPEN_BRACKET:
		driver->parentheses++;
		break;
	case TOKEN_CLOSE_PARENTHESIS:
	case TOKEN_CLOSE_BRACKET:
		driver->parentheses -= driver->parentheses > 0;
		break;
	case TOKEN_TYPEALIAS:
	case TOKEN_ASSIGN_TYPE:
		driver->is_inside_alias = token->kind == TOKEN_TYPEALIAS;
		break;
	case TOKEN_SEMICOLON:
		driver->entry_length = 0;
		driver->is_inside_entry = driver->depth > 0;
		driver->parentheses = 0;
		driver->symbol_count = 0;
		break;
	default:
		break;
	}
	if (driver->depth + driver->parentheses >= DEEPEST_BRACKET)
		abandon_for_depth(driver, token->span);
}

static void push(struct driver *driver, struct token token)
{
	struct parse *parse = &driver->parse;
	unsigned error_count = parse->error_count;

	if (!driver->is_inside_entry)
		driver->opening = token;
	driver->is_inside_entry = true;
	if (token.kind == TOKEN_WORD)
		driver->symbols[driver->symbol_count++ % RECENT_SYMBOLS] =
			token.value.TOKEN_WORD->symbol;
	parse->is_recovering |= token.kind == TOKEN_GRAMMAR_error;
	parse->is_entry_faulty |= token.is_faulty || parse->is_recovering;
	if (grammar_push_parse(driver->parser, token.kind, &token.value, &token.span, parse) !=
	    YYPUSH_MORE)
		parse->tree->is_abandoned = true;
	if (parse->is_recovering || parse->error_count > error_count)
		suspect_symbols(driver);
	driver->previous = token;
	parse->previous_end = token.span.end;
	track(driver, &token);
}

static tsdl_span gap(const struct driver *driver)
{
	return (tsdl_span){ driver->parse.previous_end, driver->parse.previous_end };
}

static void insert(struct driver *driver, int kind)
{
	push(driver, (struct token){ .kind = kind, .span = gap(driver) });
}

static bool insert_separator(struct driver *driver, int kind, const char *text)
{
	struct parse *parse = &driver->parse;

	if (!grammar_accepts(driver->parser, kind))
		return false;
	if (parse->excused_end != parse->previous_end)
		diagnostic_set_fix(parse_report(parse, CHECK_MISSING_SEPARATOR, gap(driver),
						"expected '%s'", text),
				   text);
	insert(driver, kind);
	return true;
}

static bool starts_line(const struct driver *driver)
{
	for (uint32_t i = driver->parse.previous_end; i < driver->current.span.begin; i++)
		if (driver->parse.source->text[i] == '\n' || driver->parse.source->text[i] == '\r')
			return true;
	return false;
}

static bool opens_root_block(const struct driver *driver)
{
	return keyword_opens_root_block(keyword_of(&driver->current)) &&
	       driver->next.kind == TOKEN_OPEN_BRACE && driver->previous.kind != TOKEN_STRUCT &&
	       driver->previous.kind != TOKEN_VARIANT && driver->previous.kind != TOKEN_ENUM;
}

/* Whether the current token, though the grammar might take it, is the start of another entry. */
static bool starts_entry(const struct driver *driver)
{
	int previous = driver->previous.kind, next = driver->next.kind;
	enum keyword keyword = keyword_of(&driver->current);

	switch (driver->current.kind) {
	case TOKEN_TYPEALIAS:
		return true;
	case TOKEN_WORD:
		/* One word is no entry, so "u8 a = 1" lacks no ';'. */
		if (next == TOKEN_ASSIGN && driver->entry_length == 1 && !starts_line(driver))
			return false;
		if (next == TOKEN_ASSIGN || next == TOKEN_DOT || opens_root_block(driver))
			return true;
		if (next == TOKEN_ASSIGN_TYPE)
			return !driver->is_inside_alias && starts_line(driver);
		if ((next != TOKEN_WORD && next != TOKEN_OPEN_BRACE) || keyword == KEYWORD_CONST)
			return false;
		break;
	case TOKEN_STRUCT:
	case TOKEN_VARIANT:
	case TOKEN_ENUM:
		/* The conformance suite lets one declaration define several structures. */
		if (previous == TOKEN_CLOSE_BRACE || previous == TOKEN_CLOSE_PARENTHESIS)
			return false;
		break;
	case TOKEN_INTEGER:
		break;
	default:
		return false;
	}
	return keyword_of(&driver->previous) == KEYWORD_NONE && starts_line(driver);
}

static bool may_end_entry(int kind)
{
	return kind == TOKEN_WORD || kind == TOKEN_NUMBER || kind == TOKEN_STRING ||
	       kind == TOKEN_CLOSE_BRACE || kind == TOKEN_CLOSE_BRACKET ||
	       kind == TOKEN_CLOSE_PARENTHESIS || kind == TOKEN_STAR;
}

static void mend_separator(struct driver *driver)
{
	int kind = driver->current.kind;
	bool is_label = kind == TOKEN_WORD || kind == TOKEN_STRING;

	if (!may_end_entry(driver->previous.kind))
		return;
	if (kind == TOKEN_CLOSE_BRACE ? driver->depth > 0 : starts_entry(driver)) {
		if (insert_separator(driver, TOKEN_SEMICOLON, ";") || !is_label)
			return;
	}
	if (is_label && starts_line(driver) && !grammar_accepts(driver->parser, kind) &&
	    !insert_separator(driver, TOKEN_SEMICOLON, ";"))
		insert_separator(driver, TOKEN_COMMA, ",");
}

static void close_bodies(struct driver *driver)
{
	struct parse *parse = &driver->parse;

	if (parse->excused_end != parse->previous_end) {
		tsdl_diagnostic *diagnostic = syntax_error_at(
			parse, gap(driver), "expected '};' before the next %s block",
			driver->current.value.TOKEN_WORD->symbol->text);

		diagnostic_set_fix(diagnostic, " };");
		diagnostic_add_note(diagnostic, parse->source, driver->braces[driver->depth - 1],
				    "to match this '{'");
	}
	parse->excused_end = parse->previous_end;
	parse->is_entry_faulty = true;
	while (driver->depth) {
		insert(driver, TOKEN_CLOSE_BRACE);
		insert(driver, TOKEN_SEMICOLON);
	}
}

/* Without a cut event or type the rest still means the same; not so without a cut stream. */
static bool is_entry_vital(const struct driver *driver)
{
	enum keyword keyword = keyword_of(&driver->opening);

	return keyword_opens_root_block(keyword) && keyword != KEYWORD_EVENT &&
	       keyword != KEYWORD_CALLSITE;
}

static void report_unfinished(struct driver *driver)
{
	struct parse *parse = &driver->parse;
	bool is_vital = is_entry_vital(driver);
	tsdl_diagnostic *diagnostic =
		parse_report(parse, is_vital ? CHECK_SYNTAX : CHECK_UNFINISHED_DECLARATION,
			     gap(driver), "the text ends inside a declaration");

	if (driver->depth)
		diagnostic_add_note(diagnostic, parse->source, driver->braces[driver->depth - 1],
				    "this '{' is never closed");
	else
		diagnostic_add_note(diagnostic, parse->source, driver->opening.span,
				    "it starts here");
	parse->tree->is_abandoned = is_vital;
}

static void finish(struct driver *driver)
{
	if (!driver->is_inside_entry || driver->parse.tree->is_abandoned)
		return;
	if (driver->parse.is_recovering && driver->parse.tree->is_salvaging &&
	    !is_entry_vital(driver))
		add_lost_entry(&driver->parse, span_join(driver->opening.span, gap(driver)));
	else if (driver->parse.is_recovering)
		driver->parse.tree->is_abandoned = true;
	else if (driver->depth || driver->previous.kind != TOKEN_CLOSE_BRACE ||
		 !insert_separator(driver, TOKEN_SEMICOLON, ";"))
		report_unfinished(driver);
}

static void deliver(struct driver *driver)
{
	struct syntax_tree *tree = driver->parse.tree;

	driver->take(driver->data, driver->parse.entries.first);
	driver->parse.entries = (struct list){ NULL, NULL };
	arena_clear(&driver->older_nodes);
	driver->older_nodes = tree->nodes;
	tree->nodes = (struct arena){ 0 };
}

static void run(struct driver *driver)
{
	struct parse *parse = &driver->parse;

	scan(driver);
	for (advance(driver); driver->current.kind != TOKEN_YYEOF; advance(driver)) {
		if (!parse->is_recovering)
			mend_separator(driver);
		if (driver->depth && opens_root_block(driver))
			close_bodies(driver);
		push(driver, driver->current);
		if (parse->error_count >= MOST_SYNTAX_ERRORS) {
			parse_report(parse, CHECK_LIMIT, driver->current.span,
				     "giving up after %d syntax errors", MOST_SYNTAX_ERRORS);
			parse->tree->is_abandoned = true;
		}
		if (parse->tree->is_abandoned)
			return;
		if (!driver->is_inside_entry && parse->previous_end > driver->settings_end &&
		    parse->tree->nodes.total > BATCH_BYTES)
			deliver(driver);
	}
	finish(driver);
}

size_t read_text(struct parse *parse, char *buffer, size_t most)
{
	size_t count = MIN(most, parse->end - parse->read_end);

	memcpy(buffer, parse->source->text + parse->read_end, count);
	parse->read_end += (uint32_t)count;
	for (char *nul = buffer; (nul = memchr(nul, '\0', buffer + count - nul));)
		*nul = ' ';
	return count;
}

/* Leaves out the NULs at the end of the text. Returns whether others remain. */
static bool find_end(struct parse *parse)
{
	const char *text = parse->source->text;

	parse->end = parse->source->length;
	for (uint32_t i = parse->end; i && (!text[i - 1] || g_ascii_isspace(text[i - 1])); i--)
		if (!text[i - 1])
			parse->end = i - 1;

	uint32_t nul = (uint32_t)strlen(text);

	if (nul < parse->end)
		parse_report(parse, CHECK_INVISIBLE_CHARACTER, ((tsdl_span){ nul, nul + 1 }),
			     "NUL character inside the text");
	return nul < parse->end;
}

/* The offset of the last word that may open such a block. One too late only costs memory. */
static uint32_t find_last_block(const char *text, const char *keyword)
{
	/* Looking for a rare letter of the keyword is several times as fast as strstr(). */
	size_t length = strlen(keyword), rare = 1 + strcspn(keyword + 1, "ckv");
	uint32_t last = 0;

	for (const char *at = text; (at = strchr(at, keyword[rare])); at++) {
		if ((size_t)(at - text) < rare || at[-1] != keyword[rare - 1] ||
		    strncmp(at - rare, keyword, length) != 0)
			continue;
		const char *word = at - rare, *after = word + length;

		if (is_word_part(*after) || (word > text && is_word_part(word[-1])))
			continue;
		after += strspn(after, " \t");
		if (!*after || !strchr(".;,\":", *after))
			last = (uint32_t)(word - text);
	}
	return last;
}

void syntax_parse(struct syntax_tree *tree, void (*take)(void *data, struct entry *entries),
		  void *data)
{
	static const char *const settings[] = { "trace", "clock", "env" };
	struct driver driver = {
		.parse = { .tree = tree, .source = tree->source, .diagnostics = tree->diagnostics },
		.parser = grammar_pstate_new(),

		.take = take,
		.data = data,
	};

	if (find_end(&driver.parse))
		driver.settings_end = driver.parse.end;

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
		uint32_t offset = find_last_block(tree->source->text, settings[i]);

		driver.settings_end = MAX(driver.settings_end, offset);
	}
	scanner_lex_init_extra(&driver.parse, &driver.scanner);

	run(&driver);
	deliver(&driver);
	arena_clear(&driver.older_nodes);
	scanner_lex_destroy(driver.scanner);
	grammar_pstate_delete(driver.parser);
}

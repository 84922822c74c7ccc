/* The phrase structure of TSDL. syntax.h says where it is wider than the language, and why. */
%require "3.6"
%define api.prefix {grammar_}
%define api.pure full
%define api.push-pull push
%define api.token.prefix {TOKEN_}
%define api.token.raw
%define api.value.type union
%define api.location.type {tsdl_span}
%define api.header.include {"grammar/parser.h"}
%define parse.error custom
/* With these two, each state knows exactly which tokens may follow. */
%define lr.type canonical-lr
%define lr.default-reduction consistent
%expect 0
%locations
%parse-param {struct parse *parse}

%code requires {
#include "grammar/parse.h"
}

%code provides {
/* Whether the parser could take this token next. */
bool grammar_accepts(grammar_pstate *parser, int token);
}

%code {
#define YYMALLOC g_malloc
#define YYFREE g_free
#define YYLLOC_DEFAULT(span, parts, count) ((span) = span_of(parts, count))
#define RECOVERED() do { yyerrok; parse->is_recovering = false; } while (0)

/* parts[0] precedes the rule. An empty part stands where the previous one ends. */
static inline tsdl_span span_of(const tsdl_span *parts, int count)
{
	int first = 1;

	while (first <= count && parts[first].begin == parts[first].end)
		first++;
	return (tsdl_span){ first <= count ? parts[first].begin : parts[count].end,
			    parts[count].end };
}

static void grammar_error(const tsdl_span *span, struct parse *parse, const char *message)
{
	syntax_error_at(parse, *span, "%s", message);
}
}

%token <struct word *> WORD "word" INTEGER "integer" STAR "*"
%token <struct expression *> NUMBER "number" STRING "quoted text"
%token STRUCT "struct" VARIANT "variant" ENUM "enum" TYPEALIAS "typealias" ALIGN "align"
%token OPEN_BRACE "{" CLOSE_BRACE "}" OPEN_BRACKET "[" CLOSE_BRACKET "]"
%token OPEN_PARENTHESIS "(" CLOSE_PARENTHESIS ")" LESS "<" GREATER ">"
%token SEMICOLON ";" COMMA "," COLON ":" ASSIGN "=" ASSIGN_TYPE ":="
%token DOT "." ELLIPSIS "..." PLUS "+" MINUS "-"

/* Each value is one pointer, as the parser copies it at every step. */
%type <struct ring *> specifiers declarators stars path long_path enumerators words
%type <struct entry *> entry
%type <struct body *> body entries enum_body
%type <struct declaration_syntax *> declaration
%type <struct specifier *> compound
%type <struct declarator *> first_declarator unnamed declarator direct indirect nested later_declarator
%type <struct expression *> expression postfix other_postfix type_value length alignment tag container width
%type <struct enumerator *> enumerator label
%type <struct word *> name

/* After "enum name", a colon brings a container and never the width of an unnamed bitfield. */
%precedence ENUM_REFERENCE
%precedence ":"

%%

root
	: %empty
	| root entry			{ add_root_entry(parse, $2); }
	| root error ";"		{ add_lost_entry(parse, (tsdl_span){ @1.end, @3.end }); RECOVERED(); }
	;

body
	: "{" entries "}"		{ $$ = close_body($2, false, @$); }
	| "{" entries error "}"		{ $$ = close_body($2, true, @$); RECOVERED(); }
	;

entries
	: %empty			{ $$ = new_body(parse, NULL, false, @$); }
	| entries entry			{ $$ = add_entry($1, $2); }
	| entries error ";"		{ $$ = $1; $$->is_damaged = true; RECOVERED(); }
	;

entry
	: ";"				{ $$ = skip_empty_entry(parse, @$); }
	| declaration ";" { $$ = new_declaration(parse, ENTRY_DECLARATION, $1, NULL, @1); }
	| "typealias" declaration ":=" declaration ";"
					{ $$ = new_declaration(parse, ENTRY_TYPEALIAS, $2, $4, span_join(@1, @4)); }
	| WORD "=" expression ";"	{ $$ = new_assignment(parse, new_path(parse, ring_add(NULL, $1), @1), @2, $3, NULL, span_join(@1, @3)); }
	| WORD "=" type_value ";"	{ $$ = new_assignment(parse, new_path(parse, ring_add(NULL, $1), @1), @2, $3, NULL, span_join(@1, @3)); }
	| long_path "=" expression ";"	{ $$ = new_assignment(parse, new_path(parse, $1, @1), @2, $3, NULL, span_join(@1, @3)); }
	| long_path "=" type_value ";"	{ $$ = new_assignment(parse, new_path(parse, $1, @1), @2, $3, NULL, span_join(@1, @3)); }
	| path ":=" declaration ";"	{ $$ = new_assignment(parse, new_path(parse, $1, @1), @2, NULL, $3, span_join(@1, @3)); }
	;

type_value
	: compound			{ $$ = new_type_value(parse, $1, @$); }
	| WORD words			{ $$ = new_type_value(parse, new_word_specifier(parse, $1, ring_open($2)), @$); }
	;

/* Declarations. In "unsigned long x[2]", x is parsed as the last specifier. */

declaration
	: specifiers			{ $$ = new_declaration_syntax(parse, ring_open($1), new_declarator(parse, NULL, (tsdl_span){ @1.end, @1.end })); }
	| specifiers declarators	{ $$ = new_declaration_syntax(parse, ring_open($1), ring_open($2)); }
	;

specifiers
	: WORD				{ $$ = ring_add(NULL, new_word_specifier(parse, $1, NULL)); }
	| compound			{ $$ = ring_add(NULL, $1); }
	| specifiers WORD		{ $$ = ring_add($1, new_word_specifier(parse, $2, NULL)); }
	| specifiers compound		{ $$ = ring_add($1, $2); }
	;

compound
	: WORD body			{ $$ = new_specifier(parse, SPECIFIER_BLOCK, $1, NULL, $2, @$); }
	| "integer" body		{ $$ = new_specifier(parse, SPECIFIER_BLOCK, $1, NULL, $2, @$); }
	| "struct" name body alignment	{ $$ = new_specifier(parse, SPECIFIER_STRUCT, $2, $4, $3, @$); }
	| "struct" WORD alignment	{ $$ = new_specifier(parse, SPECIFIER_STRUCT, $2, $3, NULL, @$); }
	| "variant" name body		{ $$ = new_specifier(parse, SPECIFIER_VARIANT, $2, NULL, $3, @$); }
	| "variant" WORD		{ $$ = new_specifier(parse, SPECIFIER_VARIANT, $2, NULL, NULL, @$); }
	| "variant" WORD tag		{ $$ = new_specifier(parse, SPECIFIER_VARIANT, $2, $3, NULL, @$); }
	| "variant" WORD tag body	{ $$ = new_specifier(parse, SPECIFIER_VARIANT, $2, $3, $4, @$); }
	| "variant" tag body		{ $$ = new_specifier(parse, SPECIFIER_VARIANT, NULL, $2, $3, @$); }
	| "enum" WORD %prec ENUM_REFERENCE
					{ $$ = new_specifier(parse, SPECIFIER_ENUM, $2, NULL, NULL, @$); }
	| "enum" name enum_body		{ $$ = new_specifier(parse, SPECIFIER_ENUM, $2, NULL, $3, @$); }
	| "enum" ":" container enum_body
					{ $$ = new_specifier(parse, SPECIFIER_ENUM, NULL, $3, $4, @$); }
	| "enum" WORD ":" container enum_body
					{ $$ = new_specifier(parse, SPECIFIER_ENUM, $2, $4, $5, @$); }
	| "enum" "<" container ">" name enum_body
					{ $$ = new_draft_enum(parse, $5, $3, $6, @$); }
	| "enum" WORD "<" container ">" enum_body
					{ $$ = new_draft_enum(parse, $2, $4, $6, @$); }
	;

name
	: %empty			{ $$ = NULL; }
	| WORD
	;

alignment
	: %empty			{ $$ = NULL; }
	| "align" "(" expression ")"	{ $$ = $3; }
	;

tag
	: "<" expression ">"		{ $$ = $2; }
	;

container
	: words				{ $$ = new_type_value(parse, ring_open($1), @$); }
	| "integer" body		{ $$ = new_type_value(parse, new_specifier(parse, SPECIFIER_BLOCK, $1, NULL, $2, @$), @$); }
	;

words
	: WORD				{ $$ = ring_add(NULL, new_word_specifier(parse, $1, NULL)); }
	| words WORD			{ $$ = ring_add($1, new_word_specifier(parse, $2, NULL)); }
	;

enum_body
	: "{" "}"			{ $$ = new_body(parse, NULL, false, @$); }
	| "{" enumerators "}"		{ $$ = new_body(parse, ring_open($2), false, @$); }
	| "{" enumerators "," "}"	{ $$ = new_body(parse, ring_open($2), false, @$); }
	| "{" error "}"			{ $$ = new_body(parse, NULL, true, @$); RECOVERED(); }
	;

enumerators
	: enumerator			{ $$ = ring_add(NULL, $1); }
	| enumerators "," enumerator	{ $$ = ring_add($1, $3); }
	;

enumerator
	: label
	| label "=" expression		{ $$ = set_range($1, $3, NULL); }
	| label "=" expression "..." expression
					{ $$ = set_range($1, $3, $5); }
	;

label
	: WORD				{ $$ = new_enumerator(parse, $1->symbol->text, @$); }
	| STRING			{ $$ = new_enumerator(parse, $1->text, @$); }
	;

/* Declarators */

declarators
	: first_declarator width	{ $$ = ring_add(NULL, set_width($1, $2)); }
	| ":" expression		{ $$ = ring_add(NULL, set_width(new_declarator(parse, NULL, @$), $2)); }
	| "," later_declarator		{ $$ = ring_add(ring_add(NULL, new_declarator(parse, NULL, @1)), $2); }
	| declarators "," later_declarator
					{ $$ = ring_add($1, $3); }
	;

first_declarator
	: unnamed
	| indirect
	;

later_declarator
	: declarator width		{ $$ = set_width($1, $2); }
	| ":" expression		{ $$ = set_width(new_declarator(parse, NULL, @$), $2); }
	;

width
	: %empty			{ $$ = NULL; }
	| ":" expression		{ $$ = $2; }
	;

declarator
	: direct
	| indirect
	;

indirect
	: nested
	| stars				{ $$ = add_stars(new_declarator(parse, NULL, @$), $1, @$); }
	| stars direct			{ $$ = add_stars($2, $1, @$); }
	| stars nested			{ $$ = add_stars($2, $1, @$); }
	| stars unnamed			{ $$ = add_stars($2, $1, @$); }
	;

unnamed
	: length			{ $$ = add_length(new_declarator(parse, NULL, @$), $1, @$); }
	| unnamed length		{ $$ = add_length($1, $2, @$); }
	;

direct
	: WORD				{ $$ = new_declarator(parse, $1, @$); }
	| direct length			{ $$ = add_length($1, $2, @$); }
	;

nested
	: "(" declarator ")"		{ $$ = enclose(parse, $2, @$); }
	| nested length			{ $$ = add_length($1, $2, @$); }
	;

/* A "const" that follows a star comes as a star. */
stars
	: "*"				{ $$ = ring_add(NULL, $1); }
	| stars "*"			{ $$ = ring_add($1, $2); }
	;

length
	: "[" expression "]"		{ $$ = $2; }
	| "[" "]"			{ $$ = new_expression(parse, EXPRESSION_EMPTY, @$); }
	| "[" WORD words "]"		{ $$ = new_type_value(parse, new_word_specifier(parse, $2, ring_open($3)), span_join(@2, @3)); }
	;

/* Expressions. Most entries are "WORD = NUMBER;", so that takes as few reductions as it can. */

expression
	: NUMBER
	| other_postfix
	| "+" postfix			{ $$ = apply_sign($2, false, @$); }
	| "-" postfix			{ $$ = apply_sign($2, true, @$); }
	;

postfix
	: NUMBER
	| other_postfix
	;

other_postfix
	: STRING
	| path				{ $$ = new_path(parse, $1, @$); }
	| "(" expression ")"		{ $$ = $2; }
	| postfix "[" expression "]"	{ $$ = new_expression(parse, EXPRESSION_OTHER, @$); }
	;

/* The scanner gives "->" as a dot. */
path
	: WORD				{ $$ = ring_add(NULL, $1); }
	| long_path
	;

long_path
	: path "." WORD			{ $$ = ring_add($1, $3); }
	;

%%

bool grammar_accepts(grammar_pstate *parser, int token)
{
	yysymbol_kind_t expected[YYNTOKENS];
	int count = yypstate_expected_tokens(parser, expected, YYNTOKENS);

	for (int i = 0; i < count; i++)
		if ((int)expected[i] == token)
			return true;
	return false;
}

static int yyreport_syntax_error(const yypcontext_t *context, struct parse *parse)
{
	yysymbol_kind_t expected[YYNTOKENS];
	const char *names[YYNTOKENS];
	int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);

	for (int i = 0; i < count; i++)
		names[i] = yysymbol_name(expected[i]);
	parse->is_recovering = parse->is_entry_faulty = true;
	report_unexpected(parse, *yypcontext_location(context), names, (size_t)count);
	return 0;
}

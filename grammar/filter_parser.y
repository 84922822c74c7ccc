/* Filter expressions. Unlike in C, the bitwise operators bind tighter than comparisons. */
%require "3.6"
%define api.prefix {filter_grammar_}
%define api.pure full
%define api.token.prefix {FILTER_TOKEN_}
%define api.value.type {struct filter_node *}
%define api.location.type {tsdl_span}
%define api.header.include {"grammar/filter_parser.h"}
%define parse.error custom
%define parse.lac full
%expect 0
%locations
%param {void *scanner}
%parse-param {struct filter_parse *parse}

%code requires {
#include "grammar/filter_syntax.h"
}

%code provides {
int filter_grammar_lex(struct filter_node **value, tsdl_span *span, void *scanner);
}

%code {
#include "base/bounds.h"

#define YYMALLOC g_malloc
#define YYFREE g_free
#define YYLLOC_DEFAULT(span, parts, count) \
	((span) = span_join((parts)[(count) > 0], (parts)[count]))
#define APPLY(result, op, span, left, right) \
	do { if (!((result) = filter_apply(parse, FILTER_##op, span, left, right))) YYABORT; } while (0)

/* Bison calls it only when its stack is full. */
static void filter_grammar_error(const tsdl_span *span, G_GNUC_UNUSED void *scanner,
				 struct filter_parse *parse, G_GNUC_UNUSED const char *message)
{
	filter_mistake(parse, *span, NULL, "the filter is nested more than %d deep", LIMIT_NESTING);
}
}

%token INTEGER LITERAL WORD DOLLAR_WORD
%token SHIFT_LEFT "<<" SHIFT_RIGHT ">>" AT_MOST "<=" AT_LEAST ">=" EQUAL "==" UNEQUAL "!="
%token AND "&&" OR "||"

%left "||"
%left "&&"
%left "==" "!="
%left '<' "<=" '>' ">="
%left '|'
%left '^'
%left '&'
%left "<<" ">>"

%%

filter: expression			{ parse->tree->root = $1; (void)yynerrs; }

expression:
  operand
| expression "<<" expression		{ APPLY($$, SHIFT_LEFT, @$, $1, $3); }
| expression ">>" expression		{ APPLY($$, SHIFT_RIGHT, @$, $1, $3); }
| expression '&' expression		{ APPLY($$, BIT_AND, @$, $1, $3); }
| expression '^' expression		{ APPLY($$, BIT_XOR, @$, $1, $3); }
| expression '|' expression		{ APPLY($$, BIT_OR, @$, $1, $3); }
| expression '<' expression		{ APPLY($$, LESS, @$, $1, $3); }
| expression "<=" expression		{ APPLY($$, AT_MOST, @$, $1, $3); }
| expression '>' expression		{ APPLY($$, GREATER, @$, $1, $3); }
| expression ">=" expression		{ APPLY($$, AT_LEAST, @$, $1, $3); }
| expression "==" expression		{ APPLY($$, EQUAL, @$, $1, $3); }
| expression "!=" expression		{ APPLY($$, UNEQUAL, @$, $1, $3); }
| expression "&&" expression		{ APPLY($$, AND, @$, $1, $3); }
| expression "||" expression		{ APPLY($$, OR, @$, $1, $3); }

operand:
  INTEGER
| LITERAL
| name					{ $$ = filter_end_name(parse, @$); }
| '(' expression ')'			{ $$ = $2; }
| '+' operand				{ APPLY($$, PLUS, @$, $2, NULL); }
| '-' operand				{ APPLY($$, MINUS, @$, $2, NULL); }
| '~' operand				{ APPLY($$, COMPLEMENT, @$, $2, NULL); }
| '!' operand				{ APPLY($$, NOT, @$, $2, NULL); }

name:
  WORD					{ filter_add_word(parse, "", @1); }
| DOLLAR_WORD				{ filter_add_word(parse, "", @1); }
| name '.' WORD				{ filter_add_word(parse, ".", @3); }
| name ':' WORD				{ filter_add_word(parse, ":", @3); }
| name '[' INTEGER ']'			{ filter_add_index(parse, $3); }

%%

static int yyreport_syntax_error(const yypcontext_t *context, G_GNUC_UNUSED void *scanner,
				 struct filter_parse *parse)
{
	static const struct {
		int token;
		const char *words;
	} wishes[] = {
		{ '(', "a field, a number or a string" },
		{ ')', "an operator or ')'" },
		{ FILTER_TOKEN_AND, "an operator" },
		{ FILTER_TOKEN_WORD, "a name" },
		{ FILTER_TOKEN_INTEGER, "an index" },
		{ ']', "']'" },
	};
	yysymbol_kind_t expected[YYNTOKENS];
	int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);

	for (size_t i = 0; i < G_N_ELEMENTS(wishes); i++)
		for (int j = 0; j < count; j++)
			if (expected[j] == YYTRANSLATE(wishes[i].token))
				filter_unexpected(parse, *yypcontext_location(context),
						  wishes[i].words);
	return 0;
}

/* The tokens of filter expressions. */
%option reentrant prefix="filter_scanner_" extra-type="struct filter_parse *"
%option 8bit batch never-interactive nodefault nounistd warn
%option noinput nounput noyywrap noyyalloc noyyrealloc noyyfree

%top{
#include "grammar/filter_parser.h"
}

%{
/* Flex gives up only if allocation fails, which g_malloc() rules out. */
#define YY_FATAL_ERROR(message) g_assert_not_reached()
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wsign-compare"

#define YY_DECL int filter_grammar_lex(struct filter_node **value, tsdl_span *span, void *yyscanner)
#define YY_USER_ACTION \
	*span = (tsdl_span){ yyextra->offset, yyextra->offset + (uint32_t)yyleng }; \
	yyextra->offset = span->end;
#define FAILURE FILTER_TOKEN_FILTER_GRAMMAR_error
#define GIVE(token, make) return (*value = make(yyextra, yytext, *span)) ? FILTER_TOKEN_##token : FAILURE
#define REFUSE(fix, ...) do { filter_mistake(yyextra, *span, fix, __VA_ARGS__); return FAILURE; } while (0)
%}

MORE		[\x80-\xBF]
/* Beyond ASCII, all but the blocks of punctuation that word processors put into text. */
FOREIGN		\xC2[\xAA\xB5\xBA]|[\xC3-\xDF]{MORE}|[\xE0\xE1\xE3-\xEE]{MORE}{2}|\xF0{MORE}{3}
LETTER		[A-Za-z_]|{FOREIGN}|\\.
WORD		{LETTER}({LETTER}|[0-9])*
HEX		[0-9A-Fa-f]
EXPONENT	[eE][-+]?[0-9]+
DECIMAL_FLOAT	([0-9]+"."[0-9]*|"."[0-9]+){EXPONENT}?|[0-9]+{EXPONENT}
HEX_FLOAT	0[xX]({HEX}+"."?{HEX}*|"."{HEX}+)[pP][-+]?[0-9]+
ESCAPE		\\(.|\n)

%%

	*value = NULL;

[ \t\r\n\f\v]+|\xEF\xBB\xBF|\xC2\xA0	;
"//".*|"/*"([^*]|"*"+[^*/])*"*"+"/"	;
"/*"					REFUSE(NULL, "the comment has no end");

({DECIMAL_FLOAT}|{HEX_FLOAT})[fFlL]?	GIVE(LITERAL, filter_float);
[0-9][0-9A-Za-z_]*			GIVE(INTEGER, filter_integer);
\"([^"\\]|{ESCAPE})*\"			GIVE(LITERAL, filter_string);
'([^'\\]|{ESCAPE})*'			GIVE(LITERAL, filter_string);
["']					REFUSE(NULL, "the string has no closing quote");
{WORD}					return FILTER_TOKEN_WORD;
"$"{WORD}				return FILTER_TOKEN_DOLLAR_WORD;

"<<"					return FILTER_TOKEN_SHIFT_LEFT;
">>"					return FILTER_TOKEN_SHIFT_RIGHT;
"<="					return FILTER_TOKEN_AT_MOST;
">="					return FILTER_TOKEN_AT_LEAST;
"=="					return FILTER_TOKEN_EQUAL;
"!="					return FILTER_TOKEN_UNEQUAL;
"&&"					return FILTER_TOKEN_AND;
"||"					return FILTER_TOKEN_OR;
"->"					return '.';
[-+~!&^|<>()\[\].:]			return *yytext;

"="|"==="				REFUSE("==", "equality is written '=='");
"<>"|"!=="				REFUSE("!=", "inequality is written '!='");
"=>"					REFUSE(">=", "'at least' is written '>='");
"=<"					REFUSE("<=", "'at most' is written '<='");
"=~"|"~="				REFUSE("==", "a string matches a pattern with '==', as in \"sched_*\"");
[*/%]					REFUSE(NULL, "filters have no arithmetic, and a pattern needs quotes");
\xE2\x80[\x98\x99\x9C\x9D]		REFUSE("\"", "a string needs straight quotes");
[\xC2-\xF4]{MORE}{1,3}|.		REFUSE(NULL, "stray '%s'", yytext);

<<EOF>>					{ *span = (tsdl_span){ yyextra->offset, yyextra->offset }; return 0; }

%%

void *yyalloc(yy_size_t size, yyscan_t scanner)
{
	return g_malloc(size);
}

void *yyrealloc(void *memory, yy_size_t size, yyscan_t scanner)
{
	return g_realloc(memory, size);
}

void yyfree(void *memory, yyscan_t scanner)
{
	g_free(memory);
}

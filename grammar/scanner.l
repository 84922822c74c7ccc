/* The tokens of TSDL. Keywords come as words: the driver tells from their neighbours what they are. */
%option reentrant bison-bridge bison-locations prefix="scanner_" extra-type="struct parse *"
%option 8bit batch full ecs never-interactive nodefault nounistd warn
%option noinput nounput noyywrap noyyalloc noyyrealloc noyyfree

%top{
#include "grammar/parser.h"

#define YYSTYPE GRAMMAR_STYPE
#define YYLTYPE tsdl_span
}

%{
/* Flex gives up only if allocation fails, which g_malloc() rules out. */
#define YY_FATAL_ERROR(message) g_assert_not_reached()
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wsign-compare"

#define YY_USER_ACTION \
	*yylloc = (tsdl_span){ yyextra->offset, yyextra->offset + (uint32_t)yyleng }; \
	yyextra->offset = yylloc->end;
/* Fill the whole buffer, which doubles for a long token, so that its rescans stay linear. */
#define YY_READ_BUF_SIZE (1 << 30)
#define YY_INPUT(buffer, count, most) ((count) = (int)read_text(yyextra, buffer, (size_t)(most)))
/* The commonest tokens take the space after them along, which halves the number of matches. */
#define GIVE_SPACED(token, length) do { yylloc->end = yylloc->begin + (length); return TOKEN_##token; } while (0)
#define GIVE(token, make) do { yylval->TOKEN_##token = (make); return TOKEN_##token; } while (0)
%}

%x SKIPPING

SPACE		[ \t\r\n\f\v]
ORDER_MARK	\xEF\xBB\xBF
MORE		[\x80-\xBF]
/* Beyond ASCII, all but the blocks of punctuation that word processors put into text. */
FOREIGN		\xC2[\xAA\xB5\xBA]|[\xC3-\xDF]{MORE}|[\xE0\xE1\xE3-\xEE]{MORE}{2}|\xF0{MORE}{3}
HEX		[0-9A-Fa-f]
EXPONENT	[eE][-+]?[0-9]+
UNIVERSAL	\\u{HEX}{4}|\\U{HEX}{8}
PLAIN_WORD	[A-Za-z_][A-Za-z_0-9]*
LETTER		[A-Za-z_]|{FOREIGN}|{UNIVERSAL}
ESCAPE		\\(\r\n|.|\n)
STRING_PART	[^"\\\r\n]|{ESCAPE}
CURLY		\xE2\x80[\x9C\x9D]

%%

	if (yyextra->offset < yyextra->skip_end)
		BEGIN(SKIPPING);

<SKIPPING>.|\n				if (yyextra->offset == yyextra->skip_end) BEGIN(INITIAL);

({SPACE}|{ORDER_MARK})+			;
"//"[^\r\n]*				|
"/*"([^*]|\*+[^*/])*\*+"/"		g_array_append_val(yyextra->tree->comments, *yylloc);
"/*"					{ report_open_comment(yyextra, *yylloc); return TOKEN_YYEOF; }

{PLAIN_WORD}				GIVE(WORD, new_word(yyextra, yytext, *yylloc));
{LETTER}({LETTER}|[0-9])*		GIVE(WORD, scan_escaped_word(yyextra, yytext, *yylloc));
{PLAIN_WORD}("::"{PLAIN_WORD})+		{
		syntax_error_at(yyextra, *yylloc, "a name cannot hold '::' unless it is quoted");
		GIVE(WORD, new_word(yyextra, yytext, *yylloc));
	}

{HEX}{8}(-{HEX}{4}){3}-{HEX}{12}	GIVE(STRING, scan_bare_uuid(yyextra, yytext, *yylloc));
[0-9]+("."[0-9]+{EXPONENT}?|{EXPONENT})	GIVE(NUMBER, new_expression(yyextra, EXPRESSION_OTHER, *yylloc));
[0-9][A-Za-z_0-9]*			GIVE(NUMBER, scan_number(yyextra, yytext, *yylloc));
L?'([^'\\\r\n]|{ESCAPE})*'		GIVE(NUMBER, scan_character(yyextra, yytext, *yylloc));
L?\"{STRING_PART}*\"			GIVE(STRING, scan_string(yyextra, yytext, *yylloc));
L?\"{STRING_PART}*\\?			GIVE(STRING, scan_open_string(yyextra, *yylloc));
{CURLY}[^\r\n\xE2]*{CURLY}		GIVE(STRING, scan_curly_string(yyextra, yytext, *yylloc));

"*"					GIVE(STAR, new_word(yyextra, yytext, *yylloc));
"{"{SPACE}*				GIVE_SPACED(OPEN_BRACE, 1);
"}"{SPACE}*				GIVE_SPACED(CLOSE_BRACE, 1);
"["					return TOKEN_OPEN_BRACKET;
"]"					return TOKEN_CLOSE_BRACKET;
"("					return TOKEN_OPEN_PARENTHESIS;
")"					return TOKEN_CLOSE_PARENTHESIS;
"<"					return TOKEN_LESS;
">"					return TOKEN_GREATER;
";"{SPACE}*				GIVE_SPACED(SEMICOLON, 1);
","{SPACE}*				GIVE_SPACED(COMMA, 1);
":"					return TOKEN_COLON;
"="{SPACE}*				GIVE_SPACED(ASSIGN, 1);
" ="{SPACE}*				{ yylloc->begin++; GIVE_SPACED(ASSIGN, 1); }
":="{SPACE}*				GIVE_SPACED(ASSIGN_TYPE, 2);
"."|"->"				return TOKEN_DOT;
"..."					return TOKEN_ELLIPSIS;
"+"					return TOKEN_PLUS;
"-"					return TOKEN_MINUS;

"__attribute__"" "*"(("[^;{}\r\n]*"))"	syntax_error_at(yyextra, *yylloc, "TSDL has no __attribute__; each field is placed by the 'align' of its type");
"#"[^\r\n]*				syntax_error_at(yyextra, *yylloc, "TSDL has no preprocessor, and its comments start with // or /*");
(\xC2\xA0|\xE2\x80[\x80-\x8B])+		parse_report(yyextra, CHECK_INVISIBLE_CHARACTER, *yylloc, "U+%04X is not white space in TSDL", g_utf8_get_char(yytext));
[\xC2-\xF4]{MORE}{1,3}|.		{ report_stray(yyextra, yytext, *yylloc); return TOKEN_GRAMMAR_error; }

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

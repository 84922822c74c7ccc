#include "generate/names.h"

#include <string.h>

#include "strings/quote.h"

enum {
	LONGEST_NAME = 100
};

/* Keywords of C and C++, and the macros in lower case that compilers and their headers define. */
static const char reserved_words[] =
	" alignas alignof and and_eq asm auto bitand bitor bool break case catch char class"
	" co_await co_return co_yield compl complex concept const const_cast consteval constexpr"
	" constinit continue contract_assert decltype default delete do double dynamic_cast else"
	" enum errno explicit export extern false far float for friend goto i386 if imaginary "
	"inline"
	" int interrupt linux long math_errhandling mips mutable namespace near new noexcept"
	" noreturn not not_eq nullptr offsetof operator or or_eq private protected public register"
	" reinterpret_cast requires restrict return sa_handler sa_sigaction short si_addr si_band"
	" si_fd si_pid si_status si_uid si_value signed sizeof sparc st_atime st_ctime st_mtime"
	" static static_assert static_cast stderr stdin stdout struct sun switch template this"
	" thread_local throw true try typedef typeid typename typeof typeof_unqual union unix"
	" unsigned using virtual void volatile while xor xor_eq ";
static const char function_variables[] = " at config elapsed event_id is_set out stream ";

static bool is_listed(const char *list, const char *name)
{
	g_autofree char *word = g_strconcat(" ", name, " ", NULL);

	return strstr(list, word) != NULL;
}

static bool is_reserved(const char *name)
{
	return g_str_has_suffix(name, "_t") || is_listed(reserved_words, name);
}

/* i1, i2 and so on. */
static bool is_loop_counter(const char *name)
{
	return name[0] == 'i' && name[1] && !name[1 + strspn(name + 1, "0123456789")];
}

GHashTable *namespace_new(void)
{
	return g_hash_table_new(g_str_hash, g_str_equal);
}

const char *name_words(struct generator *generator, const char *text, const char *fallback)
{
	g_autoptr(GString) name = g_string_new(NULL);
	bool is_parted = false;

	for (; text && *text && name->len < LONGEST_NAME; text++) {
		if (g_ascii_isalnum(*text))
			g_string_append_printf(name, is_parted && name->len ? "_%c" : "%c", *text);
		is_parted = !g_ascii_isalnum(*text);
	}
	return name->len ? generator_text(generator, "%s", name->str) : fallback;
}

const char *name_in_capitals(struct generator *generator, const char *name)
{
	g_autofree char *capitals = g_ascii_strup(name, -1);

	return generator_text(generator, "%s", capitals);
}

static const char *unlike_a_macro(struct generator *generator, const char *name)
{
	g_autofree char *small = g_ascii_strdown(name, -1);

	return strpbrk(name, "abcdefghijklmnopqrstuvwxyz") ? name
							   : generator_text(generator, "%s", small);
}

/* Each name in a namespace has the last number that was tried after it. */
static const char *take_name(struct generator *generator, GHashTable *names, GHashTable *outer,
			     const char *name)
{
	unsigned number = MAX(GPOINTER_TO_UINT(g_hash_table_lookup(names, name)), 1);
	const char *result = name;

	while (g_hash_table_contains(names, result) ||
	       (outer && g_hash_table_contains(outer, result)))
		result = generator_text(generator, "%s_%u", name, ++number);
	g_hash_table_insert(names, (void *)result, NULL);
	g_hash_table_insert(names, (void *)name, GUINT_TO_POINTER(number));
	return result;
}

const char *name_unique(struct generator *generator, GHashTable *names, const char *name)
{
	return take_name(generator, names, NULL, name);
}

const char *name_macro(struct generator *generator, const char *words)
{
	const char *name = generator_text(generator, "%s_%s", generator->prefix, words);

	return name_unique(generator, generator->global_names, name_in_capitals(generator, name));
}

const char *name_global(struct generator *generator, const char *words)
{
	const char *name = unlike_a_macro(
		generator, generator_text(generator, "%s_%s", generator->prefix, words));

	if (is_listed(reserved_words, name))
		name = generator_text(generator, "%s_event", name);
	return name_unique(generator, generator->global_names, name);
}

static const char *local_name(struct generator *generator, const char *text, bool is_parameter)
{
	const char *name = unlike_a_macro(generator, name_words(generator, text, "field"));

	if (g_ascii_isdigit(*name))
		name = generator_text(generator, "field_%s", name);
	if (is_reserved(name) ||
	    (is_parameter && (is_listed(function_variables, name) || is_loop_counter(name))))
		name = generator_text(generator, "%s_value", name);
	return name;
}

const char *name_member(struct generator *generator, GHashTable *names, const char *text)
{
	return take_name(generator, names, NULL, local_name(generator, text, false));
}

const char *name_parameter(struct generator *generator, GHashTable *names, GHashTable *outer,
			   const char *text)
{
	return take_name(generator, names, outer, local_name(generator, text, true));
}

/* Parts the marks of comments and of trigraphs, and shows what is invisible or turns the text. */
static void append_comment_line(GString *out, const char *line)
{
	g_autoptr(GString) printable = g_string_new(NULL);

	append_printable(printable, line, -1);
	for (const char *at = printable->str; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (g_unichar_type(character) == G_UNICODE_FORMAT)
			g_string_append_printf(out, "<U+%04X>", character);
		else
			g_string_append_unichar(out, character);
		if (g_str_has_prefix(at, "*/") || g_str_has_prefix(at, "/*") ||
		    g_str_has_prefix(at, "??"))
			g_string_append_c(out, ' ');
	}
	/* A backslash would join the next line to this one. */
	if (g_str_has_suffix(line, "\\"))
		g_string_append_c(out, '.');
}

void append_comment(GString *out, const char *indentation, const char *text)
{
	bool is_one_line = !strchr(text, '\n');

	g_string_append_printf(out, "%s/*", indentation);
	while (*text) {
		size_t length = strcspn(text, "\n");
		g_autofree char *line =
			g_strchomp(g_strdelimit(g_strndup(text, length), "\t", ' '));

		if (!is_one_line)
			g_string_append_printf(out, "\n%s *", indentation);
		if (*line)
			g_string_append_c(out, ' ');
		append_comment_line(out, line);
		text += length + (text[length] == '\n');
	}
	if (!is_one_line)
		g_string_append_printf(out, "\n%s", indentation);
	g_string_append(out, " */\n");
}

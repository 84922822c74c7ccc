/* The functions that store values, of which a tracer gets those that it uses. */
#include "generate/runtime.h"

/* clang-format off */
static const char real_bits[] =
	"\n"
	"typedef char ${prefix}_needs_${real}_of_${bits}_bits_[8 * sizeof(${real}) == ${bits} ? 1 : -1];\n"
	"\n"
	"static inline uint${bits}_t ${prefix}_${real}_bits_(${real} value)\n"
	"{\n"
	"\tuint${bits}_t bits;\n"
	"\n"
	"#ifdef __GNUC__\n"
	"\t__builtin_memcpy(&bits, &value, sizeof bits);\n"
	"#else\n"
	"\tfor (size_t i = 0; i < sizeof bits; i++)\n"
	"\t\t((unsigned char *)&bits)[i] = ((const unsigned char *)&value)[i];\n"
	"#endif\n"
	"\treturn bits;\n"
	"}\n";

static const char put_le_bits[] =
	"\n"
	"${PREFIX}_SHARED_ void ${prefix}_put_le_bits_(uint8_t *buffer, uint32_t at, unsigned bits,\n"
	"\tuint64_t value)\n"
	"{\n"
	"\tuint8_t *out = buffer + at / 8;\n"
	"\n"
	"\tfor (unsigned used = at % 8; bits; used = 0, out++) {\n"
	"\t\tunsigned count = bits < 8 - used ? bits : 8 - used;\n"
	"\t\tunsigned mask = ((1U << count) - 1) << used;\n"
	"\n"
	"\t\t*out = (uint8_t)((*out & ~mask) | ((unsigned)value << used & mask));\n"
	"\t\tvalue >>= count;\n"
	"\t\tbits -= count;\n"
	"\t}\n"
	"}\n";

static const char put_be_bits[] =
	"\n"
	"${PREFIX}_SHARED_ void ${prefix}_put_be_bits_(uint8_t *buffer, uint32_t at, unsigned bits,\n"
	"\tuint64_t value)\n"
	"{\n"
	"\tuint8_t *out = buffer + (at + bits + 7) / 8;\n"
	"\n"
	"\tfor (unsigned used = (0 - at - bits) % 8; bits; used = 0) {\n"
	"\t\tunsigned count = bits < 8 - used ? bits : 8 - used;\n"
	"\t\tunsigned mask = ((1U << count) - 1) << used;\n"
	"\n"
	"\t\tout--;\n"
	"\t\t*out = (uint8_t)((*out & ~mask) | ((unsigned)value << used & mask));\n"
	"\t\tvalue >>= count;\n"
	"\t\tbits -= count;\n"
	"\t}\n"
	"}\n";

static const char put_string[] =
	"\n"
	"/* With its NUL. A null pointer is an empty string. */\n"
	"${PREFIX}_SHARED_ uint32_t ${prefix}_put_string_(uint8_t *buffer, uint32_t at, uint32_t end,\n"
	"\tconst char *text)\n"
	"{\n"
	"\tuint_fast32_t next = at / 8, stop = end / 8;\n"
	"\n"
	"\ttext = text ? text : \"\";\n"
	"\tdo {\n"
	"\t\tif (next >= stop)\n"
	"\t\t\treturn ${PREFIX}_NO_ROOM_;\n"
	"\t} while ((buffer[next++] = (uint8_t)*text++) != 0);\n"
	"\treturn 8 * (uint32_t)next;\n"
	"}\n";

static const char put_text[] =
	"\n"
	"/* Cut or filled with NULs to `size` bytes. A null pointer is an empty string. */\n"
	"${PREFIX}_SHARED_ uint32_t ${prefix}_put_text_(uint8_t *buffer, uint32_t at, uint32_t end,\n"
	"\tconst char *text, uint64_t size)\n"
	"{\n"
	"\tuint32_t i = 0;\n"
	"\n"
	"\tif (at > end || size > (end - at) / 8)\n"
	"\t\treturn ${PREFIX}_NO_ROOM_;\n"
	"\tfor (buffer += at / 8; text && i < (uint32_t)size && text[i]; i++)\n"
	"\t\tbuffer[i] = (uint8_t)text[i];\n"
	"\tfor (; i < (uint32_t)size; i++)\n"
	"\t\tbuffer[i] = 0;\n"
	"\treturn at + 8 * i;\n"
	"}\n";

static const char put_bytes[] =
	"\n"
	"${PREFIX}_SHARED_ uint32_t ${prefix}_put_bytes_(uint8_t *buffer, uint32_t at, uint32_t end,\n"
	"\tconst void *bytes, uint64_t size)\n"
	"{\n"
	"\tif (at > end || size > (end - at) / 8)\n"
	"\t\treturn ${PREFIX}_NO_ROOM_;\n"
	"\tbuffer += at / 8;\n"
	"\tfor (uint32_t i = 0; i < (uint32_t)size; i++)\n"
	"\t\tbuffer[i] = ((const uint8_t *)bytes)[i];\n"
	"\treturn at + 8 * (uint32_t)size;\n"
	"}\n";

/* clang-format on */

static bool is_used(struct generator *generator, const char *name)
{
	return g_hash_table_lookup(generator->variables, name) != NULL;
}

/* Compilers join the bytes into one store where the processor allows that at any address. */
static void append_store(struct generator *generator, GString *out, const char *name, unsigned bits,
			 tsdl_byte_order order)
{
	if (!is_used(generator, name))
		return;
	g_string_append_printf(
		out, "\n%s void %s_%s_(uint8_t *out, uint%u_t value)\n{\n",
		bits == 64 ? generator_text(generator, "%s_SHORT_", generator->macro_prefix)
			   : "static inline",
		generator->prefix, name, bits);
	for (unsigned byte = 0; byte < bits / 8; byte++) {
		unsigned shift = order == TSDL_LITTLE_ENDIAN ? 8 * byte : bits - 8 - 8 * byte;

		if (shift)
			g_string_append_printf(out, "\tout[%u] = (uint8_t)(value >> %u);\n", byte,
					       shift);
		else
			g_string_append_printf(out, "\tout[%u] = (uint8_t)value;\n", byte);
	}
	g_string_append(out, "}\n");
}

static void append_real(struct generator *generator, GString *out, const char *real,
			const char *bits)
{
	template_set(generator, "real", real);
	template_set(generator, "bits", bits);
	if (is_used(generator, generator_text(generator, "%s_bits", real)))
		template_append(generator, out, real_bits);
}

void append_helpers(struct generator *generator, GString *out)
{
	static const struct {
		const char *name, *text;
	} helpers[] = {
		{ "put_le_bits", put_le_bits }, { "put_be_bits", put_be_bits },
		{ "put_string", put_string },   { "put_text", put_text },
		{ "put_bytes", put_bytes },
	};

	append_store(generator, out, "put8", 8, TSDL_LITTLE_ENDIAN);
	for (unsigned bits = 16; bits <= 64; bits *= 2) {
		append_store(generator, out, generator_text(generator, "put_le%u", bits), bits,
			     TSDL_LITTLE_ENDIAN);
		append_store(generator, out, generator_text(generator, "put_be%u", bits), bits,
			     TSDL_BIG_ENDIAN);
	}
	append_real(generator, out, "float", "32");
	append_real(generator, out, "double", "64");
	for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
		if (is_used(generator, helpers[i].name))
			template_append(generator, out, helpers[i].text);
}

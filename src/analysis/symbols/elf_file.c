#include "analysis/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "codec/checksum.h"

/* Opening a device can have effects, and opening a pipe can wait, so it looks first. */
static int open_regular_file(const char *path, const char **reason)
{
	struct stat status;

	*reason = "it is not a regular file";
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return -1;
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (descriptor < 0) {
		*reason = g_strerror(errno);
	} else if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
		close(descriptor);
		return -1;
	}
	return descriptor;
}

static char *spell_id(const uint8_t *bytes, ssize_t size)
{
	GString *text = size > 0 ? g_string_new(NULL) : NULL;

	for (ssize_t i = 0; i < size; i++)
		g_string_append_printf(text, "%02x", bytes[i]);
	return text ? g_string_free(text, FALSE) : NULL;
}

static void read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	file->extent.begin = UINT64_MAX;
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		struct range range = { header.p_vaddr,
				       saturating_add(header.p_vaddr, header.p_memsz) };

		if (header.p_type != PT_LOAD)
			continue;
		g_array_append_val(file->segments.entries, range);
		file->extent.begin = MIN(file->extent.begin, range.begin);
		file->extent.end = MAX(file->extent.end, range.end);
	}
	file->extent.begin = MIN(file->extent.begin, file->extent.end);
}

static void add_symbol(struct elf_file *file, const GElf_Sym *entry, const char *name,
		       bool is_complete)
{
	int type = GELF_ST_TYPE(entry->st_info);
	bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
	uint64_t begin = entry->st_value & (is_function ? file->code_mask : UINT64_MAX);
	struct elf_symbol symbol = { { begin, saturating_add(begin, MAX(entry->st_size, 1)) },
				     name,
				     is_function,
				     entry->st_size != 0 };
	GElf_Shdr section;

	/* Among exported symbols alone, the next one may lie beyond any number of functions. */
	if (!symbol.has_size && is_complete &&
	    gelf_getshdr(elf_getscn(file->elf, entry->st_shndx), &section))
		symbol.range.end = saturating_add(section.sh_addr, section.sh_size);
	if (entry->st_shndx != SHN_UNDEF && name && *name &&
	    (is_function || (type == STT_OBJECT && entry->st_size)))
		g_array_append_val(file->symbols.entries, symbol);
}

static bool read_symbol_table(struct elf_file *file, GElf_Word type)
{
	GElf_Shdr header;
	GElf_Sym entry;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;
		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; data && gelf_getsym(data, i, &entry); i++)
			add_symbol(file, &entry,
				   elf_strptr(file->elf, header.sh_link, entry.st_name),
				   type == SHT_SYMTAB);
		file->is_damaged |= !file->symbols.entries->len && type == SHT_SYMTAB;
		return file->symbols.entries->len;
	}
	return false;
}

static void end_unsized_symbols(GArray *symbols)
{
	uint64_t next = UINT64_MAX;

	g_array_sort(symbols, compare_beginnings);
	for (guint i = symbols->len; i-- > 0;) {
		struct elf_symbol *symbol = &g_array_index(symbols, struct elf_symbol, i);

		if (i + 1 < symbols->len && symbol[1].range.begin > symbol->range.begin)
			next = symbol[1].range.begin;
		if (!symbol->has_size)
			symbol->range.end = MIN(symbol->range.end, next);
	}
}

static bool has_dwarf_section(Elf *elf)
{
	GElf_Shdr header;
	size_t names;

	for (Elf_Scn *section = NULL;
	     elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    g_strcmp0(elf_strptr(elf, names, header.sh_name), ".debug_info") == 0)
			return true;
	return false;
}

static void read_dwarf(struct elf_file *file)
{
	Dwarf_CU *unit;

	file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	/* A file that dwz shares may hold strings alone. */
	if (!has_dwarf_section(file->elf) ||
	    (file->dwarf && dwarf_get_units(file->dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0))
		return;
	file->is_damaged = true;
	g_clear_pointer(&file->dwarf, dwarf_end);
}

static struct elf_file *read_file(Elf *elf, const GElf_Ehdr *header)
{
	struct elf_file *file = g_new0(struct elf_file, 1);
	const void *id = NULL;
	ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
	size_t section_count;

	file->elf = elf;
	file->is_position_independent = header->e_type == ET_DYN;
	file->is_damaged =
		header->e_shoff && (elf_getshdrnum(elf, &section_count) != 0 || !section_count);
	file->code_mask = header->e_machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX;
	file->build_id = spell_id(id, id_size);
	file->link = dwelf_elf_gnu_debuglink(elf, &file->link_crc);
	ranges_init(&file->segments, sizeof(struct range));
	ranges_init(&file->symbols, sizeof(struct elf_symbol));
	read_segments(file);
	file->has_symbol_table = read_symbol_table(file, SHT_SYMTAB);
	if (!file->has_symbol_table)
		read_symbol_table(file, SHT_DYNSYM);
	end_unsized_symbols(file->symbols.entries);
	ranges_seal(&file->segments);
	ranges_seal(&file->symbols);
	read_dwarf(file);
	return file;
}

static bool has_crc(Elf *elf, uint32_t crc)
{
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	return bytes && crc32_of((const uint8_t *)bytes, size) == crc;
}

struct elf_file *elf_file_open(const char *path, const uint32_t *crc, const char **reason)
{
	int descriptor = open_regular_file(path, reason);
	struct elf_file *file = NULL;
	GElf_Ehdr header;

	if (descriptor < 0)
		return NULL;
	elf_version(EV_CURRENT);

	/* Not mapped, so that a file which is rebuilt meanwhile cannot raise SIGBUS. */
	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);

	if (!elf || !gelf_getehdr(elf, &header))
		*reason = "it is not an ELF file, or is damaged";
	else if (crc && !has_crc(elf, *crc))
		*reason = "its CRC is not that of the debug link";
	else
		file = read_file(elf, &header);
	if (file) {
		file->path = g_strdup(path);
		elf_cntl(elf, ELF_C_FDDONE);
	} else {
		elf_end(elf);
	}
	close(descriptor);
	return file;
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	ranges_clear(&file->segments);
	ranges_clear(&file->symbols);
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	g_free(file->path);
	g_free(file->build_id);
	g_free(file);
}

const char *elf_file_supplement(const struct elf_file *file, char **build_id)
{
	const char *path = NULL;
	const void *id = NULL;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &path, &id);

	*build_id = spell_id(id, size);
	return *build_id ? path : NULL;
}

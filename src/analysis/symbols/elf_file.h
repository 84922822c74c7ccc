/*
 * One ELF file, through libelf and libdw. libdwfl is not used: its searches ask debuginfod servers
 * and open files of any kind. Here only elf_file_open() opens anything.
 */
#ifndef ANALYSIS_SYMBOLS_ELF_FILE_H
#define ANALYSIS_SYMBOLS_ELF_FILE_H

#include <elfutils/libdw.h>

#include "analysis/symbols/ranges.h"

struct elf_symbol {
	struct range range;
	const char *name;
	bool is_function;
	bool has_size; /* otherwise it lasts until the next symbol, or the end of its section */
};

struct elf_file {
	char *path;
	Elf *elf;
	Dwarf *dwarf;    /* or NULL */
	bool is_damaged; /* it has sections that cannot be read */
	bool is_position_independent;
	uint64_t code_mask;  /* clears the bit by which an address says Thumb */
	struct range extent; /* of its loaded segments */
	struct ranges segments, symbols;
	bool has_symbol_table; /* rather than only the exported symbols */
	char *build_id;        /* in lower-case hexadecimal; or NULL */
	const char *link;      /* the name of its debug file; or NULL */
	uint32_t link_crc;
};

/*
 * NULL, with a reason that need not be freed, unless it is a regular file and an ELF file. With
 * `crc`, the whole file must have that CRC-32.
 */
struct elf_file *elf_file_open(const char *path, const uint32_t *crc, const char **reason);
void elf_file_free(struct elf_file *file);
/*
 * If dwz has moved a part of its DWARF to a shared file: the path and the build id of that, and
 * `dwarf` must not be used before dwarf_setalt(). Free the id with g_free().
 */
const char *elf_file_supplement(const struct elf_file *file, char **build_id);

#endif

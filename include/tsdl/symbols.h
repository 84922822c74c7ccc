/* Names for the addresses in events; see docs/symbols.md. */
#ifndef TSDL_SYMBOLS_H
#define TSDL_SYMBOLS_H

#include <tsdl/reader.h>

TSDL_BEGIN_DECLS

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_symbol_options {
	size_t size;
	const char *debug_dir;     /* of separate debug files, instead of /usr/lib/debug */
	const char *target_prefix; /* goes before the paths of the trace's binaries */
	/* These two lists end with NULL. Each implies `payloads`, unless it is empty. */
	const char *const *fields;    /* globs for the paths of more fields that hold addresses */
	const char *const *elf_files; /* for addresses that the trace maps to no binary */
	bool payloads;                /* also name functions, call sites and call stacks */
	bool full_path;               /* in `bin` and `src`, instead of the last component */
} tsdl_symbol_options;

/*
 * Lets the reader open the binaries that its traces name. Exports, filters and statistics then see
 * a structure `debug_info` in the common context of events with `ip` and `vpid`, and NAME_symbol
 * for each other address. Call it once, before tsdl_reader_select_where() and the first step. A
 * seek or a begin time then reads from the start. `options` may be NULL. It fails in a library that
 * was built without libdw.
 */
TSDL_API bool tsdl_reader_resolve_symbols(tsdl_reader *reader, const tsdl_symbol_options *options,
					  tsdl_error **error);

/* What is not known is "". The texts live as long as the reader. */
typedef struct tsdl_symbol {
	const char *bin;  /* "libhello.so+0x2349" */
	const char *func; /* "foo+0xd2" */
	const char *src;  /* "hello.c:35" */
} tsdl_symbol;

/* `name` is such as "debug_info" or "payload.addr_symbol". NULL if the event has no such one. */
TSDL_API const tsdl_symbol *tsdl_event_symbol(const tsdl_event *event, const char *name);
/*
 * Lists those names, with their scopes: NULL after the last. All events of a class have the same.
 */
TSDL_API const char *tsdl_event_symbol_name(const tsdl_event *event, size_t index);

TSDL_END_DECLS

#endif

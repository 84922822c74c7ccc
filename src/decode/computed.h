/*
 * What the reader's stages (reader/stages.h) work out for one row from the rows before it. Each
 * stage has its own members, which mean nothing unless the reader has that stage. Any thread may
 * read them: they are copies, or point to what no longer changes.
 */
#ifndef DECODE_COMPUTED_H
#define DECODE_COMPUTED_H

#include <tsdl/threads.h>

/* Why a row is not selected. */
enum omission {
	OMITTED_BY_NAME = 1 << 0,
	OMITTED_BY_TIME = 1 << 1, /* or it is in another partition */
	OMITTED_BY_FILTER = 1 << 2,
};

struct computed {
	unsigned omissions; /* 0 for a selected row */

	/* STAGE_THREADS: $tid, $pid, $cpu and $comm. */
	tsdl_thread thread;
	/* The same for later stages only; see analysis/threads.h. */
	struct place *place;
	struct cpu *cpu;
	const struct thread_news *news; /* or NULL */

	/* STAGE_SYMBOLS; see annotation.h. NULL without it, and maybe for an omitted row. */
	const struct row_symbols *symbols;
};

#endif

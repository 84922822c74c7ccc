/* The sections of a CPEL file. */
#ifndef SOURCE_CPEL_H
#define SOURCE_CPEL_H

#include "source/cpel_format.h"
#include "source/log_input.h"

enum {
	CPEL_EVENT_SIZE = 20,
	CPEL_TRACK_AT = 8,
	CPEL_CODE_AT = 12,
	CPEL_DATUM_AT = 16
};

struct cpel_events {
	uint64_t offset; /* of the first entry */
	uint64_t count;  /* of the whole entries that are there */
	uint32_t rate;
	const struct cpel_strings *strings;
};

struct cpel_file {
	struct log_input *input;
	struct arena *arena; /* of the tables and definitions, which the model's strings need */
	bool is_big_endian;
	uint32_t date;
	struct cpel_definitions codes, tracks, symbols;
	GArray *event_sections;
	tsdl_diagnostic *truncation;
};

enum event_log_kind cpel_sniff(struct log_input *input);
/* Fills all but `input` and `arena`. False if not even the header can be read. */
bool cpel_read_sections(struct cpel_file *file);
struct event_log cpel_open(struct log_input *input);

static inline uint32_t cpel_word(const uint8_t *bytes, bool is_big_endian)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof word);
	return is_big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

#endif

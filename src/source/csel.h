/* CSEL files, whose layout is written in TSDL. */
#ifndef SOURCE_CSEL_H
#define SOURCE_CSEL_H

#include "source/log_input.h"

#define CSEL_SIGNATURE "MFMN"

struct event_log csel_open(struct log_input *input);
/* Decodes the entries, and reports damage and departures from their expected order. */
void csel_check_entries(struct log_input *input, tsdl_metadata *metadata);

#endif

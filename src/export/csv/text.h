/* Text as a cell of RFC 4180, which no spreadsheet takes for a formula. */
#ifndef EXPORT_CSV_TEXT_H
#define EXPORT_CSV_TEXT_H

#include "export/buffer.h"

/* Repairs ill-formed UTF-8. Empty text is "", which sets it apart from an absent value. */
void put_csv_text(struct buffer *out, const char *text, size_t length, bool is_verbatim);

#endif

/*
 * Exporters that write a line for each of the reader's remaining events. They use the threads that
 * tsdl_reader_set_jobs() allows, and write the same bytes however many those are.
 *
 * They read on past damage: false with a TSDL_ERROR_DATA, TSDL_ERROR_METADATA or TSDL_ERROR_READ
 * means that all readable events were written.
 */
#ifndef TSDL_EXPORT_H
#define TSDL_EXPORT_H

#include <tsdl/base.h>

TSDL_BEGIN_DECLS

typedef enum tsdl_time_style {
	TSDL_TIME_OF_DAY,
	TSDL_TIME_DATE,
	TSDL_TIME_SECONDS,
	TSDL_TIME_CYCLES,
} tsdl_time_style;

/* Which names are shown, as with babeltrace2's --names. 0 means PAYLOAD and CONTEXT. */
enum {
	TSDL_TEXT_NAMES_NONE = 1 << 0,
	TSDL_TEXT_NAMES_PAYLOAD = 1 << 1,
	TSDL_TEXT_NAMES_CONTEXT = 1 << 2,
	TSDL_TEXT_NAMES_SCOPE = 1 << 3,
	TSDL_TEXT_NAMES_HEADER = 1 << 4,
};

/* What precedes an event's name, as with its --fields. 0 means HOSTNAME, PROCNAME and VPID. */
enum {
	TSDL_TEXT_FIELDS_NONE = 1 << 0,
	TSDL_TEXT_FIELDS_TRACE = 1 << 1,
	TSDL_TEXT_FIELDS_HOSTNAME = 1 << 2,
	TSDL_TEXT_FIELDS_DOMAIN = 1 << 3,
	TSDL_TEXT_FIELDS_PROCNAME = 1 << 4,
	TSDL_TEXT_FIELDS_VPID = 1 << 5,
	TSDL_TEXT_FIELDS_LOG_LEVEL = 1 << 6,
	TSDL_TEXT_FIELDS_EMF_URI = 1 << 7,
};

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_text_options {
	size_t size;
	tsdl_time_style time_style;
	unsigned names;
	unsigned fields;
	bool utc; /* instead of local time */
	bool no_delta;
	bool color;
	bool for_terminal; /* also escape bytes that are not UTF-8 */
} tsdl_text_options;

/* babeltrace2's text. `options` may be NULL. */
TSDL_API bool tsdl_export_text(tsdl_reader *reader, const tsdl_text_options *options,
			       const tsdl_sink *sink, tsdl_error **error);
TSDL_API bool tsdl_export_jsonl(tsdl_reader *reader, const tsdl_sink *sink, tsdl_error **error);

TSDL_END_DECLS

#endif

/*
 * LTTng live. A reader follows a session if it gets net://RELAY[:PORT]/host/HOST/SESSION as a path
 * and `allow_network` in its options. The protocol has neither authentication nor encryption.
 */
#ifndef TSDL_LIVE_H
#define TSDL_LIVE_H

#include <tsdl/reader.h>

TSDL_BEGIN_DECLS

typedef enum tsdl_url_kind {
	TSDL_URL_NONE,    /* it does not start with net://, net4:// or net6:// */
	TSDL_URL_INVALID, /* opening it tells why */
	TSDL_URL_RELAY,   /* net://RELAY[:PORT] */
	TSDL_URL_SESSION,
} tsdl_url_kind;

/* Goes by the text alone. */
TSDL_API tsdl_url_kind tsdl_url_get_kind(const char *path);

/* All its domains together. The names are the relay's bytes. Later releases may add members. */
typedef struct tsdl_session {
	const char *url, *host, *name;
	uint64_t streams;
	uint32_t viewers;
	uint32_t timer_us;  /* how often the tracer hands over what it has */
	uint32_t ctf_major; /* 1 or 2 */
} tsdl_session;

/*
 * The live sessions of the relay that `url` names, by their URLs and with NULL after the last; NULL
 * on failure. Of the options it heeds `allow_network` and `relay_timeout_ms`.
 */
TSDL_API tsdl_session **tsdl_sessions_list(const char *url, const tsdl_reader_options *options,
					   tsdl_error **error);
TSDL_API void tsdl_sessions_free(tsdl_session **sessions);

/*
 * Lets a reader of one live session free the metadata, classes and streams of each trace that has
 * ended, such as a process's. Pointers to them then last only until the next step. The indexes of
 * such classes are not used again, while the remaining streams are numbered anew. It suits loops of
 * steps, events or batches, counting, text and JSON Lines, but no other export or summary. A reader
 * that computes threads, slices or symbols forgets nothing.
 */
TSDL_API void tsdl_reader_forget_ended_traces(tsdl_reader *reader);

TSDL_END_DECLS

#endif

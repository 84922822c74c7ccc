/* What all levels of the API share: opaque handles, source spans, sinks and the version. */
#ifndef TSDL_BASE_H
#define TSDL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TSDL_BEGIN_DECLS extern "C" {
#define TSDL_END_DECLS }
#else
#define TSDL_BEGIN_DECLS
#define TSDL_END_DECLS
#endif

/* The version of these headers; tsdl_version() has that of the library in use. */
#define TSDL_VERSION_MAJOR 1
#define TSDL_VERSION_MINOR 1

#ifdef __has_attribute
#if __has_attribute(noplt)
#define TSDL_API __attribute__((visibility("default"), noplt))
#endif
#endif
#ifndef TSDL_API
#define TSDL_API __attribute__((visibility("default")))
#endif

TSDL_BEGIN_DECLS

typedef struct tsdl_attribute tsdl_attribute;
typedef struct tsdl_callsite tsdl_callsite;
typedef struct tsdl_clock tsdl_clock;
typedef struct tsdl_decoder tsdl_decoder;
typedef struct tsdl_diagnostic tsdl_diagnostic;
typedef struct tsdl_diagnostics tsdl_diagnostics;
typedef struct tsdl_error tsdl_error;
typedef struct tsdl_event tsdl_event;
typedef struct tsdl_event_class tsdl_event_class;
typedef struct tsdl_mapping tsdl_mapping;
typedef struct tsdl_member tsdl_member;
typedef struct tsdl_metadata tsdl_metadata;
typedef struct tsdl_packet tsdl_packet;
typedef struct tsdl_path tsdl_path;
typedef struct tsdl_reader tsdl_reader;
typedef struct tsdl_reference tsdl_reference;
typedef struct tsdl_stream tsdl_stream;
typedef struct tsdl_stream_class tsdl_stream_class;
typedef struct tsdl_trace tsdl_trace;
typedef struct tsdl_type tsdl_type;

/* The bytes [begin, end) of a metadata text. Both are 0 for an object that no text declares. */
typedef struct tsdl_span {
	uint32_t begin;
	uint32_t end;
} tsdl_span;

/*
 * Where output goes. `write` takes all `size` bytes and returns 0, or returns an errno value,
 * which ends the job with a TSDL_ERROR_WRITE. With several jobs it is called on any thread, but
 * never on two at once.
 */
typedef struct tsdl_sink {
	int (*write)(void *data, const void *bytes, size_t size);
	void *data;
} tsdl_sink;

/*
 * Decrypts the content of a packet, since CTF names AES but neither a mode nor a key. `decrypt`
 * replaces the `*size` bytes at `bytes`, may lower `*size`, and returns false on failure. `header`
 * holds the bytes of the packet that precede them. Several threads may call it at once. The
 * structure is copied; `data` must outlive its user.
 */
typedef struct tsdl_decryptor {
	bool (*decrypt)(void *data, const uint8_t *header, size_t header_size, uint8_t *bytes,
			size_t *size);
	void *data;
} tsdl_decryptor;

/* The version of the library in use, as "MAJOR.MINOR.PATCH". */
TSDL_API const char *tsdl_version(void);

TSDL_END_DECLS

#endif

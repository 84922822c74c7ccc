/*
 * The metadata level: compile TSDL or CTF 2 metadata, plain or in packets. The format is detected.
 * Compiled metadata never changes, so threads may share it.
 */
#ifndef TSDL_METADATA_H
#define TSDL_METADATA_H

#include <tsdl/attribute.h>
#include <tsdl/classes.h>
#include <tsdl/diagnostic.h>
#include <tsdl/type.h>

TSDL_BEGIN_DECLS

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_metadata_options {
	size_t size;
	/* Needed only for encrypted metadata packets. */
	const tsdl_decryptor *decryptor;
	/* Return metadata with errors too, for its text and its diagnostics. */
	bool keep_invalid;
} tsdl_metadata_options;

/*
 * Compiles a file, a trace directory's `metadata`, or "-" (standard input). `options` may be NULL.
 * On NULL, tsdl_error_diagnostics() lists every mistake.
 */
TSDL_API tsdl_metadata *tsdl_metadata_open(const char *path, const tsdl_metadata_options *options,
					   tsdl_error **error);
/* The same for bytes in memory, which are copied. `name` stands for them in messages. */
TSDL_API tsdl_metadata *tsdl_metadata_parse(const void *bytes, size_t size, const char *name,
					    const tsdl_metadata_options *options,
					    tsdl_error **error);
/* Takes a reference of your own, also to metadata that a reader lends. */
TSDL_API tsdl_metadata *tsdl_metadata_ref(const tsdl_metadata *metadata);
/* Accepts NULL. Types, classes and strings live as long as their metadata. */
TSDL_API void tsdl_metadata_unref(tsdl_metadata *metadata);

/* Whether streams can be decoded with it, which a breach with one clear meaning allows. */
TSDL_API bool tsdl_metadata_is_usable(const tsdl_metadata *metadata);
/*
 * What the reader makes of metadata that `keep_invalid` returned: a new reference to usable
 * metadata, or NULL if no event could be read. Mistakes that leave the layout clear are mended,
 * the classes that others touch are left out, and its diagnostics say so in warnings.
 */
TSDL_API tsdl_metadata *tsdl_metadata_salvage(const tsdl_metadata *invalid);
/* What the compiler found, in the order of the text. The list belongs to the metadata. */
TSDL_API const tsdl_diagnostics *tsdl_metadata_diagnostics(const tsdl_metadata *metadata);

TSDL_API tsdl_format tsdl_metadata_format(const tsdl_metadata *metadata);
/* "CTF 1.8", "CTF 2", "CTF 2 proposal", "CPEL" or "CSEL". */
TSDL_API const char *tsdl_format_name(tsdl_format format);
TSDL_API bool tsdl_metadata_is_packetized(const tsdl_metadata *metadata);
/* The path or name that stands for it in messages. */
TSDL_API const char *tsdl_metadata_file(const tsdl_metadata *metadata);
/* The text as stored, out of its packets, and followed by a NUL. `length` may be NULL. */
TSDL_API const char *tsdl_metadata_text(const tsdl_metadata *metadata, size_t *length);
/* The place of a byte of that text, such as a span's `begin`, counted as diagnostics count it. */
TSDL_API void tsdl_metadata_locate(const tsdl_metadata *metadata, uint32_t offset, uint32_t *line,
				   uint32_t *column);

/* The trace's class. What the metadata does not state is NULL, 0 or false. */
TSDL_API uint64_t tsdl_metadata_major(const tsdl_metadata *metadata);
TSDL_API uint64_t tsdl_metadata_minor(const tsdl_metadata *metadata);
/* What TSDL's `native` stands for. */
TSDL_API tsdl_byte_order tsdl_metadata_byte_order(const tsdl_metadata *metadata);
/* 16 bytes. */
TSDL_API const uint8_t *tsdl_metadata_uuid(const tsdl_metadata *metadata);
TSDL_API const char *tsdl_metadata_trace_name(const tsdl_metadata *metadata);
TSDL_API const char *tsdl_metadata_trace_namespace(const tsdl_metadata *metadata);
TSDL_API const char *tsdl_metadata_trace_uid(const tsdl_metadata *metadata);
TSDL_API tsdl_span tsdl_metadata_trace_span(const tsdl_metadata *metadata);
TSDL_API const tsdl_attribute *tsdl_metadata_trace_attributes(const tsdl_metadata *metadata);
TSDL_API const tsdl_attribute *tsdl_metadata_preamble_attributes(const tsdl_metadata *metadata);
TSDL_API const tsdl_type *tsdl_metadata_packet_header(const tsdl_metadata *metadata);
/* An object of integers and strings. */
TSDL_API const tsdl_attribute *tsdl_metadata_environment(const tsdl_metadata *metadata);

/* Lists, in the order of the text. Beyond the count, the result is NULL. */
TSDL_API size_t tsdl_metadata_clock_count(const tsdl_metadata *metadata);
TSDL_API const tsdl_clock *tsdl_metadata_clock(const tsdl_metadata *metadata, size_t index);
TSDL_API size_t tsdl_metadata_stream_class_count(const tsdl_metadata *metadata);
TSDL_API const tsdl_stream_class *tsdl_metadata_stream_class(const tsdl_metadata *metadata,
							     size_t index);
TSDL_API size_t tsdl_metadata_event_class_count(const tsdl_metadata *metadata);
TSDL_API const tsdl_event_class *tsdl_metadata_event_class(const tsdl_metadata *metadata,
							   size_t index);
TSDL_API size_t tsdl_metadata_callsite_count(const tsdl_metadata *metadata);
TSDL_API const tsdl_callsite *tsdl_metadata_callsite(const tsdl_metadata *metadata, size_t index);
/* Look-ups give NULL if there is no match. Where names repeat, the first one matches. */
TSDL_API const tsdl_clock *tsdl_metadata_find_clock(const tsdl_metadata *metadata, const char *id);
TSDL_API const tsdl_event_class *
tsdl_metadata_find_event_class_by_name(const tsdl_metadata *metadata, const char *name);
TSDL_API const tsdl_stream_class *tsdl_metadata_find_stream_class(const tsdl_metadata *metadata,
								  uint64_t id);
TSDL_API const tsdl_event_class *tsdl_metadata_find_event_class(const tsdl_metadata *metadata,
								uint64_t stream_class_id,
								uint64_t id);

/*
 * The names given to types: aliases, and named structures, variants and enumerations. A reference
 * that leaves such a type is resolved only where the type is used.
 */
TSDL_API size_t tsdl_metadata_declaration_count(const tsdl_metadata *metadata);
TSDL_API const char *tsdl_metadata_declaration_name(const tsdl_metadata *metadata, size_t index);
TSDL_API const tsdl_type *tsdl_metadata_declaration_type(const tsdl_metadata *metadata,
							 size_t index);
TSDL_API tsdl_span tsdl_metadata_declaration_span(const tsdl_metadata *metadata, size_t index);

typedef enum tsdl_metadata_form {
	TSDL_METADATA_STORED, /* the text as it is stored, out of its packets */
	TSDL_METADATA_TSDL,   /* canonical TSDL */
	TSDL_METADATA_CTF2,
	TSDL_METADATA_LAYOUT, /* offsets, sizes and padding, for people to read */
} tsdl_metadata_form;

/*
 * Writes the metadata to `sink`. With converted metadata, the same streams decode to the same
 * events. If the target cannot express something, nothing is written, and the error's diagnostics
 * say what and where. Only the stored form accepts metadata that is not usable.
 */
TSDL_API bool tsdl_metadata_write(const tsdl_metadata *metadata, tsdl_metadata_form form,
				  const tsdl_sink *sink, tsdl_error **error);
/*
 * The descriptions that a form has no place for and leaves out, such as attributes and namespaces
 * in TSDL: a warning for each kind. Never NULL. Free the list with tsdl_diagnostics_free().
 */
TSDL_API tsdl_diagnostics *tsdl_metadata_omissions(const tsdl_metadata *metadata,
						   tsdl_metadata_form form);

TSDL_END_DECLS

#endif

/*
 * The values of an event or a packet. A field is a cursor: copy it freely and never free it. It
 * and the bytes that it points to live as long as its event or packet.
 *
 *     tsdl_field payload = tsdl_event_scope(event, TSDL_SCOPE_PAYLOAD);
 *     for (tsdl_field f = tsdl_field_child(&payload, 0); f.type; tsdl_field_next(&payload, &f))
 *             if (f.kind == TSDL_KIND_UNSIGNED)
 *                     printf("%s = %" PRIu64 "\n", f.name, tsdl_field_uint(&f));
 *
 * No accessor fails. On an absent field it returns 0, "" or an absent field, and so it does on a
 * field of another kind, but that every accessor of numbers takes any number: tsdl_field_int() of a
 * float gives its raw bits, not its value.
 */
#ifndef TSDL_FIELD_H
#define TSDL_FIELD_H

#include <tsdl/enums.h>

TSDL_BEGIN_DECLS

typedef struct tsdl_field {
	const tsdl_type *type; /* NULL if the field is absent */
	const char *name;      /* as displayed; NULL for a root, an element or an unnamed option */
	uint64_t index;        /* which member, element or option of its parent it is */
	uint64_t position;     /* in bits from the start of the packet */
	tsdl_kind kind;
	uint32_t private_frame;
	const void *private_node;
	const void *private_view;
} tsdl_field;

/* How many children it has: members, elements, 1 for a variant, 0 or 1 for an optional. */
TSDL_API uint64_t tsdl_field_length(const tsdl_field *field);
/*
 * A child by rank; that of a variant or an optional is at 0. This takes constant time, except in
 * arrays whose elements vary in size: walk those with tsdl_field_next().
 */
TSDL_API tsdl_field tsdl_field_child(const tsdl_field *parent, uint64_t index);
/* Moves `child` to its next sibling. After the last one it is absent, and the result is false. */
TSDL_API bool tsdl_field_next(const tsdl_field *parent, tsdl_field *child);
/* A member, or the selected option, by its displayed name. */
TSDL_API tsdl_field tsdl_field_member(const tsdl_field *parent, const char *name);

/* An integer, boolean, bit array or bit map; the low 64 bits of a wider one; a float's raw bits. */
TSDL_API uint64_t tsdl_field_uint(const tsdl_field *field);
TSDL_API int64_t tsdl_field_int(const tsdl_field *field);
TSDL_API bool tsdl_field_bool(const tsdl_field *field);
/* A float of any format, or an integer, rounded to the nearest double. */
TSDL_API double tsdl_field_double(const tsdl_field *field);
/*
 * All the bits of a number of any width, in `count` words, the least significant first, and
 * sign-extended if it is signed. Returns the number of words that the value needs.
 */
TSDL_API size_t tsdl_field_words(const tsdl_field *field, uint64_t *words, size_t count);
/*
 * Reads up to `count` elements of an array of numbers at once, from the one at `first`, each as
 * tsdl_field_uint() would. Returns how many it has stored.
 */
TSDL_API size_t tsdl_field_elements(const tsdl_field *array, uint64_t first, uint64_t *values,
				    size_t count);
/* A number of any width in decimal, as JSON Lines has it. Sizes and result are as in snprintf. */
TSDL_API size_t tsdl_field_decimal(const tsdl_field *field, char *buffer, size_t size);

/*
 * Stores up to `count` labels that apply to an enumeration or bit map, in the order of their
 * declaration, and returns how many apply.
 */
TSDL_API size_t tsdl_field_labels(const tsdl_field *field, const char **labels, size_t count);

/*
 * The text of a string, up to its first NUL. It has no terminator, so `length` is required. UTF-8
 * and ASCII point into the packet, unchecked; other encodings are converted to UTF-8.
 */
TSDL_API const char *tsdl_field_string(const tsdl_field *field, size_t *length);
/* The same text with a terminator. It is a copy, which lives as long as the field. */
TSDL_API const char *tsdl_field_c_string(const tsdl_field *field);

/* The number of bits from the field's position to its end. */
TSDL_API uint64_t tsdl_field_size(const tsdl_field *field);
/* The stored bytes that hold any bit of the field, such as the content of a BLOB. */
TSDL_API const uint8_t *tsdl_field_bytes(const tsdl_field *field, size_t *size);

/* A root of an event, or of its packet. It is absent if the metadata declares none. */
TSDL_API tsdl_field tsdl_event_scope(const tsdl_event *event, tsdl_scope scope);
TSDL_API tsdl_field tsdl_packet_scope(const tsdl_packet *packet, tsdl_scope scope);

/* The bytes of a string or a BLOB, without a terminator. */
typedef struct tsdl_text {
	const char *bytes;
	size_t length;
} tsdl_text;

/* A decoded field. Of the union, the member that `kind` names is set. */
typedef struct tsdl_value {
	union {
		uint64_t uint;    /* UNSIGNED, BOOLEAN (0 or 1), BIT_ARRAY, BIT_MAP */
		int64_t sint;     /* SIGNED */
		double real;      /* FLOAT */
		const char *text; /* STRING, BLOB: `length` bytes, without a terminator */
		const tsdl_field
			*field; /* ARRAY, VARIANT, OPTIONAL, UNION and some STRUCTs: a cursor */
	} as;
	size_t length;
	tsdl_kind kind;
	const tsdl_type *type;
	const char *path; /* such as "payload.next_tid" */
} tsdl_value;

/*
 * Decodes the common context, the context and the payload at once, which is the fastest way to read
 * all of an event. Structures are flattened, but for very large ones. Every event of a class gives
 * the same paths in the same order. Numbers are as tsdl_field_uint() and tsdl_field_double() give
 * them. The values live as long as the event, and the paths as long as the reader or decoder. The
 * readable part of a rejected event has none.
 */
TSDL_API const tsdl_value *tsdl_event_values(const tsdl_event *event, size_t *count);

/*
 * A path names a field as JSON Lines does: "payload.next_tid", "common.vtid", "packet.cpu_id",
 * "payload.items[2].name". The scopes are packet_header, packet, header, common, context and
 * payload. A backslash may stand before a dot that is part of a name, and must where "a.b" is also
 * b within a. A path is resolved once for a class and reads that class's events, in constant time
 * outside arrays. Each reader has classes of its own, so a path reads nothing from another reader's
 * events, even of the same trace. It is usable while its class lives. tsdl_path_new() returns NULL
 * if the class has no such field; the error then suggests the nearest one.
 */
TSDL_API tsdl_path *tsdl_path_new(const tsdl_event_class *event_class, const char *path,
				  tsdl_error **error);
/*
 * The same, but the scope may be left out: "next_tid" is the field of the payload, or else of the
 * event's context, the common context or the packet's context.
 */
TSDL_API tsdl_path *tsdl_path_find(const tsdl_event_class *event_class, const char *name,
				   tsdl_error **error);
TSDL_API const tsdl_type *tsdl_path_type(const tsdl_path *path);
/* Absent if the event has another class, selects another option or has fewer elements. */
TSDL_API tsdl_field tsdl_path_read(const tsdl_path *path, const tsdl_event *event);
TSDL_API void tsdl_path_free(tsdl_path *path);
/* These resolve and read in one call. They remember what they resolved, and cost a look-up more. */
TSDL_API tsdl_field tsdl_event_field(const tsdl_event *event, const char *path);
TSDL_API tsdl_field tsdl_event_find(const tsdl_event *event, const char *name);

/* The name of a scope in paths. */
TSDL_API const char *tsdl_scope_name(tsdl_scope scope);

TSDL_END_DECLS

#endif

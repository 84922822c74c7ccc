/*
 * An annotation names the address in a field. It lies in no layout, but is shown as a structure of
 * three strings after the last member of the field's scope: `debug_info` for LTTng's `ip`, and for
 * any other field its name with "_symbol". STAGE_SYMBOLS gives each row the values.
 */
#ifndef DECODE_ANNOTATION_H
#define DECODE_ANNOTATION_H

#include <tsdl/symbols.h>

#include "decode/computed.h"
#include "layout/path.h"

enum symbol_part {
	SYMBOL_BIN,
	SYMBOL_FUNC,
	SYMBOL_SRC,
	SYMBOL_PARTS
};

enum {
	MOST_ANNOTATIONS = 256, /* of one class */
	LONGEST_PLAIN_TEXT = 128,
};

extern const char *const symbol_part_names[SYMBOL_PARTS];

struct annotation {
	tsdl_scope scope;
	const char *name;
	const char *full_name;   /* with its scope */
	const tsdl_path *source; /* an integer, or an array of them: a call stack */
	bool is_debug_info;
};

/* Those of a class, in the order of their scopes. */
struct annotations {
	size_t count;
	const struct annotation *items;
};

/* The value of an annotation. It lasts as long as the reader. Its texts have READ_PADDING. */
struct symbol {
	tsdl_symbol texts;
	size_t lengths[SYMBOL_PARTS];
	const char *function; /* without the offset; or NULL */
	bool is_plain;        /* no format escapes any of its texts, and each is short */
};

/* A value for each annotation of a row's class. */
struct row_symbols {
	const struct annotations *annotations;
	const struct symbol *values[];
};

/* Knows the annotations of each class. Any thread may ask it. `globs` ends with NULL. */
struct annotator *annotator_new(bool names_payloads, const char *const *globs);
void annotator_free(struct annotator *annotator);
/* Without an annotator there are none. They last as long as it does. */
const struct annotations *annotations_of(struct annotator *annotator,
					 const tsdl_event_class *event_class);
/* Whether the glob with this index has matched in any class that was asked for. */
bool annotator_has_matched(struct annotator *annotator, size_t glob);

/* One string of one annotation. */
struct symbol_place {
	uint32_t index;
	enum symbol_part part;
};

/* By a path such as "debug_info.func", with or without its scope. False if there is none. */
bool annotations_find_part(const struct annotations *annotations, const char *path,
			   struct symbol_place *place);
/* For a path that was not found: advice that begins "; " if it looks like one of these; or NULL. */
const char *annotation_hint(const char *path);

static inline tsdl_text symbol_text(const struct symbol *symbol, enum symbol_part part)
{
	const tsdl_symbol *texts = &symbol->texts;

	return (tsdl_text){ part == SYMBOL_BIN    ? texts->bin
			    : part == SYMBOL_FUNC ? texts->func
						  : texts->src,
			    symbol->lengths[part] };
}

/* For a row that has symbols. */
static inline tsdl_text computed_symbol_text(const struct computed *computed,
					     struct symbol_place place)
{
	return symbol_text(computed->symbols->values[place.index], place.part);
}

/*
 * The function whose address is in the member of a scope that has this index; or NULL. The name
 * keeps its address as long as the reader.
 */
const char *computed_function_name(const struct computed *computed, tsdl_scope scope,
				   uint32_t member);

#endif

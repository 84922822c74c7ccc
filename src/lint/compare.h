/* What the parts of tsdl_metadata_compare() share, and tsdl_metadata_hash() with them. */
#ifndef LINT_COMPARE_H
#define LINT_COMPARE_H

#include <inttypes.h>

#include "lint/phase.h"
#include "model/trail.h"

/* One of the two schemas, and where the comparison stands in it. */
struct side {
	const tsdl_metadata *metadata;
	const tsdl_stream_class *stream_class;
	struct trail trail;
};

struct comparison {
	struct side old, new;
	tsdl_diagnostics *changes;
	size_t break_count; /* also of those that were reported before */

	GString *owner;      /* " of event 'boot'", or empty */
	GString *path;       /* "payload.items[].size" */
	bool has_full_times; /* each old event header sets all the bits of the clock */

	GHashTable *phases, *compared, *reported; /* see memo_new() */
	GHashTable *full_setters;
	GPtrArray *targets;
	/* References that had to be followed, so that their types may differ at the next use. */
	uint64_t followed_count;
	uint64_t steps_left; /* for comparing such types again */
};

/* Where something is declared in each schema. One of them may be NOWHERE. */
struct places {
	tsdl_span old, new;
};

#define NOWHERE ((tsdl_span){ 0, 0 })

/* The first words of two declarations. */
struct places heads_of(const struct comparison *comparison, tsdl_span old, tsdl_span new);
/* Reports each check once for the same places, however often a type is used. */
void report_change(struct comparison *comparison, enum check check, struct places places,
		   const char *format, ...) G_GNUC_PRINTF(4, 5);
/* The same with the current field as the subject of the message. */
#define report_field(comparison, check, places, format, ...)                                       \
	report_change(comparison, CHECK_##check, places, "%s%s " format, (comparison)->path->str,  \
		      (comparison)->owner->str, __VA_ARGS__)

/* Either clock may be NULL. */
void compare_clocks(struct comparison *comparison, const tsdl_clock *old, const tsdl_clock *new);
/* Compares the roots of both trails' scope, and returns where the old one ends. */
struct phase compare_roots(struct comparison *comparison, struct places owners,
			   struct phase before);
/* Reports how two types differ in themselves, and returns whether their children can be paired. */
bool compare_shapes(struct comparison *comparison, const tsdl_type *old, const tsdl_type *new,
		    struct places places, struct phase start);
void compare_labels(struct comparison *comparison, const tsdl_type *old, const tsdl_type *new);

/* The keys of some labels' values, as sorted ranges that neither overlap nor touch. */
GArray *keys_of(const tsdl_mapping *mappings, size_t count, bool is_signed);

/* One offset can be split between seconds and cycles in many ways. This has the fewest cycles. */
struct clock_offset {
	uint64_t seconds, cycles;
};

struct clock_offset offset_of(const tsdl_clock *clock);

/* A table from each stream class to an array of its event classes. */
GHashTable *groups_new(void);
void group_events(GHashTable *groups, const tsdl_metadata *metadata);

/* A value of a range's key in decimal. */
#define VALUE_TEXT_SIZE 24
const char *key_text(uint64_t key, bool is_signed, char text[VALUE_TEXT_SIZE]);

#endif

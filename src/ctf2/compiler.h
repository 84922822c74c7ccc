/*
 * What the parts of the CTF 2 compiler share. A field class with a mistake becomes `broken`, about
 * which nothing more is said. JSON lives in `scratch`, so whatever the model keeps is copied.
 */
#ifndef CTF2_COMPILER_H
#define CTF2_COMPILER_H

#include <inttypes.h>
#include <string.h>
#include <tsdl/attribute.h>
#include <tsdl/type.h>

#include "base/arithmetic.h"
#include "ctf2/json.h"
#include "ctf2/vocabulary.h"
#include "model/trail.h"
#include "model/uuid.h"
#include "strings/guess.h"

struct ctf2 {
	tsdl_metadata *metadata;
	struct arena *arena; /* the metadata's */
	struct arena scratch;
	const struct dialect *dialect;
	bool is_proposal;
	const tsdl_type *broken;
	GHashTable *aliases; /* name -> declaration */
	GHashTable *clocks;  /* id -> clock */
	GHashTable *visits;  /* type -> what checking its uses has shown */
	GHashTable *bound;   /* in the proposal: type -> its copy that is right for every use */
	GPtrArray *targets;  /* of the latest location that was followed */
	size_t fragment_count;
	bool has_trace_class;
	bool has_byte_order;    /* in the proposal: a default one */
	bool has_lost_fragment; /* which may have declared the names that later ones use */
	uint64_t step_count;    /* counts the steps of the walks over roots */
	uint64_t work_left;
	bool is_exhausted;
	size_t unreported_faults; /* uses of a mistake that is reported only once */
};

#define report(ctf2, check, span, ...)                                                             \
	model_report((ctf2)->metadata, CHECK_##check, span, __VA_ARGS__)
#define add_note(ctf2, diagnostic, span, ...)                                                      \
	diagnostic_add_note(diagnostic, &(ctf2)->metadata->source, span, __VA_ARGS__)

static inline tsdl_span first_character(tsdl_span span)
{
	return (tsdl_span){ span.begin, span.begin + 1 };
}

static inline bool is_display_base(uint64_t base)
{
	return base == 2 || base == 8 || base == 10 || base == 16;
}

/* compiler.c */
/* Draws on the budget for work that the size of the text does not bound. */
bool ctf2_spend(struct ctf2 *ctf2, uint64_t amount, tsdl_span span);
const tsdl_type *seal_field_class(struct ctf2 *ctf2, tsdl_type *type);

/* faults.c: see model/salvage.h. */
struct model_counts {
	size_t faults;
	guint events, streams, clocks, aliases;
};

struct model_counts take_tally(const struct ctf2 *ctf2);
/* Confines the errors since `before` to what was added since. `json` is NULL if it was lost. */
void confine_fragment(struct ctf2 *ctf2, const struct model_counts *before, const json_value *json);

/* object.c: reads an object's properties, and then reports those that nothing asked for. */
enum presence {
	OPTIONAL,
	REQUIRED
};

enum {
	MOST_PROPERTIES = 16
};

struct object {
	struct ctf2 *ctf2;
	const json_value *json;
	const char *what; /* for messages: "structure", "member" */
	size_t asked_count;
	struct {
		const char *name;
		enum presence need;
		const json_value *value;
	} asked[MOST_PROPERTIES];
};

bool object_open(struct object *object, struct ctf2 *ctf2, const json_value *json,
		 const char *what);
void object_close(struct object *object);
/* Each of these returns NULL or false, and leaves `out` alone, if it is absent or wrong. */
const json_value *object_any(struct object *object, const char *name, enum presence need);
const json_value *object_get(struct object *object, const char *name, enum presence need,
			     tsdl_attribute_kind kind);
const char *object_string(struct object *object, const char *name, enum presence need);
bool object_flag(struct object *object, const char *name);
bool object_unsigned(struct object *object, const char *name, enum presence need, uint64_t *out);
bool object_signed(struct object *object, const char *name, int64_t *out);
bool object_term(struct object *object, const char *name, enum presence need,
		 const struct term *terms, unsigned *out);
/* The property that says what the object is. If it fails, the object is not to be closed. */
bool object_class(struct object *object, const char *name, const struct term *terms, unsigned *out);
uint64_t object_alignment(struct object *object, const char *name);
/* Also refuses extensions. */
const tsdl_attribute *object_attributes(struct object *object);
/* Where a property's value stands, or else where the object starts. */
tsdl_span object_span(const struct object *object, const char *name);
/* `out` becomes an UNSIGNED or SIGNED value. */
bool value_exact(struct ctf2 *ctf2, const json_value *value, const char *what, json_value *out);

/* values.c: each reports a value that is wrong. `what` names it, unless it is a property. */
void value_refuse(struct ctf2 *ctf2, const json_value *value, const char *what, const char *wanted);
bool value_is(struct ctf2 *ctf2, const json_value *value, const char *what,
	      tsdl_attribute_kind kind);
bool value_term(struct ctf2 *ctf2, const json_value *value, const char *what,
		const struct term *terms, unsigned *out);
/* Whether it is a word of a release candidate, which is then reported. */
bool report_draft_word(struct ctf2 *ctf2, const char *word, tsdl_span span);
/* Reports a name that is in `names` (name -> span), or else adds it. */
bool is_new_name(struct ctf2 *ctf2, GHashTable *names, const char *name, const tsdl_span *span,
		 const char *what);

/* Returns false once there are so many mistakes that guessing is a waste of time. */
bool guess_try(const struct ctf2 *ctf2, struct guess *guess, const char *candidate);
/* Adds "did you mean", and a fix for a span that is a JSON string. */
void guess_offer(const struct guess *guess, tsdl_diagnostic *diagnostic);
void guess_among_keys(const struct ctf2 *ctf2, GHashTable *table, const char *written,
		      tsdl_diagnostic *diagnostic);

/* ranges.c */
void compile_mappings(struct ctf2 *ctf2, const json_value *labels, tsdl_type *type);
/* Ranges of an option or optional. They decide whether `choice` has signed ranges. */
const tsdl_range *compile_selector_ranges(struct ctf2 *ctf2, const json_value *set,
					  tsdl_type *choice, size_t *count);
void check_options_apart(struct ctf2 *ctf2, const tsdl_type *variant);

/* field_classes.c. A dialect is how CTF 2, or its proposal, spells a type. */
struct dialect {
	const char *class_property;  /* names the kind of a type: one of `classes` */
	const char *member_property; /* holds the type of a member */
	const struct term *classes;
	void (*compile_properties)(struct object *object, tsdl_type *type);
};

extern const struct dialect ctf2_dialect;

/* types.c. `json` may be NULL, if that has been reported. */
const tsdl_type *compile_field_class(struct ctf2 *ctf2, const json_value *json);
void compile_members(struct ctf2 *ctf2, const json_value *list, tsdl_type *type);
void compile_bits(struct object *object, const char *name, tsdl_type *type);

/* locations.c. Every reference of this front end is the first member of a location. */
struct location {
	tsdl_reference reference;
	struct location *detour; /* a path that a null undoes, and that must lead to a structure */
	bool is_checked, is_reported;
	bool has_huge_bound; /* a range of the selector goes beyond 2^63 - 1 */
};

static inline struct location *location_of(const tsdl_reference *reference)
{
	return (struct location *)reference;
}

const tsdl_reference *compile_location(struct ctf2 *ctf2, const json_value *json);
struct location *new_location(struct ctf2 *ctf2, const tsdl_reference *reference,
			      const struct term *origins);
/* Fills `ctf2->targets`. Reports a location that leads nowhere, once. */
struct route follow_location(struct ctf2 *ctf2, const struct trail *trail,
			     struct location *location);

/* uses.c: checks the locations and roles in a root. Classes that it does not need may be NULL. */
void check_root(struct ctf2 *ctf2, const tsdl_stream_class *stream_class,
		const tsdl_event_class *event_class, tsdl_scope scope);

/* fragments.c: the fragments of CTF 2, and what the proposal's have in common with them. */
void compile_fragment(struct ctf2 *ctf2, const json_value *json);
void compile_alias(struct object *object, const char *property);
void compile_frequency(struct object *object, const char *property, tsdl_clock *clock);
/* Each reports what keeps it from doing its job. */
bool begin_trace_class(struct object *object);
void add_clock_class(struct object *object, tsdl_clock *clock);
void add_stream_class(struct object *object, tsdl_stream_class *stream_class);
void add_event_class(struct object *object, tsdl_event_class *event_class);
const tsdl_clock *find_clock_class(struct object *object, const char *property, enum presence need);
const tsdl_stream_class *find_parent_class(struct object *object, const char *property);

/* conventions.c: what attributes of well-known namespaces mean. */
void read_event_attributes(tsdl_event_class *event_class);
void read_callsites(tsdl_metadata *metadata);

/* proposal*.c */
extern const struct term proposal_scopes[];
extern const struct dialect proposal_dialect;

void compile_proposal(struct ctf2 *ctf2, const json_value *fragments);
const tsdl_reference *compile_proposal_path(struct ctf2 *ctf2, const json_value *json);
/* The root of the trail's scope, with every path in it searched for and every choice given its
 * values. */
const tsdl_type *bind_proposal_root(struct ctf2 *ctf2, struct trail *trail);
/* Applies a fragment's tags to the roots from `first` to `last`. Returns the clock of events. */
const tsdl_clock *apply_proposal_tags(struct object *fragment, const tsdl_type **roots,
				      tsdl_scope first, tsdl_scope last);

#endif

#include "model/mending.h"

#include <inttypes.h>
#include <string.h>

/* A real offset is at most the age of the Unix epoch, which stays below this until 2106. */
#define MOST_OFFSET_SECONDS (UINT64_C(1) << 32)

struct name_use {
	tsdl_member *first; /* NULL if the name is only displayed, or was made up */
	unsigned count;
};

static struct name_use *take_name(GHashTable *names, const char *name)
{
	struct name_use *use = g_hash_table_lookup(names, name);

	if (!use) {
		use = g_new0(struct name_use, 1);
		g_hash_table_insert(names, (void *)name, use);
	}
	return use;
}

static void rename_member(tsdl_metadata *metadata, GHashTable *names, struct name_use *use,
			  tsdl_member *member)
{
	/* The displayed name is the end of the declared one. */
	size_t hidden = strlen(member->declared_name) - strlen(member->name);
	g_autoptr(GString) name = g_string_new(NULL);

	do
		g_string_printf(name, "%s_%u", member->declared_name, ++use->count + 1);
	while (g_hash_table_contains(names, name->str) ||
	       g_hash_table_contains(names, name->str + hidden));
	diagnostic_add_note(model_report(metadata, CHECK_MENDED_DECLARATION, member->span,
					 "duplicate member '%s' is read as '%s'",
					 member->declared_name, name->str + hidden),
			    &metadata->source, use->first->span, "first declared here");
	use->first->is_repeated = true;
	member->declared_name = arena_strdup(&metadata->arena, name->str);
	member->name = member->declared_name + hidden;
	take_name(names, member->declared_name);
	take_name(names, member->name);
}

void rename_repeated_members(tsdl_metadata *metadata, tsdl_type *type)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);

	for (size_t i = type->member_count; i--;) {
		tsdl_member *member = &type->members[i];

		if (member->name) {
			take_name(names, member->name);
			take_name(names, member->declared_name)->first = member;
		}
	}
	for (size_t i = 0; i < type->member_count; i++) {
		tsdl_member *member = &type->members[i];
		struct name_use *use =
			member->name ? take_name(names, member->declared_name) : NULL;

		if (use && use->first != member)
			rename_member(metadata, names, use, member);
	}
}

static void report_wrapped(tsdl_metadata *metadata, uint64_t written, tsdl_span span)
{
	g_autofree char *meant = g_strdup_printf("-%" PRIu64, 0 - written);

	diagnostic_set_fix(model_report(metadata, CHECK_WRAPPED_OFFSET, span,
					"this offset is read as %s: it looks like a negative "
					"number that was printed as unsigned",
					meant),
			   meant);
}

void unwrap_offset_cycles(tsdl_metadata *metadata, tsdl_clock *clock, tsdl_span span)
{
	uint64_t cycles = clock->offset_cycles, frequency = MAX(clock->frequency, 1);

	if (clock->offset_cycles_is_negative || cycles <= INT64_MAX ||
	    cycles / frequency < MOST_OFFSET_SECONDS ||
	    (0 - cycles) / frequency >= MOST_OFFSET_SECONDS)
		return;
	report_wrapped(metadata, cycles, span);
	clock->offset_cycles = 0 - cycles;
	clock->offset_cycles_is_negative = true;
}

void unwrap_offset_seconds(tsdl_metadata *metadata, tsdl_clock *clock, uint64_t seconds,
			   tsdl_span span)
{
	report_wrapped(metadata, seconds, span);
	clock->offset_seconds = (int64_t)seconds;
}

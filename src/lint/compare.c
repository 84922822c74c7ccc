/* Pairs the classes of two schemas as a reader would, and compares all but their fields. */
#include "lint/compare.h"

#include <string.h>
#include <tsdl/lint.h>

#include "base/error.h"
#include "base/null_handle.h"
#include "metadata/full_times.h"
#include "model/rewriter.h"

/* The event classes are NULL for the scopes that they have no part in. */
static struct phase compare_scope(struct comparison *comparison, const tsdl_event_class *old,
				  const tsdl_event_class *new, tsdl_scope scope,
				  struct places owners, struct phase before)
{
	trail_start(&comparison->old.trail, comparison->old.metadata, comparison->old.stream_class,
		    old, scope);
	trail_start(&comparison->new.trail, comparison->new.metadata, comparison->new.stream_class,
		    new, scope);
	return compare_roots(comparison, owners, before);
}

static const char *name_of(const tsdl_event_class *event_class)
{
	return event_class->identity.name ? event_class->identity.name : "(no name)";
}

static void compare_event(struct comparison *comparison, const tsdl_event_class *old,
			  const tsdl_event_class *new, struct phase phase)
{
	struct places places = heads_of(comparison, old->span, new->span);

	if (old->has_log_level != new->has_log_level || old->log_level != new->log_level)
		report_change(comparison, CHECK_COMPATIBLE_CHANGE, places,
			      "event '%s' has another log level", name_of(old));
	else if (g_strcmp0(old->emf_uri, new->emf_uri) != 0)
		report_change(comparison, CHECK_COMPATIBLE_CHANGE, places,
			      "event '%s' has another EMF URI", name_of(old));
	if (old->identity.name)
		g_string_printf(comparison->owner, " of event '%.200s'", old->identity.name);
	else
		g_string_printf(comparison->owner, " of event %" PRIu64, old->id);
	phase = compare_scope(comparison, old, new, TSDL_SCOPE_EVENT_CONTEXT, places, phase);
	compare_scope(comparison, old, new, TSDL_SCOPE_PAYLOAD, places, phase);
}

/* The event classes of one stream class. */
struct events {
	const tsdl_stream_class *stream_class;
	const GPtrArray *classes;
	bool has_ids; /* in its event header */
};

/* The class that a reader gives to the events of this id. */
static const tsdl_event_class *class_for(const struct events *events, uint64_t id)
{
	const tsdl_metadata *metadata = events->stream_class->metadata;

	if (!events->has_ids && metadata->picks_only_class && events->classes->len == 1)
		return events->classes->pdata[0];
	return model_find_event_class(metadata, events->stream_class->id, id);
}

/* The class that reads the events of `event_class` under the new metadata. */
static const tsdl_event_class *reader_of(const struct events *old, const struct events *new,
					 const tsdl_event_class *event_class)
{
	bool is_implied = !old->has_ids && class_for(old, 0) == event_class;

	return class_for(new, is_implied && !new->has_ids ? 0 : event_class->id);
}

static void report_new_id(struct comparison *comparison, const tsdl_event_class *old,
			  const tsdl_event_class *new, const tsdl_event_class *reader)
{
	g_autofree char *result =
		reader ? g_strdup_printf("its old events would be read as '%.200s'",
					 name_of(reader))
		       : g_strdup("its old events cannot be read");

	if (old->id == new->id)
		report_change(
			comparison, CHECK_CHANGED_ID, heads_of(comparison, old->span, new->span),
			"event '%.200s' is no longer the only one of a stream without ids, so %s",
			name_of(old), result);
	else
		report_change(comparison, CHECK_CHANGED_ID,
			      heads_of(comparison, old->span, new->span),
			      "event '%.200s' has the id %" PRIu64 " instead of %" PRIu64 ", so %s",
			      name_of(old), new->id, old->id, result);
}

enum pairing {
	BY_NAME_AND_ID,
	BY_NAME,
	BY_ID,
};

/* The first new class of each name that has no partner yet. */
static GHashTable *index_free_names(const GPtrArray *classes, GHashTable *taken)
{
	GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned i = classes->len; i--;)
		if (!g_hash_table_contains(taken, classes->pdata[i]))
			g_hash_table_insert(by_name, (void *)name_of(classes->pdata[i]),
					    classes->pdata[i]);
	return by_name;
}

/* Gives old classes that have no partner yet the new one that is the same event. */
static void pair_events(const struct events *old, const struct events *new, enum pairing way,
			GHashTable *partners, GHashTable *taken)
{
	g_autoptr(GHashTable) by_name =
		way == BY_NAME ? index_free_names(new->classes, taken) : NULL;

	for (unsigned i = 0; i < old->classes->len; i++) {
		const tsdl_event_class *each = old->classes->pdata[i];
		const tsdl_event_class *partner =
			by_name ? g_hash_table_lookup(by_name, name_of(each))
				: reader_of(old, new, each);

		if (partner && !g_hash_table_contains(partners, each) &&
		    (way == BY_ID || strcmp(name_of(each), name_of(partner)) == 0) &&
		    g_hash_table_add(taken, (void *)partner))
			g_hash_table_insert(partners, (void *)each, (void *)partner);
	}
}

static void compare_events(struct comparison *comparison, const struct events *old,
			   const struct events *new, struct phase phase)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);

	for (enum pairing way = BY_NAME_AND_ID; way <= BY_ID; way++)
		pair_events(old, new, way, partners, taken);
	for (unsigned i = 0; i < old->classes->len; i++) {
		const tsdl_event_class *each = old->classes->pdata[i];
		const tsdl_event_class *partner = g_hash_table_lookup(partners, each);
		const tsdl_event_class *reader = reader_of(old, new, each);
		struct places places =
			heads_of(comparison, each->span, partner ? partner->span : NOWHERE);

		if (!partner) {
			report_change(comparison, CHECK_REMOVED_CLASS, places,
				      "event '%.200s' with the id %" PRIu64 " is removed",
				      name_of(each), each->id);
			continue;
		}
		if (partner != reader)
			report_new_id(comparison, each, partner, reader);
		else if (strcmp(name_of(each), name_of(partner)) != 0)
			report_change(comparison, CHECK_CHANGED_NAME, places,
				      "event '%.200s' with the id %" PRIu64 " is now named '%s'",
				      name_of(each), each->id, name_of(partner));
		compare_event(comparison, each, partner, phase);
	}
	for (unsigned i = 0; i < new->classes->len; i++) {
		const tsdl_event_class *each = new->classes->pdata[i];

		if (!g_hash_table_contains(taken, each))
			report_change(comparison, CHECK_COMPATIBLE_CHANGE,
				      heads_of(comparison, NOWHERE, each->span),
				      "event '%.200s' with the id %" PRIu64 " is added",
				      name_of(each), each->id);
	}
}

static struct events events_of(GHashTable *groups, const tsdl_stream_class *stream_class)
{
	return (struct events){ stream_class, g_hash_table_lookup(groups, stream_class),
				roles_within(stream_class->event_header) &
					TSDL_ROLE_EVENT_CLASS_ID };
}

static void compare_stream(struct comparison *comparison, GHashTable *groups,
			   const tsdl_stream_class *old, const tsdl_stream_class *new,
			   struct phase phase)
{
	struct events old_events = events_of(groups, old), new_events = events_of(groups, new);
	struct places places = heads_of(comparison, old->span, new->span);

	comparison->old.stream_class = old;
	comparison->new.stream_class = new;
	comparison->has_full_times = sets_full_clock(comparison->full_setters, old->event_header);
	compare_clocks(comparison, old->clock, new->clock);
	if (old->clock && new->clock &&
	    old->clock_carries !=
		    new->clock_carries &&clock_carry_matters(comparison->full_setters, old))
		report_change(
			comparison, CHECK_CHANGED_CLOCK, places,
			"the clock of stream %" PRIu64
			" now %s, and neither packets nor events state all 64 bits of their time",
			old->id,
			new->clock_carries ? "runs on from packet to packet"
					   : "restarts in every packet");
	g_string_truncate(comparison->owner, 0);
	if (old->metadata->stream_classes->len > 1)
		g_string_printf(comparison->owner, " of stream %" PRIu64, old->id);
	phase = compare_scope(comparison, NULL, NULL, TSDL_SCOPE_PACKET_CONTEXT, places, phase);
	phase = phase_of_events(comparison->phases, old, old_events.classes, phase);
	phase = compare_scope(comparison, NULL, NULL, TSDL_SCOPE_EVENT_HEADER, places, phase);
	phase = compare_scope(comparison, NULL, NULL, TSDL_SCOPE_COMMON_CONTEXT, places, phase);
	compare_events(comparison, &old_events, &new_events, phase);
}

GHashTable *groups_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void group_events(GHashTable *groups, const tsdl_metadata *metadata)
{
	for (unsigned i = 0; i < metadata->stream_classes->len; i++)
		g_hash_table_insert(groups, metadata->stream_classes->pdata[i], g_ptr_array_new());
	for (unsigned i = 0; i < metadata->event_classes->len; i++) {
		tsdl_event_class *each = metadata->event_classes->pdata[i];

		g_ptr_array_add(g_hash_table_lookup(groups, each->stream_class), each);
	}
}

static bool packets_have_ids(const tsdl_metadata *metadata)
{
	return roles_within(metadata->packet_header) & TSDL_ROLE_STREAM_CLASS_ID;
}

/* The class that a reader gives to packets that have no id. */
static const tsdl_stream_class *implied_stream(const tsdl_metadata *metadata)
{
	if (metadata->picks_only_class && metadata->stream_classes->len == 1)
		return metadata->stream_classes->pdata[0];
	return model_find_stream_class(metadata, 0);
}

static void compare_streams(struct comparison *comparison, struct phase phase)
{
	const tsdl_metadata *old = comparison->old.metadata, *new = comparison->new.metadata;
	g_autoptr(GHashTable) groups = groups_new();
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	const tsdl_stream_class *implied =
		packets_have_ids(old) || packets_have_ids(new) ? NULL : implied_stream(old);

	group_events(groups, old);
	group_events(groups, new);
	for (unsigned i = 0; i < old->stream_classes->len; i++) {
		const tsdl_stream_class *each = old->stream_classes->pdata[i];
		const tsdl_stream_class *partner = each == implied
							   ? implied_stream(new)
							   : model_find_stream_class(new, each->id);

		if (!partner && old->stream_classes->len == 1 && new->stream_classes->len == 1) {
			partner = tsdl_metadata_stream_class(new, 0);
			report_change(comparison, CHECK_CHANGED_ID,
				      heads_of(comparison, each->span, partner->span),
				      "the stream has the id %" PRIu64 " instead of %" PRIu64,
				      partner->id, each->id);
		}
		if (partner) {
			g_hash_table_add(taken, (void *)partner);
			compare_stream(comparison, groups, each, partner, phase);
		} else {
			report_change(comparison, CHECK_REMOVED_CLASS,
				      heads_of(comparison, each->span, NOWHERE),
				      "stream %" PRIu64 " is removed, with all its events",
				      each->id);
		}
	}
	for (unsigned i = 0; i < new->stream_classes->len; i++) {
		const tsdl_stream_class *each = new->stream_classes->pdata[i];

		if (!g_hash_table_contains(taken, each))
			report_change(comparison, CHECK_COMPATIBLE_CHANGE,
				      heads_of(comparison, NOWHERE, each->span),
				      "stream %" PRIu64 " is added, with all its events", each->id);
	}
}

static bool is_same_entry(const tsdl_attribute *a, const tsdl_attribute *b)
{
	return a->kind == b->kind &&
	       (a->kind == TSDL_ATTRIBUTE_STRING ? strcmp(a->text, b->text) == 0
						 : a->integer == b->integer);
}

/* An entry that gives an array its length shows as a change of that array too. */
static void compare_environments(struct comparison *comparison, const tsdl_attribute *old,
				 const tsdl_attribute *new)
{
	g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; old && i < old->child_count; i++)
		g_hash_table_insert(unmatched, (void *)old->children[i].name,
				    (void *)&old->children[i]);
	for (size_t i = 0; new &&i < new->child_count; i++) {
		const tsdl_attribute *entry = &new->children[i];
		const tsdl_attribute *earlier = g_hash_table_lookup(unmatched, entry->name);

		if (!earlier || !is_same_entry(earlier, entry))
			report_change(
				comparison, CHECK_COMPATIBLE_CHANGE,
				(struct places){ earlier ? earlier->span : NOWHERE, entry->span },
				"the environment's '%.200s' %s", entry->name,
				earlier ? "has another value" : "is added");
		g_hash_table_remove(unmatched, entry->name);
	}
	for (size_t i = 0; old && i < old->child_count; i++)
		if (g_hash_table_contains(unmatched, old->children[i].name))
			report_change(comparison, CHECK_COMPATIBLE_CHANGE,
				      (struct places){ old->children[i].span, NOWHERE },
				      "the environment's '%.200s' is removed",
				      old->children[i].name);
}

static void compare_traces(struct comparison *comparison)
{
	const tsdl_metadata *old = comparison->old.metadata, *new = comparison->new.metadata;
	struct places places = heads_of(comparison, old->span, new->span);

	if (old->has_uuid && new->has_uuid && memcmp(old->uuid, new->uuid, UUID_SIZE) != 0)
		report_change(
			comparison, CHECK_COMPATIBLE_CHANGE, places,
			"the trace has another UUID; readers warn of packets that hold the old "
			"one, or refuse them");
	compare_environments(comparison, old->environment, new->environment);
	compare_streams(comparison, compare_scope(comparison, NULL, NULL, TSDL_SCOPE_PACKET_HEADER,
						  places, PACKET_START));
}

static bool is_comparable(const tsdl_metadata *metadata, tsdl_error **error)
{
	if (metadata->format == TSDL_FORMAT_CPEL || metadata->format == TSDL_FORMAT_CSEL)
		return error_set(
			error, CHECK_BAD_ARGUMENT, metadata->source.name,
			"an event log describes itself; only CTF metadata can be compared");
	return tsdl_metadata_is_usable(metadata) || error_from_list(error, metadata->diagnostics);
}

tsdl_diagnostics *tsdl_metadata_compare(const tsdl_metadata *old_metadata,
					const tsdl_metadata *new_metadata, tsdl_error **error)
{
	if (!new_metadata || !old_metadata) {
		error_null(error);
		return NULL;
	}
	if (!is_comparable(old_metadata, error) || !is_comparable(new_metadata, error))
		return NULL;

	g_autoptr(GString) owner = g_string_new(NULL), path = g_string_new(NULL);
	g_autoptr(GHashTable) phases = memo_new(), compared = memo_new(), reported = memo_new();
	g_autoptr(GHashTable) full_setters = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) targets = g_ptr_array_new();
	struct comparison comparison = {
		.old.metadata = old_metadata,
		.new.metadata = new_metadata,
		.changes = diagnostics_new(),
		.owner = owner,
		.path = path,
		.phases = phases,
		.compared = compared,
		.reported = reported,
		.full_setters = full_setters,
		.targets = targets,
		.steps_left =
			LIMIT_EXPANSION + old_metadata->source.length + new_metadata->source.length,
	};

	compare_traces(&comparison);
	if (comparison.steps_left)
		return comparison.changes;
	tsdl_diagnostics_free(comparison.changes);
	error_set(
		error, CHECK_LIMIT, new_metadata->source.name,
		"comparing the lengths and tags of shared types at each use exceeds the expansion "
		"limit of %" PRIu64 " steps",
		LIMIT_EXPANSION);
	return NULL;
}

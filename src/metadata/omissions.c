/* The descriptions that a conversion leaves out. None of them bears on how events are decoded. */
#include <string.h>
#include <tsdl/attribute.h>

#include "ctf2/vocabulary.h"
#include "model/trail.h"
#include "model/uuid.h"

enum omission {
	OMITTED_ATTRIBUTE,
	OMITTED_NAMESPACE,
	OMITTED_NAME,
	OMITTED_UID,
	OMITTED_ACCURACY,
	OMITTED_ORIGIN,
	OMITTED_ENCODING,
	OMISSION_COUNT
};

static const char *const descriptions[OMISSION_COUNT] = {
	[OMITTED_ATTRIBUTE] = "the attribute",
	[OMITTED_NAMESPACE] = "the namespace",
	[OMITTED_NAME] = "the name",
	[OMITTED_UID] = "the UID",
	[OMITTED_ACCURACY] = "the accuracy of the clock",
	[OMITTED_ORIGIN] = "the clock origin",
	[OMITTED_ENCODING] = "the encoding of the single integer",
};

struct survey {
	const tsdl_metadata *metadata;
	bool is_to_tsdl;
	GHashTable *visited; /* types, and the attributes that their copies share */
	struct finding {
		size_t count;
		tsdl_span span; /* of the first in the text */
		const char *name;
	} findings[OMISSION_COUNT];
};

static void omit(struct survey *survey, enum omission omission, tsdl_span span, const char *name)
{
	struct finding *finding = &survey->findings[omission];

	if (!name || !*name)
		return;
	if (!finding->count++ || span.begin < finding->span.begin) {
		finding->span = span;
		finding->name = name;
	}
}

static bool has_tsdl_spelling(const char *namespace, const char *name)
{
	static const char *const namespaces[] = { OWN_NAMESPACE, BABELTRACE_NAMESPACE,
						  LTTNG_NAMESPACE, STANDARD_NAMESPACE, NULL };
	static const char *const names[] = { "log-level", "log-level-name", "emf-uri", "callsites",
					     NULL };
	static const char *const standard_names[] = { "name", "ns", "base", "env", NULL };

	return (g_strv_contains(namespaces, namespace) && g_strv_contains(names, name)) ||
	       (g_str_equal(namespace, STANDARD_NAMESPACE) &&
		g_strv_contains(standard_names, name));
}

static void survey_attributes(struct survey *survey, const tsdl_attribute *attributes)
{
	bool is_from_tsdl = survey->metadata->format == TSDL_FORMAT_CTF1;

	if (!attributes || !(is_from_tsdl || survey->is_to_tsdl) ||
	    !g_hash_table_add(survey->visited, (void *)attributes))
		return;
	for (size_t i = 0; i < attributes->child_count; i++) {
		const tsdl_attribute *outer = &attributes->children[i];

		if (outer->kind != TSDL_ATTRIBUTE_OBJECT) {
			omit(survey, OMITTED_ATTRIBUTE, outer->span, outer->name);
			continue;
		}
		for (size_t j = 0; j < outer->child_count; j++)
			if (!has_tsdl_spelling(outer->name, outer->children[j].name))
				omit(survey, OMITTED_ATTRIBUTE, outer->children[j].span,
				     outer->children[j].name);
	}
}

static void survey_type(struct survey *survey, const tsdl_type *type)
{
	if (!type || !g_hash_table_add(survey->visited, (void *)type))
		return;
	survey_attributes(survey, type->attributes);
	if (type->kind == TSDL_KIND_STRING && type->element)
		survey_attributes(survey, type->element->attributes);
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];

		survey_attributes(survey, member->attributes);
		if (!survey->is_to_tsdl && kind_is_integer(member->type->kind) &&
		    member->type->encoding)
			omit(survey, OMITTED_ENCODING, member->span, member->name);
	}
	for (size_t i = 0; i < type_child_count(type); i++)
		survey_type(survey, type_child(type, i));
}

/* `identity` holds the parts that TSDL has no place for. */
static void survey_class(struct survey *survey, tsdl_span span, struct identity identity,
			 const tsdl_attribute *attributes)
{
	survey_attributes(survey, attributes);
	if (!survey->is_to_tsdl)
		return;
	omit(survey, OMITTED_NAMESPACE, span, identity.namespace);
	omit(survey, OMITTED_NAME, span, identity.name);
	omit(survey, OMITTED_UID, span, identity.uid);
}

static void survey_trace(struct survey *survey)
{
	const tsdl_metadata *metadata = survey->metadata;
	struct identity identity = metadata->identity;
	uint8_t uuid[UUID_SIZE];

	if (metadata->has_uuid && uuid_from_text(identity.uid, uuid) &&
	    memcmp(uuid, metadata->uuid, UUID_SIZE) == 0)
		identity.uid = NULL;
	survey_attributes(survey, metadata->preamble_attributes);
	survey_class(survey, metadata->span, identity, metadata->attributes);
	survey_type(survey, metadata->packet_header);
}

static void survey_clock(struct survey *survey, const tsdl_clock *clock)
{
	struct identity identity = clock->identity;
	uint8_t uuid[UUID_SIZE];

	if (g_strcmp0(identity.name, clock->id) == 0)
		identity.name = NULL;
	if (uuid_from_text(identity.uid, uuid))
		identity.uid = NULL;
	survey_class(survey, clock->span, identity, clock->attributes);
	if (survey->is_to_tsdl && clock->has_accuracy)
		omit(survey, OMITTED_ACCURACY, clock->span, clock->id);
	if (survey->is_to_tsdl)
		omit(survey, OMITTED_ORIGIN, clock->span, clock->origin.name);
}

static void survey_classes(struct survey *survey)
{
	const tsdl_metadata *metadata = survey->metadata;

	survey_trace(survey);
	for (guint i = 0; i < metadata->clocks->len; i++)
		survey_clock(survey, metadata->clocks->pdata[i]);
	for (guint i = 0; i < metadata->stream_classes->len; i++) {
		const tsdl_stream_class *each = metadata->stream_classes->pdata[i];

		survey_class(survey, each->span, each->identity, each->attributes);
		survey_type(survey, each->packet_context);
		survey_type(survey, each->event_header);
		survey_type(survey, each->common_context);
	}
	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *each = metadata->event_classes->pdata[i];
		struct identity identity = each->identity;

		identity.name = NULL;
		survey_class(survey, each->span, identity, each->attributes);
		survey_type(survey, each->context);
		survey_type(survey, each->payload);
	}
}

tsdl_diagnostics *tsdl_metadata_omissions(const tsdl_metadata *metadata, tsdl_metadata_form form)
{
	g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
	struct survey survey = { .metadata = metadata,
				 .is_to_tsdl = form == TSDL_METADATA_TSDL,
				 .visited = visited };
	tsdl_diagnostics *list = diagnostics_new();

	if (survey.is_to_tsdl || form == TSDL_METADATA_CTF2)
		survey_classes(&survey);
	for (size_t i = 0; i < OMISSION_COUNT; i++) {
		const struct finding *finding = &survey.findings[i];
		g_autofree char *others =
			finding->count > 1
				? g_strdup_printf(", and %zu more of its kind", finding->count - 1)
				: g_strdup("");

		if (finding->count)
			diagnostics_report(list, CHECK_EXPORT_CHANGED,
					   (struct source_text *)&metadata->source, finding->span,
					   "the %s leaves out %s '%.200s'%s",
					   survey.is_to_tsdl ? "TSDL" : "CTF 2", descriptions[i],
					   finding->name, others);
	}
	diagnostics_sort(list);
	return list;
}

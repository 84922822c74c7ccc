/* Attributes that stand for what TSDL has words for: log levels, EMF URIs and callsites. */
#include "ctf2/compiler.h"

static const tsdl_attribute *find_in_namespaces(const tsdl_attribute *attributes, const char *name)
{
	static const char *const namespaces[] = { OWN_NAMESPACE, BABELTRACE_NAMESPACE,
						  LTTNG_NAMESPACE, STANDARD_NAMESPACE };
	const tsdl_attribute *found = NULL;

	for (size_t i = 0; !found && i < G_N_ELEMENTS(namespaces); i++)
		found = attribute_find(attribute_find(attributes, namespaces[i]), name);
	return found;
}

void read_event_attributes(tsdl_event_class *event_class)
{
	const tsdl_attribute *attributes = event_class->attributes;
	const tsdl_attribute *level = find_in_namespaces(attributes, "log-level");
	const struct term *term = term_find(ctf2_log_levels, tsdl_attribute_string(level));

	if (term)
		event_class->log_level = term->value;
	event_class->has_log_level = term || tsdl_attribute_int(level, &event_class->log_level);
	event_class->log_level_name =
		tsdl_attribute_string(find_in_namespaces(attributes, "log-level-name"));
	event_class->emf_uri = tsdl_attribute_string(find_in_namespaces(attributes, "emf-uri"));
}

void read_callsites(tsdl_metadata *metadata)
{
	const tsdl_attribute *list =
		attribute_find(attribute_find(metadata->attributes, OWN_NAMESPACE), "callsites");

	for (size_t i = 0; i < tsdl_attribute_count(list); i++) {
		const tsdl_attribute *entry = &list->children[i];
		tsdl_callsite *callsite = arena_new(&metadata->arena, tsdl_callsite, 1);

		callsite->event_name = tsdl_attribute_string(attribute_find(entry, "name"));
		callsite->function = tsdl_attribute_string(attribute_find(entry, "func"));
		callsite->file = tsdl_attribute_string(attribute_find(entry, "file"));
		tsdl_attribute_uint(attribute_find(entry, "line"), &callsite->line);
		tsdl_attribute_uint(attribute_find(entry, "ip"), &callsite->address);
		callsite->span = entry->span;
		g_ptr_array_add(metadata->callsites, callsite);
	}
}

#include "model/salvage.h"

#include <inttypes.h>
#include <string.h>

#include "model/rewriter.h"

static bool holds_mistake(const tsdl_type *root)
{
	return root && (root->content & HOLDS_MISTAKE);
}

static bool is_in_model(const tsdl_metadata *metadata, const tsdl_event_class *event_class)
{
	return event_class->stream_class &&
	       g_hash_table_lookup(metadata->event_classes_by_id, event_class) == event_class;
}

/* Without an id, the events of a class that is missing would be taken for another. */
static void find_faulty_streams(tsdl_metadata *metadata)
{
	g_autoptr(GHashTable) incomplete = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < metadata->written_events->len; i++) {
		tsdl_event_class *event_class = metadata->written_events->pdata[i];

		event_class->is_faulty |=
			holds_mistake(event_class->context) || holds_mistake(event_class->payload);
		if (event_class->is_faulty && event_class->stream_class)
			g_hash_table_add(incomplete, (void *)event_class->stream_class);
		else if (!event_class->stream_class)
			metadata->has_lost_text = true;
	}
	for (guint i = 0; i < metadata->stream_classes->len; i++) {
		tsdl_stream_class *stream_class = metadata->stream_classes->pdata[i];
		bool may_lack_class =
			metadata->has_lost_text || g_hash_table_contains(incomplete, stream_class);

		stream_class->is_faulty |=
			holds_mistake(stream_class->packet_context) ||
			holds_mistake(stream_class->event_header) ||
			holds_mistake(stream_class->common_context) ||
			(stream_class->clock && stream_class->clock->is_faulty) ||
			(may_lack_class &&
			 !(roles_within(stream_class->event_header) & TSDL_ROLE_EVENT_CLASS_ID));
	}
}

static void report_event(tsdl_metadata *metadata, const tsdl_event_class *event_class)
{
	const char *name = event_class->identity.name;

	model_report(metadata, CHECK_CLASS_SET_ASIDE,
		     span_first_word(&metadata->source, event_class->span),
		     "%s%.200s%s is set aside, as its declaration has an error or needs one that "
		     "has; the other events are read",
		     name ? "event '" : "", name ? name : "this event", name ? "'" : "");
}

static void remove_events(tsdl_metadata *metadata)
{
	g_ptr_array_set_size(metadata->event_classes, 0);
	for (guint i = 0; i < metadata->written_events->len; i++) {
		tsdl_event_class *event_class = metadata->written_events->pdata[i];
		const tsdl_stream_class *stream_class = event_class->stream_class;
		bool is_stream_faulty = stream_class && stream_class->is_faulty;

		if (!is_stream_faulty && (event_class->is_faulty || !stream_class))
			report_event(metadata, event_class);
		if (!is_in_model(metadata, event_class))
			continue;
		if (is_stream_faulty || event_class->is_faulty) {
			g_hash_table_remove(metadata->event_classes_by_id, event_class);
			g_hash_table_add(metadata->set_aside_events, event_class);
		} else {
			event_class->index = metadata->event_classes->len;
			g_ptr_array_add(metadata->event_classes, event_class);
		}
	}
}

static void remove_streams(tsdl_metadata *metadata)
{
	GPtrArray *classes = metadata->stream_classes;
	guint kept = 0;

	for (guint i = 0; i < classes->len; i++) {
		tsdl_stream_class *stream_class = classes->pdata[i];

		if (!stream_class->is_faulty) {
			classes->pdata[kept++] = stream_class;
			continue;
		}
		model_report(metadata, CHECK_CLASS_SET_ASIDE,
			     span_first_word(&metadata->source, stream_class->span),
			     "stream %" PRIu64
			     " is set aside with all its events, as an error leaves their layout "
			     "open; the other streams are read",
			     stream_class->id);
		g_hash_table_remove(metadata->stream_classes_by_id, &stream_class->id);
		g_hash_table_add(metadata->set_aside_streams, &stream_class->id);
	}
	g_ptr_array_set_size(classes, (gint)kept);
}

bool set_faulty_classes_aside(tsdl_metadata *metadata)
{
	GPtrArray *findings = metadata->diagnostics->items;

	if (metadata->is_beyond_salvage || holds_mistake(metadata->packet_header))
		return false;
	find_faulty_streams(metadata);
	remove_events(metadata);
	remove_streams(metadata);
	for (guint i = 0; i < findings->len; i++) {
		tsdl_diagnostic *finding = findings->pdata[i];

		if (check_info(finding->check)->class == CHECK_FATAL &&
		    finding->severity == TSDL_SEVERITY_ERROR)
			finding->severity = TSDL_SEVERITY_WARNING;
	}
	metadata->diagnostics->fatal_count = 0;
	return metadata->event_classes->len > 0;
}

tsdl_diagnostic *explain_set_aside_stream(const tsdl_metadata *metadata, uint64_t id)
{
	if (!g_hash_table_contains(metadata->set_aside_streams, &id))
		return NULL;
	return diagnostic_new(
		CHECK_UNKNOWN_STREAM_CLASS, NULL,
		"stream %" PRIu64
		" was set aside for an error in the metadata, so its packets cannot be read",
		id);
}

tsdl_diagnostic *explain_set_aside_event(const tsdl_stream_class *stream_class, uint64_t id)
{
	const tsdl_metadata *metadata = stream_class->metadata;
	tsdl_event_class key = { .id = id, .stream_class = stream_class };
	const tsdl_event_class *event_class = g_hash_table_lookup(metadata->set_aside_events, &key);

	if (!event_class)
		return NULL;

	const char *name = event_class->identity.name;
	struct text_place place = source_text_locate((struct source_text *)&metadata->source,
						     event_class->span.begin);

	return diagnostic_new(CHECK_UNKNOWN_EVENT_CLASS, NULL,
			      "the id %" PRIu64
			      " is that of %s%.200s%s (%s:%u), which was set aside for an error in "
			      "the metadata, so its size is not known",
			      id, name ? "event '" : "", name ? name : "an event", name ? "'" : "",
			      metadata->source.name, place.line);
}

static const tsdl_event_class *event_around(const tsdl_metadata *metadata, uint32_t offset)
{
	const GPtrArray *events = metadata->written_events;
	const tsdl_event_class *found = NULL;

	for (guint low = 0, high = events->len; low < high;) {
		guint middle = low + (high - low) / 2;
		const tsdl_event_class *event_class = events->pdata[middle];

		if (event_class->span.begin <= offset) {
			found = event_class;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return found && offset <= found->span.end ? found : NULL;
}

void name_event_in_finding(tsdl_diagnostic *finding, const char *name, bool is_about_it)
{
	if (!name || finding->event)
		return;

	g_autoptr(tsdl_diagnostic) mention = diagnostic_new(finding->check, NULL, "'%.200s'", name);
	g_autofree char *message = finding->message;
	g_autofree char *phrase = g_strconcat("event ", mention->message, NULL);
	bool is_named =
		strstr(message, phrase) || (is_about_it && strstr(message, mention->message));

	finding->event = g_strdup(name);
	finding->message = is_named ? g_steal_pointer(&message)
				    : g_strdup_printf("%s (in %s)", message, phrase);
}

void name_events_in_findings(const tsdl_metadata *metadata, tsdl_diagnostics *findings)
{
	for (guint i = 0; i < findings->items->len; i++) {
		tsdl_diagnostic *finding = findings->items->pdata[i];
		const tsdl_event_class *event_class =
			finding->begin.line ? event_around(metadata, finding->span.begin) : NULL;

		if (event_class)
			name_event_in_finding(finding, event_class->identity.name,
					      finding->span.begin == event_class->span.begin);
	}
}

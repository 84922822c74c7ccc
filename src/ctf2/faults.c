/* What an error in a fragment costs, when metadata is salvaged. */
#include "ctf2/compiler.h"

struct model_counts take_tally(const struct ctf2 *ctf2)
{
	const tsdl_metadata *metadata = ctf2->metadata;

	return (struct model_counts){
		.faults = metadata->diagnostics->fatal_count + ctf2->unreported_faults,
		.events = metadata->written_events->len,
		.streams = metadata->stream_classes->len,
		.clocks = metadata->clocks->len,
		.aliases = metadata->declarations->len,
	};
}

/* Whether all streams depend on it, or may do so for all that is known of it. */
static bool is_vital(const struct ctf2 *ctf2, const json_value *json)
{
	const char *type = tsdl_attribute_string(
		attribute_find(json, ctf2->is_proposal ? "fragment" : "type"));

	return (!ctf2->has_trace_class && !ctf2->metadata->stream_classes->len) ||
	       g_strcmp0(type, "trace-class") == 0 || g_strcmp0(type, "preamble") == 0;
}

void confine_fragment(struct ctf2 *ctf2, const struct model_counts *before, const json_value *json)
{
	tsdl_metadata *metadata = ctf2->metadata;
	struct model_counts now = take_tally(ctf2);

	if (!metadata->is_salvaging || now.faults == before->faults)
		return;
	if (now.events > before->events) {
		((tsdl_event_class *)metadata->written_events->pdata[before->events])->is_faulty =
			true;
	} else if (now.streams > before->streams) {
		((tsdl_stream_class *)metadata->stream_classes->pdata[before->streams])->is_faulty =
			true;
	} else if (now.clocks > before->clocks) {
		((tsdl_clock *)metadata->clocks->pdata[before->clocks])->is_faulty = true;
	} else if (now.aliases > before->aliases) {
		((struct declaration *)metadata->declarations->pdata[before->aliases])->type =
			ctf2->broken;
	} else {
		metadata->has_lost_text = true;
		metadata->is_beyond_salvage |= is_vital(ctf2, json);
	}
	/* A shared type that has failed here must fail again at its next use. */
	ctf2_spend(ctf2, g_hash_table_size(ctf2->visits), json ? json->span : metadata->span);
	g_hash_table_remove_all(ctf2->visits);
}

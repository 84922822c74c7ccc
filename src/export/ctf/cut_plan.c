/* What becomes of each trace and each class of a cut. */
#include <errno.h>
#include <inttypes.h>

#include "export/ctf/cut.h"
#include "model/trail.h"

static void free_trace(void *data)
{
	struct cut_trace *trace = data;

	if (!trace)
		return;
	g_ptr_array_unref(trace->conversions);
	g_hash_table_unref(trace->request.blanked_entries);
	g_free(trace);
}

void cut_clear(struct cut *cut)
{
	g_ptr_array_unref(cut->traces);
	g_array_unref(cut->classes);
	g_hash_table_unref(cut->packet_blankings);
	redaction_free(cut->redaction);
	secrets_clear(&cut->secrets);
	g_free(cut->alteration);
}

static tsdl_format format_for(const struct cut *cut, const tsdl_metadata *source)
{
	if (cut->options.format != TSDL_CUT_SAME_FORMAT)
		return cut->options.format == TSDL_CUT_CTF2 ? TSDL_FORMAT_CTF2 : TSDL_FORMAT_CTF1;
	return source->format == TSDL_FORMAT_CTF2 || source->format == TSDL_FORMAT_CTF2_PROPOSAL
		       ? TSDL_FORMAT_CTF2
		       : TSDL_FORMAT_CTF1;
}

static bool convert(struct cut *cut, struct cut_trace *trace)
{
	const tsdl_metadata *source = tsdl_trace_metadata(trace->source);

	redaction_add_environment(cut->redaction, source, trace->request.blanked_entries,
				  &cut->secrets);

	struct conversion *conversion = conversion_new(source, &trace->request, &cut->failure);

	if (!conversion)
		return false;
	g_ptr_array_add(trace->conversions, conversion);
	trace->conversion = conversion;
	trace->converted = source;
	return true;
}

bool cut_reframe(struct cut *cut, struct cut_trace *trace)
{
	trace->request.reframes = true;
	g_array_set_size(cut->classes, 0);
	return convert(cut, trace);
}

static bool has_odd_sizes(const tsdl_type *root)
{
	return root && root->content & HOLDS_ODD_SIZE;
}

static bool may_end_within_byte(const tsdl_stream_class *stream_class)
{
	const GPtrArray *classes = stream_class->metadata->event_classes;

	for (guint i = 0; i < classes->len; i++) {
		const tsdl_event_class *event_class = classes->pdata[i];

		if (has_odd_sizes(event_class->context) || has_odd_sizes(event_class->payload))
			return true;
	}
	return has_odd_sizes(stream_class->event_header) ||
	       has_odd_sizes(stream_class->common_context);
}

bool cut_trace_needs_trial(const struct cut_trace *trace)
{
	const GPtrArray *classes = trace->conversion->model->stream_classes;
	bool may_grow = g_hash_table_size(trace->conversion->moved);

	for (guint i = 0; i < classes->len; i++) {
		struct framing framing = framing_of(classes->pdata[i]);

		if (!framing.states_any_time ||
		    (may_grow && framing.largest_packet && framing.largest_packet < INT32_MAX) ||
		    (!(framing.states_content_size && framing.states_packet_size) &&
		     may_end_within_byte(classes->pdata[i])))
			return true;
	}
	return false;
}

static struct cut_trace *add_trace(struct cut *cut, const tsdl_trace *source)
{
	struct cut_trace *trace = g_new(struct cut_trace, 1);

	*trace = (struct cut_trace){
		.source = source,
		.request = { .format = format_for(cut, tsdl_trace_metadata(source)),
			     .shift_ns = source->engine->shift_ns,
			     .alteration = cut->alteration,
			     .secrets = &cut->secrets,
			     .blanked_entries = g_hash_table_new(g_str_hash, g_str_equal) },
		.conversions = g_ptr_array_new_with_free_func((GDestroyNotify)conversion_free),
	};
	cut->traces->pdata[tsdl_trace_index(source)] = trace;
	if (!convert(cut, trace))
		return NULL;
	/* What cannot be read twice has no trial. */
	if (reader_is_live(cut->reader) && !cut->selects_all && cut_trace_needs_trial(trace) &&
	    !cut_reframe(cut, trace))
		return NULL;
	return trace;
}

struct cut_trace *cut_trace_of(struct cut *cut, const tsdl_trace *source)
{
	size_t index = tsdl_trace_index(source);

	if (index >= cut->traces->len)
		g_ptr_array_set_size(cut->traces, (gint)index + 1);

	struct cut_trace *trace = cut->traces->pdata[index];

	if (!trace)
		return add_trace(cut, source);
	if (trace->converted == tsdl_trace_metadata(source))
		return trace;
	const struct conversion *earlier = trace->conversion;

	if (!earlier || !convert(cut, trace))
		return NULL;
	if (trace->conversion->attempt == earlier->attempt)
		return trace;
	error_set(&cut->failure, CHECK_EXPORT_REFUSED, trace->converted->source.name,
		  "the metadata has gained classes that need another layout than the one written "
		  "so far; cut the trace when it is complete");
	return NULL;
}

/* That of a variant is not its options', so the root's own does not tell. */
static uint64_t largest_alignment(const tsdl_type *type, GHashTable *seen)
{
	uint64_t alignment = type ? type->alignment : 1;

	if (type && !type->is_static && g_hash_table_add(seen, (void *)type))
		for (size_t i = 0; i < type_child_count(type); i++) {
			uint64_t within = largest_alignment(type_child(type, i), seen);

			alignment = MAX(alignment, within);
		}
	return alignment;
}

static uint64_t position_mask(const struct cut *cut, const struct cut_class *class)
{
	const tsdl_stream_class *stream_class = class->target->stream_class;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	uint64_t mask = 7;

	/* A secret may lie in any padding, or after the end of any text. */
	if (cut->options.redacted)
		return NEVER_COPIED;
	for (tsdl_scope scope = TSDL_SCOPE_EVENT_HEADER; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		const tsdl_type *root =
			model_root(stream_class->metadata, stream_class, class->target, scope);

		if (g_hash_table_contains(class->conversion->moved, root) ||
		    (root && scope > TSDL_SCOPE_EVENT_HEADER && root->content & HOLDS_CLOCK))
			return NEVER_COPIED;
		mask |= largest_alignment(root, seen) - 1;
	}
	return mask;
}

const struct cut_class *cut_plan_class(struct cut *cut, const tsdl_trace *source_trace,
				       const tsdl_event_class *source)
{
	const struct cut_trace *trace = cut_trace_of(cut, source_trace);
	struct cut_class class = { 0 };

	if (!trace || !redaction_plan(cut->redaction, source->stream_class, source, class.blankings,
				      &cut->failure))
		return NULL;
	class.conversion = trace->conversion;
	class.target = model_find_event_class(class.conversion->model, source->stream_class->id,
					      source->id);
	class.position_mask = position_mask(cut, &class);
	g_array_set_size(cut->classes, MAX(cut->classes->len, source->index + 1));
	g_array_index(cut->classes, struct cut_class, source->index) = class;
	return &g_array_index(cut->classes, struct cut_class, source->index);
}

const struct blanking *const *cut_packet_blankings(struct cut *cut, const tsdl_stream_class *source)
{
	const struct blanking **roots = g_hash_table_lookup(cut->packet_blankings, source);

	if (!roots) {
		roots = g_new(const struct blanking *, SCOPE_COUNT);
		g_hash_table_insert(cut->packet_blankings, (void *)source, (void *)roots);
		redaction_plan(cut->redaction, source, NULL, roots, &cut->failure);
	}
	return cut->failure ? NULL : roots;
}

/* A class that is not selected may have a field that could not be redacted. */
static bool check_redaction(struct cut *cut, const tsdl_metadata *metadata)
{
	const struct blanking *roots[SCOPE_COUNT];

	for (guint i = 0; i < metadata->stream_classes->len; i++)
		cut_packet_blankings(cut, metadata->stream_classes->pdata[i]);
	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];

		redaction_plan(cut->redaction, event_class->stream_class, event_class, roots,
			       tsdl_reader_selects(cut->reader, event_class) ? &cut->failure
									     : NULL);
	}
	return !cut->failure;
}

static void append_texts(GString *out, const char *label, const char *const *texts)
{
	for (size_t i = 0; texts && texts[i]; i++)
		g_string_append_printf(out, "%s %s\n", label, texts[i]);
}

static void describe_alteration(struct cut *cut)
{
	const tsdl_reader *reader = cut->reader;
	const struct selection *selection = &reader->selection;
	const tsdl_cut_options *options = &cut->options;
	GString *text = g_string_new(NULL);

	if (!window_is_all_time(selection->window) || selection->seek_time != INT64_MIN ||
	    selection->intersects || selection->partition_count > 1 || reader->limit != NO_LIMIT)
		g_string_printf(text,
				"%" PRId64 " %" PRId64 " %" PRId64 " %d %zu %zu %" PRIu64 "\n",
				selection->window.begin, selection->window.end,
				selection->seek_time, selection->intersects, selection->partition,
				selection->partition_count, reader->limit);
	selection_describe_events(selection, text);
	cut->selects_all = !text->len;
	append_texts(text, "keep", cut->selects_all ? NULL : options->kept);
	append_texts(text, "redact", options->redacted);
	for (guint i = 0; i < reader->catalog.trace_offsets->len; i++)
		g_string_append_printf(
			text, "offset %" PRId64 "\n",
			g_array_index(reader->catalog.trace_offsets, struct trace_offset, i).ns);
	if (options->format || reader->catalog.intake.options.clock_offset_ns ||
	    (text->len && options->keep_state))
		g_string_append_printf(text, "%d %" PRId64 " %d", options->format,
				       reader->catalog.intake.options.clock_offset_ns,
				       options->keep_state);
	cut->alteration = g_string_free(text, !text->len);
}

bool cut_plan(struct cut *cut)
{
	cut->traces = g_ptr_array_new_with_free_func(free_trace);
	cut->classes = g_array_new(FALSE, TRUE, sizeof(struct cut_class));
	cut->packet_blankings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	cut->redaction = redaction_new(cut->options.redacted);
	secrets_init(&cut->secrets);
	describe_alteration(cut);
	/* One trace may repeat the secret of a later one. */
	for (size_t i = 0; i < tsdl_reader_trace_count(cut->reader); i++)
		redaction_add_environment(cut->redaction,
					  tsdl_trace_metadata(tsdl_reader_trace(cut->reader, i)),
					  NULL, &cut->secrets);
	for (size_t i = 0; i < tsdl_reader_trace_count(cut->reader); i++) {
		const tsdl_trace *source = tsdl_reader_trace(cut->reader, i);

		if (!cut_trace_of(cut, source) ||
		    (cut->options.redacted && !check_redaction(cut, tsdl_trace_metadata(source))))
			return false;
	}
	return redaction_check_globs(cut->redaction, &cut->failure);
}

void cut_report_secrets(struct cut *cut, const char *output)
{
	for (guint i = 0; i < cut->secrets.items->len; i++) {
		const struct secret *secret = cut->secrets.items->pdata[i];

		if (secret->is_replaced)
			reader_warn(cut->reader,
				    diagnostic_new(CHECK_EXPORT_CHANGED, output,
						   "the text of env.%s becomes '" SECRET_SUBSTITUTE
						   "' in the "
						   "names and entries that repeat it",
						   secret->entry));
		if (secret->found_in) {
			g_autofree char *file = g_build_filename(output, secret->found_in, NULL);

			reader_warn(
				cut->reader,
				diagnostic_new(
					CHECK_EXPORT_CHANGED, file,
					"env.%s is redacted, but this file still holds its text, "
					"in a field or a declaration",
					secret->entry));
		}
	}
}

void cut_report_changes(struct cut *cut, const struct cut_trace *trace)
{
	const GPtrArray *remarks = trace->conversion->remarks->items;

	for (guint i = 0; i < remarks->len; i++)
		reader_warn(cut->reader, diagnostic_copy(remarks->pdata[i]));
}

bool cut_has_ended(struct cut *cut)
{
	const tsdl_cut_options *options = &cut->options;

	if (!cut->failure && options->is_cancelled && options->is_cancelled(options->cancel_data))
		error_take(&cut->failure, diagnostic_from_errno(CHECK_WRITE_FAILED, NULL,
								"write the trace", ECANCELED));
	return cut->failure;
}

/* Joins the blocks, which may come in any order, into one hierarchy. */
#include "tsdl/links.h"

static bool may_lack_streams(const struct compiler *compiler)
{
	return compiler->tree.is_abandoned || compiler->stream_keyword->is_suspect;
}

static const tsdl_type *bind_root(struct compiler *compiler, struct roots *roots, tsdl_scope scope,
				  const tsdl_type *root)
{
	roots->scope = scope;
	roots->types[scope] = root;
	return roots->types[scope] = rebind_root(compiler, roots);
}

static struct roots roots_of(struct compiler *compiler, const tsdl_stream_class *stream_class)
{
	struct roots roots = { .scope = TSDL_SCOPE_PACKET_HEADER };

	for (int scope = 0; scope < TSDL_SCOPE_EVENT_CONTEXT; scope++)
		roots.types[scope] =
			model_root(compiler->metadata, stream_class, NULL, (tsdl_scope)scope);
	if ((compiler->has_lost_root || may_lack_streams(compiler)) &&
	    !compiler->metadata->is_salvaging)
		roots.damaged = ~0U;
	return roots;
}

static const tsdl_clock *stream_clock(struct compiler *compiler,
				      const tsdl_stream_class *stream_class)
{
	const tsdl_clock *clock = first_clock(compiler, stream_class->event_header);

	clock = clock ? clock : first_clock(compiler, stream_class->packet_context);
	return clock ? clock : first_clock(compiler, stream_class->common_context);
}

static void bind_stream(struct compiler *compiler, tsdl_stream_class *stream_class)
{
	struct roots roots = roots_of(compiler, NULL);
	const tsdl_clock *clock = stream_clock(compiler, stream_class);

	stream_class->packet_context =
		assign_roles(compiler,
			     bind_root(compiler, &roots, TSDL_SCOPE_PACKET_CONTEXT,
				       stream_class->packet_context),
			     TSDL_SCOPE_PACKET_CONTEXT, clock);
	stream_class->event_header = assign_roles(
		compiler,
		bind_root(compiler, &roots, TSDL_SCOPE_EVENT_HEADER, stream_class->event_header),
		TSDL_SCOPE_EVENT_HEADER, clock);
	stream_class->common_context = bind_root(compiler, &roots, TSDL_SCOPE_COMMON_CONTEXT,
						 stream_class->common_context);
	stream_class->clock = stream_clock(compiler, stream_class);
}

static bool is_given(tsdl_span value)
{
	return value.end > 0;
}

static tsdl_span stream_keyword(const struct stream_block *stream)
{
	return span_start(stream->stream_class->span, "stream");
}

static tsdl_span event_keyword(const struct event_block *event)
{
	return span_start(event->event_class->span, "event");
}

/* Whether a packet can say which stream it belongs to, or a mistake hides that. */
static bool has_stream_id_field(struct compiler *compiler)
{
	const tsdl_type *header = compiler->metadata->packet_header;

	if (header == compiler->broken || !compiler->metadata->span.end ||
	    (!header && compiler->has_lost_root))
		return true;
	for (size_t i = 0; header && i < header->member_count; i++)
		if ((header->members[i].type->roles & TSDL_ROLE_STREAM_CLASS_ID) ||
		    header->members[i].type == compiler->broken)
			return true;
	return false;
}

static void check_stream_id_field(struct compiler *compiler)
{
	const GPtrArray *streams = compiler->streams;

	if (!streams->len || has_stream_id_field(compiler))
		return;

	const struct stream_block *first = streams->pdata[0];

	compiler->metadata->is_beyond_salvage |= compiler->metadata->stream_classes->len > 1;
	if (compiler->metadata->stream_classes->len > 1)
		report(compiler, MISSING_STREAM_ID, stream_keyword(streams->pdata[1]),
		       "with several streams, the trace's packet.header needs a 'stream_id' field");
	else if (is_given(first->id) && streams->len == 1)
		report(compiler, NEEDLESS_STREAM_ID, first->id,
		       "the stream has an id, but the packet header has no 'stream_id' field; "
		       "babeltrace 1.5 refuses this");
}

static void add_stream(struct compiler *compiler, const struct stream_block *stream)
{
	size_t faults = count_faults(compiler);

	bind_stream(compiler, stream->stream_class);
	stream->stream_class->is_faulty |= count_faults(compiler) > faults;
	if (stream->is_damaged) {
		compiler->metadata->is_beyond_salvage = true;
		compiler->stream_keyword->is_suspect = true;
		return;
	}

	const tsdl_stream_class *rival =
		model_add_stream_class(compiler->metadata, stream->stream_class);

	if (rival)
		add_note(compiler,
			 report(compiler, REDEFINITION,
				is_given(stream->id) ? stream->id : stream_keyword(stream),
				"a second stream has the id %" PRIu64 "%s", rival->id,
				is_given(stream->id) ? "" : ", which stands for a missing one"),
			 span_start(rival->span, "stream"), "first declared here");
	else if (!is_given(stream->id) && compiler->streams->len > 1)
		report(compiler, IMPLIED_ID, stream_keyword(stream),
		       "one of several streams should have an 'id'; this one gets 0");
}

static void add_streams(struct compiler *compiler)
{
	for (unsigned i = 0; i < compiler->streams->len; i++)
		add_stream(compiler, compiler->streams->pdata[i]);
	check_stream_id_field(compiler);
	if (!compiler->streams->len) {
		tsdl_stream_class *implicit = arena_new(compiler->arena, tsdl_stream_class, 1);

		implicit->is_implicit = implicit->clock_carries = true;
		model_add_stream_class(compiler->metadata, implicit);
	}
}

static const tsdl_stream_class *find_stream(struct compiler *compiler,
					    const struct event_block *event)
{
	const GPtrArray *classes = compiler->metadata->stream_classes;
	const tsdl_stream_class *found =
		model_find_stream_class(compiler->metadata, event->stream_class_id);

	if (!is_given(event->stream_id))
		found = classes->len == 1 ? classes->pdata[0] : NULL;
	if (found || event->is_damaged || may_lack_streams(compiler))
		return found;
	if (is_given(event->stream_id))
		report(compiler, UNKNOWN_STREAM, event->stream_id,
		       "no stream block has the id %" PRIu64, event->stream_class_id);
	else
		report(compiler, UNKNOWN_STREAM, event_keyword(event),
		       "this event needs a 'stream_id', as there are %u streams", classes->len);
	return NULL;
}

static void report_same_id(struct compiler *compiler, const struct event_block *event,
			   const tsdl_event_class *rival)
{
	const char *name = rival->identity.name;

	add_note(compiler,
		 report(compiler, REDEFINITION,
			is_given(event->id) ? event->id : event_keyword(event),
			is_given(event->id)
				? "a second event of this stream has the id %" PRIu64
				: "this event needs an 'id', as another of its stream has %" PRIu64,
			rival->id),
		 span_start(rival->span, "event"), "%s%.200s%s is declared here", name ? "'" : "",
		 name ? name : "the other one", name ? "'" : "");
}

/* Salvage must know which id a damaged event takes, and with one stream its own id is enough. */
static bool has_known_ids(const struct compiler *compiler, const struct event_block *event)
{
	return !event->is_damaged || (compiler->metadata->is_salvaging && event->has_id &&
				      compiler->metadata->stream_classes->len == 1);
}

static void add_event(struct compiler *compiler, const struct event_block *event)
{
	tsdl_event_class *event_class = event->event_class;
	tsdl_stream_class *stream_class = (tsdl_stream_class *)find_stream(compiler, event);
	struct roots roots = roots_of(compiler, stream_class);
	size_t faults = count_faults(compiler);

	if (!stream_class)
		roots.damaged = ~0U;
	event_class->context =
		bind_root(compiler, &roots, TSDL_SCOPE_EVENT_CONTEXT, event_class->context);
	event_class->payload =
		bind_root(compiler, &roots, TSDL_SCOPE_PAYLOAD, event_class->payload);
	event_class->comment = comment_of(compiler, event_class->span);
	event_class->is_faulty |= event->is_damaged || count_faults(compiler) > faults;
	if (!stream_class || !has_known_ids(compiler, event))
		return;
	event_class->stream_class = stream_class;

	const tsdl_event_class *rival = model_add_event_class(compiler->metadata, event_class);

	if (rival && !may_lack_streams(compiler))
		report_same_id(compiler, event, rival);
	if (event_class->is_faulty && compiler->metadata->is_salvaging)
		return;
	if (!stream_class->clock)
		stream_class->clock = first_clock(compiler, event_class->context);
	if (!stream_class->clock)
		stream_class->clock = first_clock(compiler, event_class->payload);
}

void link_classes(struct compiler *compiler)
{
	tsdl_metadata *metadata = compiler->metadata;
	struct roots roots = roots_of(compiler, NULL);
	size_t faults = count_faults(compiler);

	metadata->packet_header = assign_roles(
		compiler,
		bind_root(compiler, &roots, TSDL_SCOPE_PACKET_HEADER, metadata->packet_header),
		TSDL_SCOPE_PACKET_HEADER, NULL);
	metadata->is_beyond_salvage |= count_faults(compiler) > faults;
	add_streams(compiler);
	for (unsigned i = 0; i < compiler->events->len; i++)
		add_event(compiler, compiler->events->pdata[i]);
}

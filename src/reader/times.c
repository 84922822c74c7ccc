/* What the catalog knows of time without reading events. */
#include "reader/catalog.h"

int64_t stream_time(const tsdl_stream *stream, uint64_t cycles)
{
	const struct stream_program *program = engine_stream_program(
		stream->trace->engine, true, stream_segment(stream, 0)->last.class_id);
	int64_t ns;

	time_base_convert(&program->time, cycles, &ns);
	return ns;
}

int64_t trace_time(const tsdl_trace *trace, uint64_t cycles)
{
	const GPtrArray *clocks = trace->metadata->clocks;
	struct time_base base;
	int64_t ns;

	if (!clocks->len)
		return INT64_MIN;
	time_base_init(&base, clocks->pdata[0], trace->engine->shift_ns);
	time_base_convert(&base, cycles, &ns);
	return ns;
}

bool stream_time_range(const tsdl_stream *stream, int64_t *begin, int64_t *end)
{
	const struct packet_tally *last = &stream_segment(stream, stream->segments->len - 1)->last;

	if (!stream->is_indexed)
		return false;
	*begin = stream_time(stream, stream_segment(stream, 0)->begin);
	*end = last->has_end ? stream_time(stream, last->end) : INT64_MAX;
	return true;
}

bool catalog_time_range(const struct catalog *catalog, int64_t *begin, int64_t *end)
{
	*begin = INT64_MAX;
	*end = INT64_MIN;
	for (guint i = 0; i < catalog->streams->len; i++) {
		int64_t first, last;

		if (!stream_time_range(catalog->streams->pdata[i], &first, &last))
			return false;
		*begin = MIN(*begin, first);
		*end = MAX(*end, last);
	}
	return catalog->streams->len && *end != INT64_MAX;
}

const tsdl_stream *catalog_untimed_stream(const struct catalog *catalog)
{
	for (guint i = 0; i < catalog->streams->len; i++) {
		const tsdl_stream *stream = catalog->streams->pdata[i];

		if (!stream->is_timed)
			return stream;
	}
	return NULL;
}

static bool same_identity(const struct identity *a, const struct identity *b, bool by_name)
{
	return a->uid && g_strcmp0(a->uid, b->uid) == 0 &&
	       g_strcmp0(a->namespace, b->namespace) == 0 &&
	       (!by_name || g_strcmp0(a->name, b->name) == 0);
}

static bool are_comparable(const tsdl_stream *first, const tsdl_stream *second)
{
	const tsdl_clock *a = first->clock, *b = second->clock;
	/* In CTF 2 the name is part of a clock's identity; in TSDL the UUID is all of it. */
	bool by_name = first->trace->metadata->format != TSDL_FORMAT_CTF1 &&
		       second->trace->metadata->format != TSDL_FORMAT_CTF1;

	return (first->trace == second->trace && clocks_are_same(a, b)) ||
	       (a->is_absolute && b->is_absolute) ||
	       same_identity(&a->identity, &b->identity, by_name) ||
	       same_identity(&a->origin, &b->origin, true);
}

void catalog_check_clocks(struct catalog *catalog)
{
	const tsdl_stream *first = NULL;

	for (guint i = 0; i < catalog->streams->len; i++) {
		const tsdl_stream *stream = catalog->streams->pdata[i];

		if (!stream->clock)
			continue;
		first = first ? first : stream;
		if (are_comparable(first, stream))
			continue;
		catalog_report(
			catalog,
			diagnostic_new(CHECK_INCOMPARABLE_CLOCKS, tsdl_stream_file(stream, 0),
				       "its clock '%s' and the clock '%s' of %s have no common "
				       "origin, so their merged order may mean nothing",
				       stream->clock->id, first->clock->id,
				       tsdl_stream_file(first, 0)));
		return;
	}
}

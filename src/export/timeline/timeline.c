#include "export/timeline/timeline.h"

#include "analysis/spelling.h"
#include "base/slots.h"
#include "export/tables/pass.h"
#include "export/timeline/tracks.h"

enum {
	SECOND = 1000000000
};

struct origin {
	bool is_set;
	int64_t time;
};

/* An open slice that may be drawn. */
struct drawing {
	void *kept_mark;
	int64_t begin;
	bool may_touch;
	bool is_outlived; /* a slice around it has ended, at `cut` */
	int64_t cut;
	const struct cpu *cpu; /* of its beginning */
};

/* The thread that is drawn as running on a CPU. */
struct cpu_run {
	struct mention thread; /* NULL if none is */
	int64_t begin;
	uint64_t gap_count; /* the CPU's, at `begin` */
	int64_t last_time;  /* of a row before the next gap */
};

struct timeline {
	tsdl_reader *reader;
	struct encoder *encoder;
	struct slices *slices;
	struct tracks tracks;
	GPtrArray *runs; /* by the index of their CPU */
	struct origin clock_origin, field_origin;
	bool has_warned_of_time;
	int64_t last_time;
	GString *title;

	/* Of the row that is being passed. */
	struct track *track; /* if it is selected */
	bool is_drawn;
};

/* The first time decides: if it is too large to stay exact, all count from a second before it. */
static int64_t relative_time(struct origin *origin, int64_t time)
{
	int64_t relative;

	if (!origin->is_set && (time < 0 || time >= LONGEST_EXACT_TIME))
		origin->time = (MAX(time / SECOND, INT64_MIN / SECOND + 1) - (time % SECOND <= 0)) *
			       SECOND;
	origin->is_set = true;
	if (__builtin_sub_overflow(time, origin->time, &relative))
		return time < 0 ? INT64_MIN : INT64_MAX;
	return relative;
}

static int64_t time_of(struct timeline *timeline, const struct moment *moment)
{
	if (moment->time_source == TIME_OF_CLOCK)
		return relative_time(&timeline->clock_origin, moment->time);
	if (!timeline->has_warned_of_time)
		warn_observer(timeline->reader,
			      diagnostic_new(CHECK_EXPORT_CHANGED,
					     tsdl_packet_file(row_packet(moment_row(moment))),
					     "events have no time, so the timeline %s",
					     moment->time_source == TIME_OF_FIELD
						     ? "takes their timestamp field for nanoseconds"
						     : "shows their order, one to a microsecond"));
	timeline->has_warned_of_time = true;
	return moment->time_source == TIME_OF_FIELD
		       ? relative_time(&timeline->field_origin, moment->time)
		       : moment->time;
}

/* For a row that is drawn, or ends what is. */
static int64_t advance_to(struct timeline *timeline, const struct moment *moment)
{
	int64_t time = time_of(timeline, moment);

	timeline->last_time = MAX(timeline->last_time, time);
	return time;
}

static const tsdl_event *selected_event(const struct moment *moment)
{
	return moment->computed->omissions ? NULL : tsdl_batch_event(moment->batch, moment->index);
}

/* With the title that has been spelt. The category is the provider. */
static struct mark mark_of(const struct timeline *timeline, const struct moment *moment)
{
	static const char no_provider[] = "event";
	const char *name = name_of_class(moment_row(moment)->program->event_class);
	const char *colon = strchr(name, ':');

	return (struct mark){
		.title = { timeline->title->str, timeline->title->len },
		.category = colon && colon != name
				    ? (tsdl_text){ name, colon - name }
				    : (tsdl_text){ no_provider, sizeof no_provider - 1 },
		.event = selected_event(moment),
		.computed = moment->computed,
	};
}

static void end_run(struct timeline *timeline, const struct cpu *cpu, struct cpu_run *run,
		    struct span span)
{
	span.track = tracks_of_cpu(&timeline->tracks, cpu);
	span.begin = run->begin;
	span.end = MAX(span.end, span.begin);
	timeline->encoder->put_run(timeline->encoder, &span, &run->thread);
	run->thread.thread = NULL;
}

/* The CPU's track has a gap where it idles. A switch that is not selected begins no run. */
static void follow_switch(struct timeline *timeline, const struct moment *moment,
			  struct cpu_run *run)
{
	const struct computed *computed = moment->computed;
	const struct mention *next = &computed->news->subject;
	bool begins_run = !computed->omissions && next->thread && next->thread->tid;
	struct track *track =
		computed->omissions ? NULL : tracks_of_cpu(&timeline->tracks, computed->cpu);

	if (run->thread.thread)
		end_run(timeline, computed->cpu, run,
			computed->news->follows_switch && !(computed->omissions & OMITTED_BY_TIME)
				? (struct span){ .end = advance_to(timeline, moment),
						 .may_touch = begins_run }
				: (struct span){ .end = run->last_time, .shape = SPAN_UNFINISHED });
	if (!begins_run)
		return;
	int64_t time = time_of(timeline, moment);

	track->is_used = true;
	*run = (struct cpu_run){ *next, time, computed->cpu->gap_count, time };
}

static void enter_row(void *data, const struct moment *moment)
{
	struct timeline *timeline = data;
	struct tracks *tracks = &timeline->tracks;
	const struct computed *computed = moment->computed;
	const struct thread_news *news = computed->news;
	const struct cpu *cpu = computed->cpu;
	const tsdl_trace *trace = tsdl_stream_trace(row_stream(moment_row(moment)));
	bool is_switch = news && news->kind == NEWS_SWITCH, is_selected = !computed->omissions;
	void **slot = slot_at(timeline->runs, cpu->index);
	struct cpu_run *run = *slot ? *slot : (*slot = g_new0(struct cpu_run, 1));

	timeline->is_drawn = false;
	if (is_selected) {
		int64_t time = advance_to(timeline, moment);

		if (run->gap_count == cpu->gap_count)
			run->last_time = time;
		tracks_mention(tracks, computed->place, computed_process(computed), cpu);
	}
	if (is_selected && news) {
		tracks_mention(tracks, news->previous.thread, news->previous.process, cpu);
		tracks_mention(tracks, news->subject.thread, news->subject.process, cpu);
	}
	if (is_selected && is_switch && news->previous.thread == computed->place)
		tracks_of_place(tracks, computed->place, news->previous.process, cpu, trace);
	if (is_switch)
		follow_switch(timeline, moment, run);
	timeline->track = is_selected ? tracks_of_place(tracks, computed->place,
							computed_process(computed), cpu, trace)
				      : NULL;
}

static bool has_coarse_clock(const tsdl_event_class *event_class)
{
	const tsdl_clock *clock = event_class->stream_class->clock;

	return !clock || clock->frequency < SECOND;
}

/* A beginning that only the filter omits is drawn if its end is selected. */
static void open_slice(void *data, const struct moment *moment, struct slice *slice)
{
	struct timeline *timeline = data;

	if ((slice->omissions & ~OMITTED_BY_FILTER) || slice->role->is_cut_off)
		return;
	role_append_name(slice->role, moment->batch, moment->index,
			 g_string_truncate(timeline->title, 0));

	struct mark mark = mark_of(timeline, moment);
	struct drawing drawing = {
		.kept_mark = timeline->encoder->keep_mark(timeline->encoder, &mark),
		.begin = time_of(timeline, moment),
		.may_touch = *slice->role->ends ||
			     has_coarse_clock(moment_row(moment)->program->event_class),
		.cpu = moment->computed->cpu,
	};

	slice->data = g_memdup2(&drawing, sizeof drawing);
	timeline->is_drawn = true;
}

static void erase(struct slice *slice)
{
	g_free(((struct drawing *)slice->data)->kept_mark);
	g_clear_pointer(&slice->data, g_free);
}

/* `span` has its end, its shape, and whether its neighbours make it touch. */
static void draw(struct timeline *timeline, const struct stack *stack, const struct slice *slice,
		 struct span span, const tsdl_event *end)
{
	const struct drawing *drawing = slice->data;

	span.track = tracks_of_place(&timeline->tracks, stack->place, stack->place->process,
				     drawing->cpu, slice->trace);
	span.begin = drawing->begin;
	span.end = MAX(span.end, span.begin);
	span.may_touch |= drawing->may_touch;
	timeline->encoder->put_slice(timeline->encoder, &span, drawing->kept_mark, end);
}

/* Notes that the slices within the one at `depth` outlive it. Returns whether there are any. */
static bool cut_inner_slices(const struct stack *stack, size_t depth, int64_t time, bool nests)
{
	bool has_inner = false;

	for (size_t i = depth + 1; i < stack->count; i++) {
		struct drawing *inner = stack->slices[i].data;

		has_inner |= inner != NULL;
		if (inner && nests && !inner->is_outlived) {
			inner->cut = time;
			inner->is_outlived = true;
		}
	}
	return has_inner;
}

static void close_slice(void *data, const struct moment *moment, const struct stack *stack,
			size_t depth)
{
	struct timeline *timeline = data;
	struct slice *slice = &stack->slices[depth];
	const struct drawing *drawing = slice->data;

	if (!drawing)
		return;
	bool is_whole = slice_is_selected(slice, moment);

	if (is_whole || !slice->omissions) {
		int64_t end = is_whole ? advance_to(timeline, moment) : timeline->last_time;
		bool nests = !drawing->is_outlived || end <= drawing->cut;
		struct span span = { .end = end,
				     .shape = !nests     ? SPAN_OVERLAPPING
					      : is_whole ? SPAN_NESTED
							 : SPAN_UNFINISHED,
				     .may_touch = cut_inner_slices(stack, depth, end, nests) };

		draw(timeline, stack, slice, span, selected_event(moment));
		timeline->is_drawn = true;
	}
	erase(slice);
}

static void abandon_slices(void *data, const struct stack *stack, enum abandonment why,
			   int64_t time)
{
	struct timeline *timeline = data;
	size_t drawn_count = 0;
	bool has_cut = false;

	for (size_t i = 0; i < stack->count; i++)
		drawn_count += stack->slices[i].data != NULL;
	for (size_t i = 0; i < stack->count; i++) {
		struct slice *slice = &stack->slices[i];
		const struct drawing *drawing = slice->data;

		if (!drawing || !slice->is_abandoned)
			continue;
		struct span span = {
			.end = drawing->is_outlived ? drawing->cut
			       : time == END_OF_READING
				       ? timeline->last_time
				       : (int64_t)((uint64_t)drawing->begin +
						   duration_between(slice->begin, time)),
			.shape = why == ABANDONED_AS_TOO_OLD ? SPAN_INSTANT : SPAN_UNFINISHED,
			.may_touch = drawn_count > 1 || drawing->is_outlived,
		};

		if (!slice->omissions) {
			draw(timeline, stack, slice, span, NULL);
			/* Slices of another trace may go on within it. */
			if (why == ABANDONED_AT_GAP && !has_cut)
				has_cut = cut_inner_slices(stack, i, span.end, true);
		}
		erase(slice);
	}
}

static void leave_row(void *data, const struct moment *moment)
{
	struct timeline *timeline = data;
	const char *name = name_of_class(moment_row(moment)->program->event_class);

	if (!timeline->track || timeline->is_drawn)
		return;
	g_string_assign(timeline->title, *name ? name : UNNAMED);

	struct mark mark = mark_of(timeline, moment);

	timeline->encoder->put_instant(timeline->encoder, timeline->track,
				       time_of(timeline, moment), &mark);
}

static void finish_track(struct timeline *timeline, struct track *track)
{
	struct cpu_run *run = track->place ? NULL : timeline->runs->pdata[track->cpu->index];

	if (track->place)
		slices_abandon(timeline->slices, track->place);
	else if (run->thread.thread)
		end_run(timeline, track->cpu, run,
			(struct span){ .end = track->cpu->switch_stream ? timeline->last_time
									: run->last_time,
				       .shape = SPAN_UNFINISHED });
	track_describe(track, timeline->encoder);
}

static void finish(struct timeline *timeline)
{
	const GPtrArray *tracks = timeline->tracks.all;

	slices_check_pairs(timeline->slices, true);
	for (guint i = 0; i < tracks->len; i++)
		finish_track(timeline, tracks->pdata[i]);
	/* A thread may have been handed a slice, and have no selected event. */
	slices_abandon(timeline->slices, NULL);
	for (guint i = 0; i < tracks->len; i++)
		track_describe(tracks->pdata[i], timeline->encoder);
	timeline->encoder->finish(timeline->encoder, timeline->clock_origin.is_set
							     ? timeline->clock_origin.time
							     : timeline->field_origin.time);
}

bool export_timeline(tsdl_reader *reader, const tsdl_chrome_options *options,
		     struct encoder *encoder, tsdl_error **error)
{
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) title = g_string_new(NULL);
	struct timeline timeline = {
		.reader = reader, .encoder = encoder, .runs = runs, .title = title
	};
	const struct slice_listener listener = { .data = &timeline,
						 .abandon = abandon_slices,
						 .enter_row = enter_row,
						 .close = close_slice,
						 .open = open_slice,
						 .leave_row = leave_row };
	tsdl_error *failure = NULL;

	tracks_init(&timeline.tracks);
	timeline.slices = slices_new(reader, &listener, options->pairs, options->pair_count);
	slices_start(timeline.slices);

	tsdl_error *damage = read_through(reader, encoder->out);

	finish(&timeline);
	slices_end(timeline.slices);
	tracks_clear(&timeline.tracks);
	buffer_finish(encoder->out, &failure);
	return end_pass(failure, damage, error);
}

#include "export/timeline/timeline.h"

#include <math.h>

#include "analysis/spelling.h"
#include "base/null_handle.h"
#include "base/slots.h"
#include "export/pass.h"
#include "export/timeline/drawing.h"
#include "export/timeline/field_rules.h"
#include "export/timeline/times.h"

enum {
	SECOND = 1000000000
};

/* The thread that is drawn as running on a CPU. */
struct cpu_run {
	struct mention thread; /* NULL if none is */
	int64_t begin;
	uint64_t gap_count; /* the CPU's, at `begin` */
	int64_t last_time;  /* of a row before the next gap */
	int64_t latest_end; /* of the runs before it */
};

/* What all marks of a class have in common. */
struct look {
	tsdl_text name, category;
	struct query_term **titles, **counters; /* as field_rules_of() gives them */
	bool is_of_kernel;
};

struct timeline {
	tsdl_reader *reader;
	struct timeline_encoder *encoder;
	struct slices *slices;
	struct tracks tracks;
	struct canvas canvas;
	struct times times;
	struct field_rules titles, counters;
	GPtrArray *looks; /* by class index */
	GPtrArray *runs;  /* by the index of their CPU */
	int64_t last_time;
	GString *title;
	struct note true_time;

	/* Of the row that is being passed. */
	struct track *track; /* if it is selected */
	int64_t time;        /* likewise */
	bool is_drawn;
};

static ALWAYS_INLINE int64_t time_of(struct timeline *timeline, const struct moment *moment)
{
	return times_of_row(&timeline->times, moment);
}

/* For a row that is drawn, or ends what is. */
static ALWAYS_INLINE int64_t advance_to(struct timeline *timeline, const struct moment *moment)
{
	int64_t time = time_of(timeline, moment);

	timeline->last_time = MAX(timeline->last_time, time);
	return time;
}

static ALWAYS_INLINE const tsdl_event *selected_event(const struct moment *moment)
{
	return moment->computed->omissions ? NULL : tsdl_batch_event(moment->batch, moment->index);
}

/* The category is the provider. */
static NEVER_INLINE struct look *new_look(const struct timeline *timeline,
					  const tsdl_event_class *event_class)
{
	const char *name = class_name(event_class), *colon = strchr(name, ':');
	const char *domain = environment_text(event_class->stream_class->metadata, "domain");
	struct look look = {
		.name = text_of_string(*name ? name : UNNAMED),
		.category = colon && colon != name ? (tsdl_text){ name, colon - name }
						   : text_of_string("event"),
		.titles = field_rules_of(&timeline->titles, event_class),
		.counters = field_rules_of(&timeline->counters, event_class),
		.is_of_kernel = g_strcmp0(domain, "kernel") == 0,
	};

	return g_memdup2(&look, sizeof look);
}

static void free_look(void *data)
{
	struct look *look = data;

	if (look) {
		g_free((void *)look->titles);
		g_free((void *)look->counters);
	}
	g_free(look);
}

static ALWAYS_INLINE const struct look *look_of(struct timeline *timeline,
						const struct moment *moment)
{
	const struct program *program = moment_row(moment)->program;
	void **slot = slot_at(timeline->looks, program->class_index);

	return *slot ? *slot : (*slot = new_look(timeline, program->event_class));
}

/* By the first rule whose field the row has. False if there is none. */
static bool spell_title(struct timeline *timeline, const struct look *look,
			const struct moment *moment)
{
	g_string_truncate(timeline->title, 0);
	for (struct query_term **term = look->titles; term && *term; term++)
		if (append_term(timeline->title, *term, moment->batch, moment->index))
			return true;
	return false;
}

static ALWAYS_INLINE struct mark mark_of(struct timeline *timeline, const struct moment *moment,
					 const struct look *look, bool is_spelt, int64_t time)
{
	timeline->true_time.number = moment->time;
	return (struct mark){
		.title = is_spelt ? (tsdl_text){ timeline->title->str, timeline->title->len }
				  : look->name,
		.category = look->category,
		.event = selected_event(moment),
		.computed = moment->computed,
		.notes = &timeline->true_time,
		.note_count = !time && times_have_moved(&timeline->times, moment),
		.is_titled_by_class = !is_spelt,
	};
}

static void end_run(struct timeline *timeline, const struct cpu *cpu, struct cpu_run *run,
		    struct span span)
{
	span.track = tracks_of_cpu(&timeline->tracks, cpu);
	span.begin = run->begin;
	span.end = MAX(span.end, span.begin);
	span.is_aside = span.begin < run->latest_end;
	timeline->encoder->put_run(timeline->encoder, &span, &run->thread);
	run->latest_end = MAX(run->latest_end, span.end);
	run->thread.thread = NULL;
}

/* The CPU's track has a gap where it idles. A switch that is not selected begins no run. */
static void follow_switch(struct timeline *timeline, const struct moment *moment,
			  struct cpu_run *run)
{
	const struct computed *computed = moment->computed;
	const struct mention *next = &computed->news->subject;
	const struct place *previous = computed->news->previous.thread;
	bool begins_run = !computed->omissions && next->thread && next->thread->tid;
	struct track *track =
		computed->omissions ? NULL : tracks_of_cpu(&timeline->tracks, computed->cpu);

	if (timeline->encoder->omits_doubtful_runs && run->thread.thread && previous &&
	    computed->news->follows_switch && previous->tid != run->thread.thread->tid)
		run->thread.thread = NULL;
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
	*run = (struct cpu_run){ *next, time, computed->cpu->gap_count, time, run->latest_end };
}

static void enter_row(void *data, const struct moment *moment)
{
	struct timeline *timeline = data;
	struct timeline_encoder *encoder = timeline->encoder;
	struct tracks *tracks = &timeline->tracks;
	const struct computed *computed = moment->computed;
	const struct thread_news *news = computed->news;
	const struct cpu *cpu = computed->cpu;
	const tsdl_trace *trace = row_stream(moment_row(moment))->trace;
	bool is_switch = news && news->kind == NEWS_SWITCH, is_selected = !computed->omissions;
	void **slot = slot_at(timeline->runs, cpu->index);
	struct cpu_run *run = *slot ? *slot : (*slot = g_new0(struct cpu_run, 1));
	bool is_offered = encoder->take_row && !(computed->omissions & OMITTED_BY_TIME);
	int64_t time = is_offered || is_selected ? time_of(timeline, moment) : 0;

	timeline->is_drawn = is_offered && encoder->take_row(encoder, moment, time);
	if (is_selected) {
		timeline->time = time;
		timeline->last_time = MAX(timeline->last_time, time);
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
	if (is_switch && !timeline->is_drawn)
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
	const struct look *look = look_of(timeline, moment);
	int64_t time = time_of(timeline, moment);

	if (!spell_title(timeline, look, moment))
		slices_append_name(timeline->slices, moment, slice, timeline->title);

	struct mark mark = mark_of(timeline, moment, look, true, time);
	struct drawing drawing = {
		.kept_mark = timeline->encoder->keep_mark(timeline->encoder, &mark),
		.begin = time,
		.may_touch = *slice->role->ends ||
			     has_coarse_clock(moment_row(moment)->program->event_class),
		.is_moved = mark.note_count,
		.cpu = moment->computed->cpu,
	};

	canvas_open(&timeline->canvas, moment->computed->place, slice, &drawing);
	timeline->is_drawn = true;
}

static void close_slice(void *data, const struct moment *moment, const struct stack *stack,
			size_t depth)
{
	struct timeline *timeline = data;
	const struct slice *slice = &stack->slices[depth];
	const struct drawing *drawing = slice->data;

	if (!drawing)
		return;
	bool is_whole = slice_is_selected(slice, moment);

	if (!is_whole && slice->omissions) {
		canvas_erase(&timeline->canvas, stack, depth);
		return;
	}
	int64_t end = is_whole ? advance_to(timeline, moment) : timeline->last_time;

	/* One that was moved keeps its duration. */
	if (is_whole && drawing->is_moved)
		end = (int64_t)MIN(duration_between(slice->begin, moment->time), INT64_MAX);
	canvas_close(&timeline->canvas, stack, depth, end, is_whole, selected_event(moment));
	timeline->is_drawn = true;
}

static void abandon_slices(void *data, const struct stack *stack, enum abandonment why,
			   int64_t time)
{
	struct timeline *timeline = data;

	canvas_abandon(&timeline->canvas, stack, why, time, timeline->last_time);
}

/* A kernel's numbers do not belong to the process that happens to run. */
static void sample_counters(struct timeline *timeline, const struct look *look,
			    const struct moment *moment)
{
	const struct computed *computed = moment->computed;

	for (struct query_term **term = look->counters; *term; term++) {
		tsdl_cell value = term_read_field(*term, moment->batch, moment->index);

		if (value.kind == TSDL_CELL_NULL || !isfinite(cell_to_double(&value)))
			continue;
		g_string_printf(timeline->title, "%s %s", look->name.bytes, (*term)->text);

		const struct track *track = tracks_of_counter(
			&timeline->tracks, timeline->title->str,
			look->is_of_kernel ? NULL : computed_process(computed), computed->cpu,
			tsdl_stream_trace(row_stream(moment_row(moment))));

		timeline->encoder->put_sample(timeline->encoder, track, time_of(timeline, moment),
					      &value);
	}
}

static void leave_row(void *data, const struct moment *moment)
{
	struct timeline *timeline = data;

	if (!timeline->track)
		return;
	const struct look *look = look_of(timeline, moment);

	if (look->counters)
		sample_counters(timeline, look, moment);
	if (timeline->is_drawn)
		return;
	int64_t time = timeline->time;
	struct mark mark = mark_of(timeline, moment, look,
				   look->titles && spell_title(timeline, look, moment), time);

	timeline->encoder->put_instant(timeline->encoder, timeline->track, time, &mark);
}

/* The mark stands where the loss may begin. */
static void mark_loss(void *data, const tsdl_stream *stream, const tsdl_loss *loss)
{
	struct timeline *timeline = data;
	struct times *times = &timeline->times;
	const struct note notes[] = {
		{ .name = "stream", .text = tsdl_stream_name(stream) },
		{ .name = "count", .number = (int64_t)MIN(loss->count, INT64_MAX) },
		{ .name = "within_ns",
		  .number = (int64_t)MIN(duration_between(loss->begin, loss->end), INT64_MAX) },
	};
	const struct mark mark = {
		.title = text_of_string(loss->kind == TSDL_LOSS_EVENTS ? "lost events"
								       : "lost packets"),
		.category = text_of_string("loss"),
		.notes = notes,
		.note_count = G_N_ELEMENTS(notes) - !loss->has_times,
	};
	int64_t time = loss->has_times
			       ? times_since_origin(times, &times->clock_origin, loss->begin)
			       : timeline->last_time;

	timeline->encoder->put_instant(
		timeline->encoder, tracks_of_losses(&timeline->tracks, tsdl_stream_trace(stream)),
		MAX(time, 0), &mark);
}

static void finish_track(struct timeline *timeline, struct track *track)
{
	struct cpu_run *run =
		!track->place && track->cpu ? timeline->runs->pdata[track->cpu->index] : NULL;

	if (track->place)
		slices_abandon(timeline->slices, track->place);
	else if (run && run->thread.thread)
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
	field_rules_check(&timeline->titles, timeline->reader);
	field_rules_check(&timeline->counters, timeline->reader);
	for (guint i = 0; i < tracks->len; i++)
		finish_track(timeline, tracks->pdata[i]);
	/* A thread may have been handed a slice, and have no selected event. */
	slices_abandon(timeline->slices, NULL);
	for (guint i = 0; i < tracks->len; i++)
		track_describe(tracks->pdata[i], timeline->encoder);
	timeline->encoder->finish(timeline->encoder, times_origin(&timeline->times));
}

static bool draw_all(struct timeline *timeline, const tsdl_timeline_options *options,
		     tsdl_error **error)
{
	const struct slice_listener listener = { .data = timeline,
						 .abandon = abandon_slices,
						 .enter_row = enter_row,
						 .close = close_slice,
						 .open = open_slice,
						 .leave_row = leave_row,
						 .lose = mark_loss };
	struct buffer *out = timeline->encoder->out;
	tsdl_error *failure = NULL;

	tracks_init(&timeline->tracks);
	canvas_init(&timeline->canvas, timeline->encoder, &timeline->tracks);
	timeline->slices =
		slices_new(timeline->reader, &listener, options->pairs, options->pair_count);
	slices_start(timeline->slices);

	tsdl_error *damage = read_through(timeline->reader, out);

	finish(timeline);
	slices_end(timeline->slices);
	canvas_clear(&timeline->canvas);
	tracks_clear(&timeline->tracks);
	buffer_finish(out, &failure);
	return end_pass(failure, damage, error);
}

bool export_timeline(tsdl_reader *reader, const tsdl_timeline_options *given,
		     struct timeline_encoder *encoder, tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	g_autoptr(GPtrArray) looks = g_ptr_array_new_with_free_func(free_look);
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) title = g_string_new(NULL);
	struct timeline timeline = {
		.reader = reader,
		.encoder = encoder,
		.times = { .reader = reader, .holds_dates = encoder->holds_dates },
		.looks = looks,
		.runs = runs,
		.title = title,
		.true_time.name = "true_time_ns",
	};
	tsdl_timeline_options options;
	bool is_sound = options_import(&options, sizeof options, given, error) &&
			check_slice_pairs(options.pairs, options.pair_count, error) &&
			field_rules_init(&timeline.titles, options.slice_names,
					 options.slice_name_count, false, reader, error) &&
			field_rules_init(&timeline.counters, options.counters,
					 options.counter_count, true, reader, error) &&
			draw_all(&timeline, &options, error);

	field_rules_clear(&timeline.titles);
	field_rules_clear(&timeline.counters);
	return is_sound;
}

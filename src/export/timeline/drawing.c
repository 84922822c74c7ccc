#include "export/timeline/drawing.h"

enum {
	/* Perfetto loses what is nested 255 or, in later versions, 512 deep on one track. */
	NESTING_OF_TRACK = 250,
	/* The further tracks of a place. They hold more than can be open at once. */
	MOST_LEVELS = 512,
	/* How far down a stack a slice looks for one that begins just when it does. */
	DEEPEST_SEARCH = 4096,
};

/* A slice whose beginning waits for that of the one around it. */
struct follower {
	struct span span;
	void *kept_mark;
};

void canvas_init(struct canvas *canvas, struct timeline_encoder *encoder, struct tracks *tracks)
{
	*canvas = (struct canvas){ encoder, tracks, g_array_new(FALSE, TRUE, sizeof(int64_t)) };
}

void canvas_clear(struct canvas *canvas)
{
	g_array_unref(canvas->latest);
}

static int64_t *latest_on(struct canvas *canvas, const struct place *place)
{
	if (place->index >= canvas->latest->len)
		g_array_set_size(canvas->latest, place->index + 1);
	return &g_array_index(canvas->latest, int64_t, place->index);
}

/* Where time has stepped back, a slice may overlap those that are drawn already. */
void canvas_open(struct canvas *canvas, const struct place *place, struct slice *slice,
		 const struct drawing *drawing)
{
	const struct drawing *outer = slice->depth ? slice[-1].data : NULL;
	struct drawing *own = g_memdup2(drawing, sizeof *drawing);
	int64_t *latest = latest_on(canvas, place);

	own->is_aside = own->is_moved || own->begin < *latest;
	own->is_tied = own->begin == *latest;
	own->nesting = outer && !outer->is_outlived ? outer->nesting + 1 : slice->depth;
	*latest = MAX(*latest, own->begin);
	slice->data = own;
}

/* The slice around the one at `depth`, if that may be drawn and begins at the same time. */
static struct drawing *find_leader(const struct stack *stack, size_t depth)
{
	const struct drawing *own = stack->slices[depth].data;

	for (size_t i = depth; own->is_tied && i-- > 0 && depth - i < DEEPEST_SEARCH;) {
		struct drawing *outer = stack->slices[i].data;

		if (outer && !outer->is_aside)
			return outer->begin == own->begin ? outer : NULL;
	}
	return NULL;
}

static int compare_latest_end_first(const void *a, const void *b)
{
	int64_t one = ((const struct follower *)a)->span.end;
	int64_t other = ((const struct follower *)b)->span.end;

	return (one < other) - (one > other);
}

void canvas_erase(struct canvas *canvas, const struct stack *stack, size_t depth)
{
	struct drawing *drawing = stack->slices[depth].data;
	struct drawing *leader = drawing->followers ? find_leader(stack, depth) : NULL;

	if (leader)
		leader->followers =
			g_slist_concat(g_steal_pointer(&drawing->followers), leader->followers);
	/* Those that waited for a slice which outlived others have come out of turn. */
	if (drawing->followers)
		drawing->followers = g_slist_sort(drawing->followers, compare_latest_end_first);
	for (const GSList *link = drawing->followers; link; link = link->next) {
		struct follower *follower = link->data;

		canvas->encoder->put_beginning(canvas->encoder, &follower->span,
					       follower->kept_mark);
		g_free(follower->kept_mark);
	}
	g_slist_free_full(drawing->followers, g_free);
	g_free(drawing->kept_mark);
	g_clear_pointer(&stack->slices[depth].data, g_free);
}

/* `span` has its end, its shape, and what its neighbours say of it. */
static void draw(struct canvas *canvas, const struct stack *stack, size_t depth, struct span span,
		 const tsdl_event *end)
{
	const struct slice *slice = &stack->slices[depth];
	struct drawing *drawing = slice->data;
	unsigned level = drawing->nesting / NESTING_OF_TRACK % MOST_LEVELS;
	struct track *track = tracks_of_place(canvas->tracks, stack->place, stack->place->process,
					      drawing->cpu, slice->trace);

	span.begin = drawing->begin;
	span.end = MAX(span.end, span.begin);
	span.may_touch |= drawing->may_touch;
	span.is_aside = span.shape != SPAN_INSTANT && (span.is_aside || drawing->is_aside);

	bool nests = span.shape != SPAN_INSTANT && !span.is_aside;

	span.track = level && nests ? tracks_of_level(canvas->tracks, track, level) : track;
	if (canvas->encoder->put_beginning && nests && span.end > span.begin &&
	    find_leader(stack, depth)) {
		struct follower follower = { span, g_steal_pointer(&drawing->kept_mark) };

		drawing->followers =
			g_slist_prepend(drawing->followers, g_memdup2(&follower, sizeof follower));
	}
	canvas->encoder->put_slice(canvas->encoder, &span, drawing->kept_mark, end);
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

void canvas_close(struct canvas *canvas, const struct stack *stack, size_t depth, int64_t end,
		  bool is_whole, const tsdl_event *event)
{
	const struct drawing *drawing = stack->slices[depth].data;
	int64_t *latest = latest_on(canvas, stack->place);

	end = MAX(end, drawing->begin);

	bool nests = !drawing->is_aside && end >= *latest &&
		     (!drawing->is_outlived || end <= drawing->cut);
	struct span span = { .end = end,
			     .shape = is_whole ? SPAN_WHOLE : SPAN_UNFINISHED,
			     .is_aside = !nests,
			     .may_touch = cut_inner_slices(stack, depth, end, nests) };

	if (nests)
		*latest = end;
	draw(canvas, stack, depth, span, event);
	canvas_erase(canvas, stack, depth);
}

static int64_t last_known_time(const struct slice *slice, int64_t time, int64_t last_time)
{
	int64_t begin = ((const struct drawing *)slice->data)->begin;

	if (time == END_OF_READING)
		return last_time;
	return begin +
	       (int64_t)MIN(duration_between(slice->begin, time), (uint64_t)(INT64_MAX - begin));
}

void canvas_abandon(struct canvas *canvas, const struct stack *stack, enum abandonment why,
		    int64_t time, int64_t last_time)
{
	int64_t latest = *latest_on(canvas, stack->place);
	size_t drawn_count = 0;
	bool has_cut = false;

	for (size_t i = 0; i < stack->count; i++)
		drawn_count += stack->slices[i].data != NULL;
	for (size_t i = 0; i < stack->count; i++) {
		const struct slice *slice = &stack->slices[i];
		const struct drawing *drawing = slice->data;

		if (!drawing || !slice->is_abandoned)
			continue;
		struct span span = {
			.end = drawing->is_outlived
				       ? drawing->cut
				       : MAX(latest, last_known_time(slice, time, last_time)),
			.shape = why == ABANDONED_AS_TOO_OLD ? SPAN_INSTANT : SPAN_UNFINISHED,
			/* Its end would come after the beginnings of that time, and end those. */
			.is_aside = drawing->is_outlived && canvas->encoder->put_beginning,
			.may_touch = drawn_count > 1 || drawing->is_outlived,
		};

		if (!slice->omissions) {
			draw(canvas, stack, i, span, NULL);
			/* Slices of another trace may go on within it. */
			if (why == ABANDONED_AT_GAP && !has_cut)
				has_cut = cut_inner_slices(stack, i, span.end, true);
		}
		canvas_erase(canvas, stack, i);
	}
}

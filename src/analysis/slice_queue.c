/* Hands out whole slices one by one. */
#include <tsdl/slices.h>

#include "analysis/slices.h"
#include "base/error.h"
#include "base/null_handle.h"

struct tsdl_slices {
	tsdl_reader *reader;
	struct slices *stage;
	GArray *ended; /* by the rows of the last batch */
	size_t taken;
	bool has_ended;
	tsdl_error *damage;
};

static void name_slice(void *data, const struct moment *moment, struct slice *slice)
{
	slice->data = (void *)slices_name(((tsdl_slices *)data)->stage, moment, slice);
}

static void queue_slice(void *data, const struct moment *moment, const struct stack *stack,
			size_t depth)
{
	const struct slice *slice = &stack->slices[depth];
	tsdl_slice whole = { .begin = slice->begin,
			     .duration = duration_between(slice->begin, moment->time),
			     .name = ((const struct slice_name *)slice->data)->text,
			     .thread = moment->computed->thread,
			     .depth = slice->depth };

	if (slice_is_selected(slice, moment))
		g_array_append_val(((tsdl_slices *)data)->ended, whole);
}

tsdl_slices *tsdl_slices_new(tsdl_reader *reader, const tsdl_slice_pair *pairs, size_t pair_count,
			     tsdl_error **error)
{
	if (!reader || !check_slice_pairs(pairs, pair_count, error))
		return NULL;
	tsdl_slices *slices = g_new0(tsdl_slices, 1);

	slices->reader = reader;
	slices->ended = g_array_new(FALSE, FALSE, sizeof(tsdl_slice));
	slices->stage =
		slices_new(reader,
			   &(struct slice_listener){
				   .data = slices, .close = queue_slice, .open = name_slice },
			   pairs, pair_count);
	slices_start(slices->stage);
	return slices;
}

const tsdl_slice *tsdl_slices_next(tsdl_slices *slices, tsdl_error **error)
{
	if (!slices) {
		error_null(error);
		return NULL;
	}
	while (slices->taken == slices->ended->len && !slices->has_ended) {
		g_array_set_size(slices->ended, slices->taken = 0);
		slices->has_ended = !tsdl_reader_next_batch(slices->reader, &slices->damage);
		if (slices->has_ended)
			slices_report(slices->stage);
	}
	if (slices->taken < slices->ended->len)
		return &g_array_index(slices->ended, tsdl_slice, slices->taken++);
	if (slices->damage)
		error_from_list(error, tsdl_error_diagnostics(slices->damage));
	return NULL;
}

void tsdl_slices_free(tsdl_slices *slices)
{
	if (!slices)
		return;
	slices_end(slices->stage);
	g_array_unref(slices->ended);
	tsdl_error_free(slices->damage);
	g_free(slices);
}

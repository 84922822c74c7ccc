#include "analysis/stopwatch.h"

#include "base/arithmetic.h"
#include "base/slots.h"
#include "decode/computed.h"

enum {
	UNTIMED_STEP = 1000
};

struct stopwatch {
	uint64_t time;
	bool has_read_field;
};

void stopwatches_init(struct stopwatches *watches)
{
	watches->by_stream = g_ptr_array_new_with_free_func(g_free);
	watches->clues = g_ptr_array_new_with_free_func(g_free);
}

void stopwatches_clear(struct stopwatches *watches)
{
	g_ptr_array_unref(watches->by_stream);
	g_ptr_array_unref(watches->clues);
}

static const struct clue *obtain_clue(struct stopwatches *watches, const struct row *row)
{
	struct clue **slot = (struct clue **)slot_at(watches->clues, row->program->class_index);

	if (!*slot) {
		*slot = g_new(struct clue, 1);
		**slot = find_time_clue(row->program->event_class);
		clue_bind(*slot, row);
	}
	return *slot;
}

enum time_source stopwatches_read(struct stopwatches *watches, tsdl_batch *batch, size_t index,
				  int64_t *time)
{
	const struct row *row = batch->rows[index].row;
	const struct clue *clue = obtain_clue(watches, row);
	void **slot =
		slot_at(watches->by_stream, tsdl_stream_index(row_packet(row)->origin.stream));
	struct stopwatch *watch = *slot ? *slot : (*slot = g_new0(struct stopwatch, 1));

	if (clue->type) {
		uint64_t value = clue_number(clue, batch, index, 0);
		uint64_t mask = low_mask(clue->type->bits ? clue->type->bits : 64);

		/* A narrow field wraps. */
		watch->time = watch->has_read_field ? watch->time + ((value - watch->time) & mask)
						    : value;
		watch->has_read_field = true;
	} else if (!watch->has_read_field && !batch->computed[index].omissions) {
		watch->time += UNTIMED_STEP;
	}
	*time = (int64_t)watch->time;
	return watch->has_read_field ? TIME_OF_FIELD : TIME_OF_ORDER;
}

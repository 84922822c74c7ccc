/* From clock cycles to nanoseconds, exactly and in 64-bit arithmetic. */
#ifndef DECODE_TIME_BASE_H
#define DECODE_TIME_BASE_H

#include "model/model.h"

#define NS_PER_SECOND 1000000000

struct time_base {
	/* Below this many cycles no time overflows, and the next two apply if `cycle_ns` is set. */
	uint64_t safe_cycles;
	uint64_t cycle_ns;
	int64_t zero_ns;

	const tsdl_clock *clock; /* NULL: no times */
	int64_t shift_ns;
	/* the offset in cycles is `offset_whole` seconds and this many cycles */
	uint64_t offset_rest;
	uint64_t offset_whole; /* a magnitude */
};

void time_base_init(struct time_base *base, const tsdl_clock *clock, int64_t shift_ns);
/* On overflow the result is false, and `*ns` is INT64_MIN or INT64_MAX. */
bool time_base_convert(const struct time_base *base, uint64_t cycles, int64_t *ns);
/* The clock values below this are safe and have times before `ns`. */
uint64_t time_base_cycles_before(const struct time_base *base, int64_t ns);
/* Orders times that overflow. */
long double time_base_estimate(const struct time_base *base, uint64_t cycles);

/* For cycles below `safe_cycles`. Without a clock it is INT64_MIN. */
static inline int64_t time_base_safe(const struct time_base *base, uint64_t cycles)
{
	int64_t ns;

	if (G_LIKELY(base->cycle_ns))
		return (int64_t)((uint64_t)base->zero_ns + cycles * base->cycle_ns);
	time_base_convert(base, cycles, &ns);
	return ns;
}

/* The clock's value after a field that holds its lowest bits, `mask`. A smaller value is a wrap. */
static inline uint64_t clock_advance(uint64_t clock, uint64_t value, uint64_t mask)
{
	return clock + ((value - clock) & mask);
}

static inline bool clocks_are_same(const tsdl_clock *a, const tsdl_clock *b)
{
	/* Each generation of appended metadata has its own objects. */
	return a == b || (a && b && g_strcmp0(a->id, b->id) == 0);
}

#endif

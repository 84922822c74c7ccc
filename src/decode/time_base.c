#include "decode/time_base.h"

/* A signed sum that may leave 64 bits. */
struct wide_sum {
	int high;
	uint64_t low;
};

static void add(struct wide_sum *sum, uint64_t magnitude, bool is_negative)
{
	if (is_negative)
		sum->high -= __builtin_sub_overflow(sum->low, magnitude, &sum->low);
	else
		sum->high += __builtin_add_overflow(sum->low, magnitude, &sum->low);
}

static void add_signed(struct wide_sum *sum, int64_t value)
{
	add(sum, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}

/* (a + b) modulo `modulus`, for a and b below it; returns whether it wrapped. */
static bool add_modulo(uint64_t *a, uint64_t b, uint64_t modulus)
{
	bool wraps = *a >= modulus - b;

	*a = wraps ? *a - (modulus - b) : *a + b;
	return wraps;
}

/* floor(cycles * 10^9 / frequency), for less than a second's cycles. */
static uint64_t fraction_ns(uint64_t cycles, uint64_t frequency)
{
	uint64_t quotient = 0, remainder = 0;

	if (cycles <= UINT64_MAX / NS_PER_SECOND)
		return cycles * NS_PER_SECOND / frequency;
	for (int bit = 29; bit >= 0; bit--) {
		quotient = 2 * quotient + add_modulo(&remainder, remainder, frequency);
		if (NS_PER_SECOND >> bit & 1)
			quotient += add_modulo(&remainder, cycles, frequency);
	}
	return quotient;
}

bool time_base_convert(const struct time_base *base, uint64_t cycles, int64_t *ns)
{
	const tsdl_clock *clock = base->clock;

	*ns = INT64_MIN;
	if (!clock)
		return false;
	uint64_t rest = cycles % clock->frequency;
	struct wide_sum seconds = { 0, cycles / clock->frequency };

	add(&seconds, add_modulo(&rest, base->offset_rest, clock->frequency), false);
	add(&seconds, base->offset_whole, clock->offset_cycles_is_negative);
	add_signed(&seconds, clock->offset_seconds);

	int64_t fraction = (int64_t)fraction_ns(rest, clock->frequency) +
			   base->shift_ns % NS_PER_SECOND + NS_PER_SECOND;

	add_signed(&seconds, base->shift_ns / NS_PER_SECOND - 1 + fraction / NS_PER_SECOND);
	fraction %= NS_PER_SECOND;

	/* Both parts get the same sign, so that only a true overflow shows as one. */
	bool is_negative = seconds.high < 0;

	if (is_negative) {
		add(&seconds, 1, false);
		fraction -= NS_PER_SECOND;
	}
	if (seconds.high == -(int)(seconds.low >> 63) &&
	    !__builtin_mul_overflow((int64_t)seconds.low, (int64_t)NS_PER_SECOND, ns) &&
	    !__builtin_add_overflow(*ns, fraction, ns))
		return true;
	*ns = is_negative ? INT64_MIN : INT64_MAX;
	return false;
}

uint64_t time_base_cycles_before(const struct time_base *base, int64_t ns)
{
	uint64_t low = 0, high = base->safe_cycles;

	if (base->cycle_ns && ns > base->zero_ns)
		return MIN(((uint64_t)ns - (uint64_t)base->zero_ns - 1) / base->cycle_ns + 1, high);
	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (time_base_safe(base, middle) < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

long double time_base_estimate(const struct time_base *base, uint64_t cycles)
{
	const tsdl_clock *clock = base->clock;
	long double offset = clock->offset_cycles;

	return clock->offset_seconds +
	       (cycles + (clock->offset_cycles_is_negative ? -offset : offset)) / clock->frequency;
}

void time_base_init(struct time_base *base, const tsdl_clock *clock, int64_t shift_ns)
{
	*base = (struct time_base){ .clock = clock, .shift_ns = shift_ns };
	if (!clock) {
		/* The clock stays at 0, which this turns into the earliest time without a call. */
		*base = (struct time_base){ .safe_cycles = 1, .cycle_ns = 1, .zero_ns = INT64_MIN };
		return;
	}
	base->offset_whole = clock->offset_cycles / clock->frequency;
	base->offset_rest = clock->offset_cycles % clock->frequency;
	if (clock->offset_cycles_is_negative && base->offset_rest) {
		base->offset_whole++;
		base->offset_rest = clock->frequency - base->offset_rest;
	}
	if (!time_base_convert(base, 0, &base->zero_ns))
		return;
	if (NS_PER_SECOND % clock->frequency == 0)
		base->cycle_ns = NS_PER_SECOND / clock->frequency;
	for (int bit = 63; bit >= 0; bit--) {
		uint64_t trial = base->safe_cycles | UINT64_C(1) << bit;
		int64_t ns;

		if (time_base_convert(base, trial, &ns))
			base->safe_cycles = trial;
	}
}

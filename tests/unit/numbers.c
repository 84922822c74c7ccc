/* Numbers as text and times as nanoseconds, against the C library and worked examples. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/real_digits.h"
#include "decode/time_base.h"

enum {
	SAMPLES = 20000,
	ROOM = 128
};

static uint64_t next_random(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state;
}

/* Mostly everyday magnitudes, some with few digits, and now and then any bits at all. */
static double random_double(uint64_t *state)
{
	uint64_t word = next_random(state), choice = next_random(state);
	double value;

	if (choice % 7 == 0)
		return (double)(word % 2000000) / 1000;
	if (choice % 16)
		word = (word & UINT64_C(0x800FFFFFFFFFFFFF)) | (980 + choice % 110) << 52;
	if (choice % 5 == 0)
		word &= UINT64_MAX << word % 53;
	memcpy(&value, &word, sizeof value);
	return isfinite(value) ? value : 1;
}

static int significant_digits(const char *text)
{
	int count = 0, zeros = 0;

	for (; *text && *text != 'e'; text++) {
		zeros += *text == '0' && count;
		if (*text >= '1' && *text <= '9') {
			count += zeros + 1;
			zeros = 0;
		}
	}
	return count;
}

Test(numbers, integers_equal_printf)
{
	uint64_t state = 1;
	char got[ROOM], wanted[ROOM];

	for (int i = 0; i < SAMPLES; i++) {
		uint64_t value = next_random(&state) >> i % 64;

		*put_unsigned(got, value) = '\0';
		snprintf(wanted, ROOM, "%" PRIu64, value);
		cr_assert_str_eq(got, wanted);
		*put_signed(got, (int64_t)-value) = '\0';
		snprintf(wanted, ROOM, "%" PRId64, (int64_t)-value);
		cr_assert_str_eq(got, wanted);
		*put_hexadecimal(got, value) = '\0';
		snprintf(wanted, ROOM, "%" PRIX64, value);
		cr_assert_str_eq(got, wanted);
	}
}

Test(numbers, floats_read_back_and_have_no_digit_to_spare)
{
	uint64_t state = 2;
	char got[ROOM], shorter[ROOM];

	for (int i = 0; i < SAMPLES; i++) {
		double value = random_double(&state);

		*put_shortest_double(got, value) = '\0';
		cr_assert(strtod(got, NULL) == value, "%s is not %.17g", got, value);
		if (significant_digits(got) > 1) {
			snprintf(shorter, ROOM, "%.*e", significant_digits(got) - 2, value);
			cr_assert(strtod(shorter, NULL) != value, "%s would do for %s", shorter,
				  got);
		}
		*put_shortest_float(got, (float)fmod(value, 1e38)) = '\0';
		cr_assert(strtof(got, NULL) == (float)fmod(value, 1e38), "%s", got);
	}
}

Test(numbers, six_digits_equal_printf)
{
	uint64_t state = 3;
	char got[ROOM], wanted[ROOM];

	for (int i = 0; i < SAMPLES; i++) {
		double value = random_double(&state);

		*put_six_digits(got, value) = '\0';
		snprintf(wanted, ROOM, "%g", value);
		cr_assert_str_eq(got, wanted);
	}
}

Test(numbers, quadruple_floats_keep_their_digits)
{
	static const struct {
		uint64_t words[2];
		const char *text;
		double nearest;
	} cases[] = {
		{ { 0x5555555555555555, 0x3FFD555555555555 },
		  "0.3333333333333333333333333333333333",
		  1.0 / 3 },
		{ { 1, 0x3FFF000000000000 }, "1.0000000000000000000000000000000002", 1 },
		{ { 1, 0 }, "6e-4966", 0 },
		{ { 0, 0xFFFF000000000000 }, "-Infinity", -INFINITY },
	};
	char text[WIDE_DIGITS_ROOM];
	struct real real;

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		real_unpack(&real, cases[i].words, 128, 15);
		*put_shortest_real(text, &real) = '\0';
		cr_assert_str_eq(text, cases[i].text);
		cr_assert(real_to_double(&real) == cases[i].nearest);
	}
}

Test(numbers, times_are_exact_to_the_ends_of_64_bits)
{
	static const struct {
		tsdl_clock clock;
		uint64_t cycles;
		bool fits;
		int64_t ns;
	} cases[] = {
		{ { .frequency = 3 }, 1, true, 333333333 },
		{ { .frequency = 3, .offset_cycles = 2, .offset_cycles_is_negative = true },
		  1,
		  true,
		  -333333334 },
		{ { .frequency = UINT64_MAX }, UINT64_MAX - 1, true, 999999999 },
		{ { .frequency = 1, .offset_seconds = INT64_MIN },
		  (UINT64_C(1) << 63) + 5,
		  true,
		  5000000000 },
		{ { .frequency = NS_PER_SECOND }, INT64_MAX, true, INT64_MAX },
		{ { .frequency = NS_PER_SECOND }, UINT64_C(1) << 63, false, INT64_MAX },
		{ { .frequency = NS_PER_SECOND, .offset_seconds = -9223372037 },
		  145224192,
		  true,
		  INT64_MIN },
		{ { .frequency = NS_PER_SECOND, .offset_seconds = -9223372037 },
		  145224191,
		  false,
		  INT64_MIN },
	};
	struct time_base base;
	int64_t ns;

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		time_base_init(&base, &cases[i].clock, 0);
		cr_assert_eq(time_base_convert(&base, cases[i].cycles, &ns), cases[i].fits,
			     "case %zu", i);
		cr_assert_eq(ns, cases[i].ns, "case %zu", i);
	}
}

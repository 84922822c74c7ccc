#include "analysis/statistics/distribution.h"

#include <float.h>
#include <math.h>

#include "base/digits.h"

enum {
	FRACTION_BITS = 7,
	/* Makes the exponent of every double but 0 positive. */
	EXPONENT_BIAS = DBL_MANT_DIG - DBL_MIN_EXP + 1,
	INFINITE_EXPONENT = DBL_MAX_EXP + EXPONENT_BIAS,
	/* Between two bins, more empty ones than this are left out. */
	MOST_EMPTY_BINS = 64
};

/* Keys rise with their numbers: a biased exponent and a fraction, negated for a negative number. */
struct bucket {
	uint64_t count;  /* 0 if it is unused */
	uint64_t sample; /* as a cell's union has it */
	int32_t key;
	tsdl_cell_kind kind;
};

static int32_t key_of_real(double real)
{
	int exponent = 0;
	double fraction = frexp(fabs(real), &exponent); /* from 0.5 to 1 */

	if (isinf(real))
		return INFINITE_EXPONENT << FRACTION_BITS;
	return real == 0 ? 0
			 : ((exponent - 1 + EXPONENT_BIAS) << FRACTION_BITS) +
				   (int32_t)((2 * fraction - 1) * (1 << FRACTION_BITS));
}

static int32_t key_of_magnitude(uint64_t magnitude)
{
	if (!magnitude)
		return 0;
	int zeros = __builtin_clzll(magnitude);

	return ((63 - zeros + EXPONENT_BIAS) << FRACTION_BITS) +
	       (int32_t)(magnitude << zeros << 1 >> (64 - FRACTION_BITS));
}

static int32_t key_of(const tsdl_cell *number)
{
	if (G_LIKELY(number->kind == TSDL_CELL_UNSIGNED))
		return key_of_magnitude(number->as.uint);
	if (number->kind == TSDL_CELL_NEGATIVE)
		return -key_of_magnitude(-number->as.uint);
	return number->as.real < 0 ? -key_of_real(number->as.real) : key_of_real(number->as.real);
}

/* The one that has this key, or the unused one that will. */
static struct bucket *find_bucket(const struct distribution *distribution, int32_t key)
{
	uint32_t mask = distribution->capacity - 1;
	uint32_t index = (uint32_t)((uint32_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 40) & mask;

	while (distribution->buckets[index].count && distribution->buckets[index].key != key)
		index = (index + 1) & mask;
	return &distribution->buckets[index];
}

static NEVER_INLINE void grow(struct distribution *distribution)
{
	g_autofree struct bucket *old = distribution->buckets;
	uint32_t old_capacity = distribution->capacity;

	distribution->capacity = MAX(2 * old_capacity, 2);
	distribution->buckets = g_new0(struct bucket, distribution->capacity);
	for (uint32_t i = 0; i < old_capacity; i++)
		if (old[i].count)
			*find_bucket(distribution, old[i].key) = old[i];
}

/* Neumaier's summation: it keeps what each addition rounds away. */
static void add_real(struct distribution *distribution, double real)
{
	double total = distribution->real_total, sum = total + real;

	if (isfinite(sum))
		distribution->real_error +=
			fabs(total) >= fabs(real) ? total - sum + real : real - sum + total;
	distribution->real_total = sum;
	distribution->has_reals = true;
}

static ALWAYS_INLINE bool is_less(const tsdl_cell *one, const tsdl_cell *other)
{
	return one->kind == TSDL_CELL_UNSIGNED && other->kind == TSDL_CELL_UNSIGNED
		       ? one->as.uint < other->as.uint
		       : cells_compare(one, other) < 0;
}

void distribution_add(struct distribution *distribution, const tsdl_cell *number)
{
	int32_t key = key_of(number);

	if (G_UNLIKELY(2 * distribution->bucket_count >= distribution->capacity))
		grow(distribution);

	struct bucket *bucket = find_bucket(distribution, key);

	if (!bucket->count++) {
		*bucket = (struct bucket){ 1, number->as.uint, key, number->kind };
		distribution->bucket_count++;
	}
	if (!distribution->count || is_less(number, &distribution->least))
		distribution->least = *number;
	if (!distribution->count++ || is_less(&distribution->most, number))
		distribution->most = *number;
	if (number->kind == TSDL_CELL_REAL) {
		add_real(distribution, number->as.real);
		return;
	}
	distribution->total[0] += number->as.uint;
	distribution->total[1] += (uint64_t)(distribution->total[0] < number->as.uint) -
				  (number->kind == TSDL_CELL_NEGATIVE);
}

void distribution_clear(struct distribution *distribution)
{
	g_free(distribution->buckets);
}

static int compare_buckets(const void *one, const void *other)
{
	return ((const struct bucket *)one)->key - ((const struct bucket *)other)->key;
}

void distribution_finish(struct distribution *distribution)
{
	for (uint32_t i = 0, used = 0; i < distribution->capacity; i++)
		if (distribution->buckets[i].count)
			distribution->buckets[used++] = distribution->buckets[i];
	qsort(distribution->buckets, distribution->bucket_count, sizeof(struct bucket),
	      compare_buckets);
}

tsdl_cell distribution_total(const struct distribution *distribution, struct arena *digits)
{
	const uint64_t *total = distribution->total;
	tsdl_cell cell = total[1] ? signed_cell((int64_t)total[0]) : unsigned_cell(total[0]);

	if (total[1] && (total[1] != UINT64_MAX || cell.kind != TSDL_CELL_NEGATIVE)) {
		char text[WIDE_DIGITS_ROOM];
		size_t length = put_wide_decimal(text, total, 2, true) - text;

		cell = (tsdl_cell){ .as.text = { arena_strndup(digits, text, length), length },
				    .kind = TSDL_CELL_DIGITS };
	}
	if (distribution->has_reals)
		return real_cell(distribution->real_total + distribution->real_error +
				 cell_to_double(&cell));
	return cell;
}

tsdl_cell distribution_percentile(const struct distribution *distribution, unsigned percent)
{
	uint64_t count = distribution->count;
	uint64_t rank = count / 100 * percent + (count % 100 * percent + 99) / 100;
	const struct bucket *bucket = distribution->buckets;

	if (rank == 1 || rank == count)
		return rank == count ? distribution->most : distribution->least;
	for (; rank > bucket->count; bucket++)
		rank -= bucket->count;
	return (tsdl_cell){ .as.uint = bucket->sample, .kind = bucket->kind };
}

/* `number` is 0 for the bin of 0, and otherwise a biased exponent with the sign of its numbers. */
static struct bin bin_at(int number, bool is_real)
{
	int exponent = abs(number) - EXPONENT_BIAS;

	if (!number)
		return (struct bin){ unsigned_cell(0), unsigned_cell(0), 0 };
	if (is_real) {
		double near = ldexp(number < 0 ? -1 : 1, exponent);

		return (struct bin){ real_cell(MIN(near, 2 * near)), real_cell(MAX(near, 2 * near)),
				     0 };
	}
	uint64_t near = UINT64_C(1) << exponent, far = near - 1 + near;

	if (number > 0)
		return (struct bin){ unsigned_cell(near), unsigned_cell(far), 0 };
	return (struct bin){ signed_cell(exponent == 63 ? INT64_MIN : (int64_t)-far),
			     signed_cell((int64_t)-near), 0 };
}

GArray *distribution_bins(const struct distribution *distribution)
{
	GArray *bins = g_array_new(FALSE, FALSE, sizeof(struct bin));
	int last = 0;

	for (uint32_t i = 0; i < distribution->bucket_count; i++) {
		const struct bucket *bucket = &distribution->buckets[i];
		int number = bucket->key / (1 << FRACTION_BITS);
		bool is_near =
			i && number - last <= MOST_EMPTY_BINS + 1 && (last > 0 || number < 0);
		bool is_new = !i || number != last;

		for (int next = is_near ? last + 1 : number; is_new && next <= number; next++) {
			struct bin bin = bin_at(next, distribution->has_reals);

			g_array_append_val(bins, bin);
		}
		g_array_index(bins, struct bin, bins->len - 1).count += bucket->count;
		last = number;
	}
	return bins;
}

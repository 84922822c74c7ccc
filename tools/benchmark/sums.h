/* The checksum of the programs that read every field: numbers, times, and the lengths of texts. */
#ifndef BENCHMARK_SUMS_H
#define BENCHMARK_SUMS_H

#include <inttypes.h>
#include <stdio.h>
#include <tsdl/tsdl.h>

static uint64_t sum_integers(const tsdl_field *array)
{
	uint64_t values[256], sum = 0, length = tsdl_field_length(array);

	for (uint64_t done = 0; done < length;) {
		size_t count =
			tsdl_field_elements(array, done, values, sizeof values / sizeof *values);

		for (size_t i = 0; i < count; i++)
			sum += values[i];
		done += count;
	}
	return sum;
}

static uint64_t sum_children(const tsdl_field *parent)
{
	uint64_t sum = 0;

	if (parent->kind == TSDL_KIND_ARRAY &&
	    tsdl_type_kind(tsdl_type_element(parent->type)) <= TSDL_KIND_SIGNED)
		return sum_integers(parent);

	for (tsdl_field field = tsdl_field_child(parent, 0); field.type;
	     tsdl_field_next(parent, &field)) {
		size_t length;

		switch (field.kind) {
		case TSDL_KIND_UNSIGNED:
		case TSDL_KIND_BOOLEAN:
		case TSDL_KIND_BIT_ARRAY:
		case TSDL_KIND_BIT_MAP:
			sum += tsdl_field_uint(&field);
			break;
		case TSDL_KIND_SIGNED:
			sum += (uint64_t)tsdl_field_int(&field);
			break;
		case TSDL_KIND_FLOAT:
			sum += tsdl_field_double(&field) > 1;
			break;
		case TSDL_KIND_STRING:
			tsdl_field_string(&field, &length);
			sum += length;
			break;
		case TSDL_KIND_BLOB:
			tsdl_field_bytes(&field, &length);
			sum += length;
			break;
		default:
			sum += sum_children(&field);
		}
	}
	return sum;
}

static int finish(uint64_t events, uint64_t sum, tsdl_error *error)
{
	if (error) {
		fprintf(stderr, "%s\n", tsdl_error_message(error));
		tsdl_error_free(error);
		return 1;
	}
	printf("%" PRIu64 " events, sum %" PRIx64 "\n", events, sum);
	return 0;
}

#endif

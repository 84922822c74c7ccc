/* Reads every field of every event through the public API. Usage: read_fields TRACE */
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
		const char *text;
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
			text = tsdl_field_string(&field, &length);
			sum += length ? length + (uint8_t)text[0] : 0;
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

static uint64_t sum_values(const tsdl_event *event)
{
	uint64_t sum = 0;
	size_t count;
	const tsdl_value *values = tsdl_event_values(event, &count);

	for (size_t i = 0; i < count; i++) {
		const tsdl_value *value = &values[i];

		if (value->kind <= TSDL_KIND_SIGNED)
			sum += value->as.uint;
		else if (value->kind == TSDL_KIND_STRING)
			sum += value->length ? value->length + (uint8_t)value->as.text[0] : 0;
		else if (value->kind == TSDL_KIND_FLOAT)
			sum += value->as.real > 1;
		else if (value->kind == TSDL_KIND_BLOB)
			sum += value->length;
		else if (value->kind >= TSDL_KIND_STRUCT)
			sum += sum_children(value->as.field);
		else
			sum += value->as.uint != 0;
	}
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;

	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(argv[1], NULL, &error);
	const tsdl_event *event;
	uint64_t events = 0, sum = 0;

	while (reader && (event = tsdl_reader_next(reader, &error))) {
		int64_t time;

		events++;
		if (tsdl_event_time(event, &time))
			sum += (uint64_t)time;
		sum += sum_values(event);
	}
	tsdl_reader_free(reader);
	if (error) {
		fprintf(stderr, "%s\n", tsdl_error_message(error));
		tsdl_error_free(error);
		return 1;
	}
	printf("%" PRIu64 " events, sum %" PRIx64 "\n", events, sum);
	return 0;
}

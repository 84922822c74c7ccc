/* The decoder level: one stream that arrives in small pieces. Usage: decoder METADATA <STREAM */
#include <inttypes.h>
#include <stdio.h>
#include <tsdl/tsdl.h>

static void show_event(const tsdl_event *event)
{
	size_t count;
	const tsdl_value *values = tsdl_event_values(event, &count);

	printf("%s", tsdl_event_name(event));
	for (size_t i = 0; i < count; i++) {
		const tsdl_value *value = &values[i];

		if (value->kind == TSDL_KIND_UNSIGNED)
			printf(" %s=%" PRIu64, value->path, value->as.uint);
		else if (value->kind == TSDL_KIND_SIGNED)
			printf(" %s=%" PRId64, value->path, value->as.sint);
		else if (value->kind == TSDL_KIND_FLOAT)
			printf(" %s=%g", value->path, value->as.real);
		else if (value->kind == TSDL_KIND_STRING)
			printf(" %s=%.*s", value->path, (int)value->length, value->as.text);
	}
	putchar('\n');
}

/* Returns whether the stream was sound. */
static bool decode(tsdl_decoder *decoder)
{
	bool is_sound = true;
	char piece[16], message[512];
	size_t size;

	for (const tsdl_step *step; (step = tsdl_decoder_step(decoder))->kind != TSDL_STEP_END;) {
		if (step->kind == TSDL_STEP_EVENT) {
			show_event(step->event);
		} else if (step->diagnostic) {
			tsdl_diagnostic_render(step->diagnostic, 0, message, sizeof message);
			fflush(stdout);
			fputs(message, stderr);
			is_sound &=
				tsdl_diagnostic_severity(step->diagnostic) != TSDL_SEVERITY_ERROR;
		} else if (step->kind == TSDL_STEP_AGAIN) {
			size = fread(piece, 1, sizeof piece, stdin);
			if (size)
				tsdl_decoder_feed(decoder, piece, size);
			else
				tsdl_decoder_finish(decoder);
		}
	}
	return is_sound;
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("usage: decoder METADATA <STREAM\n", stderr);
		return 2;
	}
	tsdl_error *error = NULL;
	tsdl_metadata *metadata = tsdl_metadata_open(argv[1], NULL, &error);
	tsdl_decoder *decoder = metadata ? tsdl_decoder_new(metadata, "uart", &error) : NULL;
	bool is_sound = decoder && decode(decoder);

	if (error)
		fprintf(stderr, "%s\n", tsdl_error_message(error));
	tsdl_error_free(error);
	tsdl_decoder_free(decoder);
	tsdl_metadata_unref(metadata);
	return !is_sound;
}

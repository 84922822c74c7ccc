#include "source/log_input.h"

const uint8_t *log_input_read(struct log_input *input, uint64_t offset, size_t size)
{
	struct byte_source *source = &input->window.source;
	enum fill fill = input->has_failed ? FILL_ENDED : window_require(source, offset, size);

	if (fill == FILL_FAILED)
		diagnostics_add(input->findings, g_steal_pointer(&source->failure));
	input->has_failed |= fill == FILL_FAILED;
	return fill == FILL_DONE ? window_at(source, offset) : NULL;
}

void log_report(struct log_input *input, enum check check, uint64_t offset, const char *format, ...)
{
	va_list arguments;

	if (!input->is_linted && check_info(check)->class == CHECK_ADVICE)
		return;
	va_start(arguments, format);
	diagnostics_add(input->findings,
			diagnostic_new_valist(check, input->file->path, format, arguments))
		->offset = offset;
	va_end(arguments);
}

void event_log_clear(struct event_log *log)
{
	tsdl_metadata_unref(log->metadata);
	g_clear_pointer(&log->streams, g_array_unref);
	diagnostic_free(log->truncation);
}

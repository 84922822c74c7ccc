#include "export/ctf/metadata_text.h"

#include <string.h>

#define SIGNATURE "/* CTF 1.8"

void append_stored_metadata(GString *out, const tsdl_metadata *metadata)
{
	const struct source_text *source = &metadata->source;

	/* Text in packets needs none. */
	if (metadata->format == TSDL_FORMAT_CTF1 && !g_str_has_prefix(source->text, SIGNATURE))
		g_string_append(out, SIGNATURE " */\n");
	g_string_append_len(out, source->text, source->length);
}

static int append_to_string(void *data, const void *bytes, size_t size)
{
	g_string_append_len(data, bytes, (gssize)size);
	return 0;
}

bool append_canonical_metadata(GString *out, const tsdl_metadata *metadata, tsdl_format format,
			       tsdl_error **error)
{
	return tsdl_metadata_write(
		metadata, format == TSDL_FORMAT_CTF1 ? TSDL_METADATA_TSDL : TSDL_METADATA_CTF2,
		&(tsdl_sink){ append_to_string, out }, error);
}

bool metadata_is_free_of(const tsdl_metadata *metadata, tsdl_severity severity)
{
	const GPtrArray *items = metadata->diagnostics->items;

	for (guint i = 0; i < items->len; i++)
		if (tsdl_diagnostic_severity(items->pdata[i]) >= severity)
			return false;
	return true;
}

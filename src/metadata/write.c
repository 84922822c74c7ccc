#include "metadata/write.h"

#include "base/error.h"
#include "base/null_handle.h"
#include "ctf2/compile.h"
#include "ctf2/write.h"
#include "tsdl/compile.h"
#include "tsdl/write.h"

static void check_output(struct rewriter *rewriter, const GString *text, bool is_tsdl)
{
	g_autoptr(tsdl_metadata) result = model_new("", text->str, (uint32_t)text->len);
	const GPtrArray *found = result->diagnostics->items;

	(is_tsdl ? compile_tsdl : compile_ctf2)(result);
	if (tsdl_metadata_is_usable(result)) {
		check_conversion(rewriter, result);
		return;
	}
	for (guint i = 0; i < found->len; i++) {
		const tsdl_diagnostic *diagnostic = found->pdata[i];

		if (check_info(diagnostic->check)->class == CHECK_FATAL)
			rewriter_refuse(rewriter, rewriter_origin(rewriter, diagnostic->span.begin),
					"this: %s", diagnostic->message);
	}
}

static bool convert(const tsdl_metadata *metadata, bool is_tsdl, GString *out, tsdl_error **error)
{
	g_autoptr(tsdl_diagnostics) refusals = diagnostics_new();
	struct rewriter rewriter;

	if (metadata->format == TSDL_FORMAT_CSEL)
		return error_set(error, CHECK_NOT_CONVERTIBLE, metadata->source.name,
				 "a CSEL file is not converted; its stored form is TSDL already");
	rewriter_init(&rewriter, metadata, is_tsdl ? "TSDL" : "CTF 2", refusals);
	(is_tsdl ? write_tsdl : write_ctf2)(&rewriter, out);
	if (!refusals->fatal_count)
		check_output(&rewriter, out, is_tsdl);
	rewriter_clear(&rewriter);
	diagnostics_sort(refusals);
	return !refusals->fatal_count || error_from_list(error, refusals);
}

bool tsdl_metadata_write(const tsdl_metadata *metadata, tsdl_metadata_form form,
			 const tsdl_sink *sink, tsdl_error **error)
{
	if (!metadata)
		return error_null(error);
	g_autoptr(GString) out = g_string_new(NULL);

	if (metadata->format == TSDL_FORMAT_CPEL && form != TSDL_METADATA_LAYOUT)
		return error_set(
			error, CHECK_NOT_CONVERTIBLE, metadata->source.name,
			"no CTF metadata describes a CPEL file; only its layout can be shown");
	if (form == TSDL_METADATA_STORED)
		return write_text(sink, metadata->source.text, metadata->source.length, error);
	if ((unsigned)form > TSDL_METADATA_LAYOUT)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "%d is no form of metadata",
				 (int)form);
	if (!tsdl_metadata_is_usable(metadata))
		return error_from_list(error, metadata->diagnostics);
	if (form == TSDL_METADATA_LAYOUT)
		write_layout(metadata, out);
	else if (!convert(metadata, form == TSDL_METADATA_TSDL, out, error))
		return false;
	return write_text(sink, out->str, out->len, error);
}

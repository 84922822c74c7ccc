#include "source/intake.h"

#include "metadata/open.h"
#include "source/inventory.h"

enum {
	USUAL_IDLE_MS = 1000
};

bool intake_init(struct intake *intake, const tsdl_reader_options *options, size_t path_count,
		 tsdl_error **error)
{
	*intake = (struct intake){
		.options = *options,
		.idle_us = 1000 * (int64_t)(options->idle_ms ? options->idle_ms : USUAL_IDLE_MS),
		.has_several_paths = path_count > 1,
		.inventory = inventory_new(),
		.said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	intake->options.metadata_path = g_strdup(options->metadata_path);
	intake->options.extent = NULL;
	if (options->decryptor)
		intake->options.decryptor =
			g_memdup2(options->decryptor, sizeof *options->decryptor);
	return !options->extent ||
	       inventory_limit_to(intake->inventory, options->extent, options->follow, error);
}

void intake_clear(struct intake *intake)
{
	inventory_free(intake->inventory);
	g_hash_table_unref(intake->said);
	tsdl_metadata_unref(intake->override);
	g_free((void *)intake->options.metadata_path);
	g_free((void *)intake->options.decryptor);
}

void intake_report_once(struct intake *intake, tsdl_diagnostic *diagnostic)
{
	if (g_hash_table_add(intake->said,
			     g_strdup_printf("%d %s", diagnostic->check, diagnostic->file)))
		intake->report(intake, diagnostic);
	else
		diagnostic_free(diagnostic);
}

void intake_report_findings(struct intake *intake, const tsdl_diagnostics *list)
{
	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++) {
		const tsdl_diagnostic *finding = tsdl_diagnostics_at(list, i);
		enum check_class class = check_info(finding->check)->class;

		if (class == CHECK_ADVICE || class == CHECK_NOTE)
			continue;
		tsdl_diagnostic *copy = diagnostic_copy(finding);

		if (class == CHECK_TOLERATED)
			copy->severity = TSDL_SEVERITY_WARNING;
		intake->report(intake, copy);
	}
}

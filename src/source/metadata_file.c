#include "source/metadata_file.h"

#include "base/error.h"
#include "metadata/open.h"
#include "model/model.h"
#include "source/inventory.h"

enum {
	WRITING_SECONDS = 5 /* invalid metadata that is younger may be only half written */
};

static bool is_unchanged(const struct metadata_file *file, const struct stat *status)
{
	return status->st_ino == file->status.st_ino && status->st_size == file->status.st_size &&
	       same_moment(status->st_ctim, file->status.st_ctim);
}

static bool may_be_half_written(const struct stat *status)
{
	return !status->st_size ||
	       g_get_real_time() / G_USEC_PER_SEC - status->st_mtime < WRITING_SECONDS;
}

/* Invalid metadata is returned too; NULL, with `error` set, if the file cannot be read. */
static tsdl_metadata *compile(const struct intake *intake, const char *path,
			      const struct stat *status, tsdl_error **error)
{
	const tsdl_metadata *override = intake->override;
	g_autofree char *folder = g_path_get_dirname(path);
	tsdl_metadata_options options = {
		.size = sizeof options,
		.decryptor = intake->options.decryptor,
		.keep_invalid = true,
	};

	if (S_ISREG(status->st_mode))
		return tsdl_metadata_open(path, &options, error);
	/* A pipe cannot be read twice, and each trace needs classes of its own. */
	if (override)
		return tsdl_metadata_parse(override->source.text, override->source.length,
					   override->source.name, &options, error);
	/* Given its folder, the compiler refuses a `metadata` that is a FIFO instead of waiting. */
	return tsdl_metadata_open(intake->options.metadata_path ? path : folder, &options, error);
}

static bool is_usable(const tsdl_metadata *metadata)
{
	return metadata && tsdl_metadata_is_usable(metadata);
}

static void report(struct intake *intake, const char *path, const tsdl_metadata *metadata,
		   const tsdl_error *error)
{
	if (g_hash_table_add(
		    intake->said,
		    g_strconcat(is_usable(metadata) ? "usable " : "unusable ", path, NULL)))
		intake_report_findings(intake, metadata ? metadata->diagnostics
							: tsdl_error_diagnostics(error));
}

void metadata_file_offer(struct metadata_file *file, struct intake *intake, const char *path,
			 const char *name, const char *trace_path, bool may_change)
{
	const char *override_path = intake->options.metadata_path;
	struct stat status = { 0 };

	path = override_path ? override_path : path;
	may_change &= !override_path;
	/* NOLINTNEXTLINE(*.NonNullParamChecker): bare streams come only with an override */
	if (strcmp(path, "-") == 0 || stat(path, &status) != 0)
		status = (struct stat){ 0 };
	if (file->was_compiled &&
	    (is_unchanged(file, &status)
		     ? !file->is_pending || (may_change && may_be_half_written(&status))
		     : !S_ISREG(status.st_mode)))
		return;
	g_autoptr(tsdl_error) error = NULL;
	tsdl_metadata *metadata = compile(intake, path, &status, &error);

	file->status = status;
	file->was_compiled = true;
	file->is_pending = !is_usable(metadata) && may_change && may_be_half_written(&status);
	if (!file->is_pending)
		metadata = metadata_salvaged(metadata);
	inventory_add_metadata(intake->inventory, path, &status);
	if (is_usable(metadata) || (!file->trace && !file->is_pending))
		report(intake, path, metadata, error);
	if (!is_usable(metadata)) {
		tsdl_metadata_unref(metadata);
		return;
	}
	if (override_path && !intake->override)
		intake->override = tsdl_metadata_ref(metadata);
	if (!file->trace)
		file->trace = inventory_moved_trace(intake->inventory, &status);
	file->trace = intake->add_trace(intake, metadata, file->trace, name, trace_path);
}

void metadata_file_offer_bare(struct metadata_file *file, struct intake *intake, const char *name,
			      const char *stream_path)
{
	if (!file->was_compiled && intake->bare_trace)
		file->trace = intake->bare_trace;
	else
		metadata_file_offer(file, intake, intake->options.metadata_path, name, stream_path,
				    false);
	file->was_compiled = true;
	intake->bare_trace = file->trace;
}

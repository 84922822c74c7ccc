/* The choice of a provider for a path. */
#include "source/provider.h"

#include <errno.h>

#include "metadata/open.h"
#include "source/event_log.h"
#include "source/live/url.h"
#include "source/open_file.h"

static bool is_named_metadata(const char *path)
{
	return strcmp(path, "metadata") == 0 || g_str_has_suffix(path, "/metadata");
}

static bool starts_like_metadata(const char *start)
{
	if (g_str_has_prefix(start, "\xEF\xBB\xBF"))
		start += 3;
	return g_str_has_prefix(start, "/* CTF") || g_str_has_prefix(start, "\x1E{") ||
	       g_str_has_prefix(start, "\x57\x1D\xD1\x75") ||
	       g_str_has_prefix(start, "\x75\xD1\x1D\x57");
}

static struct provider *refuse(struct intake *intake, tsdl_diagnostic *reason)
{
	intake_report_once(intake, reason);
	return NULL;
}

static struct provider *open_file(struct intake *intake, const char *path, const char *name)
{
	char start[ARCHIVE_SIGNATURE_END + 1] = "";

	if (is_named_metadata(path))
		return disk_provider_new(intake, DISK_METADATA, path, name);
	if (read_file_start(path, start, sizeof start - 1) < 0)
		return refuse(intake, diagnostic_from_errno(CHECK_READ_FAILED, path,
							    "read the file", errno));
	if (starts_like_archive(start, sizeof start))
		return refuse(intake, diagnostic_new(CHECK_NO_TRACE, path, ARCHIVE_ADVICE));
	if (intake->options.metadata_path)
		return disk_provider_new(intake, DISK_BARE_STREAM, path, name);
	if (starts_like_metadata(start))
		return disk_provider_new(intake, DISK_METADATA, path, name);
	if (event_log_sniff(path) != EVENT_LOG_NONE)
		return disk_provider_new(intake, DISK_EVENT_LOG, path, name);
	return refuse(intake, diagnostic_new(CHECK_NO_TRACE, path,
					     "this is no metadata, CPEL or CSEL file; for a data "
					     "stream, name its folder or give --metadata FILE"));
}

struct provider *provider_open(struct intake *intake, const char *path)
{
	const char *name = intake->has_several_paths ? path : NULL;
	const char *action = is_live_url(path) ? "open this as a file (a URL needs `allow_network`)"
					       : "open the trace";
	struct stat status = { 0 };

	if (is_live_url(path) && intake->options.allow_network)
		return live_provider_new(intake, path);
	if (strcmp(path, "-") != 0 && stat(path, &status) != 0)
		return refuse(intake,
			      diagnostic_from_errno(CHECK_READ_FAILED, path, action, errno));
	if (S_ISDIR(status.st_mode))
		return disk_provider_new(intake, DISK_TREE, path, name);
	if (S_ISREG(status.st_mode))
		return open_file(intake, path, name);
	if (intake->options.metadata_path && !is_named_metadata(path))
		return pipe_provider_new(intake, path, name);
	return refuse(intake,
		      diagnostic_new(CHECK_NO_TRACE, path,
				     "a CTF stream from a pipe or a device needs --metadata "
				     "FILE, and a CPEL or CSEL log must be a regular file"));
}

/* The files of a folder: which are new, and which have grown, moved or been replaced. */
#include "source/disk.h"
#include "source/growth.h"
#include "source/inventory.h"

enum {
	SETTLING_US = 100000,
	RING_PERIOD_US = 10 * G_USEC_PER_SEC /* files that are rewritten more often form a ring */
};

/* A file with other content may be of a new recording, whose metadata is a moment behind. */
static void note_rewriting(struct folder *folder)
{
	int64_t now = g_get_monotonic_time();

	if (!folder->rewritten_at || now - folder->rewritten_at > RING_PERIOD_US)
		folder->settles_at = now + MIN(SETTLING_US, folder->disk->provider.intake->idle_us);
	folder->rewritten_at = now;
}

static bool has_fresh_metadata(const struct folder *folder)
{
	return g_get_monotonic_time() - folder->described_at < SETTLING_US;
}

/* The trace for a file that has not been read yet; NULL while the metadata is in doubt. */
static tsdl_trace *current_trace(struct folder *folder)
{
	if (!folder->disk->provider.may_add)
		return folder->metadata.trace;
	if (g_get_monotonic_time() < folder->settles_at) {
		watch_suspect(&folder->disk->watch, &folder->watched);
		return NULL;
	}
	return folder->metadata.is_pending ? NULL : folder->metadata.trace;
}

void folder_lose_file(struct folder *folder, struct source_file *file)
{
	struct intake *intake = folder->disk->provider.intake;

	/* It may have been found under its new name already. */
	if (file->home != folder || !file->growth || file->growth->is_gone)
		return;
	file->home = NULL;
	file->growth->is_gone = true;
	file->growth->changed_at = g_get_monotonic_time();
	intake->touch_file(intake, file);
}

static void settle_in(struct folder *folder, struct source_file *file, const char *name)
{
	file->home = folder;
	file->provider = &folder->disk->provider;
	inventory_add(file->provider->intake->inventory, file);
	if (!file->growth)
		return;
	g_hash_table_insert(folder->files, g_strdup(name), file);
	g_hash_table_add(folder->present, file);
}

static void open_log(struct intake *intake, struct source_file *file, enum event_log_kind kind)
{
	g_autoptr(tsdl_diagnostics) findings = diagnostics_new();
	const struct source_file *earlier = file->predecessor;
	struct event_log log = event_log_open(file, kind, findings);

	intake_report_findings(intake, findings);
	/* A CPEL file's texts lie in its model, so a new version of it is a trace of its own. */
	if (earlier && earlier->trace && kind != EVENT_LOG_CSEL)
		intake->report(intake, diagnostic_new(CHECK_DOUBTFUL_COPY, file->path,
						      "the log was written anew, and is read again "
						      "from its start"));
	if (log.metadata)
		file->trace =
			intake->add_trace(intake, g_steal_pointer(&log.metadata),
					  earlier && kind == EVENT_LOG_CSEL ? earlier->trace : NULL,
					  file->trace_name, file->path);
	file->log = g_memdup2(&log, sizeof log);
}

static void offer_file(struct folder *folder, const struct walk_entry *entry,
		       enum event_log_kind kind, struct source_file *predecessor)
{
	struct disk_provider *disk = folder->disk;
	struct intake *intake = disk->provider.intake;
	uint64_t size = entry->status.st_size;

	if (!inventory_admits(intake->inventory, entry->path, &size))
		return;
	struct source_file *file =
		source_file_new(entry->path, folder->name ? folder->name : ".", &entry->status);

	file->size = size;
	if (disk->is_watching)
		growth_start(file, &entry->status, !disk->has_polled);
	/* One that was only renamed lives on, and its stream goes on in the new file afterwards. */
	if (predecessor && predecessor->home && strcmp(predecessor->path, file->path) != 0) {
		file->predecessor = predecessor;
	} else if (predecessor) {
		growth_replace(predecessor, file);
		if (!predecessor->growth->is_continued)
			note_rewriting(folder);
		folder_lose_file(folder, predecessor);
		intake->touch_file(intake, predecessor);
	}
	if (file->growth && folder->last_trace)
		file->growth->came_late = predecessor && predecessor->growth->is_continued
						  ? predecessor->growth->came_late
						  : !has_fresh_metadata(folder);
	settle_in(folder, file, entry->base);
	if (kind == EVENT_LOG_NONE)
		file->trace = current_trace(folder);
	else
		open_log(intake, file, kind);
	folder->has_offered = true;
	intake->add_file(intake, file);
}

static bool has_moved(const struct source_file *file)
{
	struct stat status;

	return file->growth->is_gone || stat(file->path, &status) != 0 ||
	       !source_file_is(file, &status);
}

/* A rotation moves whole folders, and a log rotator renames files. */
static bool adopt_moved_file(struct folder *folder, const struct walk_entry *entry)
{
	struct intake *intake = folder->disk->provider.intake;
	struct source_file *file = inventory_find_inode(intake->inventory, &entry->status);

	if (!file || !file->size || !has_moved(file))
		return false;
	/* None of its bytes were seen, so it is offered anew, and nothing is lost. */
	if (file->growth->was_missed && strcmp(file->name, entry->base) == 0 &&
	    (uint64_t)entry->status.st_size >= file->size)
		file->growth->is_continued = true;
	/* The place of a removed file may go to any new one, so only its bytes can tell. */
	if (growth_check(file, entry->path, &entry->status, intake->idle_us) > FILE_GREW)
		return false;
	source_file_move(file, entry->path);
	file->growth->is_gone = file->growth->is_replaced = false;
	settle_in(folder, file, entry->base);
	intake->touch_file(intake, file);
	return true;
}

/* Packets without a UUID do not show that they have come ahead of their own metadata. */
static void doubt_metadata(struct folder *folder, struct source_file *file)
{
	struct disk_provider *disk = folder->disk;

	/* A file of the old recording is about to be overwritten or removed. */
	if (disk->provider.may_add && has_fresh_metadata(folder)) {
		watch_suspect(&disk->watch, &folder->watched);
		return;
	}
	file->growth->came_late = false;
	disk->provider.intake->report(
		disk->provider.intake,
		diagnostic_new(CHECK_FOREIGN_UUID, file->path,
			       "it was read by metadata that another recording's has since "
			       "replaced; if it belongs to that one, its events were wrong, so "
			       "read the folder again"));
}

static bool check_known_file(struct folder *folder, const struct walk_entry *entry,
			     enum event_log_kind kind, struct source_file *file)
{
	struct intake *intake = folder->disk->provider.intake;
	tsdl_trace *trace = file->log || file->is_taken ? NULL : current_trace(folder);
	bool has_new_trace = trace && trace != file->trace;
	bool has_old_trace =
		file->is_taken && folder->metadata.trace && file->trace != folder->metadata.trace;
	uint64_t size = file->size;
	enum file_change change = growth_check(file, entry->path, &entry->status, intake->idle_us);

	g_hash_table_add(folder->present, file);
	if (has_new_trace)
		file->trace = trace;
	if (change == FILE_TOUCHED)
		watch_suspect(&folder->disk->watch, &folder->watched);
	if (change == FILE_UNCHANGED && has_old_trace && file->growth->came_late)
		doubt_metadata(folder, file);
	/* A new recording may start with the very bytes of the old one. */
	if (change == FILE_GREW && has_old_trace) {
		intake->report(intake,
			       diagnostic_new(CHECK_DOUBTFUL_COPY, file->path,
					      "the file has grown under other metadata, and is "
					      "read again from its start, as a new recording"));
		file->growth->is_disowned = true;
		file->size = size;
		change = FILE_REWRITTEN;
	}
	/* A log that was too short to be opened gets another try. */
	if (change == FILE_REWRITTEN || (change == FILE_GREW && file->log && !file->trace))
		offer_file(folder, entry, kind, file);
	else if (change == FILE_GREW || has_new_trace)
		intake->touch_file(intake, file);
	return change >= FILE_GREW;
}

bool folder_meet_file(struct folder *folder, const struct walk_entry *entry,
		      enum event_log_kind kind)
{
	const struct inventory *inventory = folder->disk->provider.intake->inventory;
	struct source_file *namesake = g_hash_table_lookup(folder->files, entry->base);

	if (namesake && namesake->home == folder && source_file_is(namesake, &entry->status))
		return check_known_file(folder, entry, kind, namesake);
	const struct source_file *known = inventory_find(inventory, entry->path, &entry->status);

	if (known && (!known->growth || !has_moved(known)))
		return false;
	if (!folder->disk->is_watching || !adopt_moved_file(folder, entry))
		offer_file(folder, entry, kind, namesake);
	return true;
}

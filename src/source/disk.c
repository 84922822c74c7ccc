/* The provider of folders and regular files: the tree below a path, at rest or as it changes. */
#include "source/disk.h"

#include "source/inventory.h"

enum {
	MOST_LOOKS = 4 /* at one folder in a row */
};

static void look_at(struct folder *folder);

static struct folder *add_folder(struct disk_provider *disk, struct folder *parent,
				 const struct walk_entry *entry)
{
	struct folder *folder = g_new0(struct folder, 1);

	folder->disk = disk;
	folder->parent = parent;
	folder->path = g_strdup(entry->path);
	folder->base = g_strdup(entry->base);
	folder->name = !parent        ? g_strdup(disk->name)
		       : parent->name ? g_build_filename(parent->name, entry->base, NULL)
				      : g_strdup(entry->base);
	folder->identity = identity_on_disk(&entry->status);
	folder->folders = g_hash_table_new(g_str_hash, g_str_equal);
	folder->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	folder->present = g_hash_table_new(NULL, NULL);
	if (parent)
		g_hash_table_insert(parent->folders, folder->base, folder);
	else
		disk->root = folder;
	if (disk->kind == DISK_TREE || disk->kind == DISK_METADATA)
		g_hash_table_insert(disk->provider.intake->inventory->folders,
				    g_strdup(folder->identity), folder);
	if (disk->is_watching)
		watch_add(&disk->watch, &folder->watched, folder->path);
	return folder;
}

/* Returns whether there were any. */
static bool lose_files_not_in(struct folder *folder, GHashTable *files, GHashTable *present)
{
	bool has_lost = false;
	GHashTableIter each;
	void *file;

	for (g_hash_table_iter_init(&each, files); g_hash_table_iter_next(&each, &file, NULL);) {
		if (present && g_hash_table_contains(present, file))
			continue;
		folder_lose_file(folder, file);
		has_lost = true;
	}
	return has_lost;
}

/* A folder that `has_gone` may turn up elsewhere, where it counts as new and its files as moved. */
static void remove_folder(struct folder *folder, bool has_gone)
{
	struct disk_provider *disk = folder->disk;
	struct inventory *inventory = disk->provider.intake->inventory;
	g_autoptr(GList) inner = g_hash_table_get_values(folder->folders);

	for (const GList *link = inner; link; link = link->next)
		remove_folder(link->data, has_gone);
	if (has_gone)
		lose_files_not_in(folder, folder->present, NULL);
	if (has_gone && folder->metadata.trace)
		g_hash_table_insert(inventory->moved_traces,
				    identity_on_disk(&folder->metadata.status),
				    folder->metadata.trace);
	if (has_gone && disk->is_watching)
		watch_remove(&disk->watch, &folder->watched);
	if (g_hash_table_lookup(inventory->folders, folder->identity) == folder)
		g_hash_table_remove(inventory->folders, folder->identity);
	if (folder->parent)
		g_hash_table_remove(folder->parent->folders, folder->base);
	else
		disk->root = NULL;
	g_hash_table_unref(folder->folders);
	g_hash_table_unref(folder->files);
	g_hash_table_unref(folder->present);
	g_free(folder->identity);
	g_free(folder->base);
	g_free(folder->name);
	g_free(folder->path);
	g_free(folder);
}

static bool is_folder(const struct folder *folder, const struct stat *status)
{
	g_autofree char *identity = identity_on_disk(status);

	return S_ISDIR(status->st_mode) && strcmp(identity, folder->identity) == 0;
}

static bool is_in_place(const struct folder *folder)
{
	struct stat status;

	return stat(folder->path, &status) == 0 && is_folder(folder, &status);
}

static bool encloses(const struct folder *outer, const struct folder *folder)
{
	while (folder && folder != outer)
		folder = folder->parent;
	return folder;
}

/* Returns whether it is new. */
static bool meet_folder(struct disk_provider *disk, struct folder *parent,
			const struct walk_entry *entry)
{
	struct folder *namesake = parent ? g_hash_table_lookup(parent->folders, entry->base) : NULL;

	if (namesake && is_folder(namesake, &entry->status))
		return false;
	if (namesake)
		remove_folder(namesake, true);

	g_autofree char *identity = identity_on_disk(&entry->status);
	struct folder *known =
		disk->kind == DISK_TREE || disk->kind == DISK_METADATA
			? g_hash_table_lookup(disk->provider.intake->inventory->folders, identity)
			: NULL;

	if (known && (encloses(known, parent) || is_in_place(known))) {
		disk->has_found |= known->disk != disk && known->disk->has_found;
		return false;
	}
	if (known)
		remove_folder(known, true);
	look_at(add_folder(disk, parent, entry));
	return true;
}

static void offer_metadata(struct folder *folder)
{
	struct disk_provider *disk = folder->disk;
	struct intake *intake = disk->provider.intake;
	const char *name = folder->name ? folder->name : ".";
	g_autofree char *path = disk->kind == DISK_METADATA
					? g_strdup(disk->path)
					: g_build_filename(folder->path, "metadata", NULL);

	disk->has_found = true;
	if (disk->kind == DISK_BARE_STREAM)
		metadata_file_offer_bare(&folder->metadata, intake, name, disk->path);
	else if (intake->options.metadata_path ||
		 inventory_admits(intake->inventory, path, &(uint64_t){ 0 }))
		metadata_file_offer(&folder->metadata, intake, path, name, folder->path,
				    disk->provider.may_add);
	if (folder->metadata.trace && folder->metadata.trace != folder->last_trace) {
		folder->last_trace = folder->metadata.trace;
		folder->described_at = g_get_monotonic_time();
	}
}

/* In a folder without metadata. Returns whether anything has changed. */
static bool meet_loose_file(struct folder *folder, const struct walk_entry *entry)
{
	struct disk_provider *disk = folder->disk;
	struct intake *intake = disk->provider.intake;
	enum event_log_kind kind = intake->options.metadata_path
					   ? EVENT_LOG_NONE
					   : event_log_sniff_in_folder(entry->path);

	disk->has_found |= kind != EVENT_LOG_NONE;
	/* A stream is offered without a trace, so that the reader can wait for one, or say so. */
	if (kind == EVENT_LOG_NONE && !g_hash_table_contains(folder->files, entry->base) &&
	    !starts_like_stream(entry->path)) {
		intake->pass_over(intake, entry->path);
		return false;
	}
	bool has_changed = folder_meet_file(folder, entry, kind);
	const struct source_file *file =
		inventory_find(intake->inventory, entry->path, &entry->status);

	if (file && !file->trace && !file->log && !disk->provider.may_add) {
		disk->has_found = true;
		intake_report_once(intake, explain_missing_metadata(folder->path, entry->base));
	}
	return has_changed;
}

static bool is_metadata_of(const struct folder *folder, const struct stat *status)
{
	return status->st_dev == folder->metadata.status.st_dev &&
	       status->st_ino == folder->metadata.status.st_ino;
}

/* The files come after the listing, and so are never newer than the metadata that they get. */
static bool meet_entries(struct folder *folder, const struct listing *listing, bool holds_streams)
{
	struct disk_provider *disk = folder->disk;
	bool has_changed = false;

	if (holds_streams)
		offer_metadata(folder);
	for (guint i = 0; holds_streams && i < listing->entries->len; i++) {
		const struct walk_entry *entry = listing_entry(listing, i);

		if (S_ISREG(entry->status.st_mode) && !is_metadata_of(folder, &entry->status))
			has_changed |= folder_meet_file(folder, entry, EVENT_LOG_NONE);
	}
	for (guint i = 0; disk->kind == DISK_TREE && i < listing->entries->len; i++) {
		const struct walk_entry *entry = listing_entry(listing, i);

		if (listing_leads_on(listing, entry))
			has_changed |= meet_folder(disk, folder, entry);
		else if (S_ISREG(entry->status.st_mode) && !holds_streams)
			has_changed |= meet_loose_file(folder, entry);
	}
	return has_changed;
}

static bool has_stream(const struct listing *listing)
{
	for (guint i = 0; i < listing->entries->len; i++)
		if (starts_like_stream(listing_entry(listing, i)->path))
			return true;
	return false;
}

static bool list_folder(struct folder *folder)
{
	struct disk_provider *disk = folder->disk;
	bool holds_streams =
		!folder->parent && (disk->kind == DISK_METADATA || disk->takes_bare_streams);
	struct listing listing;

	listing_read(&listing, folder->path, holds_streams, disk->is_watching);
	for (guint i = 0; i < listing.problems->len; i++)
		intake_report_once(disk->provider.intake,
				   diagnostic_copy(listing.problems->pdata[i]));
	if (!holds_streams && !listing.has_metadata && disk->provider.intake->options.metadata_path)
		holds_streams = folder->metadata.trace || has_stream(&listing);
	/* Without its file, the metadata may be about to be replaced by that of a new recording. */
	if (!holds_streams && !listing.has_metadata && folder->metadata.trace) {
		g_hash_table_insert(disk->provider.intake->inventory->moved_traces,
				    identity_on_disk(&folder->metadata.status),
				    folder->metadata.trace);
		folder->metadata = (struct metadata_file){ 0 };
	}
	bool has_changed = meet_entries(folder, &listing, holds_streams || listing.has_metadata);

	listing_clear(&listing);
	return has_changed;
}

static bool meet_named_file(struct folder *folder)
{
	struct disk_provider *disk = folder->disk;
	struct walk_entry entry = { .path = disk->path, .base = disk->path };
	bool is_log = disk->kind == DISK_EVENT_LOG;
	enum event_log_kind kind = is_log ? event_log_sniff(disk->path) : EVENT_LOG_NONE;

	disk->has_found = true;
	if (!is_log)
		offer_metadata(folder);
	return stat(disk->path, &entry.status) == 0 && S_ISREG(entry.status.st_mode) &&
	       is_log == (kind != EVENT_LOG_NONE) && folder_meet_file(folder, &entry, kind);
}

static void look_at(struct folder *folder)
{
	struct disk_provider *disk = folder->disk;
	g_autoptr(GHashTable) earlier = folder->present;
	bool is_one_file = disk->kind == DISK_BARE_STREAM || disk->kind == DISK_EVENT_LOG;

	folder->present = g_hash_table_new(NULL, NULL);

	bool has_changed = is_one_file ? meet_named_file(folder) : list_folder(folder);

	has_changed |= lose_files_not_in(folder, earlier, folder->present);
	if (has_changed && disk->has_polled && disk->is_watching)
		watch_note_change(&disk->watch, &folder->watched);
}

static void look_again(struct watched *watched)
{
	struct folder *folder = (struct folder *)watched;

	if (!is_in_place(folder)) {
		remove_folder(folder, true);
		return;
	}
	/* A new file of a ring may have been begun after its forerunner was looked at. */
	folder->has_offered = true;
	for (int i = 0; i < MOST_LOOKS && folder->has_offered; i++) {
		folder->has_offered = false;
		look_at(folder);
	}
}

static void find_root(struct disk_provider *disk)
{
	g_autofree char *path =
		disk->kind == DISK_TREE ? g_strdup(disk->path) : g_path_get_dirname(disk->path);
	struct walk_entry entry = { .path = path, .base = path };

	if (stat(path, &entry.status) == 0)
		meet_folder(disk, NULL, &entry);
}

/* Only the whole search shows that a folder holds no trace, and so holds bare streams. */
static bool holds_no_trace(const char *folder)
{
	g_autoptr(tsdl_diagnostics) ignored = diagnostics_new();
	g_autoptr(GPtrArray) found = walk_find_traces(folder, ignored);

	for (guint i = 0; i < found->len; i++)
		if (g_file_test(found->pdata[i], G_FILE_TEST_IS_DIR))
			return false;
	return true;
}

static void tell_of_no_trace(struct disk_provider *disk)
{
	struct intake *intake = disk->provider.intake;

	if (!disk->provider.may_add)
		intake_report_once(
			intake,
			diagnostic_new(CHECK_NO_TRACE, disk->path,
				       "no trace here: no folder in it has a file named "
				       "'metadata'; for bare streams, give --metadata FILE"));
	else if (g_get_monotonic_time() - disk->opened_at >= LONG_WAIT_US)
		intake_report_once(
			intake,
			diagnostic_new(CHECK_WAITING, disk->path,
				       "waiting for a trace: no folder in it has a file named "
				       "'metadata' yet; LTTng makes one when the session has "
				       "started and a traced program runs"));
}

static void poll_disk(struct provider *provider, bool is_last)
{
	struct disk_provider *disk = (struct disk_provider *)provider;

	if (disk->has_polled && !provider->may_add)
		return;
	provider->may_add &= !is_last;
	if (disk->has_polled)
		provider->due = watch_run(&disk->watch, is_last, look_again);
	if (!disk->root)
		find_root(disk);
	if (!disk->has_found)
		tell_of_no_trace(disk);
	if (!provider->may_add) {
		provider->due = NEVER;
		provider->descriptor = -1;
	}
	disk->has_polled = true;
}

static void refresh_disk(G_GNUC_UNUSED struct provider *provider, const struct source_file *file)
{
	struct folder *folder = file->home;

	if (folder && folder->metadata.trace)
		offer_metadata(folder);
}

static void free_disk(struct provider *provider)
{
	struct disk_provider *disk = (struct disk_provider *)provider;

	if (disk->root)
		remove_folder(disk->root, false);
	if (disk->is_watching)
		watch_clear(&disk->watch);
	g_free(disk->path);
	g_free(disk->name);
	g_free(disk);
}

struct provider *disk_provider_new(struct intake *intake, enum disk_path kind, const char *path,
				   const char *name)
{
	struct disk_provider *disk = g_new(struct disk_provider, 1);

	*disk = (struct disk_provider){
		.provider = { poll_disk, refresh_disk, free_disk, intake,
			      .may_add = intake->options.follow, .descriptor = -1 },
		.kind = kind,
		.path = g_strdup(path),
		.name = g_strdup(name),
		.takes_bare_streams =
			kind == DISK_TREE && intake->options.metadata_path && holds_no_trace(path),
		.opened_at = g_get_monotonic_time(),
		.is_watching = intake->options.follow,
	};
	if (disk->is_watching) {
		watch_init(&disk->watch);
		disk->provider.descriptor = disk->watch.descriptor;
	}
	return &disk->provider;
}

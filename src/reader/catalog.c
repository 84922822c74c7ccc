/* Finding traces and their files under the given paths. */
#include "reader/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "metadata/open.h"
#include "source/event_log.h"

/* One of the caller's paths, while it is searched. */
struct search_root {
	struct catalog *catalog;
	GHashTable *visited; /* folders, so that links cannot lead in circles */
	size_t found;
};

void catalog_init(struct catalog *catalog, const char *const *paths, size_t count,
		  const tsdl_reader_options *options)
{
	*catalog = (struct catalog){
		.paths = g_new0(char *, count + 1),
		.metadata_path = g_strdup(options->metadata_path),
		.decryptor = options->decryptor ? *options->decryptor : (tsdl_decryptor){ 0 },
		.shift_ns = options->clock_offset_ns,
		.keeps_file_order = options->file_order,
		.is_growing = options->follow,
		.traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free),
		.streams = g_ptr_array_new_with_free_func((GDestroyNotify)stream_free),
		.event_classes = g_ptr_array_new(),
		.files = g_ptr_array_new_with_free_func((GDestroyNotify)source_file_free),
		.folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.known_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	for (size_t i = 0; i < count; i++)
		catalog->paths[i] = g_strdup(paths[i]);
}

void catalog_clear(struct catalog *catalog)
{
	g_queue_clear_full(&catalog->diagnostics, (GDestroyNotify)diagnostic_free);
	g_hash_table_unref(catalog->known_files);
	g_hash_table_unref(catalog->folders);
	g_ptr_array_unref(catalog->streams);
	g_ptr_array_unref(catalog->traces);
	g_ptr_array_unref(catalog->event_classes);
	g_ptr_array_unref(catalog->files);
	tsdl_metadata_unref(catalog->override);
	g_free(catalog->metadata_path);
	g_strfreev(catalog->paths);
}

void catalog_report(struct catalog *catalog, tsdl_diagnostic *diagnostic)
{
	g_queue_push_tail(&catalog->diagnostics, diagnostic);
}

void catalog_report_findings(struct catalog *catalog, const tsdl_diagnostics *list)
{
	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++) {
		const tsdl_diagnostic *finding = tsdl_diagnostics_at(list, i);
		enum check_class class = check_info(finding->check)->class;

		if (class == CHECK_ADVICE || class == CHECK_NOTE)
			continue;
		tsdl_diagnostic *copy = diagnostic_copy(finding);

		if (class == CHECK_TOLERATED)
			copy->severity = TSDL_SEVERITY_WARNING;
		catalog_report(catalog, copy);
	}
}

static char *identity_of(const char *name, const struct stat *status)
{
	return g_strdup_printf("%ju:%ju:%s", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino,
			       name);
}

/* A following reader comes by again and again, but says each thing once. */
static void report_once(struct catalog *catalog, tsdl_diagnostic *diagnostic)
{
	if (g_hash_table_add(catalog->known_files, g_strconcat("!", diagnostic->file, NULL)))
		catalog_report(catalog, diagnostic);
	else
		diagnostic_free(diagnostic);
}

static void report_errno(struct catalog *catalog, const char *path, const char *action)
{
	report_once(catalog, diagnostic_from_errno(CHECK_READ_FAILED, path, action, errno));
}

static struct source_file *renamed_file(const struct catalog *catalog, const char *inode)
{
	struct source_file *file = g_hash_table_lookup(catalog->known_files, inode);

	return file && source_file_has_moved(file) ? file : NULL;
}

/* NULL if the file is known already, by whatever path. Links to it under other names are others. */
static struct source_file *add_file(struct catalog *catalog, const char *path,
				    const char *trace_name, const struct stat *status)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *identity = identity_of(name, status);
	g_autofree char *inode = identity_of("/", status);
	struct source_file *file = g_hash_table_lookup(catalog->known_files, identity);

	if (!file && (file = renamed_file(catalog, inode)))
		g_hash_table_insert(catalog->known_files, g_strdup(identity), file);
	if (file && source_file_recognise(file, path, status))
		return NULL;
	file = source_file_new(path, trace_name, status);
	g_hash_table_insert(catalog->known_files, g_steal_pointer(&identity), file);
	if (catalog->is_growing)
		g_hash_table_insert(catalog->known_files, g_steal_pointer(&inode), file);
	g_ptr_array_add(catalog->files, file);
	catalog->has_pipe |= file->is_pipe;
	return file;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The names that are not hidden, sorted. */
static GPtrArray *list_folder(struct catalog *catalog, const char *path)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	DIR *folder = opendir(path);

	if (!folder) {
		/* A rotation may have moved it just now. */
		if (!catalog->is_growing || errno != ENOENT)
			report_errno(catalog, path, "list the folder");
		return names;
	}
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(folder);
	g_ptr_array_sort(names, compare_names);
	return names;
}

static tsdl_metadata *load_metadata(struct catalog *catalog, const char *path)
{
	g_autoptr(tsdl_error) error = NULL;
	g_autoptr(tsdl_metadata) metadata = catalog_compile(catalog, path, &error);
	bool is_usable = metadata && tsdl_metadata_is_usable(metadata);
	struct stat status;

	/* The tracer may be in the middle of writing it, or of moving it. */
	if (!is_usable && catalog->is_growing && !catalog->metadata_path &&
	    (lstat(path, &status) != 0 || !status.st_size ||
	     g_get_real_time() / G_USEC_PER_SEC - status.st_mtime < 5))
		return NULL;
	if (is_usable || g_hash_table_add(catalog->known_files, g_strconcat("!", path, NULL)))
		catalog_report_findings(catalog, metadata ? metadata->diagnostics
							  : tsdl_error_diagnostics(error));
	return is_usable ? g_steal_pointer(&metadata) : NULL;
}

/* Each trace numbers its own classes, so each needs its own copy of overriding metadata. */
static tsdl_trace *load_trace(struct catalog *catalog, const char *metadata_path, const char *name,
			      const char *path)
{
	const tsdl_metadata *override = catalog->override;
	tsdl_metadata_options options = { .size = sizeof options, .keep_invalid = true };
	tsdl_metadata *metadata;

	if (catalog->metadata_path)
		metadata_path = catalog->metadata_path;
	if (override)
		metadata = metadata_salvaged(
			tsdl_metadata_parse(override->source.text, override->source.length,
					    override->source.name, &options, NULL));
	else
		metadata = load_metadata(catalog, metadata_path);
	if (!metadata)
		return NULL;
	if (catalog->metadata_path && !override)
		catalog->override = tsdl_metadata_ref(metadata);

	tsdl_trace *trace = catalog_add_trace(catalog, metadata, name, path);

	trace_set_metadata_path(trace, metadata_path);
	return trace;
}

static bool is_metadata_of(const tsdl_trace *trace, const char *name, const struct stat *status)
{
	return strcmp(name, "metadata") == 0 || (status->st_dev == trace->metadata_status.st_dev &&
						 status->st_ino == trace->metadata_status.st_ino);
}

static void add_stream_files(struct catalog *catalog, tsdl_trace *trace, const char *folder,
			     const char *trace_name)
{
	g_autoptr(GPtrArray) names = list_folder(catalog, folder);

	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		struct source_file *file;
		struct stat status;

		if (stat(path, &status) != 0) {
			if (!catalog->is_growing || errno != ENOENT)
				report_errno(catalog, path, "read the file");
		} else if (S_ISDIR(status.st_mode) ||
			   is_metadata_of(trace, names->pdata[i], &status)) {
			continue;
		} else if (!S_ISREG(status.st_mode)) {
			report_once(catalog,
				    diagnostic_new(CHECK_STRAY_FILE, path,
						   "skipped, because it is not a regular file"));
		} else if ((file = add_file(catalog, path, trace_name, &status))) {
			g_ptr_array_add(trace->new_files, file);
		}
	}
}

static void add_trace_folder(struct search_root *root, const char *folder,
			     const struct stat *status, const char *metadata_path, const char *name)
{
	struct catalog *catalog = root->catalog;
	g_autofree char *identity = identity_of("", status);
	tsdl_trace *trace = g_hash_table_lookup(catalog->folders, identity);

	root->found++;
	if (trace && !catalog->metadata_path)
		trace_note_metadata_path(trace, metadata_path);
	if (!trace && (trace = load_trace(catalog, metadata_path, name, folder)))
		g_hash_table_insert(catalog->folders, g_steal_pointer(&identity), trace);
	if (trace)
		add_stream_files(catalog, trace, folder, name);
}

static void add_event_log(struct search_root *root, const char *path, const struct stat *status,
			  enum event_log_kind kind, const char *name)
{
	struct catalog *catalog = root->catalog;
	const struct source_file *file = add_file(catalog, path, name, status);

	root->found++;
	if (!file)
		return;
	g_autoptr(tsdl_diagnostics) findings = diagnostics_new();
	struct event_log log = event_log_open(file, kind, findings);

	catalog_report_findings(catalog, findings);
	if (log.metadata) {
		tsdl_trace *trace =
			catalog_add_trace(catalog, tsdl_metadata_ref(log.metadata), name, path);

		for (guint i = 0; i < log.streams->len; i++) {
			const struct event_log_stream *range =
				&g_array_index(log.streams, struct event_log_stream, i);
			struct segment segment = {
				.file = file,
				.offset = range->offset,
				.end = range->end,
				.last = { .is_known = true, .class_id = range->class_id },
			};

			tsdl_stream *stream = catalog_add_stream(catalog, trace, &segment, 1);

			stream->has_class_id = true;
			if (i + 1 == log.streams->len)
				stream->last_word = g_steal_pointer(&log.truncation);
		}
	}
	event_log_clear(&log);
}

static char *join_name(const char *name, const char *child)
{
	return name ? g_build_filename(name, child, NULL) : g_strdup(child);
}

/* `name` is what JSON Lines calls the folder; NULL stands for ".". */
static void search_folder(struct search_root *root, const char *folder, const struct stat *status,
			  const char *name)
{
	g_autofree char *metadata_path = g_build_filename(folder, "metadata", NULL);
	struct stat inner;

	if (!g_hash_table_add(root->visited, identity_of("", status)))
		return;
	if (lstat(metadata_path, &inner) == 0 && !g_file_test(metadata_path, G_FILE_TEST_IS_DIR)) {
		/* Given its folder, the compiler refuses a `metadata` that is a FIFO instead of
		 * waiting. */
		add_trace_folder(root, folder, status,
				 g_file_test(metadata_path, G_FILE_TEST_IS_REGULAR) ? metadata_path
										    : folder,
				 name ? name : ".");
		return;
	}
	g_autoptr(GPtrArray) names = list_folder(root->catalog, folder);

	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		g_autofree char *inner_name = join_name(name, names->pdata[i]);

		if (stat(path, &inner) != 0)
			continue;
		if (S_ISDIR(inner.st_mode))
			search_folder(root, path, &inner, inner_name);
		if (!S_ISREG(inner.st_mode) || root->catalog->metadata_path)
			continue;
		enum event_log_kind kind = event_log_sniff_in_folder(path);

		if (kind != EVENT_LOG_NONE)
			add_event_log(root, path, &inner, kind, name ? name : ".");
	}
}

static void add_bare_stream(struct search_root *root, const char *path, const struct stat *status,
			    const char *name)
{
	struct catalog *catalog = root->catalog;

	root->found++;
	if (!catalog->bare_trace)
		catalog->bare_trace = load_trace(catalog, NULL, name, path);

	struct source_file *file =
		catalog->bare_trace ? add_file(catalog, path, name, status) : NULL;

	if (file)
		g_ptr_array_add(catalog->bare_trace->new_files, file);
}

static bool is_named_metadata(const char *path)
{
	return strcmp(path, "metadata") == 0 || g_str_has_suffix(path, "/metadata");
}

static bool looks_like_metadata(const char *path, const char *start)
{
	if (g_str_has_prefix(start, "\xEF\xBB\xBF"))
		start += 3;
	return is_named_metadata(path) || g_str_has_prefix(start, "/* CTF") ||
	       g_str_has_prefix(start, "\x1E{") || g_str_has_prefix(start, "\x57\x1D\xD1\x75") ||
	       g_str_has_prefix(start, "\x75\xD1\x1D\x57");
}

static void add_named_file(struct search_root *root, const char *path, const struct stat *status,
			   const char *name)
{
	g_autofree char *folder = g_path_get_dirname(path);
	enum event_log_kind kind;
	struct stat folder_status;
	char start[16] = "";

	if (read_file_start(path, start, sizeof start - 1) < 0 ||
	    stat(folder, &folder_status) != 0) {
		root->found++;
		report_errno(root->catalog, path, "read the file");
	} else if (looks_like_metadata(path, start)) {
		add_trace_folder(root, folder, &folder_status, path, name);
	} else if ((kind = event_log_sniff(path)) != EVENT_LOG_NONE) {
		add_event_log(root, path, status, kind, name);
	}
}

static const char *explain_no_trace(const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return "no trace here: no folder in it has a file named 'metadata'; for bare "
		       "streams, "
		       "give --metadata FILE";
	if (!S_ISREG(status->st_mode))
		return "a CTF stream from a pipe or a device needs --metadata FILE, and a CPEL or "
		       "CSEL "
		       "log must be a regular file";
	return "this is no metadata, CPEL or CSEL file; for a data stream, name its folder or give "
	       "--metadata FILE";
}

static void search_path(struct catalog *catalog, const char *path)
{
	g_autoptr(GHashTable) visited =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search_root root = { catalog, visited, 0 };
	const char *name = catalog->paths[1] ? path : NULL;
	struct stat status;

	if (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) {
		report_errno(catalog, path, "open the trace");
		return;
	}
	bool is_folder = S_ISDIR(status.st_mode);

	if (is_folder)
		search_folder(&root, path, &status, name);
	name = name ? name : ".";
	if (is_folder && !root.found && catalog->metadata_path)
		add_trace_folder(&root, path, &status, NULL, name);
	else if (!is_folder && catalog->metadata_path && !is_named_metadata(path))
		add_bare_stream(&root, path, &status, name);
	else if (S_ISREG(status.st_mode) && strcmp(path, "-") != 0)
		add_named_file(&root, path, &status, name);

	if (!root.found && !(is_folder && catalog->is_growing))
		report_once(catalog,
			    diagnostic_new(CHECK_NO_TRACE, path, "%s", explain_no_trace(&status)));
}

void catalog_discover(struct catalog *catalog)
{
	for (char **path = catalog->paths; *path; path++)
		search_path(catalog, *path);
	catalog_group_files(catalog);
}

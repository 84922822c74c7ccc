#include "export/ctf/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define INDEX_MAGIC 0xC1F1DCC1U

enum {
	LONGEST_NAME = 200,
	HELD_INDEX_BYTES = 4096,
	WALK_DESCRIPTORS = 8
};

/* What a relative path has been given to. */
enum use {
	USE_NONE,
	USE_FILE,
	USE_FOLDER,
	USE_TRACE
};

struct file {
	char *path; /* relative */
	bool exists;
	tsdl_sink sink;
};

struct stream_file {
	struct packet_output output;
	struct trace_folder *folder;
	struct file data, index;
	uint64_t indexed_bytes;
	GByteArray *entries; /* of the index, not yet written */
};

struct trace_folder {
	char *path;
	char *hidden_path; /* NULL for sinks, and once it is published */
	bool was_there;
	tsdl_sink_factory sinks;
	GHashTable *uses;    /* by relative path */
	GHashTable *repeats; /* by the path that was wished for: how many have got another */
	GPtrArray *streams;
	struct secrets *secrets;      /* or NULL */
	const struct file *open_file; /* there may be thousands, so only the last stays open */
	int descriptor;
	tsdl_diagnostic *failure;
};

static void free_stream_file(void *data)
{
	struct stream_file *stream = data;

	g_free(stream->data.path);
	g_free(stream->index.path);
	g_byte_array_unref(stream->entries);
	g_free(stream);
}

struct trace_folder *trace_folder_of_sinks(const tsdl_sink_factory *sinks)
{
	struct trace_folder *folder = g_new0(struct trace_folder, 1);

	if (sinks)
		folder->sinks = *sinks;
	folder->uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	folder->repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	folder->streams = g_ptr_array_new_with_free_func(free_stream_file);
	return folder;
}

void trace_folder_guard(struct trace_folder *folder, struct secrets *secrets)
{
	folder->secrets = secrets;
}

static char *without_secrets(struct trace_folder *folder, const char *wish)
{
	return folder->secrets ? secrets_replace(folder->secrets, wish) : g_strdup(wish);
}

/* `name` is relative, or NULL. Returns false. */
static bool fail(struct trace_folder *folder, const char *name, int errno_value)
{
	g_autofree char *path =
		folder->path ? g_build_filename(folder->path, name, NULL) : g_strdup(name);

	if (!folder->failure)
		folder->failure =
			diagnostic_from_errno(CHECK_WRITE_FAILED, path, "write", errno_value);
	return false;
}

bool trace_folder_is_sound(const struct trace_folder *folder, tsdl_error **error)
{
	return !folder->failure || error_take(error, diagnostic_copy(folder->failure));
}

/* Returns an errno value. */
static int list_folder(const char *path, GPtrArray *names)
{
	DIR *entries = opendir(path);

	if (!entries)
		return errno;
	for (const struct dirent *found; errno = 0, (found = readdir(entries));)
		if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
			g_ptr_array_add(names, g_strdup(found->d_name));

	int failure = errno;

	closedir(entries);
	return failure;
}

static bool check_empty(const char *path, tsdl_error **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	int failure = list_folder(path, names);

	if (failure && failure != ENOTDIR && failure != ENOENT)
		return error_take(
			error, diagnostic_from_errno(CHECK_WRITE_FAILED, path, "write", failure));
	return (!failure && !names->len) ||
	       error_set(error, CHECK_BAD_ARGUMENT, *path ? path : NULL,
			 "a trace needs a folder that is missing or empty, and this %s",
			 failure ? "is no folder" : "one holds something");
}

/* "out/" and "out/." name "out", but nothing can be renamed to them. */
static char *without_idle_end(const char *path)
{
	GString *text = g_string_new(path);

	while (text->len > 1 &&
	       (g_str_has_suffix(text->str, "/") || g_str_has_suffix(text->str, "/.")))
		g_string_truncate(text, text->len - 1);
	return g_string_free(text, FALSE);
}

/* The hidden folder must be on the same file system, and missing parents are made last. */
static char *nearest_folder(const char *path)
{
	char *folder = g_strdup(path);

	for (struct stat status; lstat(folder, &status) != 0 && errno == ENOENT;) {
		char *parent = g_path_get_dirname(folder);
		bool is_last = strcmp(parent, folder) == 0;

		g_free(folder);
		folder = parent;
		if (is_last)
			break;
	}
	return folder;
}

struct trace_folder *trace_folder_open(const char *path, tsdl_error **error)
{
	g_autofree char *plain = without_idle_end(path), *nearest = nearest_folder(plain);
	bool was_there = strcmp(nearest, plain) == 0;

	if ((was_there || !*path) && !check_empty(path, error))
		return NULL;

	struct trace_folder *folder = trace_folder_of_sinks(NULL);

	folder->path = g_steal_pointer(&plain);
	folder->was_there = was_there;
	folder->hidden_path = g_build_filename(nearest, ".tsdl-XXXXXX", NULL);
	if (g_mkdtemp_full(folder->hidden_path, 0777))
		return folder;
	fail(folder, NULL, errno);
	g_clear_pointer(&folder->hidden_path, g_free);
	trace_folder_is_sound(folder, error);
	trace_folder_free(folder);
	return NULL;
}

static void close_file(struct trace_folder *folder)
{
	if (folder->open_file && close(folder->descriptor) != 0)
		fail(folder, folder->open_file->path, errno);
	folder->open_file = NULL;
}

static bool open_file(struct trace_folder *folder, struct file *file)
{
	if (folder->open_file == file)
		return true;
	g_autofree char *path = g_build_filename(folder->hidden_path, file->path, NULL);
	g_autofree char *parent = g_path_get_dirname(path);

	close_file(folder);
	if (!file->exists && g_mkdir_with_parents(parent, 0777) != 0)
		return fail(folder, file->path, errno);
	folder->descriptor =
		open(path, O_WRONLY | O_CLOEXEC | (file->exists ? 0 : O_CREAT | O_EXCL), 0666);
	if (folder->descriptor < 0)
		return fail(folder, file->path, errno);
	folder->open_file = file;
	file->exists = true;
	return true;
}

static void write_to_sink(struct trace_folder *folder, struct file *file, const uint8_t *bytes,
			  size_t size)
{
	int failure =
		file->exists ? 0 : folder->sinks.open(folder->sinks.data, file->path, &file->sink);

	file->exists = true;
	if (!failure && size)
		failure = file->sink.write(file->sink.data, bytes, size);
	if (failure)
		fail(folder, file->path, failure);
}

/* `whence` is SEEK_END or SEEK_SET. */
static void write_file(struct trace_folder *folder, struct file *file, int whence,
		       const uint8_t *bytes, size_t size)
{
	if (folder->secrets)
		secrets_search(folder->secrets, file->path, bytes, size);
	if (!folder->failure && folder->sinks.open)
		write_to_sink(folder, file, bytes, size);
	if (folder->failure || !folder->hidden_path || !open_file(folder, file))
		return;
	if (lseek(folder->descriptor, 0, whence) < 0)
		fail(folder, file->path, errno);
	while (size && !folder->failure) {
		ssize_t written = write(folder->descriptor, bytes, size);

		if (written < 0 && errno != EINTR)
			fail(folder, file->path, errno);
		bytes += MAX(written, 0);
		size -= MAX(written, 0);
	}
}

static void append_packets(struct packet_output *output, const uint8_t *bytes, size_t size)
{
	struct stream_file *stream = (struct stream_file *)output;

	write_file(stream->folder, &stream->data, SEEK_END, bytes, size);
}

static void rewrite_start(struct packet_output *output, const uint8_t *bytes, size_t size)
{
	struct stream_file *stream = (struct stream_file *)output;

	write_file(stream->folder, &stream->data, SEEK_SET, bytes, size);
}

static void flush_index(struct stream_file *stream)
{
	if (stream->entries->len)
		write_file(stream->folder, &stream->index, SEEK_END, stream->entries->data,
			   stream->entries->len);
	g_byte_array_set_size(stream->entries, 0);
}

/* LTTng's index, version 1.1. All of it is big-endian. */
static void index_packet(struct packet_output *output, uint64_t class_id,
			 const struct role_values *packet)
{
	struct stream_file *stream = (struct stream_file *)output;
	uint64_t entry[] = {
		stream->indexed_bytes,
		packet->packet_size,
		packet->content_size,
		packet->time,
		packet->end_time,
		packet->discarded,
		class_id,
		packet->stream_id,
		packet->sequence,
	};
	const uint32_t header[] = { GUINT32_TO_BE(INDEX_MAGIC), GUINT32_TO_BE(1), GUINT32_TO_BE(1),
				    GUINT32_TO_BE(sizeof entry) };

	if (!stream->folder->hidden_path)
		return;
	if (!stream->indexed_bytes)
		g_byte_array_append(stream->entries, (const guint8 *)header, sizeof header);
	stream->indexed_bytes += packet->packet_size / 8;
	for (size_t i = 0; i < G_N_ELEMENTS(entry); i++)
		entry[i] = GUINT64_TO_BE(entry[i]);
	g_byte_array_append(stream->entries, (const guint8 *)entry, sizeof entry);
	if (stream->entries->len >= HELD_INDEX_BYTES)
		flush_index(stream);
}

static char *join(const char *folder, const char *name)
{
	return g_strconcat(folder, *folder ? "/" : "", name, NULL);
}

/* One step of a path, which is not hidden: readers pass over such files. */
static char *safe_name(const char *wish)
{
	char *name = g_strndup(*wish && strcmp(wish, "-") != 0 ? wish : "stream", LONGEST_NAME);

	for (char *at = name; *at; at++)
		if (*at == '/' || g_ascii_iscntrl(*at) || (at == name && *at == '.'))
			*at = '_';
	return name;
}

/* Any number of traces may share a folder on their way, and one may have it to itself. */
static bool is_free_for(const struct trace_folder *folder, const char *path, enum use use)
{
	enum use present = GPOINTER_TO_UINT(g_hash_table_lookup(folder->uses, path));

	return !present || (use != USE_FILE && present == USE_FOLDER) ||
	       (use == USE_FOLDER && present == USE_TRACE);
}

/* Returns the path that the table holds. */
static const char *take(struct trace_folder *folder, const char *path, enum use use)
{
	void *key, *present;

	if (!g_hash_table_steal_extended(folder->uses, path, &key, &present))
		key = g_strdup(path);
	g_hash_table_insert(folder->uses, key,
			    GUINT_TO_POINTER(MAX(GPOINTER_TO_UINT(present), use)));
	return key;
}

static const char *take_name(struct trace_folder *folder, const char *parent, const char *wish,
			     enum use use)
{
	g_autofree char *name = safe_name(wish), *plain = join(parent, name);
	g_autofree char *path = g_strdup(plain);
	bool is_reserved = strcmp(name, "metadata") == 0 || strcmp(name, "index") == 0;
	unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(folder->repeats, plain));

	for (; is_reserved || !is_free_for(folder, path, use); is_reserved = false) {
		g_free(path);
		path = g_strdup_printf("%s~%u", plain, ++count + 1);
		g_hash_table_insert(folder->repeats, g_strdup(plain), GUINT_TO_POINTER(count));
	}
	return take(folder, path, use);
}

const char *trace_folder_add_trace(struct trace_folder *folder, const char *wish)
{
	g_autofree char *clean = without_secrets(folder, wish);
	g_auto(GStrv) steps = g_strsplit(clean, "/", -1);
	const char *parent = "", *last = NULL;

	for (char **step = steps; *step; step++) {
		if (!**step || strcmp(*step, ".") == 0 || strcmp(*step, "..") == 0)
			continue;
		if (last)
			parent = take_name(folder, parent, last, USE_FOLDER);
		last = *step;
	}
	if (!last && is_free_for(folder, "", USE_TRACE))
		return take(folder, "", USE_TRACE);
	return take_name(folder, parent, last ? last : "trace", USE_TRACE);
}

void trace_folder_write_metadata(struct trace_folder *folder, const char *trace,
				 const GString *text)
{
	g_autofree char *path = join(trace, "metadata");
	struct file file = { .path = path };

	write_file(folder, &file, SEEK_END, (const uint8_t *)text->str, text->len);
	close_file(folder);
}

struct packet_output *trace_folder_add_stream(struct trace_folder *folder, const char *trace,
					      const char *wish)
{
	struct stream_file *stream = g_new(struct stream_file, 1);
	g_autofree char *clean = without_secrets(folder, wish);
	const char *path = take_name(folder, trace, clean, USE_FILE);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *index = g_strdup_printf("index/%s.idx", name);

	*stream = (struct stream_file){
		.output = { append_packets, folder->sinks.open ? NULL : rewrite_start,
			    index_packet },
		.folder = folder,
		.data.path = g_strdup(path),
		.index.path = join(trace, index),
		.entries = g_byte_array_new(),
	};
	g_ptr_array_add(folder->streams, stream);
	return &stream->output;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
			G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
	remove(path);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

static bool move_entry(struct trace_folder *folder, const char *name)
{
	g_autofree char *from = g_build_filename(folder->hidden_path, name, NULL);
	g_autofree char *to = g_build_filename(folder->path, name, NULL);

	return rename(from, to) == 0 || fail(folder, name, errno);
}

/* The metadata comes last, since that is what makes a folder a trace. */
static int compare_moves(const void *a, const void *b)
{
	return !strcmp(*(char *const *)a, "metadata") - !strcmp(*(char *const *)b, "metadata");
}

/* A folder that was there may be a mount point or someone's working folder, so it stays. */
static bool move_entries(struct trace_folder *folder)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	int failure = list_folder(folder->hidden_path, names);
	guint moved = 0;

	if (failure)
		return fail(folder, NULL, failure);
	g_ptr_array_sort(names, compare_moves);
	while (moved < names->len && move_entry(folder, names->pdata[moved]))
		moved++;
	if (moved == names->len && (rmdir(folder->hidden_path) == 0 || fail(folder, NULL, errno)))
		return true;
	while (moved--) {
		g_autofree char *path = g_build_filename(folder->path, names->pdata[moved], NULL);

		remove_tree(path);
	}
	return false;
}

/* Those that were made for `path`, which lie below the folder `nearest`. */
static void remove_parents(const char *path, const char *nearest)
{
	g_autofree char *parent = g_path_get_dirname(path);

	if (strcmp(parent, nearest) != 0 && strlen(parent) < strlen(path)) {
		rmdir(parent);
		remove_parents(parent, nearest);
	}
}

static bool move_folder(struct trace_folder *folder)
{
	g_autofree char *parent = g_path_get_dirname(folder->path);
	g_autofree char *nearest = nearest_folder(parent);

	if (g_mkdir_with_parents(parent, 0777) == 0 &&
	    rename(folder->hidden_path, folder->path) == 0)
		return true;
	fail(folder, NULL, errno);
	remove_parents(folder->path, nearest);
	return false;
}

bool trace_folder_publish(struct trace_folder *folder, tsdl_error **error)
{
	for (guint i = 0; i < folder->streams->len; i++)
		flush_index(folder->streams->pdata[i]);
	close_file(folder);
	if (!folder->failure && folder->hidden_path &&
	    (folder->was_there ? move_entries : move_folder)(folder))
		g_clear_pointer(&folder->hidden_path, g_free);
	return trace_folder_is_sound(folder, error);
}

void trace_folder_free(struct trace_folder *folder)
{
	if (!folder)
		return;
	close_file(folder);
	if (folder->hidden_path)
		remove_tree(folder->hidden_path);
	g_ptr_array_unref(folder->streams);
	g_hash_table_unref(folder->uses);
	g_hash_table_unref(folder->repeats);
	diagnostic_free(folder->failure);
	g_free(folder->hidden_path);
	g_free(folder->path);
	g_free(folder);
}

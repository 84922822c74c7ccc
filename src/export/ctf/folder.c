#include "export/ctf/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "export/ctf/staging.h"

#define INDEX_MAGIC 0xC1F1DCC1U

enum {
	LONGEST_NAME = 200,
	HELD_INDEX_BYTES = 4096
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
	struct staging staging; /* not opened for sinks */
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

static bool fail(struct trace_folder *folder, const char *name, int errno_value)
{
	return staging_fail(&folder->staging, &folder->failure, name, errno_value);
}

bool trace_folder_is_sound(const struct trace_folder *folder, tsdl_error **error)
{
	return !folder->failure || error_take(error, diagnostic_copy(folder->failure));
}

struct trace_folder *trace_folder_open(const char *path, tsdl_error **error)
{
	struct trace_folder *folder = trace_folder_of_sinks(NULL);

	if (!staging_open(&folder->staging, path, error))
		g_clear_pointer(&folder, trace_folder_free);
	return folder;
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
	g_autofree char *path = g_build_filename(folder->staging.hidden_path, file->path, NULL);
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
	if (folder->failure || !folder->staging.hidden_path || !open_file(folder, file))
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

	if (!stream->folder->staging.hidden_path)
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

bool trace_folder_publish(struct trace_folder *folder, tsdl_error **error)
{
	for (guint i = 0; i < folder->streams->len; i++)
		flush_index(folder->streams->pdata[i]);
	close_file(folder);
	if (!folder->failure)
		staging_publish(&folder->staging, &folder->failure);
	return trace_folder_is_sound(folder, error);
}

void trace_folder_free(struct trace_folder *folder)
{
	if (!folder)
		return;
	close_file(folder);
	staging_clear(&folder->staging);
	g_ptr_array_unref(folder->streams);
	g_hash_table_unref(folder->uses);
	g_hash_table_unref(folder->repeats);
	diagnostic_free(folder->failure);
	g_free(folder);
}

#include "source/growth.h"

#include <unistd.h>

#include "source/open_file.h"

enum {
	ARRIVALS_PER_IDLE_TIME = 16
};

struct arrival {
	uint64_t size;
	int64_t first, last; /* neighbours in time share an entry */
};

static size_t sample_size(uint64_t file_size)
{
	return MIN(file_size, SAMPLE_SIZE);
}

static bool read_samples(int descriptor, uint64_t file_size, uint8_t *head, uint8_t *tail)
{
	size_t size = sample_size(file_size);

	return pread(descriptor, tail, size, (off_t)(file_size - size)) == (ssize_t)size &&
	       pread(descriptor, head, size, 0) == (ssize_t)size;
}

bool growth_is_intact(const struct source_file *file, int descriptor)
{
	uint8_t head[SAMPLE_SIZE], tail[SAMPLE_SIZE];
	size_t size = sample_size(file->size);

	return !file->growth->is_disowned && read_samples(descriptor, file->size, head, tail) &&
	       memcmp(head, file->growth->head, size) == 0 &&
	       memcmp(tail, file->growth->tail, size) == 0;
}

static void add_arrival(struct growth *growth, uint64_t size, int64_t now, int64_t idle_us)
{
	struct arrival *arrivals = (struct arrival *)growth->arrivals->data;
	guint count = growth->arrivals->len, settled = 0;

	growth->changed_at = now;
	if (count && now - arrivals[count - 1].first < idle_us / ARRIVALS_PER_IDLE_TIME) {
		arrivals[count - 1].size = size;
		arrivals[count - 1].last = now;
		return;
	}
	for (; settled < count && now - arrivals[settled].last > idle_us; settled++)
		growth->settled_size = arrivals[settled].size;
	g_array_remove_range(growth->arrivals, 0, settled);
	g_array_append_vals(growth->arrivals, &(struct arrival){ size, now, now }, 1);
}

void growth_start(struct source_file *file, const struct stat *status, bool was_there)
{
	struct growth *growth = g_new0(struct growth, 1);
	int64_t now = g_get_monotonic_time();
	/* Unlike the time of modification, that of the last change cannot be set back by a copy. */
	int64_t age = g_get_real_time() - (int64_t)status->st_ctim.tv_sec * G_USEC_PER_SEC -
		      status->st_ctim.tv_nsec / 1000;
	int descriptor = open_for_reading(file->path);
	struct stat fresh;

	/* It may have been cut or written since its folder was listed. */
	if (descriptor >= 0 && fstat(descriptor, &fresh) == 0 && source_file_is(file, &fresh))
		status = &fresh;
	file->size = status->st_size;
	file->growth = growth;
	growth->found_at = now;
	growth->was_there = was_there;
	growth->was_long_empty = was_there && !file->size;
	growth->modified = status->st_mtim;
	growth->arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
	/* File times are coarse, and may lag by some milliseconds. */
	add_arrival(growth, file->size, now - (was_there ? MAX(age - 10000, 0) : 0), 0);
	growth->was_missed = descriptor < 0;
	if (descriptor < 0)
		return;
	read_samples(descriptor, file->size, growth->head, growth->tail);
	close(descriptor);
}

void growth_replace(struct source_file *file, struct source_file *successor)
{
	struct growth *growth = file->growth;

	successor->predecessor = file;
	successor->growth->was_long_empty |= !file->size && growth->was_long_empty;
	growth->is_replaced = true;
	growth->is_continued =
		successor->size >= file->size &&
		memcmp(growth->head, successor->growth->head, sample_size(file->size)) == 0;
}

void growth_free(struct growth *growth)
{
	if (growth)
		g_array_unref(growth->arrivals);
	g_free(growth);
}

/* The new samples are taken first, so that they cannot be of a file that was rewritten between. */
static enum file_change take_growth(struct source_file *file, int descriptor, uint64_t size)
{
	uint8_t head[SAMPLE_SIZE] = { 0 }, tail[SAMPLE_SIZE] = { 0 };

	if (size < file->size || !read_samples(descriptor, size, head, tail) ||
	    !growth_is_intact(file, descriptor))
		return FILE_REWRITTEN;
	if (size == file->size)
		return FILE_UNCHANGED;
	memcpy(file->growth->head, head, sizeof head);
	memcpy(file->growth->tail, tail, sizeof tail);
	file->size = size;
	return FILE_GREW;
}

enum file_change growth_check(struct source_file *file, const char *path, const struct stat *status,
			      int64_t idle_us)
{
	struct growth *growth = file->growth;
	uint64_t size = status->st_size, earlier_size = file->size;
	bool is_modified = size && !same_moment(status->st_mtim, growth->modified);

	/* File times are too coarse to show a write that closely follows another. */
	if (size == file->size && !is_modified && !growth->is_gone &&
	    (!size || g_get_monotonic_time() - growth->changed_at > G_USEC_PER_SEC))
		return FILE_UNCHANGED;
	/* A write sets the time before the size, so only a second look shows one in place. */
	if (size == file->size && is_modified) {
		growth->was_touched = !growth->was_touched;
		return growth->was_touched ? FILE_TOUCHED : FILE_REWRITTEN;
	}
	int descriptor = open_for_reading(path);

	if (descriptor < 0)
		return FILE_UNCHANGED;
	enum file_change change = take_growth(file, descriptor, size);
	int64_t now = g_get_monotonic_time();

	close(descriptor);
	if (change != FILE_GREW)
		return change;
	growth->was_long_empty |= !earlier_size && now - growth->found_at > G_USEC_PER_SEC;
	growth->modified = status->st_mtim;
	growth->was_touched = false;
	add_arrival(growth, size, now, idle_us);
	return FILE_GREW;
}

int64_t growth_arrival(const struct source_file *file, uint64_t offset)
{
	const struct growth *growth = file->growth;

	if (offset <= growth->settled_size)
		return INT64_MIN;
	for (guint i = 0; i < growth->arrivals->len; i++) {
		const struct arrival *arrival = &g_array_index(growth->arrivals, struct arrival, i);

		if (offset <= arrival->size)
			return arrival->last;
	}
	return growth->is_gone ? growth->changed_at : g_get_monotonic_time();
}

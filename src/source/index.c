#include "source/index.h"

#include <sys/stat.h>

#include "base/bits.h"

#define INDEX_MAGIC 0xC1F1DCC1U

enum {
	HEADER_SIZE = 16,
	SHORTEST_ENTRY = 56,
	LONGEST_ENTRY = 256
};
enum {
	ENTRY_OFFSET,
	ENTRY_PACKET_SIZE,
	ENTRY_BEGIN = 3,
	ENTRY_CLASS_ID = 6
};

static uint64_t big_endian_at(const uint8_t *bytes, size_t index, unsigned bits)
{
	return load_bits(bytes + index * bits / 8, 0, bits, true);
}

char *packet_index_path(const char *stream_path)
{
	g_autofree char *folder = g_path_get_dirname(stream_path);
	g_autofree char *name = g_path_get_basename(stream_path);

	return g_strdup_printf("%s/index/%s.idx", folder, name);
}

void packet_index_open(struct packet_index *index, const char *stream_path)
{
	g_autofree char *path = packet_index_path(stream_path);
	uint8_t header[HEADER_SIZE + 8] = { 0 };
	struct stat status;

	index->file =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
	if (!index->file)
		return;
	bool is_whole = fread(header, HEADER_SIZE, 1, index->file) == 1;

	index->entry_size = (uint32_t)big_endian_at(header, 3, 32);
	if (!is_whole || big_endian_at(header, 0, 32) != INDEX_MAGIC ||
	    big_endian_at(header, 1, 32) != 1 || index->entry_size < SHORTEST_ENTRY ||
	    index->entry_size > LONGEST_ENTRY)
		packet_index_close(index);
}

bool packet_index_next(struct packet_index *index, struct index_entry *entry)
{
	uint8_t bytes[LONGEST_ENTRY];

	if (!index->file || fread(bytes, index->entry_size, 1, index->file) != 1)
		return false;
	uint64_t bits = big_endian_at(bytes, ENTRY_PACKET_SIZE, 64);

	*entry = (struct index_entry){
		.offset = big_endian_at(bytes, ENTRY_OFFSET, 64),
		.size = bits / 8,
		.begin = big_endian_at(bytes, ENTRY_BEGIN, 64),
		.class_id = big_endian_at(bytes, ENTRY_CLASS_ID, 64),
	};
	return bits && bits % 8 == 0;
}

void packet_index_close(struct packet_index *index)
{
	if (index->file)
		fclose(index->file);
	index->file = NULL;
}

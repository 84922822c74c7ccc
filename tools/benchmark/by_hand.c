/*
 * A decoder written by hand for the trace of workload.c, without any check: the speed to compare
 * with. It adds up every time and field in time order. Usage: by_hand STREAM STREAM
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	PACKET_BYTES = 1 << 20,
	EXTENDED = 65535
};

#define ENDED UINT64_MAX

#define LOADER(name, type)                                                                         \
	static inline type name(const char *bytes)                                                 \
	{                                                                                          \
		type value;                                                                        \
                                                                                                   \
		memcpy(&value, bytes, sizeof value);                                               \
		return value;                                                                      \
	}

LOADER(u16, uint16_t)
LOADER(u32, uint32_t)
LOADER(u64, uint64_t)
LOADER(s32, int32_t)
LOADER(f64, double)

struct stream {
	int descriptor;
	off_t offset;
	char *packet;
	const char *next, *end;
	uint64_t time;
	unsigned id;
};

static int read_packet(struct stream *stream)
{
	while (pread(stream->descriptor, stream->packet, PACKET_BYTES, stream->offset) > 0) {
		stream->time = u64(stream->packet + 32);
		stream->end = stream->packet + u64(stream->packet + 48) / 8;
		stream->offset += (off_t)(u64(stream->packet + 56) / 8);
		stream->next = stream->packet + 84;
		if (stream->next < stream->end)
			return 1;
	}
	return 0;
}

static inline void read_header(struct stream *stream)
{
	if (stream->next >= stream->end && !read_packet(stream)) {
		stream->time = ENDED;
	} else if ((stream->id = u16(stream->next)) == EXTENDED) {
		stream->id = u32(stream->next + 2);
		stream->time = u64(stream->next + 6);
		stream->next += 14;
	} else {
		stream->time += (uint32_t)(u32(stream->next + 2) - stream->time);
		stream->next += 6;
	}
}

static inline uint64_t sum_body(struct stream *stream)
{
	const char *at = stream->next + 25;
	uint64_t sum = stream->time + s32(at - 25) + s32(at - 21) + strnlen(at - 17, 17);
	size_t size;

	switch (stream->id) {
	case 0:
		sum += strnlen(at, 16) + s32(at + 16) + s32(at + 20) + u64(at + 24) +
		       strnlen(at + 32, 16) + s32(at + 48) + s32(at + 52);
		size = 56;
		break;
	case 1:
		sum += u64(at) + u64(at + 8);
		size = 16;
		break;
	case 2:
		sum += u64(at);
		size = 8;
		break;
	case 3:
		size = strlen(at + 4);
		sum += s32(at) + size + s32(at + 5 + size);
		size += 9;
		break;
	case 4:
		size = u32(at + 2);
		sum += u16(at) + size;
		for (size_t i = 0; i < size; i++)
			sum += (uint8_t)at[6 + i];
		size += 6;
		break;
	default:
		sum += s32(at) + (uint64_t)(f64(at + 4) > 1);
		size = 12;
	}
	stream->next = at + size;
	return sum;
}

int main(int argc, char **argv)
{
	static char packets[2][PACKET_BYTES];
	struct stream streams[2];
	uint64_t events = 0, sum = 0;

	if (argc != 3)
		return 2;
	for (int i = 0; i < 2; i++) {
		streams[i] = (struct stream){ .descriptor = open(argv[1 + i], O_RDONLY),
					      .packet = packets[i] };
		read_header(&streams[i]);
	}
	for (;; events++) {
		struct stream *first = &streams[streams[1].time < streams[0].time];

		if (first->time == ENDED)
			break;
		sum += sum_body(first);
		read_header(first);
	}
	printf("%" PRIu64 " events, sum %" PRIx64 "\n", events, sum);
	return 0;
}

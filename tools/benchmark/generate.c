/*
 * Writes the benchmark's synthetic traces into the current directory, from a fixed seed.
 * Usage: generate kernel|scheduled|bulky|unframed|cpel|csel EVENTS STREAMS
 */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	PACKET_BYTES = 256 << 10,
	LARGEST_EVENT = 4096,
	PACKET_HEADER_BYTES = 60,
	KERNEL_CLASSES = 1000,
	COMPACT_CLASSES = 31,
	SYSTEM_CALLS = 300,
	COMMON_CALLS = 10,
	THREADS_PER_CPU = 32,
};

struct stream {
	FILE *file;
	uint64_t random, now;
	bool is_big_endian;
	unsigned cpu, thread;            /* that runs; 0 is the idle one */
	unsigned calls[THREADS_PER_CPU]; /* the id of each one's next exit, or 0 */
	size_t size;
	uint8_t bytes[PACKET_BYTES];
};

static uint64_t draw(struct stream *stream)
{
	stream->random ^= stream->random << 13;
	stream->random ^= stream->random >> 7;
	stream->random ^= stream->random << 17;
	return stream->random;
}

static inline void put(struct stream *stream, uint64_t value, unsigned size)
{
	uint8_t *at = stream->bytes + stream->size;

	for (unsigned i = 0; i < size; i++)
		at[stream->is_big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
	stream->size += size;
}

/* `size` bytes: the text, then zeros. */
static void put_text(struct stream *stream, const char *text, size_t size)
{
	memset(stream->bytes + stream->size, 0, size);
	memcpy(stream->bytes + stream->size, text, strlen(text));
	stream->size += size;
}

static void put_string(struct stream *stream, const char *text)
{
	put_text(stream, text, strlen(text) + 1);
}

static bool is_full(const struct stream *stream)
{
	return stream->size > PACKET_BYTES - LARGEST_EVENT;
}

static FILE *create(const char *name)
{
	FILE *file = fopen(name, "wb");

	if (!file)
		err(1, "%s", name);
	return file;
}

static void finish(FILE *file)
{
	if (ferror(file) || fclose(file) != 0)
		err(1, "write");
}

static void flush(struct stream *stream)
{
	fwrite(stream->bytes, 1, stream->size, stream->file);
	stream->size = 0;
}

static const char preamble[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; } := u8;\n"
	"typealias integer { size = 32; } := u32;\n"
	"typealias integer { size = 64; } := u64;\n"
	"clock { name = monotonic; freq = 1000000000; offset_s = 1700000000; absolute = true; };\n"
	"typealias integer { size = 27; align = 1; map = clock.monotonic.value; } := time27;\n"
	"typealias integer { size = 64; map = clock.monotonic.value; } := time64;\n";

static const char framing[] =
	"trace {\n"
	"\tmajor = 1; minor = 8; byte_order = le;\n"
	"\tpacket.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; };\n"
	"};\n"
	"stream {\n"
	"\tid = 0;\n"
	"\tpacket.context := struct {\n"
	"\t\ttime64 timestamp_begin; time64 timestamp_end;\n"
	"\t\tu64 content_size; u64 packet_size; u64 packet_seq_num; u32 cpu_id;\n"
	"\t};\n"
	"\tevent.header := struct {\n"
	"\t\tenum : integer { size = 5; align = 1; } { compact = 0 ... 30, extended = 31 } id;\n"
	"\t\tvariant <id> {\n"
	"\t\t\tstruct { time27 timestamp; } compact;\n"
	"\t\t\tstruct { u32 id; time64 timestamp; } extended;\n"
	"\t\t} v;\n"
	"\t} align(8);\n"
	"};\n";

static void put_event_header(struct stream *stream, uint64_t id)
{
	stream->now += 200 + draw(stream) % 20000;
	if (id < COMPACT_CLASSES) {
		put(stream, id | stream->now << 5, 4);
	} else {
		put(stream, COMPACT_CLASSES, 1);
		put(stream, id, 4);
		put(stream, stream->now, 8);
	}
}

/* A letter for each field: a name of 16 bytes, an int, a long, a pointer, a string, a byte. */
static const char *const kernel_payloads[] = { "niilnii", "i", "lip",    "ppllb",
					       "isii",    "l", "iiiillb" };

static const char *kernel_payload(uint64_t id)
{
	return kernel_payloads[id % (sizeof kernel_payloads / sizeof *kernel_payloads)];
}

static void describe_kernel(FILE *file)
{
	static const char *const declarations[128] = {
		['n'] = "integer { size = 8; align = 8; signed = 0; encoding = UTF8; } _comm%d[16]",
		['i'] = "integer { size = 32; align = 8; signed = 1; base = 10; } _value%d",
		['l'] = "integer { size = 64; align = 8; signed = 1; base = 10; } _count%d",
		['p'] = "integer { size = 64; align = 8; signed = 0; base = 16; } _address%d",
		['s'] = "string _filename%d",
		['b'] = "integer { size = 8; align = 8; signed = 0; base = 10; } _flag%d",
	};

	fputs(framing, file);
	for (unsigned id = 0; id < KERNEL_CLASSES; id++) {
		const char *fields = kernel_payload(id);

		fprintf(file,
			"event {\n\tname = \"kernel_event_%u\";\n\tid = %u;\n\tstream_id = "
			"0;\n\tfields := struct {\n",
			id, id);
		for (int i = 0; fields[i]; i++) {
			fputs("\t\t", file);
			fprintf(file, declarations[(int)fields[i]], i);
			fputs(";\n", file);
		}
		fputs("\t};\n};\n", file);
	}
}

/* Four events in five belong to the classes that fit the compact header. */
static void put_kernel_event(struct stream *stream)
{
	static const char *const names[] = { "swapper/0", "kworker/1:2", "postgres", "sshd" };
	static const char *const paths[] = { "/etc/passwd", "/usr/lib/locale/locale-archive" };
	uint64_t id =
		draw(stream) % 5 ? draw(stream) % COMPACT_CLASSES : draw(stream) % KERNEL_CLASSES;

	put_event_header(stream, id);
	for (const char *field = kernel_payload(id); *field; field++) {
		uint64_t value = draw(stream);

		if (*field == 'n')
			put_text(stream, names[value % 4], 16);
		else if (*field == 's')
			put_string(stream, paths[value % 2]);
		else if (*field == 'p')
			put(stream, 0xffff888000000000 | value >> 32, 8);
		else if (*field == 'b')
			put(stream, value % 4, 1);
		else
			put(stream, (value >> (44 + value % 20)) - 1, *field == 'i' ? 4 : 8);
	}
}

/* After sched_switch and sched_wakeup, the entry and the exit of each system call. */
static void describe_scheduled(FILE *file)
{
	fputs(framing, file);
	fputs("typealias integer { size = 8; encoding = UTF8; } := character;\n"
	      "event { name = sched_switch; id = 0; fields := struct {\n"
	      "\tcharacter prev_comm[16]; u32 prev_tid; u32 prev_prio; u64 prev_state;\n"
	      "\tcharacter next_comm[16]; u32 next_tid; u32 next_prio; }; };\n"
	      "event { name = sched_wakeup; id = 1; fields := struct {\n"
	      "\tcharacter comm[16]; u32 tid; u32 prio; u32 target_cpu; }; };\n",
	      file);
	for (unsigned call = 1; call <= SYSTEM_CALLS; call++)
		fprintf(file,
			"event { name = syscall_entry_call%u; id = %u;\n"
			"\tfields := struct { u32 fd; u64 buf; u64 count; }; };\n"
			"event { name = syscall_exit_call%u; id = %u;\n"
			"\tfields := struct { u64 ret; u64 buf; }; };\n",
			call, 2 * call, call, 2 * call + 1);
}

static void put_thread(struct stream *stream, unsigned thread)
{
	put_text(stream, thread ? "postgres" : "swapper", 16);
	put(stream, thread ? 1000 + stream->cpu * THREADS_PER_CPU + thread : 0, 4);
	put(stream, 20, 4);
}

/* One event in eight is a switch, and most others belong to system calls. */
static void put_scheduled_event(struct stream *stream)
{
	unsigned choice = draw(stream) % 8, other = draw(stream) % THREADS_PER_CPU;
	unsigned *call = &stream->calls[stream->thread];

	if (choice == 0) {
		put_event_header(stream, 0);
		put_thread(stream, stream->thread);
		put(stream, 1, 8);
		put_thread(stream, stream->thread = other);
	} else if (choice == 1 || !stream->thread) {
		put_event_header(stream, 1);
		put_thread(stream, other);
		put(stream, stream->cpu, 4);
	} else {
		bool enters = !*call;
		unsigned kinds = draw(stream) % 5 ? COMMON_CALLS : SYSTEM_CALLS;
		unsigned id = enters ? 2 + 2 * (unsigned)(draw(stream) % kinds) : *call;

		put_event_header(stream, id);
		if (enters)
			put(stream, other, 4);
		put(stream, draw(stream) % 4096, 8);
		put(stream, draw(stream) >> 16, 8);
		*call = enters ? id + 1 : 0;
	}
}

static void describe_bulky(FILE *file)
{
	fputs(framing, file);
	fputs("event { name = log; id = 0; fields := struct { u8 level; string message; }; };\n"
	      "event { name = histogram; id = 1; fields := struct { u32 buckets[256]; }; };\n"
	      "event { name = frame; id = 2; fields := struct { u32 size; u8 data[size]; }; };\n",
	      file);
}

static void put_message(struct stream *stream)
{
	static const char *const phrases[] = {
		"connection accepted from ",
		"192.0.2.17:51234 ",
		"while reading the response header ",
		"GET /api/v2/orders?page=17&sort=created ",
		"upstream timed out after 30000 ms ",
		"retrying with backoff ",
		"cache miss for key ",
		"user=\"zoë\" ",
	};

	for (uint64_t count = 4 + draw(stream) % 60; count > 0; count--) {
		const char *phrase = phrases[draw(stream) % 8];

		put_text(stream, phrase, strlen(phrase));
	}
	put(stream, 0, 1);
}

static void put_bulky_event(struct stream *stream)
{
	uint64_t id = draw(stream) % 4 % 3, size = 64 + draw(stream) % 448;

	put_event_header(stream, id);
	if (id == 0) {
		put(stream, size % 8, 1);
		put_message(stream);
	} else if (id == 1) {
		for (int i = 0; i < 256; i++)
			put(stream, draw(stream) % 100000, 4);
	} else {
		put(stream, size, 4);
		while (size--)
			put(stream, draw(stream), 1);
	}
}

static void write_packets(struct stream *stream, uint64_t number, uint64_t events,
			  void (*put_event)(struct stream *))
{
	for (uint64_t sequence = 0; events > 0; sequence++) {
		uint64_t begin = stream->now;

		stream->size = PACKET_HEADER_BYTES;
		for (; events > 0 && !is_full(stream); events--)
			put_event(stream);

		size_t content = stream->size, total = events ? PACKET_BYTES : content;

		memset(stream->bytes + content, 0, total - content);
		stream->size = 0;
		put(stream, 0xc1fc1fc1, 8);
		put(stream, number, 8);
		put(stream, begin, 8);
		put(stream, stream->now, 8);
		put(stream, 8 * content, 8);
		put(stream, 8 * total, 8);
		put(stream, sequence, 8);
		put(stream, number, 4);
		stream->size = total;
		flush(stream);
	}
}

static void describe_unframed(FILE *file)
{
	fputs("trace { major = 1; minor = 8; byte_order = le; };\n"
	      "stream { event.header := struct { time64 timestamp; u8 id; }; };\n"
	      "event { name = reading; id = 1; fields := struct { u64 values[4]; string unit; }; "
	      "};\n",
	      file);
}

/* 64 bytes. */
static void put_unframed_event(struct stream *stream)
{
	put(stream, stream->now += 1000, 8);
	put(stream, 1, 1);
	for (int i = 0; i < 4; i++)
		put(stream, draw(stream), 8);
	put_string(stream, "millimetres per second");
}

static void put_cpel_section(struct stream *stream, unsigned type, uint64_t size, uint64_t count)
{
	put(stream, type, 4);
	put(stream, size, 4);
	put_text(stream, "strings", 64);
	put(stream, count, 4);
}

static void start_cpel(struct stream *stream, uint64_t events)
{
	static const char strings[48] = "strings\0rx-%d\0%d packets\0thread %d";

	stream->is_big_endian = true;
	put(stream, 0x0100000400000000, 8);
	put(stream, 1, 4);
	put(stream, sizeof strings, 4);
	memcpy(stream->bytes + stream->size, strings, sizeof strings);
	stream->size += sizeof strings;
	put_cpel_section(stream, 3, 68 + 12 * 8, 8);
	for (unsigned code = 0; code < 8; code++) {
		put(stream, code, 4);
		put(stream, 8, 4);
		put(stream, 14, 4);
	}
	put_cpel_section(stream, 4, 68 + 8 * 4, 4);
	for (unsigned track = 0; track < 4; track++) {
		put(stream, track, 4);
		put(stream, 25, 4);
	}
	put_cpel_section(stream, 5, 72 + 20 * events, events);
	put(stream, 1000000000, 4);
}

static void put_cpel_event(struct stream *stream)
{
	uint64_t value = draw(stream);

	put(stream, stream->now += 1 + value % 5000, 8);
	put(stream, value >> 16 & 3, 4);
	put(stream, value >> 24 & 7, 4);
	put(stream, value >> 56, 4);
}

static void start_csel(struct stream *stream)
{
	put_text(stream, "MFMN\1", 8);
	put(stream, draw(stream), 8);
	put(stream, draw(stream), 8);
	put_text(stream, "benchmark", 64);
	put(stream, stream->now, 8);
	put(stream, 300000, 4);
	put(stream, 450000, 4);
}

/* Runs of a start, 98 events and a stop. */
static void put_csel_entry(struct stream *stream, uint64_t rank)
{
	unsigned place = rank % 100, id = place == 0 ? 1 : place == 99 ? 2 : 4;

	put(stream, id, 1);
	put(stream, stream->now += 1 + draw(stream) % 5000, 8);
	if (id == 4) {
		put(stream, place - 1, 4);
		put(stream, (place - 1) % 7, 4);
	}
}

enum shape {
	KERNEL,
	SCHEDULED,
	BULKY,
	UNFRAMED,
	CPEL,
	CSEL,
	SHAPE_COUNT
};

static void write_records(struct stream *stream, enum shape shape, uint64_t events)
{
	if (shape == CPEL)
		start_cpel(stream, events);
	else if (shape == CSEL)
		start_csel(stream);
	for (uint64_t i = 0; i < events; i++) {
		if (shape == CPEL)
			put_cpel_event(stream);
		else if (shape == CSEL)
			put_csel_entry(stream, i);
		else
			put_unframed_event(stream);
		if (is_full(stream))
			flush(stream);
	}
	flush(stream);
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "kernel",   "scheduled", "bulky",
					     "unframed", "cpel",      "csel" };
	static void (*const describe[SHAPE_COUNT])(FILE *) = { describe_kernel, describe_scheduled,
							       describe_bulky, describe_unframed };
	static void (*const put_in_packet[SHAPE_COUNT])(
		struct stream *) = { put_kernel_event, put_scheduled_event, put_bulky_event };
	static struct stream stream = { .random = 0x9e3779b97f4a7c15 };
	enum shape shape = KERNEL;

	while (argc == 4 && shape < SHAPE_COUNT && strcmp(argv[1], names[shape]) != 0)
		shape++;
	if (argc != 4 || shape == SHAPE_COUNT)
		errx(2, "usage: generate kernel|scheduled|bulky|unframed|cpel|csel EVENTS STREAMS");
	if (describe[shape]) {
		FILE *file = create("metadata");

		fputs(preamble, file);
		describe[shape](file);
		finish(file);
	}

	uint64_t events = strtoull(argv[2], NULL, 10), streams = strtoull(argv[3], NULL, 10);

	for (unsigned number = 0; number < streams; number++) {
		uint64_t share = events / streams + (number < events % streams);
		char name[32];

		snprintf(name, sizeof name, "%s_%u", names[shape], number);
		stream.file = create(name);
		stream.now = 1000000000;
		stream.cpu = number;
		if (put_in_packet[shape])
			write_packets(&stream, number, share, put_in_packet[shape]);
		else
			write_records(&stream, shape, share);
		finish(stream.file);
	}
	return 0;
}

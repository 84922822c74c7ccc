/*
 * Emits the same events through barectf's tracer (-DBARECTF) or tsdl's, for the schema of
 * testdata/barectf-packed (-DPACKED) or testdata/barectf. Either tracer is part of this file, so
 * both can be inlined. Usage: emit EVENTS [FILE]
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint8_t buffer[4096];
static uint64_t now = 1000;
static FILE *output;

static uint64_t read_clock(void *user)
{
	(void)user;
	return now;
}

static bool take(void *user, const void *bytes, size_t size)
{
	(void)user;
	return !output || fwrite(bytes, size, 1, output) == 1;
}

#ifdef BARECTF
#include <barectf.c>

#define EMIT(name, ...) barectf_trace_##name(&stream, __VA_ARGS__)

static struct barectf_default_ctx stream;

static int is_full(void *user)
{
	(void)user;
	return 0;
}

static void open_packet(void *user)
{
	barectf_default_open_packet(user);
}

static void close_packet(void *user)
{
	barectf_default_close_packet(user);
	take(user, buffer, sizeof buffer);
}

static void start(void)
{
	struct barectf_platform_callbacks callbacks = {
		.timer_clock_get_value = read_clock,
		.is_backend_full = is_full,
		.open_packet = open_packet,
		.close_packet = close_packet,
	};

	barectf_init(&stream, buffer, sizeof buffer, callbacks, &stream);
	open_packet(&stream);
}

static void stop(void)
{
	if (barectf_packet_is_open(&stream))
		close_packet(&stream);
}
#else
#include <tracer.h>

#define EMIT(name, ...) trace_##name(&stream, __VA_ARGS__)

static struct trace_stream stream;

static void start(void)
{
	struct trace_config config = {
		.buffer = buffer, .size = sizeof buffer, .clock = read_clock, .write = take
	};

	trace_stream_open(&stream, &config);
}

static void stop(void)
{
	trace_stream_flush(&stream);
}
#endif

/* The events come in a cycle, as a program's do: a random order would time the mispredictions. */
static void emit_five(uint64_t random, unsigned turn)
{
	static const char *const names[] = { "idle", "radio", "sensor_poll", "watchdog" };
	uint16_t a = random >> 8 & 0xfff, b = random >> 20 & 0xfff, c = random >> 32 & 0xfff;
	uint16_t samples[] = { a, b, c, a ^ b };
	const char *name = names[turn];

#ifdef PACKED
	EMIT(gpio, a & 7, b & 31, c & 1);
	EMIT(motion, a / 2 - 1024, b / 2 - 1024, c / 2 - 1024, 100 * a - 200000);
	EMIT(frame, a & 3, random >> 35, random >> 3);
	EMIT(scan, a & 7, samples);
	EMIT(task, a & 31, name);
#else
	EMIT(irq_entry, a & 15);
	EMIT(adc, 0.5 * a, turn + 1, samples);
	EMIT(irq_exit, a & 15);
	EMIT(motor, b & 3, c - 2048, 0.25F * b);
	EMIT(boot, name, random >> 32);
#endif
}

int main(int argc, char **argv)
{
	uint64_t random = 0x9e3779b97f4a7c15;

	if (argc < 2 || (argc > 2 && !(output = fopen(argv[2], "wb"))))
		return EXIT_FAILURE;
	start();
	for (uint64_t left = strtoull(argv[1], NULL, 10) / 5; left > 0; left--) {
		random ^= random << 13, random ^= random >> 7, random ^= random << 17;
		now += 1000;
		emit_five(random, left % 4);
	}
	stop();
	return output && fclose(output) != 0;
}

/*
 * A motor controller that traces itself. It runs on the host: a counter stands for its timer, and
 * standard output for its serial line.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tracer.h"

static struct trace_stream stream;
static uint64_t microseconds;
static bool are_interrupts_masked;

static uint64_t read_timer(void *user)
{
	(void)user;
	return microseconds;
}

/* On a board, this would copy the packet to a queue, and return false if that is full. */
static bool send(void *user, const void *bytes, size_t size)
{
	return fwrite(bytes, size, 1, user) == 1;
}

/* On a Cortex-M, these would save, set and restore PRIMASK. */
static uintptr_t mask_interrupts(void *user)
{
	uintptr_t key = are_interrupts_masked;

	(void)user;
	are_interrupts_masked = true;
	return key;
}

static void restore_interrupts(void *user, uintptr_t key)
{
	(void)user;
	are_interrupts_masked = key;
}

static void adc_interrupt(uint16_t value)
{
	trace_adc(&stream, 3, value);
}

int main(void)
{
	static uint8_t buffer[128];
	const struct trace_config config = {
		.buffer = buffer,
		.size = sizeof buffer,
		.clock = read_timer,
		.write = send,
		.lock = mask_interrupts,
		.unlock = restore_interrupts,
		.user = stdout,
	};

	if (!trace_stream_open(&stream, &config))
		return EXIT_FAILURE;
	trace_boot(&stream, "1.4.2", TRACE_FORMAT_HASH);
	for (int cycle = 1; cycle <= 10; cycle++) {
		microseconds += 9990;
		adc_interrupt((uint16_t)(400 * cycle));
		microseconds += 10;
		trace_motor(&stream, TRACE_MOTOR_STATE_RUNNING, (int16_t)(-120 * cycle),
			    0.25F * (float)cycle);
	}
	microseconds += 5000000;
	trace_motor(&stream, TRACE_MOTOR_STATE_IDLE, 0, 0);
	return trace_stream_flush(&stream) && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

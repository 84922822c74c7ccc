/* A barectf platform that writes packets to standard output and reads a simulated clock. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stdio.h>
#include <stdlib.h>

#include "barectf.h"

struct platform {
	struct barectf_default_ctx context;
	uint64_t now;
};

static uint64_t read_clock(void *data)
{
	return ((struct platform *)data)->now;
}

static int is_full(void *data)
{
	(void)data;
	return 0;
}

static void open_packet(void *data)
{
	barectf_default_open_packet(data);
}

static void close_packet(void *data)
{
	barectf_default_close_packet(data);
	if (fwrite(barectf_packet_buf(data), barectf_packet_buf_size(data), 1, stdout) != 1)
		exit(EXIT_FAILURE);
}

static void platform_start(struct platform *platform, uint8_t *buffer, uint32_t size)
{
	struct barectf_platform_callbacks callbacks = {
		.timer_clock_get_value = read_clock,
		.is_backend_full = is_full,
		.open_packet = open_packet,
		.close_packet = close_packet,
	};

	barectf_init(&platform->context, buffer, size, callbacks, platform);
	open_packet(platform);
}

static int platform_stop(struct platform *platform)
{
	if (barectf_packet_is_open(platform) && !barectf_packet_is_empty(platform))
		close_packet(platform);
	return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif

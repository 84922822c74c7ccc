/*
 * The program behind testdata/barectf-packed and a row of the benchmark: big-endian fields that
 * start at any bit, under a 27-bit clock that wraps. Usage: packed EVENTS PACKET_BYTES
 */
#include "platform.h"

static void emit(struct barectf_default_ctx *context, uint64_t random)
{
	static const char *const tasks[] = { "idle", "radio", "sensor_poll", "watchdog" };
	unsigned kind = random % 10;
	uint16_t a = random >> 8 & 0xfff, b = random >> 20 & 0xfff, c = random >> 32 & 0xfff;
	uint16_t samples[] = { a, b, c, a ^ b };

	if (kind < 3)
		barectf_trace_gpio(context, a & 7, b & 31, c & 1);
	else if (kind < 6)
		barectf_trace_motion(context, (int16_t)(a / 2 - 1024), (int16_t)(b / 2 - 1024),
				     (int16_t)(c / 2 - 1024), 100 * a - 200000);
	else if (kind < 8)
		barectf_trace_frame(context, a & 3, random >> 35, random >> 3);
	else if (kind < 9)
		barectf_trace_scan(context, a & 7, samples);
	else
		barectf_trace_task(context, a & 31, tasks[b & 3]);
}

int main(int argc, char **argv)
{
	static uint8_t buffer[1 << 20];
	struct platform platform = { .now = 130000000 };
	uint64_t random = 0x9e3779b97f4a7c15;

	if (argc != 3 || strtoul(argv[2], NULL, 10) > sizeof buffer)
		return EXIT_FAILURE;
	platform_start(&platform, buffer, strtoul(argv[2], NULL, 10));
	for (unsigned long long left = strtoull(argv[1], NULL, 10); left > 0; left--) {
		random ^= random << 13, random ^= random >> 7, random ^= random << 17;
		platform.now += 1000 + (random >> 44) % 200000;
		emit(&platform.context, random);
	}
	return platform_stop(&platform);
}

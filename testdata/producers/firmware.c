/* The program behind testdata/barectf: a motor controller's boot and 12 control cycles. */
#include "platform.h"

int main(void)
{
	static uint8_t buffer[512];
	struct platform platform = { .now = 1000 };
	struct barectf_default_ctx *context = &platform.context;

	platform_start(&platform, buffer, sizeof buffer);
	barectf_trace_boot(context, "1.4.2", 0x80000004);
	for (unsigned cycle = 0; cycle < 12; cycle++) {
		uint16_t samples[] = { 2048 + cycle, 2040 - 3 * cycle, 17 * cycle };

		platform.now += 9950;
		barectf_trace_irq_entry(context, 7);
		platform.now += 12;
		barectf_trace_adc(context, 1.5, cycle % 4, samples);
		platform.now += 30 + cycle;
		barectf_trace_irq_exit(context, 7);
		platform.now += 8;
		barectf_trace_motor(context, cycle == 11 ? 3 : cycle > 0,
				    (int16_t)(-120 * (int)cycle), 0.25F * (float)cycle);
	}
	return platform_stop(&platform);
}

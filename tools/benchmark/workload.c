/*
 * Emits N events in a seeded random order, from one thread per CPU, and then stays for a while.
 * Usage: workload N [MILLISECONDS]
 */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>

#define TRACEPOINT_CREATE_PROBES
#define TRACEPOINT_DEFINE
#include "workload_tp.h"

enum {
	THREADS = 2
};

static const char comms[4][16] = { "swapper/0", "kworker/1:2", "postgres", "systemd-journal" };
static const char *const paths[4] = { "/etc/passwd", "/usr/lib/x86_64-linux-gnu/libc.so.6",
				      "/proc/self/stat", "/var/lib/app/data/segment-000123.log" };
static const uint8_t frame[16] = { 69, 0, 0, 60, 28, 70, 64, 0, 64, 6, 177, 230, 172, 16, 10, 99 };
static long events_per_thread;

static void *emit(void *arg)
{
	uint64_t r = 0x9e3779b97f4a7c15 * ((uintptr_t)arg + 1);
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET((uintptr_t)arg, &cpus);
	sched_setaffinity(0, sizeof cpus, &cpus);
	for (long i = 0; i < events_per_thread; i++) {
		r ^= r << 13, r ^= r >> 7, r ^= r << 17;
		unsigned kind = r % 100, a = (r >> 8) & 0xffff, b = (r >> 24) & 0xffff;
		unsigned long ptr = 0x7f3a00000000 + ((r >> 40) << 4);

		if (kind < 30)
			tracepoint(bench, sched_switch, comms[a & 3], a, b & 7, comms[b & 3], b);
		else if (kind < 55)
			tracepoint(bench, alloc, a, ptr);
		else if (kind < 80)
			tracepoint(bench, release, ptr);
		else if (kind < 90)
			tracepoint(bench, open, a & 255, paths[b & 3], 524288);
		else if (kind < 95)
			tracepoint(bench, packet, a, frame, b % 17);
		else
			tracepoint(bench, sample, a & 15, b / 64.0);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	events_per_thread = (argc > 1 ? strtol(argv[1], NULL, 10) : 1000) / THREADS;
	for (uintptr_t i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, emit, (void *)i);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	if (argc > 2)
		poll(NULL, 0, (int)strtol(argv[2], NULL, 10));
	return 0;
}

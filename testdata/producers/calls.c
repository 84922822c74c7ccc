/*
 * Emits events from several functions, each with its own line, and from a library that it loads.
 * Usage: calls ROUNDS [LIBRARY]
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#define TRACEPOINT_CREATE_PROBES
#define TRACEPOINT_DEFINE
#include "calls_tracepoints.h"

static volatile int total;

static __attribute__((noinline)) void parse(int round)
{
	tracepoint(demo, step, __LINE__, (uintptr_t)parse);
	total += round;
}

static __attribute__((noinline)) void serve(int round)
{
	if (round % 3)
		tracepoint(demo, step, __LINE__, (uintptr_t)&total);
	parse(round);
	tracepoint(demo, step, __LINE__, 0);
	total++;
}

int main(int argc, char **argv)
{
	int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
	void *library = argc > 2 ? dlopen(argv[2], RTLD_NOW) : NULL;

	for (int round = 0; round < rounds; round++)
		serve(round);
	if (library) {
		((void (*)(void))dlsym(library, "plugin_run"))();
		dlclose(library);
	}
	return 0;
}

/* The program behind testdata/lttng: two workers, each on its own CPU, serve 50 requests. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define TRACEPOINT_CREATE_PROBES
#define TRACEPOINT_DEFINE
#include "server_tracepoints.h"

enum {
	WORKERS = 2,
	REQUESTS = 100
};

static void serve(unsigned request)
{
	static const char *const paths[] = { "/index.html", "/api/users", "/café/menu", "/missing",
					     "/api/orders" };
	static const char sensors[2][8] = { "cpu", "board" };
	static const uint8_t frame[] = { 192, 0, 2, 7, 71, 69, 84, 32, 47, 13, 10 };
	static const char warning[] = "no such file: \"/missing\"";
	unsigned path = request % 5;

	tracepoint(demo, request_begin, request, paths[path]);
	if (request % 3 == 0)
		tracepoint(demo, alloc, 64 << request % 7,
			   0x7f3a00001000 + 0x1000 * (uint64_t)request);
	if (request % 7 == 1)
		tracepoint(demo, packet, htons(8080), frame, request % 8);
	usleep(200 + 37 * (request % 11));
	if (path == 3)
		tracepoint(demo, log, warning, strlen(warning));
	tracepoint(demo, request_end, request, path == 3 ? 404 : 200,
		   path == 3 ? 0 : 512 + 97 * request);
	if (request % 9 == 2)
		tracepoint(demo, sample, sensors[request % 2], 41.5 + request / 8.0,
			   (int)(request % 4) - 2);
	usleep(100);
}

static void *work(void *argument)
{
	unsigned worker = *(unsigned *)argument;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(worker, &cpus);
	sched_setaffinity(0, sizeof cpus, &cpus);
	pthread_setname_np(pthread_self(), worker ? "worker-1" : "worker-0");
	for (unsigned request = worker; request < REQUESTS; request += WORKERS)
		serve(request);
	return NULL;
}

int main(void)
{
	pthread_t threads[WORKERS];
	unsigned workers[WORKERS] = { 0, 1 };

	for (unsigned i = 0; i < WORKERS; i++)
		pthread_create(&threads[i], NULL, work, &workers[i]);
	for (unsigned i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

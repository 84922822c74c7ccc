/* Starting threads. */
#include <pthread.h>
#include <sys/resource.h>

#include "reader/reader.h"

/* A thread compiles its own programs, which a few events do not repay. */
enum {
	SMALLEST_SHARE = 16 << 10
};
enum {
	MOST_DESCRIPTORS = 256
};

unsigned descriptor_budget(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return 1;
	return (unsigned)CLAMP(limit.rlim_cur / 3, 1, MOST_DESCRIPTORS);
}

unsigned reader_job_count(const tsdl_reader *reader)
{
	unsigned jobs = reader->jobs ? reader->jobs : g_get_num_processors();
	uint64_t total = 0;

	for (guint i = 0; i < reader->catalog.streams->len; i++)
		total += ((tsdl_stream *)reader->catalog.streams->pdata[i])->size;
	return (unsigned)CLAMP(total / SMALLEST_SHARE, 1,
			       MIN(MIN(jobs, MOST_JOBS), descriptor_budget()));
}

void run_in_threads(GThreadFunc work, void *items, size_t size, unsigned count)
{
	pthread_t threads[MOST_JOBS];
	unsigned started = 1;

	/* The jobs share their work out as they go, so a thread that cannot start is not missed. */
	while (started < count &&
	       pthread_create(&threads[started], NULL, work, (char *)items + started * size) == 0)
		started++;
	work(items);
	while (--started)
		pthread_join(threads[started], NULL);
}

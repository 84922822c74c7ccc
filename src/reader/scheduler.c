#include "reader/scheduler.h"

#include <pthread.h>
#include <sched.h>

enum {
	TASKS_PER_PROCESSOR = 2
};

struct slot {
	GList link;
	void *task;    /* NULL until it is first needed */
	int processor; /* that last ran it */
	bool is_prepared;
	bool is_alone;
};

/* ThreadSanitizer does not see through GLib's locks, hence those of POSIX. */
struct scheduler {
	struct job job;
	struct slot *slots;
	size_t slot_count;
	pthread_t *workers;
	unsigned most_workers;
	unsigned most_awake; /* more threads than processors would only push each other aside */

	pthread_mutex_t lock; /* of all that follows */
	pthread_cond_t can_claim, caller_can_go_on;
	unsigned worker_count;
	unsigned awake;      /* the caller, and the workers that run a task */
	GQueue spare;        /* the last one used comes first */
	GQueue claimed;      /* in order */
	struct slot *handed; /* to the caller */
	bool source_is_busy, has_ended, caller_waits;
};

static void *work(void *data);

static bool can_claim(const struct scheduler *scheduler)
{
	return !scheduler->has_ended && !scheduler->source_is_busy && scheduler->spare.length;
}

/* Finds a thread for the next claim. One that cannot be started is not missed. */
static void offer_claim(struct scheduler *scheduler)
{
	if (!can_claim(scheduler))
		return;
	if (scheduler->worker_count < scheduler->most_workers) {
		if (pthread_create(&scheduler->workers[scheduler->worker_count], NULL, work,
				   scheduler) == 0) {
			scheduler->worker_count++;
		} else {
			scheduler->most_workers = scheduler->worker_count;
		}
	}
	if (scheduler->caller_waits)
		pthread_cond_signal(&scheduler->caller_can_go_on);
	else if (scheduler->awake < scheduler->most_awake)
		pthread_cond_signal(&scheduler->can_claim);
}

/* A task's memory is still in the cache of the processor that last ran it. */
static struct slot *take_spare(struct scheduler *scheduler)
{
	int processor = sched_getcpu();
	struct slot *slot = scheduler->spare.head->data;

	while (slot->link.next && slot->task && slot->processor != processor)
		slot = slot->link.next->data;
	g_queue_unlink(&scheduler->spare, &slot->link);
	slot->processor = processor;
	return slot;
}

/* Claims and prepares one task. It is called with the lock, and works without it. */
static void run_task(struct scheduler *scheduler)
{
	const struct job *job = &scheduler->job;
	struct slot *slot = take_spare(scheduler);

	scheduler->source_is_busy = true;
	pthread_mutex_unlock(&scheduler->lock);
	if (!slot->task)
		slot->task = job->new_task(job->data);

	enum claim claim = job->claim(job->data, slot->task);

	pthread_mutex_lock(&scheduler->lock);
	scheduler->source_is_busy = slot->is_alone = claim == CLAIM_ALONE;
	if (claim == CLAIM_END) {
		scheduler->has_ended = true;
		pthread_cond_signal(&scheduler->caller_can_go_on);
		return;
	}
	slot->is_prepared = false;
	g_queue_push_tail_link(&scheduler->claimed, &slot->link);
	offer_claim(scheduler);
	pthread_mutex_unlock(&scheduler->lock);
	job->prepare(job->data, slot->task);
	pthread_mutex_lock(&scheduler->lock);
	slot->is_prepared = true;
	if (scheduler->claimed.head == &slot->link)
		pthread_cond_signal(&scheduler->caller_can_go_on);
}

static void *work(void *data)
{
	struct scheduler *scheduler = data;

	pthread_mutex_lock(&scheduler->lock);
	while (!scheduler->has_ended) {
		if (can_claim(scheduler) && scheduler->awake < scheduler->most_awake) {
			scheduler->awake++;
			run_task(scheduler);
			scheduler->awake--;
		} else {
			pthread_cond_wait(&scheduler->can_claim, &scheduler->lock);
		}
	}
	pthread_mutex_unlock(&scheduler->lock);
	return NULL;
}

struct scheduler *scheduler_new(const struct job *job, unsigned threads)
{
	struct scheduler *scheduler = g_new0(struct scheduler, 1);

	scheduler->job = *job;
	scheduler->awake = 1;
	/* Two take turns even on one processor, so that it can test what threads do. */
	scheduler->most_awake = MIN(threads, MAX(g_get_num_processors(), 2));
	scheduler->slot_count = (size_t)TASKS_PER_PROCESSOR * scheduler->most_awake;
	scheduler->slots = g_new0(struct slot, scheduler->slot_count);
	scheduler->workers = g_new(pthread_t, threads - 1);
	scheduler->most_workers = threads - 1;
	pthread_mutex_init(&scheduler->lock, NULL);
	pthread_cond_init(&scheduler->can_claim, NULL);
	pthread_cond_init(&scheduler->caller_can_go_on, NULL);
	for (size_t i = 0; i < scheduler->slot_count; i++) {
		scheduler->slots[i].link.data = &scheduler->slots[i];
		g_queue_push_tail_link(&scheduler->spare, &scheduler->slots[i].link);
	}
	return scheduler;
}

static bool next_is_prepared(struct scheduler *scheduler)
{
	const struct slot *next = g_queue_peek_head(&scheduler->claimed);

	return next && next->is_prepared;
}

void *scheduler_next(struct scheduler *scheduler)
{
	pthread_mutex_lock(&scheduler->lock);
	if (scheduler->handed) {
		if (scheduler->handed->is_alone)
			scheduler->source_is_busy = false;
		g_queue_push_head_link(&scheduler->spare, &scheduler->handed->link);
	}
	while (!next_is_prepared(scheduler) &&
	       (scheduler->claimed.length || !scheduler->has_ended)) {
		if (can_claim(scheduler)) {
			run_task(scheduler);
		} else {
			scheduler->caller_waits = true;
			pthread_cond_wait(&scheduler->caller_can_go_on, &scheduler->lock);
			scheduler->caller_waits = false;
		}
	}
	GList *next = g_queue_pop_head_link(&scheduler->claimed);

	scheduler->handed = next ? next->data : NULL;
	offer_claim(scheduler);
	pthread_mutex_unlock(&scheduler->lock);
	return next ? scheduler->handed->task : NULL;
}

void scheduler_free(struct scheduler *scheduler)
{
	pthread_mutex_lock(&scheduler->lock);
	scheduler->has_ended = true;
	pthread_cond_broadcast(&scheduler->can_claim);
	pthread_mutex_unlock(&scheduler->lock);
	for (unsigned i = 0; i < scheduler->worker_count; i++)
		pthread_join(scheduler->workers[i], NULL);
	for (size_t i = 0; i < scheduler->slot_count; i++)
		if (scheduler->slots[i].task)
			scheduler->job.free_task(scheduler->job.data, scheduler->slots[i].task);
	pthread_cond_destroy(&scheduler->caller_can_go_on);
	pthread_cond_destroy(&scheduler->can_claim);
	pthread_mutex_destroy(&scheduler->lock);
	g_free(scheduler->workers);
	g_free(scheduler->slots);
	g_free(scheduler);
}

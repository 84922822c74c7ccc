/*
 * The one way in which the library uses threads. A job is cut into tasks, which are claimed one at
 * a time, prepared in parallel, and handed to the caller in the order of their claims. The caller's
 * thread claims and prepares too, so one thread alone runs the same code.
 */
#ifndef READER_SCHEDULER_H
#define READER_SCHEDULER_H

#include <glib.h>
#include <stdbool.h>

enum claim {
	CLAIM_END, /* there is no more work */
	CLAIM_TASK,
	CLAIM_ALONE /* a task that borrows from the source: no claim follows until it is finished */
};

struct job {
	void *data;
	/*
	 * There are at most two tasks for each thread that can run. They are used again and again.
	 */
	void *(*new_task)(void *data);
	void (*free_task)(void *data, void *task);
	/* On any thread, but never beside itself or new_task(). */
	enum claim (*claim)(void *data, void *task);
	void (*prepare)(void *data, void *task);
};

struct scheduler *scheduler_new(const struct job *job, unsigned threads);
/* Finishes the last task, and returns the next; NULL at the end. The other threads work ahead. */
void *scheduler_next(struct scheduler *scheduler);
/* Waits for the threads, and drops the tasks that are left. */
void scheduler_free(struct scheduler *scheduler);

#endif

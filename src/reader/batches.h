/*
 * Runs the reader's remaining events through the scheduler. Claiming a task frames and merges the
 * next batch, any thread prepares it, and the caller gets batches and messages in order.
 */
#ifndef READER_BATCHES_H
#define READER_BATCHES_H

#include "decode/batch.h"
#include "reader/reader.h"

/* Each function may be NULL. A state belongs to one batch at a time, and is used again. */
struct batch_job {
	void *data;
	void *(*new_state)(void *data);
	void (*free_state)(void *state);
	/*
	 * Sees the batches in order, one at a time, on any thread. Keep it short: all wait for it.
	 */
	void (*take)(void *data, void *state, tsdl_batch *batch);
	/* In parallel. */
	void (*prepare)(void *data, void *state, tsdl_batch *batch);
};

/* Until batch_run_end(), other threads may be using the reader: only its catalog can be read. */
struct batch_run *batch_run_start(tsdl_reader *reader, const struct batch_job *job);
/*
 * The next batch and its state, which last until the next call; NULL at the end. It reports the
 * messages that come before the batch, and calls the reporter's `flush` before those and each wait.
 */
tsdl_batch *batch_run_next(struct batch_run *run, void **state);
/* Later batches get at most this many rows. */
void batch_run_set_size(struct batch_run *run, size_t rows);
/* Whether it may use other threads than the caller's. */
bool batch_run_has_threads(const struct batch_run *run);
/* Drops what was read ahead. Returns false, and sets `error`, if anything was unreadable. */
bool batch_run_end(struct batch_run *run, tsdl_error **error);

#endif

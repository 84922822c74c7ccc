/*
 * Says which folders are worth another look. The kernel tells of most changes at once, but not of
 * those made over a network, through a mapping or behind a link, and it may run out of watches. So
 * all folders are also looked at in turn, at a fixed small share of the processor's time.
 */
#ifndef SOURCE_WATCH_H
#define SOURCE_WATCH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct watched {
	int number; /* the kernel's, or -1 */
	GList in_turn, active,
		suspect; /* its links in the three queues; `data` is set while linked */
};

struct watch {
	int descriptor; /* or -1 */
	GHashTable *by_number;
	GQueue turns;    /* all, the longest unseen first */
	GQueue actives;  /* the few that changed last */
	GQueue suspects; /* those to look at next */
	int64_t next_round, rested_at;
};

void watch_init(struct watch *watch);
void watch_clear(struct watch *watch);
/* Call it before the first look, so that no change falls between the two. */
void watch_add(struct watch *watch, struct watched *watched, const char *folder);
void watch_remove(struct watch *watch, struct watched *watched);
void watch_suspect(struct watch *watch, struct watched *watched);
/* A look has found a change, so more are likely. */
void watch_note_change(struct watch *watch, struct watched *watched);
/* Calls `look`, which may add and remove folders, for those that are due. Returns when more are. */
int64_t watch_run(struct watch *watch, bool looks_at_all, void (*look)(struct watched *watched));

#endif

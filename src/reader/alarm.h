/* One descriptor that becomes readable when any of several does, or at a set time. */
#ifndef READER_ALARM_H
#define READER_ALARM_H

#include <glib.h>
#include <stdint.h>

struct alarm {
	int descriptor, timer;
	GArray *watched; /* of `struct pollfd` */
};

/* It rings at first. NULL, with errno set, if there are no descriptors left. */
struct alarm *alarm_new(void);
void alarm_free(struct alarm *alarm);
/* Replaces what it waits for, and keeps `descriptors`. `due` is by the monotonic clock. */
void alarm_set(struct alarm *alarm, GArray *descriptors, int64_t due);
/* Safe in a signal handler. */
void alarm_ring(const struct alarm *alarm);

#endif

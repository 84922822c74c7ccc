#include "reader/alarm.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

static int control(const struct alarm *alarm, int operation, int descriptor)
{
	return epoll_ctl(alarm->descriptor, operation, descriptor,
			 &(struct epoll_event){ .events = EPOLLIN });
}

/* A time of 0 would disarm it. */
static void set_timer(const struct alarm *alarm, int64_t due)
{
	struct itimerspec time = { .it_value = { (time_t)MIN(due / G_USEC_PER_SEC, INT32_MAX),
						 (long)(due % G_USEC_PER_SEC * 1000 + 1) } };

	timerfd_settime(alarm->timer, TFD_TIMER_ABSTIME, &time, NULL);
}

struct alarm *alarm_new(void)
{
	struct alarm *alarm = g_new0(struct alarm, 1);

	alarm->descriptor = epoll_create1(EPOLL_CLOEXEC);
	alarm->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (alarm->descriptor >= 0 && alarm->timer >= 0 &&
	    control(alarm, EPOLL_CTL_ADD, alarm->timer) == 0) {
		alarm_ring(alarm);
		return alarm;
	}
	int reason = errno;

	alarm_free(alarm);
	errno = reason;
	return NULL;
}

void alarm_free(struct alarm *alarm)
{
	if (!alarm)
		return;
	if (alarm->descriptor >= 0)
		close(alarm->descriptor);
	if (alarm->timer >= 0)
		close(alarm->timer);
	g_clear_pointer(&alarm->watched, g_array_unref);
	g_free(alarm);
}

/* All are entered anew, since a number may by now stand for another file. */
void alarm_set(struct alarm *alarm, GArray *descriptors, int64_t due)
{
	for (guint i = 0; alarm->watched && i < alarm->watched->len; i++)
		control(alarm, EPOLL_CTL_DEL, g_array_index(alarm->watched, struct pollfd, i).fd);
	g_clear_pointer(&alarm->watched, g_array_unref);
	alarm->watched = g_array_ref(descriptors);
	/* What epoll refuses, such as a regular file, is always ready. */
	for (guint i = 0; i < descriptors->len; i++)
		if (control(alarm, EPOLL_CTL_ADD,
			    g_array_index(descriptors, struct pollfd, i).fd) &&
		    errno != EEXIST)
			due = 0;
	set_timer(alarm, MAX(due, 0));
}

void alarm_ring(const struct alarm *alarm)
{
	int reason = errno;

	set_timer(alarm, 0);
	errno = reason;
}

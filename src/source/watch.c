#include "source/watch.h"

#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/inotify.h>
#endif

enum {
	ROUND_US = 100000,
	TURNS_IN_A_ROUND = 8,
	MOST_ACTIVES = 4,
	/* After looking, it rests this many times as long as that took. */
	REST_AFTER_ROUND = 300,
	REST_AFTER_NEWS = 4,
	SHORTEST_REST_US = 2000,
	LONGEST_ROUND_US = 30 * G_USEC_PER_SEC,
};

static void leave(GQueue *queue, GList *link)
{
	if (link->data)
		g_queue_unlink(queue, link);
	link->data = NULL;
}

static void move_to_tail(GQueue *queue, GList *link, struct watched *watched)
{
	leave(queue, link);
	link->data = watched;
	g_queue_push_tail_link(queue, link);
}

void watch_suspect(struct watch *watch, struct watched *watched)
{
	if (!watched->suspect.data)
		move_to_tail(&watch->suspects, &watched->suspect, watched);
}

static void suspect_each(struct watch *watch, const GQueue *queue, guint most)
{
	for (const GList *link = queue->head; link && most--; link = link->next)
		watch_suspect(watch, link->data);
}

#ifdef __linux__
static int open_notices(void)
{
	return inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

static int ask_for_notices(int descriptor, const char *folder)
{
	return inotify_add_watch(descriptor, folder,
				 IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE |
					 IN_DELETE_SELF | IN_MOVE_SELF);
}

static void cancel_notices(int descriptor, int number)
{
	inotify_rm_watch(descriptor, number);
}

static void read_notices(struct watch *watch)
{
	_Alignas(struct inotify_event) char bytes[16 << 10];
	ssize_t size = read(watch->descriptor, bytes, sizeof bytes);

	for (ssize_t at = 0; at < size;) {
		const struct inotify_event *notice = (const void *)(bytes + at);
		struct watched *watched =
			g_hash_table_lookup(watch->by_number, GINT_TO_POINTER(notice->wd));

		if (notice->mask & IN_Q_OVERFLOW)
			suspect_each(watch, &watch->turns, G_MAXUINT);
		else if (watched)
			watch_suspect(watch, watched);
		at += (ssize_t)(sizeof *notice + notice->len);
	}
}
#else
#define open_notices() (-1)
#define ask_for_notices(descriptor, folder) (-1)
#define cancel_notices(descriptor, number) ((void)0)
#define read_notices(watch) ((void)0)
#endif

void watch_init(struct watch *watch)
{
	*watch = (struct watch){ .descriptor = open_notices(),
				 .by_number = g_hash_table_new(NULL, NULL) };
}

void watch_clear(struct watch *watch)
{
	if (watch->descriptor >= 0)
		close(watch->descriptor);
	g_hash_table_unref(watch->by_number);
}

void watch_add(struct watch *watch, struct watched *watched, const char *folder)
{
	*watched = (struct watched){ .number = ask_for_notices(watch->descriptor, folder) };
	if (watched->number >= 0)
		g_hash_table_insert(watch->by_number, GINT_TO_POINTER(watched->number), watched);
	move_to_tail(&watch->turns, &watched->in_turn, watched);
}

void watch_remove(struct watch *watch, struct watched *watched)
{
	void *number = GINT_TO_POINTER(watched->number);

	if (g_hash_table_lookup(watch->by_number, number) == watched) {
		g_hash_table_remove(watch->by_number, number);
		cancel_notices(watch->descriptor, watched->number);
	}
	leave(&watch->turns, &watched->in_turn);
	leave(&watch->actives, &watched->active);
	leave(&watch->suspects, &watched->suspect);
}

void watch_note_change(struct watch *watch, struct watched *watched)
{
	move_to_tail(&watch->actives, &watched->active, watched);
	if (watch->actives.length > MOST_ACTIVES)
		leave(&watch->actives, watch->actives.head);
}

static int64_t processor_time(void)
{
	struct timespec time = { 0 };

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (int64_t)time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* Returns the processor time that it took. Those that are suspected meanwhile stay for later. */
static int64_t look_at_suspects(struct watch *watch, void (*look)(struct watched *watched))
{
	int64_t start = processor_time();

	for (guint left = watch->suspects.length; left && watch->suspects.head; left--) {
		struct watched *watched = watch->suspects.head->data;

		leave(&watch->suspects, &watched->suspect);
		move_to_tail(&watch->turns, &watched->in_turn, watched);
		look(watched);
	}
	return processor_time() - start;
}

int64_t watch_run(struct watch *watch, bool looks_at_all, void (*look)(struct watched *watched))
{
	int64_t now = g_get_monotonic_time();

	read_notices(watch);
	if (looks_at_all)
		suspect_each(watch, &watch->turns, G_MAXUINT);
	if (watch->suspects.head && (looks_at_all || now >= watch->rested_at)) {
		int64_t spent = look_at_suspects(watch, look);

		watch->rested_at = now + CLAMP(REST_AFTER_NEWS * spent, SHORTEST_REST_US, ROUND_US);
	}
	if (now >= watch->next_round) {
		suspect_each(watch, &watch->actives, MOST_ACTIVES);
		suspect_each(watch, &watch->turns, TURNS_IN_A_ROUND);

		int64_t spent = look_at_suspects(watch, look);

		watch->next_round =
			now + CLAMP(REST_AFTER_ROUND * spent, ROUND_US, LONGEST_ROUND_US);
	}
	return watch->suspects.head ? watch->rested_at : watch->next_round;
}

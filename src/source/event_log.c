#include "source/event_log.h"
enum event_log_kind event_log_sniff(const char *path)
{
	(void)path;
	return EVENT_LOG_NONE;
}
struct event_log event_log_open(const struct source_file *file, enum event_log_kind kind,
				tsdl_diagnostics *list)
{
	(void)file;
	(void)kind;
	(void)list;
	return (struct event_log){ 0 };
}
void event_log_clear(struct event_log *log)
{
	(void)log;
}
bool event_log_lint(const char *path, tsdl_diagnostics *list)
{
	(void)path;
	(void)list;
	return false;
}

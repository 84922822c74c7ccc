#undef TRACEPOINT_PROVIDER
#define TRACEPOINT_PROVIDER demo
#undef TRACEPOINT_INCLUDE
#define TRACEPOINT_INCLUDE "calls_tracepoints.h"

#if !defined(CALLS_TRACEPOINTS_H) || defined(TRACEPOINT_HEADER_MULTI_READ)
#define CALLS_TRACEPOINTS_H

#include <lttng/tracepoint.h>

TRACEPOINT_EVENT(demo, step, TP_ARGS(int, line, uintptr_t, handler),
		 TP_FIELDS(ctf_integer(int, line, line)
				   ctf_integer_hex(uintptr_t, handler, handler)))

#endif

#include <lttng/tracepoint-event.h>

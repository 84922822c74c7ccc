#undef TRACEPOINT_PROVIDER
#define TRACEPOINT_PROVIDER demo
#undef TRACEPOINT_INCLUDE
#define TRACEPOINT_INCLUDE "./server_tracepoints.h"

#if !defined(SERVER_TRACEPOINTS_H) || defined(TRACEPOINT_HEADER_MULTI_READ)
#define SERVER_TRACEPOINTS_H
#include <lttng/tracepoint.h>

/* clang-format off */
TRACEPOINT_ENUM(demo, status, TP_ENUM_VALUES(
	ctf_enum_value("OK", 200)
	ctf_enum_range("CLIENT_ERROR", 400, 499)
	ctf_enum_value("NOT_FOUND", 404)))

TRACEPOINT_EVENT(demo, request_begin, TP_ARGS(unsigned, id, const char *, path),
	TP_FIELDS(
		ctf_integer(uint32_t, request, id)
		ctf_string(path, path)))

TRACEPOINT_EVENT(demo, request_end, TP_ARGS(unsigned, id, int, status, uint64_t, bytes),
	TP_FIELDS(
		ctf_integer(uint32_t, request, id)
		ctf_enum(demo, status, int, status, status)
		ctf_integer(uint64_t, bytes, bytes)))

TRACEPOINT_EVENT(demo, alloc, TP_ARGS(uint64_t, size, uint64_t, address),
	TP_FIELDS(
		ctf_integer(uint64_t, size, size)
		ctf_integer_hex(uint64_t, address, address)))

TRACEPOINT_EVENT(demo, packet, TP_ARGS(uint16_t, port, const uint8_t *, data, unsigned, length),
	TP_FIELDS(
		ctf_integer_network(uint16_t, port, port)
		ctf_array(uint8_t, peer, data, 4)
		ctf_sequence(uint8_t, data, data + 4, unsigned, length)))

TRACEPOINT_EVENT(demo, sample, TP_ARGS(const char *, sensor, double, value, int, trend),
	TP_FIELDS(
		ctf_array_text(char, sensor, sensor, 8)
		ctf_float(double, value, value)
		ctf_float(float, load, value / 128)
		ctf_integer(int8_t, trend, trend)))

TRACEPOINT_EVENT(demo, log, TP_ARGS(const char *, text, unsigned, length),
	TP_FIELDS(ctf_sequence_text(char, message, text, unsigned, length)))
TRACEPOINT_LOGLEVEL(demo, log, TRACE_WARNING)
/* clang-format on */

#endif
#include <lttng/tracepoint-event.h>

/* tsdl print net://RELAY */
#ifndef CLI_SESSIONS_H
#define CLI_SESSIONS_H

#include "tools/cli/cli.h"

/* `output_path` may be NULL. */
enum status print_sessions(const char *url, uint32_t timeout_ms, bool as_json,
			   const char *output_path);

#endif

/* net://RELAY[:PORT] and net://RELAY[:PORT]/host/HOST/SESSION */
#ifndef SOURCE_LIVE_URL_H
#define SOURCE_LIVE_URL_H

#include "base/diagnostic.h"

struct live_url {
	char *text;
	char *origin; /* the text up to the port */
	char *relay;  /* a name or an address, without brackets */
	unsigned port;
	char *host, *session; /* NULL in the URL of a relay */
};

bool is_live_url(const char *path);
/* Returns what is wrong with it, or NULL. Clear it either way. */
tsdl_diagnostic *live_url_parse(struct live_url *url, const char *text);
void live_url_clear(struct live_url *url);

#endif

/*
 * The connection to a relay daemon. Requests queue up and go out together, and the relay answers
 * them in order. Only opening and relay_await() wait.
 */
#ifndef SOURCE_LIVE_RELAY_H
#define SOURCE_LIVE_RELAY_H

#include <tsdl/reader.h>

#include "source/live/url.h"
#include "source/live/wire.h"

struct relay {
	/*
	 * Gets each reply, and may ask for more. A packet that is cut off comes as far as it got.
	 */
	void (*handle)(struct relay *relay, const struct request *request,
		       const struct reply *reply);
	struct live_url url;
	tsdl_diagnostic *failure; /* the first, which has closed the connection */
	int descriptor;           /* -1 once it is closed */
	uint32_t minor;           /* that both sides speak; 0 before the relay has said */
	int64_t timeout_us;
	int64_t deadline; /* for the relay's next bytes, by the monotonic clock */

	GQueue requests; /* without a reply yet */
	GByteArray *out, *in;
	size_t needed; /* bytes in `in`, before which the next reply cannot be whole */
};

/* Parses the URL, and checks that the options allow a connection. Clear it even if this fails. */
bool relay_init(struct relay *relay, const char *url, const tsdl_reader_options *options);
void relay_clear(struct relay *relay);
/* Also agrees on a version. */
bool relay_connect(struct relay *relay);
void relay_close(struct relay *relay);
void relay_fail(struct relay *relay, const char *format, ...) G_GNUC_PRINTF(2, 3);

void relay_ask(struct relay *relay, struct request request);
void relay_send(struct relay *relay);
/* Handles the replies that have come, and sends what has been asked. */
void relay_exchange(struct relay *relay);
/* The same until all is answered, or until that time of the monotonic clock. */
void relay_await(struct relay *relay, int64_t until);

static inline bool relay_is_open(const struct relay *relay)
{
	return relay->descriptor >= 0;
}

static inline bool relay_owes_replies(const struct relay *relay)
{
	return relay->requests.length;
}

#endif

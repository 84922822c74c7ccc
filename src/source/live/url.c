#include "source/live/url.h"

#include <tsdl/live.h>

enum {
	USUAL_PORT = 5344
};

bool is_live_url(const char *path)
{
	return g_str_has_prefix(path, "net://") || g_str_has_prefix(path, "net4://") ||
	       g_str_has_prefix(path, "net6://");
}

static tsdl_diagnostic *refuse(const struct live_url *url, const char *reason)
{
	return diagnostic_new(CHECK_BAD_ARGUMENT, url->text,
			      "%s; the form is net://RELAY[:PORT]/host/HOST/SESSION, and "
			      "net://RELAY[:PORT] lists the sessions",
			      reason);
}

static tsdl_diagnostic *parse_relay(struct live_url *url, const char *text)
{
	bool has_brackets = *text == '[';
	size_t length = strcspn(text, has_brackets ? "]" : ":");
	const char *rest = text + length + (has_brackets && text[length]);
	guint64 port = USUAL_PORT;

	if (has_brackets ? !text[length] || (*rest && *rest != ':')
			 : strchr(text, ':') != strrchr(text, ':'))
		return refuse(url, "an IPv6 address stands in brackets, as in net://[::1]");
	url->relay = g_strndup(text + has_brackets, length - has_brackets);
	if (!*url->relay)
		return refuse(url, "the relay is missing");
	if (*rest && !g_ascii_string_to_unsigned(rest + 1, 10, 1, UINT16_MAX, &port, NULL))
		return refuse(url, "the port is no number from 1 to 65535");
	url->port = (unsigned)port;
	return NULL;
}

/* Names are taken as they are written: LTTng knows no percent signs or queries. */
tsdl_diagnostic *live_url_parse(struct live_url *url, const char *text)
{
	*url = (struct live_url){ .text = g_strdup(text) };
	if (!is_live_url(text))
		return refuse(url, "this is no URL of a relay");

	g_auto(GStrv) parts = g_strsplit(text, "/", 6);
	guint count = g_strv_length(parts);
	tsdl_diagnostic *fault = parse_relay(url, count > 2 ? parts[2] : "");

	if (fault)
		return fault;
	url->origin = g_strconcat(parts[0], "//", parts[2], NULL);
	if (count == 3 || (count == 4 && !*parts[3]))
		return NULL;
	if (strcmp(parts[3], "host") != 0)
		return refuse(url, "the word 'host' must follow the relay");
	if (count == 6 && g_str_has_suffix(parts[5], "/"))
		parts[5][strlen(parts[5]) - 1] = '\0';
	if (count < 6 || !*parts[4] || !*parts[5])
		return refuse(url, "the host or the session is missing");
	url->host = g_strdup(parts[4]);
	url->session = g_strdup(parts[5]);
	return NULL;
}

void live_url_clear(struct live_url *url)
{
	g_free(url->text);
	g_free(url->origin);
	g_free(url->relay);
	g_free(url->host);
	g_free(url->session);
}

tsdl_url_kind tsdl_url_get_kind(const char *path)
{
	struct live_url url;

	if (!path || !is_live_url(path))
		return TSDL_URL_NONE;
	g_autoptr(tsdl_diagnostic) fault = live_url_parse(&url, path);
	tsdl_url_kind kind = fault         ? TSDL_URL_INVALID
			     : url.session ? TSDL_URL_SESSION
					   : TSDL_URL_RELAY;

	live_url_clear(&url);
	return kind;
}

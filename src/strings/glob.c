#include "strings/glob.h"

#include <glib.h>

/* GLib steps by whole characters, which may pass the end of ill-formed text. */
static char *repair_if_needed(const char *text)
{
	return g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
}

bool glob_matches(const char *glob, const char *text)
{
	g_autofree char *valid_glob = repair_if_needed(glob);
	g_autofree char *valid_text = repair_if_needed(text);

	return g_pattern_match_simple(valid_glob ? valid_glob : glob,
				      valid_text ? valid_text : text);
}

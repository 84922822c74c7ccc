/* One pass of a text export over a reader's events. */
#ifndef EXPORT_TABLES_PASS_H
#define EXPORT_TABLES_PASS_H

#include <tsdl/reader.h>

#include "base/error.h"

/* Either function ends the pass by returning false. */
struct pass {
	bool (*take)(void *data, const tsdl_event *event);
	/* Called before waiting for a trace that is still being written. */
	bool (*flush)(void *data);
	void *data;
};

/* Returns the first damage, or NULL. */
tsdl_error *run_pass(tsdl_reader *reader, const struct pass *pass);
/* Hands on the export's own failure, or else the damage, and frees both. */
bool end_pass(tsdl_error *failure, tsdl_error *damage, tsdl_error **error);
/* Takes `diagnostic` to the reader's observer. */
void warn_observer(tsdl_reader *reader, tsdl_diagnostic *diagnostic);

#endif

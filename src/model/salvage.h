/*
 * Reading what can be read of metadata with errors. Its text is compiled again with `is_salvaging`.
 * The front end then mends what has one clear layout, and marks as `is_faulty` each class or clock
 * that any other error touches. An error that it cannot confine puts the whole beyond salvage.
 */
#ifndef MODEL_SALVAGE_H
#define MODEL_SALVAGE_H

#include "model/model.h"

/*
 * Takes the faulty classes out of the model, with all that depend on them, and turns the errors
 * into warnings. Returns false if no event class would remain.
 */
bool set_faulty_classes_aside(tsdl_metadata *metadata);

/* The error for data with this id, if its class was set aside; or NULL. */
tsdl_diagnostic *explain_set_aside_stream(const tsdl_metadata *metadata, uint64_t id);
tsdl_diagnostic *explain_set_aside_event(const tsdl_stream_class *stream_class, uint64_t id);

/* Makes each of these findings that lies in an event's declaration name that event. */
void name_events_in_findings(const tsdl_metadata *metadata, tsdl_diagnostics *findings);
/* The same for one. If it `is_about_it`, its message may have the name without the word "event". */
void name_event_in_finding(tsdl_diagnostic *finding, const char *name, bool is_about_it);

#endif

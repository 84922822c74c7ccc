/*
 * The files of the traces that are being written. They gather in a hidden folder, and get their
 * place once all are complete. No name, wherever it comes from, leads outside that folder.
 */
#ifndef EXPORT_CTF_FOLDER_H
#define EXPORT_CTF_FOLDER_H

#include <tsdl/tables.h>

#include "encode/stream_encoder.h"
#include "export/ctf/secrets.h"

struct trace_folder;

/* Fails if `path` is there and is no empty folder. */
struct trace_folder *trace_folder_open(const char *path, tsdl_error **error);
/* One whose files are sinks. With NULL, they go nowhere. */
struct trace_folder *trace_folder_of_sinks(const tsdl_sink_factory *sinks);
/* From now on no name repeats one of these, and what is written is searched for them. */
void trace_folder_guard(struct trace_folder *folder, struct secrets *secrets);
/* False once a write has failed. Later ones do nothing. */
bool trace_folder_is_sound(const struct trace_folder *folder, tsdl_error **error);
bool trace_folder_publish(struct trace_folder *folder, tsdl_error **error);
/* Removes what has not been published. Accepts NULL. */
void trace_folder_free(struct trace_folder *folder);

/*
 * Sets a subfolder aside for one trace, as near to the relative path `wish` as is safe and free.
 * The result lives as long as the folder, and is "" for the folder itself.
 */
const char *trace_folder_add_trace(struct trace_folder *folder, const char *wish);
void trace_folder_write_metadata(struct trace_folder *folder, const char *trace,
				 const GString *text);
/* The same for a stream file and its index. They come to be with their first bytes. */
struct packet_output *trace_folder_add_stream(struct trace_folder *folder, const char *trace,
					      const char *wish);

#endif

/*
 * The decoder level: one data stream from bytes that you fetch yourself. It does no I/O.
 *
 *     tsdl_decoder *decoder = tsdl_decoder_new(metadata, "uart", &error);
 *     for (const tsdl_step *step; (step = tsdl_decoder_step(decoder))->kind != TSDL_STEP_END;)
 *             if (step->kind == TSDL_STEP_EVENT)
 *                     puts(tsdl_event_name(step->event));
 *             else if (step->kind == TSDL_STEP_AGAIN && (size = receive(bytes)) > 0)
 *                     tsdl_decoder_feed(decoder, bytes, size);
 *             else if (step->kind == TSDL_STEP_AGAIN)
 *                     tsdl_decoder_finish(decoder);
 *
 * After damage it yields a diagnostic and resumes at the next sound packet.
 */
#ifndef TSDL_DECODER_H
#define TSDL_DECODER_H

#include <tsdl/diagnostic.h>
#include <tsdl/event.h>

TSDL_BEGIN_DECLS

/*
 * Takes its own reference to `metadata`, and fails if that has errors which prevent decoding.
 * `name` stands for the stream in messages.
 */
TSDL_API tsdl_decoder *tsdl_decoder_new(const tsdl_metadata *metadata, const char *name,
					tsdl_error **error);
TSDL_API void tsdl_decoder_free(tsdl_decoder *decoder);
TSDL_API void tsdl_decoder_set_decryptor(tsdl_decoder *decoder, const tsdl_decryptor *decryptor);
/*
 * Before the first step: finds the events of a stream without packets among other bytes, which are
 * reported as errors and skipped. An event then comes only once the bytes after it confirm it.
 */
TSDL_API void tsdl_decoder_set_resync(tsdl_decoder *decoder, bool resyncs);

/*
 * Lends the stream's next bytes, in a piece of any size. They must stay valid until a step yields
 * TSDL_STEP_AGAIN, or until the next call of this function returns.
 */
TSDL_API void tsdl_decoder_feed(tsdl_decoder *decoder, const void *bytes, size_t size);
/* Says that no more bytes will come, which makes an unfinished event or packet an error. */
TSDL_API void tsdl_decoder_finish(tsdl_decoder *decoder);
TSDL_API const tsdl_step *tsdl_decoder_step(tsdl_decoder *decoder);

TSDL_END_DECLS

#endif

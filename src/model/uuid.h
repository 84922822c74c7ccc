/* UUIDs in their canonical text form. */
#ifndef MODEL_UUID_H
#define MODEL_UUID_H

#include "model/model.h"

enum {
	UUID_TEXT_SIZE = 37
};

/* `text` may be NULL. */
bool uuid_from_text(const char *text, uint8_t *bytes);
/* Returns `text`, in lower case. */
char *uuid_to_text(const uint8_t *bytes, char *text);

#endif

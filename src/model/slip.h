/* Tells whether one name is likely a slip for another. */
#ifndef MODEL_SLIP_H
#define MODEL_SLIP_H

#include <stddef.h>

/* The number of edits between them; SIZE_MAX if they are equal, too long or too far apart. */
size_t slip_distance(const char *written, const char *candidate);

#endif

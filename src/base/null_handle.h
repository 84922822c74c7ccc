/* A handle is NULL if it is absent or could not be made, so every public function takes that. */
#ifndef BASE_NULL_HANDLE_H
#define BASE_NULL_HANDLE_H

#include "base/error.h"

/* For the functions that can fail. The error of the call that gave the NULL stays. */
static inline bool error_null(tsdl_error **error)
{
	return error_set(error, CHECK_BAD_ARGUMENT, NULL, "a handle is NULL");
}

#endif

/* Stands for this folder's other files in a build without libdw. */
#include <tsdl/symbols.h>

#include "base/error.h"

bool tsdl_reader_resolve_symbols(G_GNUC_UNUSED tsdl_reader *reader,
				 G_GNUC_UNUSED const tsdl_symbol_options *options,
				 tsdl_error **error)
{
	return error_set(error, CHECK_BAD_ARGUMENT, NULL,
			 "addresses cannot be named, because tsdl was built without libdw");
}

/* Hands columns over in the structures of the Arrow C data interface. */
#ifndef EXPORT_ARROW_DELIVERY_H
#define EXPORT_ARROW_DELIVERY_H

#include <tsdl/arrow.h>

#include "export/arrow/column.h"

void deliver_schema(const struct column *column, struct ArrowSchema *schema);
/* Takes the rows of a finished column, which must be emptied afterwards. */
void deliver_array(struct column *column, struct ArrowArray *array);

#endif

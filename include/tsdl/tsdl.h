/* libtsdl: the TSDL metadata compiler and Common Trace Format decoder. */
#ifndef TSDL_TSDL_H
#define TSDL_TSDL_H

#include <tsdl/arrow.h>
#include <tsdl/attribute.h>
#include <tsdl/batch.h>
#include <tsdl/classes.h>
#include <tsdl/decoder.h>
#include <tsdl/diagnostic.h>
#include <tsdl/export.h>
#include <tsdl/field.h>
#include <tsdl/generate.h>
#include <tsdl/lint.h>
#include <tsdl/live.h>
#include <tsdl/metadata.h>
#include <tsdl/reader.h>
#include <tsdl/slices.h>
#include <tsdl/statistics.h>
#include <tsdl/summary.h>
#include <tsdl/symbols.h>
#include <tsdl/tables.h>
#include <tsdl/threads.h>
#include <tsdl/times.h>
#include <tsdl/type.h>
#include <tsdl/writer.h>

#endif

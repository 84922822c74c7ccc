/* libtsdl: the TSDL metadata compiler and Common Trace Format decoder. */
#ifndef TSDL_TSDL_H
#define TSDL_TSDL_H

#include <tsdl/decoder.h>
#include <tsdl/diagnostic.h>
#include <tsdl/field.h>
#include <tsdl/metadata.h>
#include <tsdl/reader.h>

#endif

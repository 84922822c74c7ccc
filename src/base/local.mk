libinternal_la_SOURCES += \
	src/base/arena.c \
	src/base/arena.h \
	src/base/arithmetic.h \
	src/base/bignum.c \
	src/base/bignum.h \
	src/base/bits.h \
	src/base/bounds.h \
	src/base/checks.c \
	src/base/checks.h \
	src/base/checks/all.def \
	src/base/checks/common.def \
	src/base/checks/compare.def \
	src/base/checks/ctf2.def \
	src/base/checks/event_logs.def \
	src/base/checks/lint.def \
	src/base/checks/reading.def \
	src/base/checks/salvage.def \
	src/base/checks/sources.def \
	src/base/checks/tsdl.def \
	src/base/diagnostic.c \
	src/base/diagnostic.h \
	src/base/diagnostic_list.c \
	src/base/diagnostic_render.c \
	src/base/digits.c \
	src/base/digits.h \
	src/base/error.c \
	src/base/error.h \
	src/base/null_handle.h \
	src/base/real.c \
	src/base/real.h \
	src/base/real_digits.c \
	src/base/real_digits.h \
	src/base/scratch.c \
	src/base/scratch.h \
	src/base/slots.h \
	src/base/source_text.c \
	src/base/source_text.h \
	src/base/version.c

pkginclude_HEADERS += \
	include/tsdl/base.h \
	include/tsdl/decoder.h \
	include/tsdl/diagnostic.h \
	include/tsdl/enums.h \
	include/tsdl/event.h \
	include/tsdl/export.h \
	include/tsdl/field.h \
	include/tsdl/metadata.h \
	include/tsdl/reader.h \
	include/tsdl/tsdl.h

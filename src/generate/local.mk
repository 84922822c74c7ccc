libinternal_la_SOURCES += \
	src/generate/body.c \
	src/generate/body.h \
	src/generate/c_types.c \
	src/generate/c_types.h \
	src/generate/event_header.c \
	src/generate/fields.c \
	src/generate/fields.h \
	src/generate/generate.c \
	src/generate/generator.c \
	src/generate/generator.h \
	src/generate/helpers.c \
	src/generate/names.c \
	src/generate/names.h \
	src/generate/packet.c \
	src/generate/parameters.c \
	src/generate/runtime.c \
	src/generate/runtime.h \
	src/generate/stream.c \
	src/generate/stream.h
pkginclude_HEADERS += include/tsdl/generate.h

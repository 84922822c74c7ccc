libinternal_la_SOURCES += \
	src/lint/aliases.c \
	src/lint/catalogue.c \
	src/lint/classes.c \
	src/lint/lint.c \
	src/lint/linter.h \
	src/lint/paths.c \
	src/lint/silence.c \
	src/lint/special_names.c \
	src/lint/types.c
pkginclude_HEADERS += include/tsdl/lint.h

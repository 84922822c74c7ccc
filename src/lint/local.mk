libinternal_la_SOURCES += \
	src/lint/aliases.c \
	src/lint/catalogue.c \
	src/lint/changes.c \
	src/lint/classes.c \
	src/lint/compare.c \
	src/lint/compare.h \
	src/lint/compare_clocks.c \
	src/lint/compare_fields.c \
	src/lint/compare_labels.c \
	src/lint/compare_shapes.c \
	src/lint/diff.c \
	src/lint/files.c \
	src/lint/fix.c \
	src/lint/fix.h \
	src/lint/hash.c \
	src/lint/lint.c \
	src/lint/lint.h \
	src/lint/linter.h \
	src/lint/phase.c \
	src/lint/phase.h \
	src/lint/report.c \
	src/lint/safe_fixes.c \
	src/lint/silence.c \
	src/lint/special_names.c \
	src/lint/types.c
pkginclude_HEADERS += include/tsdl/lint.h

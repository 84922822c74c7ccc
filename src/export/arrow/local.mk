pkginclude_HEADERS += include/tsdl/arrow.h

libinternal_la_SOURCES += \
	src/export/arrow/append.c \
	src/export/arrow/append.h \
	src/export/arrow/arrow.c \
	src/export/arrow/arrow.h \
	src/export/arrow/binding.c \
	src/export/arrow/binding.h \
	src/export/arrow/capsule.c \
	src/export/arrow/column.c \
	src/export/arrow/column.h \
	src/export/arrow/delivery.c \
	src/export/arrow/delivery.h \
	src/export/arrow/dictionary.c \
	src/export/arrow/dictionary.h \
	src/export/arrow/memory.c \
	src/export/arrow/memory.h \
	src/export/arrow/piece.c \
	src/export/arrow/piece.h \
	src/export/arrow/rows.c \
	src/export/arrow/rows.h \
	src/export/arrow/shape.c \
	src/export/arrow/shape.h \
	src/export/arrow/slice_table.c \
	src/export/arrow/slice_table.h \
	src/export/arrow/store.c \
	src/export/arrow/store.h \
	src/export/arrow/stream.c \
	src/export/arrow/table.c \
	src/export/arrow/table.h \
	src/export/arrow/vector.c \
	src/export/arrow/vector.h

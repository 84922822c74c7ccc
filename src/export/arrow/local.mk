pkginclude_HEADERS += include/tsdl/arrow.h

libinternal_la_SOURCES += \
	src/export/arrow/arrow.c \
	src/export/arrow/column.c \
	src/export/arrow/column.h \
	src/export/arrow/delivery.c \
	src/export/arrow/delivery.h \
	src/export/arrow/plan.c \
	src/export/arrow/plan.h \
	src/export/arrow/rows.c \
	src/export/arrow/rows.h \
	src/export/arrow/shape.c \
	src/export/arrow/shape.h \
	src/export/arrow/store.c \
	src/export/arrow/store.h \
	src/export/arrow/table.c \
	src/export/arrow/table.h

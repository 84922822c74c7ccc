pkginclude_HEADERS += \
	include/tsdl/arrow.h \
	include/tsdl/tables.h

libinternal_la_SOURCES += \
	src/export/tables/arrow.c \
	src/export/tables/cells.c \
	src/export/tables/cells.h \
	src/export/tables/chrome.c \
	src/export/tables/clues.c \
	src/export/tables/clues.h \
	src/export/tables/column.c \
	src/export/tables/column.h \
	src/export/tables/csv.c \
	src/export/tables/csv_table.c \
	src/export/tables/csv_table.h \
	src/export/tables/csv_text.c \
	src/export/tables/csv_text.h \
	src/export/tables/delivery.c \
	src/export/tables/delivery.h \
	src/export/tables/pairing.c \
	src/export/tables/pairing.h \
	src/export/tables/pass.c \
	src/export/tables/pass.h \
	src/export/tables/plan.c \
	src/export/tables/plan.h \
	src/export/tables/rows.c \
	src/export/tables/rows.h \
	src/export/tables/shape.c \
	src/export/tables/shape.h \
	src/export/tables/store.c \
	src/export/tables/store.h \
	src/export/tables/table.c \
	src/export/tables/table.h \
	src/export/tables/threads.c \
	src/export/tables/threads.h \
	src/export/tables/timeline.c \
	src/export/tables/timeline.h

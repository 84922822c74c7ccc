libinternal_la_SOURCES += \
	src/export/csv/columns.c \
	src/export/csv/columns.h \
	src/export/csv/csv.c \
	src/export/csv/piece.c \
	src/export/csv/piece.h \
	src/export/csv/quoting.c \
	src/export/csv/quoting.h \
	src/export/csv/rows.c \
	src/export/csv/rows.h

libinternal_la_SOURCES += \
	src/export/csv/csv.c \
	src/export/csv/table.c \
	src/export/csv/table.h \
	src/export/csv/text.c \
	src/export/csv/text.h

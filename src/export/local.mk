libinternal_la_SOURCES += \
	src/export/buffer.c \
	src/export/buffer.h \
	src/export/escape.c \
	src/export/escape.h \
	src/export/row_output.c \
	src/export/row_output.h \
	src/export/statistics.c

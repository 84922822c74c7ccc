libinternal_la_SOURCES += \
	src/export/buffer.c \
	src/export/buffer.h \
	src/export/escape.c \
	src/export/escape.h \
	src/export/pass.c \
	src/export/pass.h \
	src/export/statistics.c

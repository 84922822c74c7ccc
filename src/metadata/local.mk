libinternal_la_SOURCES += \
	src/metadata/envelope.h \
	src/metadata/file.c \
	src/metadata/full_times.c \
	src/metadata/full_times.h \
	src/metadata/open.c \
	src/metadata/open.h \
	src/metadata/packets.c

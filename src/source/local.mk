libinternal_la_SOURCES += \
	src/source/event_log.c \
	src/source/event_log.h \
	src/source/file.c \
	src/source/file.h \
	src/source/index.c \
	src/source/index.h \
	src/source/segment.c \
	src/source/segment.h

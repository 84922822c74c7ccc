libinternal_la_SOURCES += \
	src/source/copies.c \
	src/source/copies.h \
	src/source/cpel.h \
	src/source/cpel_format.c \
	src/source/cpel_format.h \
	src/source/cpel_model.c \
	src/source/cpel_sections.c \
	src/source/csel.c \
	src/source/csel.h \
	src/source/event_log.c \
	src/source/event_log.h \
	src/source/file.c \
	src/source/file.h \
	src/source/index.c \
	src/source/index.h \
	src/source/segment.c \
	src/source/segment.h

pkginclude_HEADERS += include/tsdl/live.h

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
	src/source/disk.c \
	src/source/disk.h \
	src/source/disk_files.c \
	src/source/event_log.c \
	src/source/event_log.h \
	src/source/extent.c \
	src/source/file.c \
	src/source/file.h \
	src/source/growth.c \
	src/source/growth.h \
	src/source/index.c \
	src/source/index.h \
	src/source/inventory.c \
	src/source/inventory.h \
	src/source/live/listing.c \
	src/source/live/live.c \
	src/source/live/live.h \
	src/source/live/relay.c \
	src/source/live/relay.h \
	src/source/live/streams.c \
	src/source/live/traces.c \
	src/source/live/url.c \
	src/source/live/url.h \
	src/source/live/wire.c \
	src/source/live/wire.h \
	src/source/metadata_file.c \
	src/source/metadata_file.h \
	src/source/pipe.c \
	src/source/provider.c \
	src/source/provider.h \
	src/source/segment.c \
	src/source/segment.h \
	src/source/walk.c \
	src/source/walk.h \
	src/source/watch.c \
	src/source/watch.h

libinternal_la_SOURCES += \
	src/reader/alarm.c \
	src/reader/alarm.h \
	src/reader/batches.c \
	src/reader/batches.h \
	src/reader/catalog.c \
	src/reader/catalog.h \
	src/reader/contents.c \
	src/reader/count.c \
	src/reader/cursor.c \
	src/reader/cursor.h \
	src/reader/follow.c \
	src/reader/ledger.c \
	src/reader/ledger.h \
	src/reader/merge.c \
	src/reader/merge.h \
	src/reader/offsets.c \
	src/reader/plans.c \
	src/reader/position.c \
	src/reader/reader.c \
	src/reader/reader.h \
	src/reader/repeats.c \
	src/reader/reporter.c \
	src/reader/reporter.h \
	src/reader/runs.c \
	src/reader/runs.h \
	src/reader/scanning.c \
	src/reader/scheduler.c \
	src/reader/scheduler.h \
	src/reader/selection.c \
	src/reader/selection.h \
	src/reader/settings.c \
	src/reader/shares.c \
	src/reader/shares.h \
	src/reader/stages.c \
	src/reader/stages.h \
	src/reader/streams.c \
	src/reader/summary.c \
	src/reader/tail.c \
	src/reader/tail.h \
	src/reader/time_argument.c \
	src/reader/times.c \
	src/reader/traces.c \
	src/reader/where.c

pkginclude_HEADERS += include/tsdl/summary.h include/tsdl/threads.h include/tsdl/times.h

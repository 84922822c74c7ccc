libinternal_la_SOURCES += \
	src/analysis/callbacks.c \
	src/analysis/callbacks.h \
	src/analysis/clues.c \
	src/analysis/clues.h \
	src/analysis/computed_names.c \
	src/analysis/history.c \
	src/analysis/history.h \
	src/analysis/pairing.c \
	src/analysis/pairing.h \
	src/analysis/slice_queue.c \
	src/analysis/slices.c \
	src/analysis/slices.h \
	src/analysis/spelling.c \
	src/analysis/spelling.h \
	src/analysis/statistics/cpu_time.c \
	src/analysis/statistics/distribution.c \
	src/analysis/statistics/distribution.h \
	src/analysis/statistics/groups.c \
	src/analysis/statistics/groups.h \
	src/analysis/statistics/query.c \
	src/analysis/statistics/query.h \
	src/analysis/statistics/slowest.c \
	src/analysis/statistics/statistics.c \
	src/analysis/statistics/summaries.c \
	src/analysis/statistics/table.c \
	src/analysis/statistics/table.h \
	src/analysis/statistics/term.c \
	src/analysis/statistics/term.h \
	src/analysis/stopwatch.c \
	src/analysis/stopwatch.h \
	src/analysis/threads.c \
	src/analysis/threads.h

pkginclude_HEADERS += include/tsdl/slices.h include/tsdl/statistics.h

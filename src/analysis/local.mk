libinternal_la_SOURCES += \
	src/analysis/clues.c \
	src/analysis/clues.h \
	src/analysis/pairing.c \
	src/analysis/pairing.h \
	src/analysis/slices.c \
	src/analysis/slices.h \
	src/analysis/spelling.c \
	src/analysis/spelling.h \
	src/analysis/stopwatch.c \
	src/analysis/stopwatch.h \
	src/analysis/threads.c \
	src/analysis/threads.h

libinternal_la_SOURCES += \
	src/export/timeline/chrome.c \
	src/export/timeline/clues.c \
	src/export/timeline/clues.h \
	src/export/timeline/pairing.c \
	src/export/timeline/pairing.h \
	src/export/timeline/threads.c \
	src/export/timeline/threads.h \
	src/export/timeline/timeline.c \
	src/export/timeline/timeline.h

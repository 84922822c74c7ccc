libinternal_la_SOURCES += \
	src/export/timeline/chrome.c \
	src/export/timeline/encoder.h \
	src/export/timeline/timeline.c \
	src/export/timeline/timeline.h \
	src/export/timeline/tracks.c \
	src/export/timeline/tracks.h

libinternal_la_SOURCES += \
	src/layout/layout.c \
	src/layout/layout.h \
	src/layout/number_load.h \
	src/layout/path.c \
	src/layout/path.h \
	src/layout/path_cache.c \
	src/layout/path_cache.h \
	src/layout/program.c \
	src/layout/program.h \
	src/layout/store.c \
	src/layout/store.h

pkginclude_HEADERS += include/tsdl/tables.h

libinternal_la_SOURCES += \
	src/export/tables/cells.c \
	src/export/tables/cells.h \
	src/export/tables/routing.c \
	src/export/tables/routing.h

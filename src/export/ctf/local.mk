pkginclude_HEADERS += include/tsdl/writer.h
libinternal_la_SOURCES += \
	src/export/ctf/folder.c \
	src/export/ctf/folder.h \
	src/export/ctf/json_lines.c \
	src/export/ctf/json_values.c \
	src/export/ctf/json_values.h \
	src/export/ctf/metadata_text.c \
	src/export/ctf/metadata_text.h \
	src/export/ctf/setters.c \
	src/export/ctf/writer.c \
	src/export/ctf/writer.h

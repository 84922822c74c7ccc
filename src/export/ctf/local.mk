pkginclude_HEADERS += include/tsdl/writer.h

libinternal_la_SOURCES += \
	src/export/ctf/conversion.c \
	src/export/ctf/conversion.h \
	src/export/ctf/conversion_leaves.c \
	src/export/ctf/conversion_types.c \
	src/export/ctf/converter.c \
	src/export/ctf/converter.h \
	src/export/ctf/cut.c \
	src/export/ctf/cut.h \
	src/export/ctf/cut_pass.c \
	src/export/ctf/cut_plan.c \
	src/export/ctf/field_values.c \
	src/export/ctf/field_values.h \
	src/export/ctf/folder.c \
	src/export/ctf/folder.h \
	src/export/ctf/json_input.c \
	src/export/ctf/json_input.h \
	src/export/ctf/json_lines.c \
	src/export/ctf/json_values.c \
	src/export/ctf/json_values.h \
	src/export/ctf/kept_events.c \
	src/export/ctf/kept_events.h \
	src/export/ctf/metadata_text.c \
	src/export/ctf/metadata_text.h \
	src/export/ctf/redaction.c \
	src/export/ctf/redaction.h \
	src/export/ctf/secrets.c \
	src/export/ctf/secrets.h \
	src/export/ctf/setters.c \
	src/export/ctf/staging.c \
	src/export/ctf/staging.h \
	src/export/ctf/stream_copy.c \
	src/export/ctf/writer.c \
	src/export/ctf/writer.h

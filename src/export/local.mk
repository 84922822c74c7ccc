libinternal_la_SOURCES += \
	src/export/buffer.c \
	src/export/buffer.h \
	src/export/escape.c \
	src/export/escape.h \
	src/export/json_value.c \
	src/export/json_value.h \
	src/export/jsonl.c \
	src/export/line_writer.c \
	src/export/lines.c \
	src/export/lines.h \
	src/export/row_output.c \
	src/export/row_output.h \
	src/export/statistics.c \
	src/export/template.c \
	src/export/template.h \
	src/export/text.c \
	src/export/text.h \
	src/export/text_time.c \
	src/export/text_value.c

libinternal_la_SOURCES += \
	src/export/lines/json_value.c \
	src/export/lines/json_value.h \
	src/export/lines/jsonl.c \
	src/export/lines/line_writer.c \
	src/export/lines/lines.c \
	src/export/lines/lines.h \
	src/export/lines/row_output.c \
	src/export/lines/row_output.h \
	src/export/lines/template.c \
	src/export/lines/template.h \
	src/export/lines/text.c \
	src/export/lines/text.h \
	src/export/lines/text_name.c \
	src/export/lines/text_time.c \
	src/export/lines/text_value.c

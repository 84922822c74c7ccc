tsdl_SOURCES += \
	tools/cli/cli.h \
	tools/cli/count.c \
	tools/cli/findings.c \
	tools/cli/findings.h \
	tools/cli/info.c \
	tools/cli/info_json.c \
	tools/cli/info_text.c \
	tools/cli/inspect.c \
	tools/cli/interruption.c \
	tools/cli/interruption.h \
	tools/cli/lint.c \
	tools/cli/main.c \
	tools/cli/messages.c \
	tools/cli/metadata.c \
	tools/cli/output.c \
	tools/cli/output_folder.c \
	tools/cli/output_folder.h \
	tools/cli/print.c \
	tools/cli/print_tables.c \
	tools/cli/print_tables.h \
	tools/cli/quoting.c \
	tools/cli/quoting.h \
	tools/cli/reading.c \
	tools/cli/reading.h \
	tools/cli/summary.h \
	tools/cli/time_argument.c \
	tools/cli/write.c

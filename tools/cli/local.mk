tsdl_SOURCES += \
	tools/cli/cli.h \
	tools/cli/count.c \
	tools/cli/main.c \
	tools/cli/messages.c \
	tools/cli/output.c \
	tools/cli/print.c \
	tools/cli/reading.c \
	tools/cli/reading.h \
	tools/cli/time_argument.c

tsdl_SOURCES += \
	tools/cli/cli.h \
	tools/cli/main.c \
	tools/cli/messages.c \
	tools/cli/output.c

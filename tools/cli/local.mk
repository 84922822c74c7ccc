tsdl_SOURCES += \
	tools/cli/cli.h \
	tools/cli/count.c \
	tools/cli/info.c \
	tools/cli/info_json.c \
	tools/cli/info_text.c \
	tools/cli/inspect.c \
	tools/cli/main.c \
	tools/cli/messages.c \
	tools/cli/output.c \
	tools/cli/print.c \
	tools/cli/quoting.c \
	tools/cli/quoting.h \
	tools/cli/reading.c \
	tools/cli/reading.h \
	tools/cli/summary.h \
	tools/cli/time_argument.c

tests_unit_run_SOURCES += tests/unit/numbers.c tests/unit/public_api.c

include tests/logs.mk
include tests/reading.mk

EXTRA_DIST += \
	README.md \
	docs/architecture.md \
	docs/formats.md \
	docs/library.md \
	docs/performance.md

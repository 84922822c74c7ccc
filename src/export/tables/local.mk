pkginclude_HEADERS += \
	include/tsdl/arrow.h \
	include/tsdl/tables.h

libinternal_la_SOURCES += \
	src/export/tables/arrow.c \
	src/export/tables/cells.c \
	src/export/tables/cells.h \
	src/export/tables/chrome.c \
	src/export/tables/clues.c \
	src/export/tables/clues.h \
	src/export/tables/column.c \
	src/export/tables/column.h \
	src/export/tables/csv.c \
	src/export/tables/csv_table.c \
	src/export/tables/csv_table.h \
	src/export/tables/csv_text.c \
	src/export/tables/csv_text.h \
	src/export/tables/delivery.c \
	src/export/tables/delivery.h \
	src/export/tables/pairing.c \
	src/export/tables/pairing.h \
	src/export/tables/pass.c \
	src/export/tables/pass.h \
	src/export/tables/plan.c \
	src/export/tables/plan.h \
	src/export/tables/rows.c \
	src/export/tables/rows.h \
	src/export/tables/shape.c \
	src/export/tables/shape.h \
	src/export/tables/store.c \
	src/export/tables/store.h \
	src/export/tables/table.c \
	src/export/tables/table.h \
	src/export/tables/threads.c \
	src/export/tables/threads.h \
	src/export/tables/timeline.c \
	src/export/tables/timeline.h

tsdl_SOURCES += \
	tools/cli/output_folder.c \
	tools/cli/output_folder.h \
	tools/cli/print_tables.c \
	tools/cli/print_tables.h

check_PROGRAMS += examples/arrow_sum
examples_arrow_sum_LDADD = libtsdl.la
examples_arrow_sum_LDFLAGS = -static

tests_unit_run_SOURCES += tests/unit/tables.c

table_tests = \
	tests/command/test_chrome.py \
	tests/command/test_csv.py \
	tests/command/test_python.py

TESTS += $(table_tests)
EXTRA_DIST += \
	$(table_tests) \
	docs/exports.md \
	docs/python.md \
	tests/command/exports.py \
	tests/command/load_timeline.mjs \
	tests/command/table_samples.py \
	tools/check-exports \
	tools/python/pyproject.toml \
	tools/python/setup.py \
	tools/python/benchmark/read_arrow.py \
	tools/python/benchmark/read_bt2.py \
	tools/python/src/tsdl/__init__.py \
	tools/python/src/tsdl/_capsules.py \
	tools/python/src/tsdl/_errors.py \
	tools/python/src/tsdl/_library.py \
	tools/python/src/tsdl/_reading.py \
	tools/python/src/tsdl/_tables.py \
	tools/python/src/tsdl/py.typed

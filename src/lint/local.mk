libinternal_la_SOURCES += \
	src/lint/catalogue.c \
	src/lint/classes.c \
	src/lint/lint.c \
	src/lint/linter.h \
	src/lint/paths.c \
	src/lint/types.c
pkginclude_HEADERS += include/tsdl/lint.h
tsdl_SOURCES += tools/cli/lint.c
tests_unit_run_SOURCES += tests/unit/lint.c

lint_tests = \
	tests/command/test_bitfields.py \
	tests/command/test_envelope.py \
	tests/command/test_lint.py \
	tests/command/test_lint_messages.py \
	tests/command/test_portability.py \
	tests/command/test_tsdl.py
TESTS += $(lint_tests)
EXTRA_DIST += $(lint_tests) tests/command/tsdl_text.py tests/lint tools/checks_page.py docs/checks.md docs/tsdl.md

.PHONY: update-checks
update-checks: tsdl$(EXEEXT)
	./tsdl lint --list -f json | $(PYTHON) -B $(srcdir)/tools/checks_page.py >$(srcdir)/docs/checks.md

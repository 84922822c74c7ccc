dist_man_MANS = docs/libtsdl.3 docs/tsdl.1
EXTRA_DIST += \
	docs/analysis.md \
	docs/architecture.md \
	docs/babeltrace2.md \
	docs/checks.md \
	docs/command.md \
	docs/development.md \
	docs/formats.md \
	docs/generate.md \
	docs/library.md \
	docs/limits.md \
	docs/live.md \
	docs/metadata.md \
	docs/performance.md \
	docs/python.md \
	docs/reading.md \
	docs/selection.md \
	docs/symbols.md \
	docs/tables.md \
	docs/timeline.md \
	docs/timeline.png \
	docs/tracers.md \
	docs/writing.md

.PHONY: update-checks
update-checks: tsdl$(EXEEXT)
	./tsdl lint --list -f json | $(PYTHON) -B $(srcdir)/tools/checks_page.py >$(srcdir)/docs/checks.md

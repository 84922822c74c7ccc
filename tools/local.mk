EXTRA_DIST += \
	tools/abi \
	tools/bench \
	tools/benchmark/__init__.py \
	tools/benchmark/emit.c \
	tools/benchmark/analysis.py \
	tools/benchmark/by_hand.c \
	tools/benchmark/engine.py \
	tools/benchmark/filters.py \
	tools/benchmark/generate.c \
	tools/benchmark/live.py \
	tools/benchmark/live_session.py \
	tools/benchmark/measure.py \
	tools/benchmark/read_columns.c \
	tools/benchmark/read_fields.c \
	tools/benchmark/rows.py \
	tools/benchmark/sums.h \
	tools/benchmark/symbols.py \
	tools/benchmark/timeline.py \
	tools/benchmark/tracers.py \
	tools/benchmark/traces.py \
	tools/benchmark/workload.c \
	tools/benchmark/workload_tp.h \
	tools/benchmark/writing.py \
	tools/build \
	tools/check-conversion \
	tools/check-exports \
	tools/check-resync \
	tools/checks_page.py \
	tools/completion.bash \
	tools/coverage \
	tools/fuzz \
	tools/python/benchmark/read_arrow.py \
	tools/python/benchmark/read_bt2.py \
	tools/python/benchmark/read_field.py \
	tools/python/pyproject.toml \
	tools/python/setup.py \
	tools/python/src/tsdl/__init__.py \
	tools/python/src/tsdl/_analysis.py \
	tools/python/src/tsdl/_capsules.py \
	tools/python/src/tsdl/_command.py \
	tools/python/src/tsdl/_errors.py \
	tools/python/src/tsdl/_events.py \
	tools/python/src/tsdl/_groups.py \
	tools/python/src/tsdl/_info.py \
	tools/python/src/tsdl/_library.py \
	tools/python/src/tsdl/_live.py \
	tools/python/src/tsdl/_metadata.py \
	tools/python/src/tsdl/_model.py \
	tools/python/src/tsdl/_reading.py \
	tools/python/src/tsdl/_tables.py \
	tools/python/src/tsdl/_values.py \
	tools/python/src/tsdl/_writing.py \
	tools/python/src/tsdl/py.typed \
	tools/run \
	tools/setup \
	tools/sysroot \
	tools/test \
	tools/variant

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/tools/completion.bash '$(DESTDIR)$(completiondir)/tsdl'
uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/tsdl'
completiondir = $(datadir)/bash-completion/completions

include tools/packaging/local.mk

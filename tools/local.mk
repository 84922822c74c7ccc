EXTRA_DIST += \
	tools/abi \
	tools/bench \
	tools/benchmark/__init__.py \
	tools/benchmark/generate.c \
	tools/benchmark/measure.py \
	tools/benchmark/read_fields.c \
	tools/benchmark/rows.py \
	tools/benchmark/traces.py \
	tools/benchmark/workload.c \
	tools/benchmark/workload_tp.h \
	tools/build \
	tools/coverage \
	tools/fuzz \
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
EXTRA_DIST += tools/completion.bash

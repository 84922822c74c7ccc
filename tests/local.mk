tests_unit_run_SOURCES += \
	tests/unit/analysis.c \
	tests/unit/batch.c \
	tests/unit/codec.c \
	tests/unit/lint.c \
	tests/unit/live.c \
	tests/unit/metadata_api.c \
	tests/unit/metadata_details.c \
	tests/unit/metadata_spelling.c \
	tests/unit/numbers.c \
	tests/unit/providers.c \
	tests/unit/public_api.c \
	tests/unit/reader.c \
	tests/unit/tables.c \
	tests/unit/writer.c

command_tests = \
	tests/command/test_bitfields.py \
	tests/command/test_chrome.py \
	tests/command/test_perfetto.py \
	tests/command/test_command.py \
	tests/command/test_compare.py \
	tests/command/test_conversion.py \
	tests/command/test_copies.py \
	tests/command/test_csv.py \
	tests/command/test_ctf2.py \
	tests/command/test_ctf2_proposal.py \
	tests/command/test_cut.py \
	tests/command/test_damage.py \
	tests/command/test_debug_info.py \
	tests/command/test_docs.py \
	tests/command/test_envelope.py \
	tests/command/test_event_logs.py \
	tests/command/test_examples.py \
	tests/command/test_fast_paths.py \
	tests/command/test_faults.py \
	tests/command/test_follow.py \
	tests/command/test_generate.py \
	tests/command/test_hostile.py \
	tests/command/test_layouts.py \
	tests/command/test_limits.py \
	tests/command/test_lint.py \
	tests/command/test_lint_daily.py \
	tests/command/test_lint_messages.py \
	tests/command/test_live.py \
	tests/command/test_live_relay.py \
	tests/command/test_null_handles.py \
	tests/command/test_options.py \
	tests/command/test_portability.py \
	tests/command/test_python.py \
	tests/command/test_python_events.py \
	tests/command/test_salvage.py \
	tests/command/test_recordings.py \
	tests/command/test_resync.py \
	tests/command/test_samples.py \
	tests/command/test_scheduler.py \
	tests/reference/test_ways.py \
	tests/command/test_selection.py \
	tests/command/test_stats.py \
	tests/command/test_suspicious.py \
	tests/command/test_symbols.py \
	tests/command/test_where.py \
	tests/command/test_tsdl.py \
	tests/command/test_write.py \
	tests/reference/test_encoder.py \
	tests/reference/test_pieces.py \
	tests/reference/test_filters.py \
	tests/reference/test_hash.py \
	tests/reference/test_properties.py \
	tests/reference/test_tracers.py \
	tests/reference/test_tables.py
TESTS += $(command_tests)
EXTRA_DIST += \
	$(command_tests) \
	tests/command/arrow_dump.py \
	tests/command/binaries.py \
	tests/command/compilers.py \
	tests/command/ctf2_builders.py \
	tests/command/event_logs.py \
	tests/command/exports.py \
	tests/command/harness.py \
	tests/command/load_timeline.mjs \
	tests/command/perfetto.py \
	tests/command/query_perfetto.js \
	tests/command/packets.py \
	tests/command/python_library.py \
	tests/command/many_processes.py \
	tests/command/relay.py \
	tests/command/table_samples.py \
	tests/command/tsdl_text.py \
	tests/lint \
	tests/reference/random_trace.py \
	tests/reference/random_types.py \
	tests/reference/tracer_program.py \
	tests/reference/schema.py

reference_sources = \
	tests/reference/compare.c \
	tests/reference/compare.h \
	tests/reference/pieces.c \
	tests/reference/pieces.h \
	tests/reference/reference.c \
	tests/reference/reference.h

check_PROGRAMS += tests/reference/compare
tests_reference_compare_SOURCES = $(reference_sources) tests/reference/main.c
tests_reference_compare_LDADD = libinternal.la

check_PROGRAMS += tests/reference/feed
tests_reference_feed_SOURCES = tests/reference/feed.c tests/reference/pieces.c
tests_reference_feed_LDADD = libinternal.la

check_PROGRAMS += tests/reference/dump_arrow
tests_reference_dump_arrow_LDADD = libinternal.la

check_PROGRAMS += tests/reference/ways
tests_reference_ways_SOURCES = tests/reference/ways.c tests/reference/ways.h tests/reference/ways_main.c
tests_reference_ways_LDADD = libinternal.la

# Only tools/fuzz builds this, with clang.
EXTRA_PROGRAMS = tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = \
	$(reference_sources) \
	tests/reference/ways.c \
	tests/fuzz/files.c \
	tests/fuzz/filter.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/generator.c \
	tests/fuzz/relay.c \
	tests/fuzz/tracer.c \
	tests/fuzz/writing.c \
	tests/fuzz/main.c \
	tests/fuzz/metadata.c
tests_fuzz_fuzzer_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIR='"$(abs_srcdir)"'
tests_fuzz_fuzzer_LDADD = libinternal.la
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer
$(tests_fuzz_fuzzer_OBJECTS): tests/fuzz/tracer.h
tests/fuzz/tracer.h: tests/fuzz/tracer.tsdl tsdl$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) tests/fuzz && ./tsdl generate $(srcdir)/tests/fuzz/tracer.tsdl -o $@
CLEANFILES += tests/fuzz/tracer.h
EXTRA_DIST += tests/fuzz/tracer.tsdl
EXTRA_DIST += tests/fuzz/dictionary tests/fuzz/seeds.py tests/package/user.cpp

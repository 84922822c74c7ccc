command_tests = \
	tests/command/test_docs.py \
	tests/command/test_examples.py \
	tests/command/test_hostile.py \
	tests/command/test_limits.py \
	tests/command/test_samples.py \
	tests/reference/test_properties.py
TESTS += $(command_tests)
EXTRA_DIST += \
	$(command_tests) \
	tests/command/harness.py \
	tests/reference/random_trace.py \
	tests/reference/random_types.py \
	tests/reference/schema.py

reference_sources = \
	tests/reference/compare.c \
	tests/reference/compare.h \
	tests/reference/reference.c \
	tests/reference/reference.h

check_PROGRAMS += tests/reference/compare
tests_reference_compare_SOURCES = $(reference_sources) tests/reference/main.c
tests_reference_compare_LDADD = libinternal.la

# Only tools/fuzz builds this, with clang.
EXTRA_PROGRAMS = tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = \
	$(reference_sources) \
	tests/fuzz/files.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/main.c \
	tests/fuzz/metadata.c
tests_fuzz_fuzzer_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIR='"$(abs_srcdir)"'
tests_fuzz_fuzzer_LDADD = libinternal.la
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer
EXTRA_DIST += tests/fuzz/dictionary tests/fuzz/seeds.py tests/package/user.cpp

check_PROGRAMS += examples/decoder examples/metadata examples/reader
examples_decoder_LDADD = libtsdl.la
examples_metadata_LDADD = libtsdl.la
examples_reader_LDADD = libtsdl.la

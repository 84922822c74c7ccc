reading_tests = \
	tests/command/test_command.py \
	tests/command/test_damage.py \
	tests/command/test_follow.py \
	tests/command/test_layouts.py \
	tests/command/test_options.py
TESTS += $(reading_tests)
EXTRA_DIST += $(reading_tests) docs/command.md docs/reading.md tests/command/packets.py
tests_unit_run_SOURCES += tests/unit/reader.c

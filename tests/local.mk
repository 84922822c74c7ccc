command_tests = tests/command/test_samples.py
TESTS += $(command_tests)
EXTRA_DIST += $(command_tests) tests/command/harness.py

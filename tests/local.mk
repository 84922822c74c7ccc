EXTRA_DIST += tests/command/harness.py

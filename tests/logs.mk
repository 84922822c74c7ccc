TESTS += tests/command/test_event_logs.py
EXTRA_DIST += \
	docs/event-logs.md \
	tests/command/event_logs.py \
	tests/command/test_event_logs.py

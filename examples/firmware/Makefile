# `make run` builds the firmware, runs it, and prints its trace.
TSDL ?= tsdl
CFLAGS ?= -std=c99 -Os -Wall -Wextra -Wconversion -pedantic

firmware: main.c tracer.h
	$(CC) $(CFLAGS) main.c -o $@

tracer.h: events.tsdl
	$(TSDL) generate events.tsdl -o $@

run: firmware
	./firmware >capture.bin
	$(TSDL) print --strict --clock-seconds --metadata events.tsdl capture.bin

clean:
	rm -f firmware tracer.h capture.bin

.PHONY: run clean

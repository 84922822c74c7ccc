libinternal_la_SOURCES += \
	src/encode/bit_buffer.h \
	src/encode/encoder.c \
	src/encode/encoder.h \
	src/encode/failure.c \
	src/encode/fields.c \
	src/encode/framing.c \
	src/encode/leaves.c \
	src/encode/numbers.c \
	src/encode/references.c \
	src/encode/stream_encoder.c \
	src/encode/stream_encoder.h \
	src/encode/value.c \
	src/encode/value.h \
	src/encode/walk.h

libinternal_la_SOURCES += \
	src/decode/accessors.c \
	src/decode/attempt.c \
	src/decode/attempt.h \
	src/decode/batch.c \
	src/decode/batch.h \
	src/decode/batch_accessors.c \
	src/decode/block.c \
	src/decode/block.h \
	src/decode/byte_source.c \
	src/decode/byte_source.h \
	src/decode/column.c \
	src/decode/column.h \
	src/decode/decoder.c \
	src/decode/elements.c \
	src/decode/engine.c \
	src/decode/engine.h \
	src/decode/fault.c \
	src/decode/field.c \
	src/decode/field_value.c \
	src/decode/header_shape.c \
	src/decode/header_shape.h \
	src/decode/leaf.h \
	src/decode/packet.c \
	src/decode/packet.h \
	src/decode/path_read.c \
	src/decode/quick.h \
	src/decode/search.c \
	src/decode/search.h \
	src/decode/skim.c \
	src/decode/skim.h \
	src/decode/stream.c \
	src/decode/stream.h \
	src/decode/stream_checks.c \
	src/decode/stream_event.c \
	src/decode/stream_packet.c \
	src/decode/stream_recovery.c \
	src/decode/stream_reject.c \
	src/decode/time_base.c \
	src/decode/time_base.h \
	src/decode/values.c \
	src/decode/view.c \
	src/decode/view.h

pkginclude_HEADERS += include/tsdl/batch.h

libinternal_la_SOURCES += \
	src/codec/checksum.c \
	src/codec/checksum.h \
	src/codec/codec.c \
	src/codec/codec.h \
	src/codec/compression.c \
	src/codec/compression.h

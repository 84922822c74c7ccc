libinternal_la_SOURCES += src/decode/annotation.c src/decode/annotation.h

if HAVE_LIBDW
libinternal_la_SOURCES += \
	src/analysis/symbols/address_map.c \
	src/analysis/symbols/address_map.h \
	src/analysis/symbols/binary.c \
	src/analysis/symbols/binary.h \
	src/analysis/symbols/elf_file.c \
	src/analysis/symbols/elf_file.h \
	src/analysis/symbols/names.c \
	src/analysis/symbols/names.h \
	src/analysis/symbols/ranges.c \
	src/analysis/symbols/ranges.h \
	src/analysis/symbols/source_index.c \
	src/analysis/symbols/source_index.h \
	src/analysis/symbols/stage.c
else
libinternal_la_SOURCES += src/analysis/symbols/without_libdw.c
endif

pkginclude_HEADERS += include/tsdl/symbols.h

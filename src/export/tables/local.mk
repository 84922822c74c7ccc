tsdl_SOURCES += tools/cli/print_tables.h

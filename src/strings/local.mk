# The command links these too, as the library hides its own copy.
noinst_LTLIBRARIES += libstrings.la
libinternal_la_LIBADD += libstrings.la
tsdl_LDADD += libstrings.la
libstrings_la_SOURCES = \
	src/strings/glob.c \
	src/strings/glob.h \
	src/strings/guess.c \
	src/strings/guess.h \
	src/strings/quote.c \
	src/strings/quote.h

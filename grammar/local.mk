grammar_generated = grammar/parser.c grammar/parser.h grammar/scanner.c grammar/scanner.h

libinternal_la_SOURCES += \
	$(grammar_generated) \
	grammar/driver.c \
	grammar/literals.c \
	grammar/odd_text.c \
	grammar/parse.h \
	grammar/syntax.c \
	grammar/syntax.h \
	grammar/syntax_errors.c

# The generated files are distributed, so a release builds without flex and bison.
BUILT_SOURCES += $(grammar_generated)
MAINTAINERCLEANFILES += $(grammar_generated)
EXTRA_DIST += grammar/parser.y grammar/scanner.l

grammar/parser.c: grammar/parser.y
	$(AM_V_GEN)$(MKDIR_P) grammar && $(BISON) -Wall -Werror --defines=grammar/parser.h \
		-o grammar/parser.c $(srcdir)/grammar/parser.y
grammar/scanner.c: grammar/scanner.l
	$(AM_V_GEN)$(MKDIR_P) grammar && $(FLEX) --header-file=grammar/scanner.h \
		-o grammar/scanner.c $(srcdir)/grammar/scanner.l

# Each header is a by-product, which is made again only if it was removed.
grammar/parser.h: grammar/parser.c
	@test -f $@ || test -f $(srcdir)/$@ || \
		{ rm -f grammar/parser.c && $(MAKE) $(AM_MAKEFLAGS) grammar/parser.c; }
grammar/scanner.h: grammar/scanner.c
	@test -f $@ || test -f $(srcdir)/$@ || \
		{ rm -f grammar/scanner.c && $(MAKE) $(AM_MAKEFLAGS) grammar/scanner.c; }

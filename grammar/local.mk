grammar_generated = grammar/parser.c grammar/parser.h grammar/scanner.c grammar/scanner.h \
	grammar/filter_parser.c grammar/filter_parser.h grammar/filter_scanner.c grammar/filter_scanner.h

libinternal_la_SOURCES += \
	$(grammar_generated) \
	grammar/driver.c \
	grammar/filter_syntax.c \
	grammar/filter_syntax.h \
	grammar/literals.c \
	grammar/literals.h \
	grammar/odd_text.c \
	grammar/parse.h \
	grammar/syntax.c \
	grammar/syntax.h \
	grammar/syntax_errors.c

# The generated files are distributed, so a release builds without flex and bison.
BUILT_SOURCES += $(grammar_generated)
MAINTAINERCLEANFILES += $(grammar_generated)
EXTRA_DIST += grammar/parser.y grammar/scanner.l grammar/filter_parser.y grammar/filter_scanner.l

run_bison = $(AM_V_GEN)$(MKDIR_P) grammar && stem=grammar/$$(basename $@ .c) && \
	$(BISON) -Wall -Werror --defines=$$stem.h -o $$stem.c $(srcdir)/$$stem.y
run_flex = $(AM_V_GEN)$(MKDIR_P) grammar && stem=grammar/$$(basename $@ .c) && \
	$(FLEX) --header-file=$$stem.h -o $$stem.c $(srcdir)/$$stem.l
# Each header is a by-product, which is made again only if it was removed.
restore_header = @test -f $@ || test -f $(srcdir)/$@ || \
	{ source=grammar/$$(basename $@ .h).c && rm -f $$source && $(MAKE) $(AM_MAKEFLAGS) $$source; }

grammar/parser.c: grammar/parser.y
	$(run_bison)
grammar/parser.h: grammar/parser.c
	$(restore_header)
grammar/scanner.c: grammar/scanner.l
	$(run_flex)
grammar/scanner.h: grammar/scanner.c
	$(restore_header)
grammar/filter_parser.c: grammar/filter_parser.y
	$(run_bison)
grammar/filter_parser.h: grammar/filter_parser.c
	$(restore_header)
grammar/filter_scanner.c: grammar/filter_scanner.l
	$(run_flex)
grammar/filter_scanner.h: grammar/filter_scanner.c
	$(restore_header)

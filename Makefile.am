# Each folder lists its own files in a local.mk, which adds to the variables started here.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src -I$(srcdir) $(GLIB_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -fno-semantic-interposition \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla $(WERROR)

# Both libraries take position-independent objects, so libtool need not compile each file twice.
AM_LIBTOOLFLAGS = --tag=disable-static

BUILT_SOURCES =
CLEANFILES =
MAINTAINERCLEANFILES =
EXTRA_DIST = LICENSE README.md libtsdl.abi libtsdl.map testdata
TESTS =
check_PROGRAMS =
pkginclude_HEADERS =

# The unit tests link this convenience library, in which the internals are visible.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES =
libinternal_la_LIBADD = $(GLIB_LIBS) -lm

lib_LTLIBRARIES = libtsdl.la
libtsdl_la_SOURCES =
libtsdl_la_LIBTOOLFLAGS =
libtsdl_la_LIBADD = libinternal.la
libtsdl_la_LDFLAGS = -version-info 2:0:1 -Wl,--version-script=$(srcdir)/libtsdl.map \
	-Wl,-Bsymbolic-functions
EXTRA_libtsdl_la_DEPENDENCIES = libtsdl.map

# Hidden symbols still clash in a static link, so the installed archive is one object without them.
install-exec-hook:
	archive='$(DESTDIR)$(libdir)/libtsdl.a'; object=$${archive%.a}.o; \
	test ! -f "$$archive" || { \
		$(CC) $(CFLAGS) -r -nostdlib -Wl,--force-group-allocation -o "$$object" \
			-Wl,--whole-archive "$$archive" -Wl,--no-whole-archive && \
		$(OBJCOPY) --localize-hidden "$$object" && rm "$$archive" && \
		$(AR) cr "$$archive" "$$object" && $(RANLIB) "$$archive" && rm "$$object"; }

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tsdl.pc

# The command carries its own copy of the library, so that ./tsdl is a real executable.
bin_PROGRAMS = tsdl
tsdl_SOURCES =
tsdl_LDADD = libtsdl.la $(GLIB_LIBS)
tsdl_LDFLAGS = -static

if HAVE_CRITERION
check_PROGRAMS += tests/unit/run
TESTS += tests/unit/run
endif
tests_unit_run_SOURCES =
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS) -DSOURCE_DIR='"$(abs_srcdir)"'
tests_unit_run_LDADD = libinternal.la $(GLIB_LIBS) $(CRITERION_LIBS)

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export TSDL="$${TSDL:-$(abs_builddir)/tsdl}" TSDL_BUILD_DIR='$(abs_builddir)' \
	PYTHONPATH='$(abs_srcdir)/tests/command';

include src/strings/local.mk
include src/base/local.mk
include src/codec/local.mk
include src/model/local.mk
include grammar/local.mk
include src/tsdl/local.mk
include src/ctf2/local.mk
include src/metadata/local.mk
include src/layout/local.mk
include src/decode/local.mk
include src/encode/local.mk
include src/source/local.mk
include src/filter/local.mk
include src/reader/local.mk
include src/analysis/local.mk
include src/analysis/symbols/local.mk
include src/lint/local.mk
include src/generate/local.mk
include src/export/local.mk
include src/export/arrow/local.mk
include src/export/csv/local.mk
include src/export/ctf/local.mk
include src/export/lines/local.mk
include src/export/tables/local.mk
include src/export/timeline/local.mk
include tools/cli/local.mk
include tools/local.mk
include docs/local.mk
include examples/local.mk
include tests/local.mk

AC_PREREQ([2.69])
AC_INIT([tsdl], [1.1.0])
AC_CONFIG_SRCDIR([include/tsdl/tsdl.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([pic-only])
AC_CHECK_TOOL([OBJCOPY], [objcopy], [false])
AC_CHECK_PROGS([BISON], [bison], [false])
AC_CHECK_PROGS([FLEX], [flex], [false])
AC_CHECK_PROGS([PYTHON], [python3], [false])

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68])
PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_criterion" = yes])

TSDL_COMPRESSION([zlib], [HAVE_ZLIB], [zlib.h], [z], [crc32_z], [gzip])
TSDL_COMPRESSION([bzip2], [HAVE_BZIP2], [bzlib.h], [bz2], [BZ2_bzDecompress], [bzip2])
TSDL_COMPRESSION([lzma], [HAVE_LZMA], [lzma.h], [lzma], [lzma_stream_decoder], [xz])
TSDL_SYMBOLS

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile tsdl.pc])
AC_OUTPUT

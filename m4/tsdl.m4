dnl TSDL_COMPRESSION(OPTION, MACRO, HEADER, LIBRARY, FUNCTION, SCHEME)
AC_DEFUN([TSDL_COMPRESSION], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not read packets compressed with $6])])
  found=no
  AS_IF([test "$with_$1" != no], [AC_CHECK_HEADER([$3], [AC_CHECK_LIB([$4], [$5], [found=yes])])])
  AS_IF([test $found = yes],
    [AC_DEFINE([$2], [1], [Define to read packets compressed with $6.])
     LIBS="-l$4 $LIBS"],
    [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs $3 and lib$4])])
])

dnl Names for addresses take elfutils, and the demangler of the C++ runtime. libsupc++ has that
dnl without the rest of libstdc++, which each start of the command would have to load.
AC_DEFUN([TSDL_SYMBOLS], [
  AC_ARG_WITH([libdw], [AS_HELP_STRING([--without-libdw], [do not name the addresses in events])])
  found=no
  AS_IF([test "$with_libdw" != no],
    [AC_CHECK_HEADER([elfutils/libdwelf.h],
      [AC_CHECK_LIB([dw], [dwarf_get_units],
        [AC_SEARCH_LIBS([__cxa_demangle], [supc++ stdc++ c++abi], [found=yes])], [], [-lelf])])])
  AS_IF([test $found = yes], [LIBS="-ldw -lelf $LIBS"],
    [test "$with_libdw" = yes], [AC_MSG_ERROR([--with-libdw needs libdw and a C++ runtime])])
  AM_CONDITIONAL([HAVE_LIBDW], [test $found = yes])
])

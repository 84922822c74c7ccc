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

/* Floating-point numbers as text, whatever the locale. The conventions are those of digits.h. */
#ifndef BASE_REAL_DIGITS_H
#define BASE_REAL_DIGITS_H

#include "base/real.h"

enum {
	REAL_ROOM = 64
};

/*
 * The shortest number that reads back the same, always with a '.' or an 'e'; or NaN, [-]Infinity.
 */
char *put_shortest_double(char *out, double value);
char *put_shortest_float(char *out, float value);
/* Needs WIDE_DIGITS_ROOM. NULL if the exponent is far beyond that of a quadruple float. */
char *put_shortest_real(char *out, const struct real *real);
/* As printf's %g. */
char *put_six_digits(char *out, double value);

#endif

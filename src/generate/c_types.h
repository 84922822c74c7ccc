/* How a caller passes the value of a field, and the structures and constants which that needs. */
#ifndef GENERATE_C_TYPES_H
#define GENERATE_C_TYPES_H

#include "generate/generator.h"

/* The names of a structure's or union's members in C; NULL for one that holds no value. */
struct c_compound {
	const char *name; /* "struct trace_point"; NULL if no member holds a value */
	const char **member_names;
};

/* 8, 16, 32 or 64: the width of the C integer that holds so many bits. */
unsigned c_width(unsigned bits);
/* "float" or "double"; NULL for any other type, also a float that C has no portable type for. */
const char *c_real_name(const tsdl_type *type);
/* A constant of a type that holds the value. */
const char *c_integer(struct generator *generator, uint64_t value, bool is_signed);
/* Whether it is passed as an array. Text is, if its characters have padding between them. */
bool c_is_array(const tsdl_type *type);

/*
 * Declares `name` as a parameter or a member, or returns NULL if the type holds no value. `hint`
 * names the structures and labels that the metadata gives no name.
 */
const char *c_declare(struct generator *generator, const tsdl_member *member, const char *name,
		      const char *hint, bool is_parameter);
/* Of a type that c_declare() has met; NULL otherwise. */
const struct c_compound *c_compound(struct generator *generator, const tsdl_type *type);
/* Of the named enumerations that no parameter has, such as that of the event ids. */
void c_define_declared_labels(struct generator *generator);

#endif

#ifndef CTF2_COMPILE_H
#define CTF2_COMPILE_H

#include "model/model.h"

/* Fills a new model from its text, which is CTF 2 or its 2016 proposal, and lists every mistake. */
void compile_ctf2(tsdl_metadata *metadata);

#endif

/*
 * The functions in device/ and the types in abi/, of which a program gets only those that it uses.
 *
 * Items in those files are set apart by blank lines. An item is named by its first function, macro,
 * struct or typedef, and an enum by each of its constants; inside one #if it may have several
 * bodies. A name may end in $V, for any type and width, or in a type and $N, for any width. The
 * most exact name wins.
 */
#ifndef COCL_TRANSLATE_EMIT_LIBRARY_H
#define COCL_TRANSLATE_EMIT_LIBRARY_H

#include "lib/buffer.h"
#include "translate/translation.h"

/* Add all that must precede the OpenCL in TEXT to OUT. */
void library_add_preamble(struct translation *translation, const char *text, struct buffer *out);

#endif

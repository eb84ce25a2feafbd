/* The parts of demangled C++ names, and ways to compare them. */
#ifndef COCL_SYMBOLS_NAME_TEXT_H
#define COCL_SYMBOLS_NAME_TEXT_H

#include <ctype.h>

#include "lib/text.h"

static inline bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/* If AT, a place in NAME, starts an operator's name such as "operator<<", its length; else 0. */
size_t operator_length(const char *name, const char *at);

/* Add NAME less its template arguments, parameters, ABI tags and std's inline namespaces. */
void name_add_outline(struct buffer *out, const char *name);

/* What follows the last "::". */
const char *name_last_part(const char *outline);

/* Equal but for the spaces around punctuation, on which demanglers and people differ. */
bool names_are_equal(const char *left, const char *right);

/* Equal but for letter case and a slip of the fingers, or two in a long name. */
bool names_are_close(const char *left, const char *right);

#endif

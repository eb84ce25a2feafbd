/* Keeping the kernel cache within its size. */
#ifndef COCL_RUNTIME_COMPILER_CACHE_LIMIT_H
#define COCL_RUNTIME_COMPILER_CACHE_LIMIT_H

#include <stdint.h>

/* An entry's name is this many hexadecimal digits, ".v" and the number of its format. */
enum {
	CACHE_NAME_DIGITS = 32
};

/* Call after adding an entry. Files that are not entries are neither counted nor removed. */
void cache_limit_enforce(const char *folder, uint64_t limit, uint64_t added_bytes);

#endif

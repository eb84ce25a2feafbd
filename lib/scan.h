/*
 * Go through the bytes of a mapped file without keeping them all in memory. Each of these takes
 * only bytes from file_map: pages of anything else would be lost.
 */
#ifndef COCL_LIB_SCAN_H
#define COCL_LIB_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How much to read between two calls of scan_forget. */
#define SCAN_WINDOW ((size_t)8 << 20)

/* Let go of the pages that hold these bytes. They come back if they are read again. */
void scan_forget(const void *start, size_t size);

/* The first place from START up to END that has the SIZE bytes of TEXT, or NULL. SIZE is not 0. */
const uint8_t *scan_find(const uint8_t *start, const uint8_t *end, const char *text, size_t size);

/* Whether the bytes hold TEXT, without its closing zero. */
bool scan_holds(const uint8_t *start, size_t size, const char *text);

#endif

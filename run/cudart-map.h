/* Where a file's static cudart can be redirected in memory. */
#ifndef COCL_RUN_CUDART_MAP_H
#define COCL_RUN_CUDART_MAP_H

#include "rewrite/tables.h"

/* Add a `struct cudart_map`. It has no function if the file has no cudart, or is patched. */
bool cudart_map_make(struct buffer *map, const struct image *image, const struct tables *tables,
		     struct error *error);

#endif

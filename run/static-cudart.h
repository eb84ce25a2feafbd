/* Sending the calls of a static cudart to libcocl, in a file that is mapped but has not yet run. */
#ifndef COCL_RUN_STATIC_CUDART_H
#define COCL_RUN_STATIC_CUDART_H

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>

/* Returns its toolkit's version; or 0 if it has no cudart, or once a failure has been reported. */
uint32_t static_cudart_redirect(const struct link_map *object, Lmid_t namespace);

#endif

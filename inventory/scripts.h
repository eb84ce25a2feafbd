/* Scripts that load CUDA themselves, as with Python's ctypes or cffi. */
#ifndef COCL_INVENTORY_SCRIPTS_H
#define COCL_INVENTORY_SCRIPTS_H

#include "api/table.h"

/* A library that we replace and whose name the script has in quotes; else, as for data, NULL. */
const struct api_library *script_find_library(const char *path);

#endif

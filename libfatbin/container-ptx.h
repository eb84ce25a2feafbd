/* The PTX of a container, be it an entry or carried by a cubin. */
#ifndef COCL_LIBFATBIN_CONTAINER_PTX_H
#define COCL_LIBFATBIN_CONTAINER_PTX_H

#include "libfatbin/carried-ptx.h"
#include "libfatbin/fatbin.h"

#define ADVICE_ON_SASS "Get a build that carries PTX: for PyTorch, one such as conda-forge's"

/* Add the texts of the best cubin that carries some. FATBIN_END if none does. */
enum fatbin_status container_add_carried_ptx(const struct fatbin_container *container,
					     struct buffer *texts);

/* Add the best entry of PTX, or else those. */
enum fatbin_status container_add_ptx(const struct fatbin_container *container,
				     struct buffer *texts);

/* An entry that points to TEXT. */
struct fatbin_entry entry_of_text(const char *text);

#endif

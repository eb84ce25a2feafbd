/* Link modules of PTX into one that ptxas takes as a whole program. */
#ifndef COCL_TRANSLATE_PTX_MERGE_H
#define COCL_TRANSLATE_PTX_MERGE_H

#include "translate/ptx/link.h"

/* As ptx_link. Of two weak definitions, the one in the earlier part stays. */
bool ptx_merge(const struct ptx_text *parts, size_t count, const char *path, struct buffer *out,
	       struct error *error);

#endif

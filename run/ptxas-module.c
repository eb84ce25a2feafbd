/* With ptxas.c, this is what a patched program puts in LD_AUDIT. It changes no other process. */
#include <link.h>

#include "lib/macros.h"

__attribute__((visibility("default"))) unsigned int la_version(unsigned int version)
{
	return MIN(version, LAV_CURRENT);
}

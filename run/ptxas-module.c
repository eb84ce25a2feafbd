/* With ptxas.c, this is what a patched program puts in LD_AUDIT. It changes no other process. */
#include <link.h>

#include "lib/macros.h"
#include "run/static-tls.h"

#define HOOK __attribute__((visibility("default")))

HOOK unsigned int la_version(unsigned int version)
{
	return MIN(version, LAV_CURRENT);
}

HOOK unsigned int la_objopen(struct link_map *map, UNUSED Lmid_t lmid, UNUSED uintptr_t *cookie)
{
	static_tls_make_room(map);
	return 0;
}

HOOK void la_activity(UNUSED uintptr_t *cookie, unsigned int flag)
{
	static_tls_note_activity(flag);
}

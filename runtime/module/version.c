#include "runtime/module/version.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "api/export.h"
#include "api/table.h"
#include "lib/macros.h"
#include "runtime/module/image.h"

/* A file whose static cudart cocl-run has redirected. The latest comes first, and none goes. */
struct declaration {
	const void *file;
	uint32_t version;
	struct declaration *next;
};

static _Atomic(struct declaration *) declarations;

/* Of the shared cudart that was loaded last. */
static _Atomic uint32_t shared_version;

/* Of the last of NVIDIA's other libraries whose name or company told it. */
static _Atomic uint32_t suggested_version;

static const void *file_holding(const void *address)
{
	Dl_info place;

	return dladdr(address, &place) ? place.dli_fbase : NULL;
}

EXPORT(void, coclUseToolkit, (uint32_t version))
{
	shared_version = version;
}

__attribute__((visibility("default"))) void coclSuggestToolkit(uint32_t version)
{
	if (version)
		suggested_version = version;
}

EXPORT(void, coclUseToolkitAt, (const void *address, uint32_t version))
{
	struct declaration *added = malloc(sizeof *added);

	if (!added)
		return;
	*added = (struct declaration){ file_holding(address), version, declarations };
	while (!atomic_compare_exchange_weak(&declarations, &added->next, added))
		;
}

uint32_t toolkit_version(const void *caller)
{
	const struct declaration *declared = declarations;
	const void *file = declared ? file_holding(caller) : NULL;

	for (; declared; declared = declared->next)
		if (declared->file == file)
			return declared->version;
	return image_toolkit_version(caller) ?: shared_version;
}

uint32_t library_toolkit_version(const void *caller)
{
	return toolkit_version(caller) ?: suggested_version ?: API_NEWEST_TOOLKIT;
}

int runtime_version(const void *caller)
{
	return (int)(toolkit_version(caller) ?: API_NEWEST_TOOLKIT);
}

int driver_version(const void *caller)
{
	int version = runtime_version(caller);

	return MAX(version, API_NEWEST_TOOLKIT);
}

#include "runtime/module/version.h"

#include "lib/macros.h"
#include "runtime/module/image.h"

enum {
	NEWEST_TOOLKIT = 13000
};

int runtime_version(const void *caller)
{
	uint32_t version = image_toolkit_version(caller);

	return version ? (int)version : NEWEST_TOOLKIT;
}

int driver_version(const void *caller)
{
	int version = runtime_version(caller);

	return MAX(version, NEWEST_TOOLKIT);
}

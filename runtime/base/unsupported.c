#include "runtime/base/unsupported.h"

#include <stdlib.h>

#include "lib/map.h"
#include "runtime/base/lock.h"
#include "runtime/base/log.h"

cudaError_t api_unsupported(const char *what)
{
	static struct lock lock = LOCK_INITIALIZER(LOCK_UNSUPPORTED);
	static struct map reported;

	lock_take(&lock);
	if (!map_get_name(&reported, what)) {
		char *copy = strdup(what);
		void **slot = copy ? map_name_slot(NULL, &reported, copy) : NULL;

		log_problem("%s is not supported", what);
		if (slot)
			*slot = copy;
		else
			free(copy);
	}
	lock_release(&lock);
	return cudaErrorNotSupported;
}

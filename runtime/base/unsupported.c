#include "runtime/base/unsupported.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/map.h"
#include "runtime/base/log.h"

cudaError_t api_unsupported(const char *what)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct map reported;

	pthread_mutex_lock(&lock);
	if (!map_get_name(&reported, what)) {
		char *copy = strdup(what);
		void **slot = copy ? map_name_slot(NULL, &reported, copy) : NULL;

		log_problem("%s is not supported", what);
		if (slot)
			*slot = copy;
		else
			free(copy);
	}
	pthread_mutex_unlock(&lock);
	return cudaErrorNotSupported;
}

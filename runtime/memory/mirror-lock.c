#include "runtime/memory/mirror-lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void mirror_lock(void)
{
	pthread_mutex_lock(&lock);
}

void mirror_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

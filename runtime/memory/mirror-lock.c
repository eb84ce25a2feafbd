#include "runtime/memory/mirror-lock.h"

#include "runtime/base/lock.h"

static struct lock lock = LOCK_INITIALIZER(LOCK_MIRRORS);

void mirror_lock(void)
{
	lock_take(&lock);
}

void mirror_unlock(void)
{
	lock_release(&lock);
}

#include "runtime/cpu/isolated.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/resource.h>

#include "runtime/base/lock.h"

/* The reach of a signed 32-bit index into an array of doubles. It takes only addresses. */
#define WIDE_MARGIN ((size_t)16 << 30)
#define NARROW_MARGIN ((size_t)1 << 20)

struct mapping {
	char *start;
	size_t margin; /* on each side */
	size_t size;   /* with both */
	LIST_ENTRY(mapping) in_all;
};

static struct lock lock = LOCK_INITIALIZER(LOCK_CPU_MEMORY);
static LIST_HEAD(, mapping) mappings;

static bool has_spare_addresses(void)
{
	struct rlimit addresses;

	return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur == RLIM_INFINITY;
}

static bool map(struct mapping *mapping, size_t size, size_t margin)
{
	mapping->margin = margin;
	mapping->size = size + 2 * margin;
	mapping->start = mmap(NULL, mapping->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping->start == MAP_FAILED)
		return false;
	if (mprotect(mapping->start + margin, size, PROT_READ | PROT_WRITE) == 0)
		return true;
	munmap(mapping->start, mapping->size);
	return false;
}

void *isolated_allocate(size_t size)
{
	struct mapping *mapping = malloc(sizeof *mapping);

	if (!mapping)
		return NULL;
	if (!(has_spare_addresses() && map(mapping, size, WIDE_MARGIN)) &&
	    !map(mapping, size, NARROW_MARGIN)) {
		free(mapping);
		return NULL;
	}
	lock_take(&lock);
	LIST_INSERT_HEAD(&mappings, mapping, in_all);
	lock_release(&lock);
	return mapping->start + mapping->margin;
}

void isolated_free(void *bytes)
{
	lock_take(&lock);

	struct mapping *mapping = LIST_FIRST(&mappings);

	while (mapping && mapping->start + mapping->margin != bytes)
		mapping = LIST_NEXT(mapping, in_all);
	if (mapping)
		LIST_REMOVE(mapping, in_all);
	lock_release(&lock);
	if (mapping)
		munmap(mapping->start, mapping->size);
	free(mapping);
}

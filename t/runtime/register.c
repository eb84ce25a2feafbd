#include "t/runtime/register.h"

#include <err.h>

#include "libfatbin/fatbin.h"

void *pack_ptx(const char *text, size_t size, uint32_t architecture)
{
	const struct fatbin_ptx ptx = { .text = text, .size = size, .architecture = architecture };
	size_t container_size;
	void *container;

	if (fatbin_pack(&ptx, 1, &container, &container_size) != FATBIN_OK)
		errx(2, "cannot pack the PTX");
	return container;
}

void **register_container(const void *container)
{
	const struct {
		uint32_t magic;
		uint32_t version;
		const void *container;
		const void *unused;
	} wrapper = { FATBIN_WRAPPER_MAGIC, FATBIN_WRAPPER_PLAIN, container, NULL };

	return __cudaRegisterFatBinary(&wrapper);
}

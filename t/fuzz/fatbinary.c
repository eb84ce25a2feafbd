/* Containers, their entries and their compression, in an ELF file or bare. */
#include <stdlib.h>
#include <string.h>

#include "libfatbin/find.h"
#include "libfatbin/ptx-header.h"
#include "t/fuzz/target.h"

static void check_packing(const struct fatbin_ptx *ptx)
{
	struct fatbin_container container;
	struct fatbin_entry entry;
	uint64_t offset = 0;
	void *packed;
	size_t size;

	require(fatbin_pack(ptx, 1, &packed, &size) == FATBIN_OK &&
			fatbin_next_container(packed, size, &offset, &container) == FATBIN_OK &&
			fatbin_best_ptx(&container, &entry) == FATBIN_OK &&
			entry.size >= ptx->size && memcmp(entry.stored, ptx->text, ptx->size) == 0,
		"what is packed reads back");
	free(packed);
}

static void read_entry(const struct fatbin_entry *entry)
{
	struct fatbin_ptx ptx;
	struct error error;
	char *data;
	size_t size;

	fatbin_entry_identity(entry);
	if (fatbin_entry_read(entry, &data, &size) != FATBIN_OK)
		return;
	require(size <= entry->size && data[size] == '\0', "a zero byte follows an entry");
	if (ptx_header_read(&ptx, INPUT_PATH, data, size, &error))
		check_packing(&ptx);
	free(data);
}

static void read_container(const struct fatbin_container *container)
{
	struct fatbin_entry entry;
	enum fatbin_status status;
	uint64_t offset = 0;

	touch_bytes(container->data, container->size);
	while ((status = fatbin_next_entry(container, &offset, &entry)) == FATBIN_OK)
		read_entry(&entry);
	require(status == FATBIN_END, "the entries of a found container have sound headers");
	fatbin_best_ptx(container, &entry);
}

void fuzz_fatbinary(const uint8_t *data, size_t size)
{
	struct device_code code;
	struct error error;

	if (!device_code_find(&code, INPUT_PATH, data, size, &error))
		return;
	for (size_t i = 0; i < code.containers.count; i++)
		read_container(&code.containers.items[i].container);
	if (code.cubin.stored)
		read_entry(&code.cubin);
	touch_bytes(code.bundle, code.bundle_size);
	device_code_release(&code);
}

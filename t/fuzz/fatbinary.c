/* Containers, their entries and their compression, in an ELF file or bare. */
#include <stdlib.h>
#include <string.h>

#include "libfatbin/container-ptx.h"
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

static void check_carrying(const void *cubin, size_t size)
{
	static const char ptx[] = ".version 7.0";
	struct buffer texts = { 0 };
	struct buffer carrier = { 0 };
	struct reader found;

	if (cubin_carried_ptx(cubin, size, &found))
		touch_bytes(found.data, found.size);
	texts_add(&texts, ptx, sizeof ptx);
	if (cubin_carry_ptx(cubin, size, &texts, &carrier))
		require(cubin_carried_ptx(carrier.data, carrier.size, &found) &&
				strcmp(texts_next(&found), ptx) == 0,
			"the PTX that a cubin is given reads back");
	buffer_release(&texts);
	buffer_release(&carrier);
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
	check_carrying(data, size);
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

	check_carrying(data, size);
	if (!device_code_find(&code, INPUT_PATH, data, size, &error))
		return;
	for (size_t i = 0; i < code.containers.count; i++)
		read_container(&code.containers.items[i].container);
	if (code.cubin.stored)
		read_entry(&code.cubin);
	touch_bytes(code.bundle, code.bundle_size);
	device_code_release(&code);
}

/* Reading the dynamic section of a file that the loader has mapped. */
#ifndef COCL_RUN_MAPPED_H
#define COCL_RUN_MAPPED_H

#include <link.h>
#include <stdint.h>

/* 0 if it has no such entry. */
static inline uint64_t mapped_tag(const struct link_map *object, int64_t tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* The loader has added the base only if it can write to the dynamic section. */
static inline const void *mapped_table(const struct link_map *object, int64_t tag)
{
	uintptr_t address = mapped_tag(object, tag);

	return (const void *)(address < object->l_addr ? object->l_addr + address : address);
}

#endif

/* The parts of an ELF file, other than symbols, that linkers and loaders read. */
#ifndef COCL_SYMBOLS_ELF_PARTS_H
#define COCL_SYMBOLS_ELF_PARTS_H

#include "lib/reader.h"
#include "lib/text.h"
#include "symbols/object.h"

struct version_need {
	const char *library;
	const char *version;
};

/* What the loader reads in an executable or a shared library. */
struct dynamic_facts {
	const char *interpreter; /* or NULL, as the next two */
	const char *rpath;
	const char *runpath;
	bool skips_default_folders;
	struct words versions; /* those that it defines */
	LIST(struct version_need) version_needs;
};

/* What is damaged is left out. The text lies in the member's data, and the lists in the zone. */
struct dynamic_facts member_dynamic_facts(const struct member *member);

/*
 * The first section whose name fits one of PATTERNS, as for text_fits. It has failed if none. With
 * no section headers, ".rodata" still gives bytes that hold it.
 */
struct reader member_section(const struct member *member, const char *patterns);

#endif

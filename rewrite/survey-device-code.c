/* Find a file's fatbinary containers, and sort them into PTX to translate and code to refuse. */
#include <stdlib.h>
#include <string.h>

#include "lib/scan.h"
#include "libfatbin/cubin.h"
#include "libfatbin/find.h"
#include "rewrite/survey.h"

struct linked_container {
	struct fatbin_container container;
	const uint8_t *link;
};

struct search {
	struct survey *survey;
	struct image *image;
	const struct link_members *links;
	LIST(struct linked_container) linked; /* those put off until all are found */
	LIST(uint64_t) identities;	      /* one for each module */
};

static void add_module(struct search *search, const struct fatbin_entry *parts, size_t count)
{
	struct fatbin_entry *copy = arena_allocate(&search->image->arena, count, sizeof *parts);
	struct module_source source = { parts, count };
	uint64_t identity = module_source_identity(&source);

	FOR_EACH (seen, &search->identities)
		if (seen == identity)
			return;
	if (!copy) {
		search->survey->modules.failed = true;
		return;
	}
	source.parts = memcpy(copy, parts, count * sizeof *parts);
	LIST_ADD(NULL, &search->identities, identity);
	LIST_ADD(NULL, &search->survey->modules, source);
}

static void refuse_if_kernel(const struct device_symbol *symbol, void *context)
{
	struct search *search = context;
	struct error reason;

	if (symbol->kind != DEVICE_KERNEL)
		return;
	error_set(&reason, NULL, 0, "kernel %s: it is there only as SASS, with no PTX to translate",
		  symbol->name);
	survey_refuse(search->survey, search->image, symbol->name, reason.text, true);
}

/* Refuse each kernel in a cubin. Returns false if the entry cannot be read as one. */
static bool refuse_cubin(struct search *search, const struct fatbin_entry *entry)
{
	char *data;
	size_t size;

	if (entry->kind != FATBIN_CUBIN || fatbin_entry_read(entry, &data, &size) != FATBIN_OK)
		return false;

	bool readable = cubin_visit_symbols(data, size, refuse_if_kernel, search);

	free(data);
	return readable;
}

/* nvcc adds a cubin with no kernel to every program, so a lack of PTX alone means nothing. */
static void refuse_container(struct search *search, const struct fatbin_container *container)
{
	struct fatbin_entry entry;
	uint64_t offset = 0;

	while (fatbin_next_entry(container, &offset, &entry) == FATBIN_OK)
		if (refuse_cubin(search, &entry))
			return;
	if (offset)
		survey_refuse(search->survey, search->image, NULL,
			      "a module holds only SASS or LTO IR, with no PTX to translate", true);
}

static const uint8_t *find_link(const struct search *search, const uint8_t *container)
{
	FOR_EACH (member, search->links)
		if (member.container == container)
			return member.link;
	return NULL;
}

static void add_container(struct search *search, const struct found_container *found)
{
	struct linked_container linked = { found->container,
					   find_link(search, found->container.data) };
	bool is_relocatable = found->section && strcmp(found->section, "__nv_relfatbin") == 0;
	struct survey *survey = search->survey;
	struct fatbin_entry entry;
	bool has_ptx = fatbin_best_ptx(&found->container, &entry) == FATBIN_OK;

	if (has_ptx)
		survey->ptx_version = MAX(survey->ptx_version,
					  10U * entry.major_version + MIN(entry.minor_version, 9));
	if (linked.link)
		LIST_ADD(NULL, &search->linked, linked);
	else if (!has_ptx)
		refuse_container(search, &found->container);
	else if (is_relocatable && search->image->header.e_type == ET_REL)
		survey->awaits_device_link = true;
	else
		add_module(search, &entry, 1);
}

/* As in libcocl: the link's own PTX, which only link-time optimisation leaves; else its members'.
 */
static void add_link(struct search *search, const struct fatbin_container *link)
{
	LIST(struct fatbin_entry) parts = { 0 };
	struct fatbin_entry entry;

	if (fatbin_best_ptx(link, &entry) == FATBIN_OK) {
		add_module(search, &entry, 1);
		return;
	}
	FOR_EACH (member, &search->linked) {
		if (member.link != link->data || member.container.data == link->data)
			continue;
		if (fatbin_best_ptx(&member.container, &entry) == FATBIN_OK)
			LIST_ADD(NULL, &parts, entry);
		else
			refuse_container(search, &member.container);
	}
	if (parts.count)
		add_module(search, parts.items, parts.count);
	search->survey->modules.failed |= parts.failed;
	LIST_RELEASE(&parts);
}

bool survey_device_code(struct survey *survey, struct image *image,
			const struct link_members *links, struct error *error)
{
	struct search search = { .survey = survey, .image = image, .links = links };
	struct device_code code;

	if (!device_code_find_mapped(&code, image->path, image->file.data, image->content_size,
				     error))
		return code.damage != FATBIN_OK &&
		       error_set(error, image->path, 0, "%s", fatbin_status_text(code.damage));
	FOR_EACH (found, &code.containers) {
		add_container(&search, &found);
		scan_forget(found.container.data, found.container.size);
	}
	FOR_EACH (member, &search.linked)
		if (member.container.data == member.link)
			add_link(&search, &member.container);
	survey->modules.failed |= search.identities.failed || search.linked.failed;
	LIST_RELEASE(&search.identities);
	LIST_RELEASE(&search.linked);
	device_code_release(&code);
	return true;
}

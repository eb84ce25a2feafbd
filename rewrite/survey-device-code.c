/* Find a file's fatbinary containers, and sort them into PTX to translate and code to refuse. */
#include <stdlib.h>
#include <string.h>

#include "libfatbin/cubin.h"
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
	bool awaits_link; /* the present section is an object's relocatable code */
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
	survey_refuse(search->survey, search->image, symbol->name, reason.text);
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
			      "a module holds only SASS or LTO IR, with no PTX to translate");
}

static const uint8_t *find_link(const struct search *search, const uint8_t *container)
{
	FOR_EACH (member, search->links)
		if (member.container == container)
			return member.link;
	return NULL;
}

static enum fatbin_status add_container(struct search *search,
					const struct fatbin_container *container)
{
	struct linked_container linked = { *container, find_link(search, container->data) };
	struct survey *survey = search->survey;
	struct fatbin_entry entry;
	enum fatbin_status status = fatbin_best_ptx(container, &entry);

	if (status != FATBIN_OK && status != FATBIN_END)
		return status;
	if (status == FATBIN_OK)
		survey->ptx_major_version = MAX(survey->ptx_major_version, entry.major_version);
	if (linked.link)
		LIST_ADD(NULL, &search->linked, linked);
	else if (status == FATBIN_END)
		refuse_container(search, container);
	else if (search->awaits_link)
		survey->awaits_device_link = true;
	else
		add_module(search, &entry, 1);
	return FATBIN_OK;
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

static bool search_section(struct search *search, const Elf64_Shdr *section, struct error *error)
{
	const uint8_t *data = search->image->file.data + section->sh_offset;
	struct fatbin_container container;
	enum fatbin_status status;
	uint64_t offset = 0;

	do {
		status = fatbin_next_container(data, section->sh_size, &offset, &container);
		if (status == FATBIN_OK)
			status = add_container(search, &container);
	} while (status == FATBIN_OK);
	return status == FATBIN_END ||
	       error_set(error, search->image->path, 0, "%s", fatbin_status_text(status));
}

/* With no section headers, a container is whatever starts with the magic and reads as one. */
static void search_whole_file(struct search *search)
{
	const uint32_t magic = FATBIN_CONTAINER_MAGIC;
	const uint8_t *next = search->image->file.data;
	const uint8_t *end = next + search->image->content_size;

	while ((next = memmem(next, end - next, &magic, sizeof magic))) {
		struct fatbin_container container;
		uint64_t offset = 0;
		bool found =
			fatbin_next_container(next, end - next, &offset, &container) == FATBIN_OK &&
			add_container(search, &container) == FATBIN_OK;

		next += found ? container.size : sizeof magic;
	}
}

static bool section_is(const struct image *image, size_t index, const char *name)
{
	const Elf64_Shdr *section = &image->sections[index];

	return section->sh_type != SHT_NOBITS &&
	       strcmp(image_section_name(image, section), name) == 0;
}

bool survey_device_code(struct survey *survey, struct image *image,
			const struct link_members *links, struct error *error)
{
	struct search search = { .survey = survey, .image = image, .links = links };
	bool done = true;

	for (size_t index = 0; done && index < image->section_count; index++) {
		bool is_relocatable = section_is(image, index, "__nv_relfatbin");

		search.awaits_link = is_relocatable && image->header.e_type == ET_REL;
		if (is_relocatable || section_is(image, index, ".nv_fatbin"))
			done = search_section(&search, &image->sections[index], error);
	}
	if (!image->section_count)
		search_whole_file(&search);
	FOR_EACH (member, &search.linked)
		if (member.container.data == member.link)
			add_link(&search, &member.container);
	survey->modules.failed |= search.identities.failed || search.linked.failed;
	LIST_RELEASE(&search.identities);
	LIST_RELEASE(&search.linked);
	return done;
}

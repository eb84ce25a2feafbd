/*
 * A device link's list of members is only filled when the program starts. For each member, the
 * link adds a function that takes the member's wrapper; that function, or one that it calls,
 * registers the link's own wrapper. A file may hold several links, one from each static library.
 */
#include "rewrite/links.h"

#include "libfatbin/fatbin.h"
#include "rewrite/code-map.h"

struct addresses {
	LIST_OF(uint64_t);
};

/* The version of the wrapper at ADDRESS, or 0 if there is none. */
static uint32_t wrapper_version(const struct image *image, uint64_t address)
{
	struct reader bytes = image_read_at(image, address);

	return reader_u32(&bytes) == FATBIN_WRAPPER_MAGIC ? reader_u32(&bytes) : 0;
}

static bool is_wrapper(const struct code_map *map, uint64_t address, const void *unused)
{
	(void)unused;
	return wrapper_version(map->image, address);
}

static void find_link_wrappers(struct addresses *wrappers, const struct image *image)
{
	for (size_t index = 0; index < image->segment_count; index++) {
		const Elf64_Phdr *segment = &image->segments[index];

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
			continue;
		for (uint64_t address = align_up(segment->p_vaddr, sizeof address);
		     range_holds(segment->p_vaddr, segment->p_filesz, address);
		     address += sizeof address)
			if (wrapper_version(image, address) == FATBIN_WRAPPER_LINKED)
				LIST_ADD(NULL, wrappers, address);
	}
}

/* The wrapper of that version which the routine takes, or 0. */
static uint64_t find_taken_wrapper(struct code_map *map, const struct routine *routine,
				   uint32_t version)
{
	struct reference reference = { .routine = routine };

	if (!routine || !code_map_may_refer(map, routine, is_wrapper, NULL))
		return 0;
	while (code_map_next_reference(map, &reference))
		if (reference.kind == REFERENCE_ADDRESS &&
		    wrapper_version(map->image, reference.target) == version)
			return reference.target;
	return 0;
}

static uint64_t find_registered_link(struct code_map *map, const struct routine *routine)
{
	struct reference reference = { .routine = routine };
	uint64_t link = find_taken_wrapper(map, routine, FATBIN_WRAPPER_LINKED);

	while (!link && code_map_next_reference(map, &reference))
		if (reference.kind == REFERENCE_BRANCH)
			link = find_taken_wrapper(map, code_map_routine(map, reference.target),
						  FATBIN_WRAPPER_LINKED);
	return link;
}

static void add_member(struct link_members *members, const struct code_map *map, uint64_t wrapper,
		       uint64_t link_wrapper)
{
	struct reader container =
		image_read_at(map->image, code_map_pointer(map, wrapper + WRAPPER_CONTAINER));
	struct reader link =
		image_read_at(map->image, code_map_pointer(map, link_wrapper + WRAPPER_CONTAINER));
	struct link_member member = { container.data, link.data };

	if (!container.failed && !link.failed)
		LIST_ADD(NULL, members, member);
}

static void add_members(struct link_members *members, struct code_map *map,
			const struct addresses *links)
{
	FOR_EACH (link, links)
		add_member(members, map, link, link);
	FOR_EACH (routine, &map->routines) {
		uint64_t wrapper = find_taken_wrapper(map, &routine, FATBIN_WRAPPER_PLAIN);
		uint64_t link = wrapper ? find_registered_link(map, &routine) : 0;

		if (link)
			add_member(members, map, wrapper, link);
	}
}

bool links_find(struct link_members *members, const struct image *image,
		const struct tables *tables, struct error *error)
{
	struct addresses links = { 0 };
	struct code_map map = { 0 };

	find_link_wrappers(&links, image);

	bool done = !links.count || code_map_open(&map, image, tables, error);

	if (done)
		add_members(members, &map, &links);
	if (links.failed || members->failed)
		done = image_out_of_memory(image, error);
	code_map_close(&map);
	LIST_RELEASE(&links);
	return done;
}

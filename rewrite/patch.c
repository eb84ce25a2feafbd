/*
 * Up to three segments follow the input's:
 *
 *   read, write     .cocl.got, if any slot is needed; .dynamic, if it moves
 *   read, execute   .cocl.text, if any function needs a stub
 *   read            .cocl.bundle, the loader's tables, what the program headers displace,
 *                   .cocl.undo
 */
#include "rewrite/patch.h"

#include "rewrite/dependencies.h"
#include "rewrite/dynamic-room.h"

/* Give each table its tags now, so that the dynamic section has its final size. */
static void reserve_tags(struct tables *tables)
{
	for (int kind = 0; kind < TABLE_COUNT; kind++) {
		const struct table_format *format = &table_formats[kind];
		uint64_t size = tables->table[kind].bytes.size;

		if (!size)
			continue;
		tables_set_tag(tables, format->address_tag, 0);
		if (format->size_tag != DT_NULL)
			tables_set_tag(tables, format->size_tag, size);
		if (kind == TABLE_RELOCATIONS)
			tables_set_tag(tables, DT_RELAENT, format->entry_size);
	}
}

/* The most bytes that the writable segment can come to, with what reserve_tags adds. */
static uint64_t writable_limit(const struct tables *tables, const struct survey *survey)
{
	return redirect_slots_limit(survey) + tables_dynamic_size(tables) +
	       (2 * TABLE_COUNT + 3) * sizeof(Elf64_Dyn);
}

static void place_new(struct layout *layout, const char *name, const struct buffer *bytes)
{
	struct piece piece = {
		.name = name, .type = SHT_PROGBITS, .data = bytes->data, .size = bytes->size
	};

	if (bytes->size)
		layout_place(layout, &piece, NULL);
}

static void overwrite_dynamic(struct layout *layout, const struct tables *tables)
{
	const struct image *image = layout->image;
	struct reader old = image_read_at(image, image_find_segment(image, PT_DYNAMIC)->p_vaddr);

	plan_add(layout->plan, old.data - image->file.data, tables->dynamic.items,
		 tables_dynamic_size(tables));
}

static void move_dynamic(struct layout *layout, const struct tables *tables)
{
	const Elf64_Phdr *old = image_find_segment(layout->image, PT_DYNAMIC);
	const uint8_t *got_entry = dynamic_find_got_entry(tables, layout->image);
	struct piece piece = {
		.name = ".dynamic",
		.type = SHT_DYNAMIC,
		.entry_size = sizeof(Elf64_Dyn),
		.data = tables->dynamic.items,
		.size = tables_dynamic_size(tables),
		.old_address = old->p_vaddr,
		.old_size = old->p_filesz,
	};
	uint64_t address = layout_place(layout, &piece, NULL);

	layout_move_dynamic(layout, address, piece.size);
	if (got_entry)
		plan_add_copy(layout->plan, got_entry - layout->image->file.data, &address,
			      sizeof address);
}

/* The plan points at the dynamic section, so the addresses that are set here reach the file. */
static void place_tables(struct layout *layout, struct tables *tables)
{
	uint32_t sections[TABLE_COUNT + 1] = { 0 };

	for (int kind = 0; kind < TABLE_COUNT; kind++) {
		const struct table_format *format = &table_formats[kind];
		const struct table *table = &tables->table[kind];
		struct piece piece = {
			.name = format->section_name,
			.type = format->section_type,
			.entry_size = format->entry_size,
			.data = table->bytes.data,
			.size = table->bytes.size,
			.old_address = table->original_address,
			.old_size = table->original_size,
			.link = sections[format->link],
			.info = table->new_info,
		};

		if (table->bytes.size)
			tables_set_tag(tables, format->address_tag,
				       layout_place(layout, &piece, &sections[kind]));
	}
}

static void place_segments(struct patch *patch, struct tables *tables, bool dynamic_stays)
{
	const struct redirection *redirection = &patch->redirection;
	struct layout *layout = &patch->layout;

	if (redirection->slots.size || !dynamic_stays)
		layout_add_segment(layout, redirection->slots_address, PF_R | PF_W);
	place_new(layout, ".cocl.got", &redirection->slots);
	if (dynamic_stays)
		overwrite_dynamic(layout, tables);
	else
		move_dynamic(layout, tables);
	if (redirection->stubs.size) {
		layout_add_segment(layout, redirection->stubs_address, PF_R | PF_X);
		place_new(layout, ".cocl.text", &redirection->stubs);
	}
	layout_add_segment(layout, align_up(layout_end(layout), PAGE_ALIGNMENT), PF_R);
	place_new(layout, ".cocl.bundle", &patch->bundle);
	place_tables(layout, tables);
}

bool patch_plan(struct patch *patch, const struct image *image, struct tables *tables,
		const struct survey *survey, const struct rewrite_options *options,
		struct error *error)
{
	patch->plan = (struct plan){ .base = image->file.data, .base_size = image->file.size };
	if (!layout_begin(&patch->layout, image, &patch->plan, error))
		return false;

	uint64_t start = patch->layout.start_address;
	bool dynamic_stays;

	patch->redirection = (struct redirection){
		.image = image,
		.tables = tables,
		.plan = &patch->plan,
		.slots_address = start,
	};
	dependencies_replace(tables, image, survey, options, patch->redirection.versions);
	patch->redirection.stubs_address =
		start + align_up(writable_limit(tables, survey), PAGE_ALIGNMENT);
	if (!redirect_functions(&patch->redirection, survey, error))
		return false;
	reserve_tags(tables);
	if (!dynamic_close(tables, image, &dynamic_stays, error))
		return false;
	place_segments(patch, tables, dynamic_stays);
	return layout_finish(&patch->layout, error);
}

void patch_release(struct patch *patch)
{
	plan_release(&patch->plan);
	buffer_release(&patch->bundle);
	layout_release(&patch->layout);
	buffer_release(&patch->redirection.slots);
	buffer_release(&patch->redirection.stubs);
}

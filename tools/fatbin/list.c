/* cocl-fatbin --list and --symbols */
#include <inttypes.h>

#include "symbols/demangle.h"
#include "tools/fatbin/commands.h"

static const char *const kind_names[] = {
	[DEVICE_KERNEL] = "kernel",
	[DEVICE_FUNCTION] = "function",
	[DEVICE_VARIABLE] = "variable",
};

/* A kernel has an item for each of its variants. One that has any code counts as translated. */
static uint32_t count_embedded_kernels(const struct bundle *bundle)
{
	struct bundle_key first = { 0 };
	uint32_t count = 0;

	for (uint32_t i = 0; i < bundle->item_count; i++) {
		struct bundle_key key = bundle_key_at(bundle, i);

		if (key.kind != BUNDLE_KERNEL)
			continue;
		if (!count || key.module != first.module)
			first = key;
		count += key.variant == first.variant;
	}
	return count;
}

static void print_entry(const struct fatbin_entry *entry, bool chosen)
{
	struct entry_names names = entry_names_of(entry);

	printf("  %-7s %-7s %10" PRIu64 " bytes", names.kind, names.target, entry->size);
	if (entry->kind == FATBIN_PTX)
		printf(", ISA %u.%u", entry->major_version, entry->minor_version);
	if (entry->compression != FATBIN_PLAIN)
		printf(", stored in %" PRIu64 " (%s)", entry->stored_size, names.compression);
	printf("%s%s\n", entry->flags & FATBIN_FLAG_DEBUG ? ", debug" : "",
	       chosen ? ", chosen" : "");
}

/* A list of entries, with or without their symbols. */
struct listing {
	const struct fatbin_input *input;
	const struct entry_symbols *symbols; /* or NULL */
	const struct entry_filter *filter;
};

static void print_container(const struct input_container *container, size_t index)
{
	printf("container %zu at offset %#" PRIx64 "%s%s", index, container->offset,
	       container->section ? " in " : "", container->section ? container->section : "");
	cli_print_between(" of ", container->member->name, "");
	putchar('\n');
}

static void print_symbols(const struct entry_symbols *entry, const struct entry_filter *filter)
{
	struct arena arena = { 0 };

	for (size_t i = 0; i < entry->count; i++) {
		const struct device_symbol *symbol = &entry->items[i];

		if (!filter_accepts_symbol(filter, symbol))
			continue;
		/* A precision of 0 prints nothing for a size of 0. */
		printf("    %-13s %10.0" PRIu64 " ", kind_names[symbol->kind], symbol->size);
		cli_print_text(stdout, demangle(&arena, symbol->name, DEMANGLE_FULL));
		putchar('\n');
	}
	arena_release(&arena);
}

static enum exit_status print_as_text(const struct listing *listing)
{
	const struct fatbin_input *input = listing->input;
	const struct input_entry *last = NULL;

	for (size_t i = 0; i < input->entries.count; i++) {
		const struct input_entry *entry = &input->entries.items[i];

		if (!entry->selected)
			continue;
		if (!last || last->container != entry->container)
			print_container(&input->containers.items[entry->container],
					entry->container);
		last = entry;
		print_entry(&entry->entry, entry->chosen);
		if (listing->symbols)
			print_symbols(&listing->symbols[i], listing->filter);
	}
	if (!last)
		puts(input->entries.count ? "no entry matches" : "no device code");
	if (input->bundle.data)
		printf("patched by cocl; kernels embedded as OpenCL C: %" PRIu32 "\n",
		       count_embedded_kernels(&input->bundle));
	return STATUS_DONE;
}

static json_t *symbols_json(const struct entry_symbols *entry, const struct entry_filter *filter)
{
	struct arena arena = { 0 };
	json_t *symbols = entry->known ? json_array() : json_null();

	for (size_t i = 0; i < entry->count; i++) {
		const struct device_symbol *symbol = &entry->items[i];

		if (!filter_accepts_symbol(filter, symbol))
			continue;

		const char *demangled = demangle(&arena, symbol->name, DEMANGLE_FULL);

		/* clang-format off */
		cli_json_append(&symbols, json_pack("{ss so so sI}",
						    "kind", kind_names[symbol->kind],
						    "name", cli_json_text(symbol->name),
						    "demangled", cli_json_text(demangled),
						    "size", (json_int_t)MIN(symbol->size, INT64_MAX)));
		/* clang-format on */
	}
	arena_release(&arena);
	return symbols;
}

static json_t *entry_json(const struct listing *listing, size_t index)
{
	const struct input_entry *listed = &listing->input->entries.items[index];
	const struct fatbin_entry *entry = &listed->entry;
	struct entry_names names = entry_names_of(entry);
	json_t *version = entry->kind == FATBIN_PTX ? json_sprintf("%u.%u", entry->major_version,
								   entry->minor_version)
						    : json_null();
	json_t *symbols = listing->symbols ? symbols_json(&listing->symbols[index], listing->filter)
					   : json_null();

	/* clang-format off */
	return json_pack("{sI ss ss sI so ss sI sI sb sb so}",
			 "index", (json_int_t)listed->index,
			 "kind", names.kind,
			 "target", names.target,
			 "architecture", (json_int_t)entry->architecture,
			 "ptx_version", version,
			 "compression", names.compression,
			 "size", (json_int_t)MIN(entry->size, INT64_MAX),
			 "stored_size", (json_int_t)entry->stored_size,
			 "debug", (entry->flags & FATBIN_FLAG_DEBUG) != 0,
			 "chosen", listed->chosen,
			 "symbols", symbols);
	/* clang-format on */
}

static json_t *container_json(const struct input_container *container, size_t index,
			      json_t *entries)
{
	/* clang-format off */
	return json_pack("{sI so? ss? sI sI so}",
			 "index", (json_int_t)index,
			 "member", cli_json_text(container->member->name),
			 "section", container->section,
			 "offset", (json_int_t)container->offset,
			 "size", (json_int_t)container->size,
			 "entries", entries);
	/* clang-format on */
}

static json_t *containers_json(const struct listing *listing)
{
	const struct fatbin_input *input = listing->input;
	json_t *containers = json_array();
	size_t next = 0;

	for (size_t i = 0; i < input->containers.count; i++) {
		json_t *entries = json_array();

		for (; next < input->entries.count && input->entries.items[next].container == i;
		     next++)
			if (input->entries.items[next].selected)
				cli_json_append(&entries, entry_json(listing, next));
		if (entries && !json_array_size(entries))
			json_decref(entries);
		else
			cli_json_append(&containers,
					container_json(&input->containers.items[i], i, entries));
	}
	return containers;
}

static json_t *bundle_json(const struct bundle *bundle)
{
	if (!bundle->data)
		return json_null();
	return json_pack("{sI sI}", "kernels", (json_int_t)count_embedded_kernels(bundle), "size",
			 (json_int_t)bundle->size);
}

static enum exit_status print_listing(const struct listing *listing, bool json)
{
	if (!json)
		return print_as_text(listing);
	return cli_print_json(json_pack("{so so so}", "file", cli_json_text(listing->input->path),
					"containers", containers_json(listing), "embedded",
					bundle_json(&listing->input->bundle)));
}

enum exit_status list_entries(const struct fatbin_input *input, bool json)
{
	return print_listing(&(struct listing){ .input = input }, json);
}

enum exit_status list_symbols(struct fatbin_input *input, const struct entry_filter *filter,
			      bool json)
{
	struct error error;
	struct entry_symbols *symbols = entry_symbols_read(input, &error);
	struct listing listing = { input, symbols, filter };
	enum exit_status status = symbols ? print_listing(&listing, json) : cli_fail(&error);

	entry_symbols_release(symbols, input);
	return status;
}

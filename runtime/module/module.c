#include "runtime/module/module.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/allocation/allocate.h"
#include "runtime/base/log.h"
#include "runtime/base/status.h"
#include "runtime/stream/transfer.h"
#include "runtime/workarounds/shelter.h"
#include "runtime/workarounds/shutdown.h"

struct variable {
	struct handle handle;
	struct module *module;
	const char *name;
	void **managed;
	const struct module_variable *_Atomic placed; /* its row in the layout, once found */
};

struct module *module_create(const void *container)
{
	struct module *module = malloc(sizeof *module);

	if (module)
		*module = (struct module){ .lock = LOCK_INITIALIZER(LOCK_MODULE),
					   .image = { .container = container,
						      .ptx_lock = LOCK_INITIALIZER(LOCK_PTX) } };
	return module;
}

void module_leave_devices(const struct module *module)
{
	for (int ordinal = 0; ordinal < DEVICE_LIMIT; ordinal++) {
		const struct module_segment *segment = &module->segments[ordinal];
		struct context *context = context_if_started(ordinal);

		if (!context || segment->generation != context->generation)
			continue;
		context_synchronize(context);
		allocate_release(segment->allocation);
	}
}

void module_destroy(struct module *module)
{
	FOR_EACH (variable, &module->variables)
		handle_remove(HANDLE_VARIABLE, &variable->handle);
	image_close(&module->image);
	free(module);
}

static void open_image(void *argument)
{
	struct module *module = argument;
	struct error error;

	module->is_broken = !image_open(&module->image, &error);
	if (module->is_broken)
		log_problem("%s", error.text);
}

cudaError_t module_open(struct module *module)
{
	if (!module->image.layout && !module->is_broken)
		shelter_call(open_image, module);
	return module->is_broken ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

static const struct module_variable *place_variable(struct variable *variable)
{
	const struct module_layout *layout = variable->module->image.layout;

	for (uint32_t i = 0; i < layout->variable_count && !variable->placed; i++)
		if (strcmp(layout->variables[i].name, variable->name) == 0)
			variable->placed = &layout->variables[i];
	return variable->placed;
}

static bool has_managed_variables(const struct module_layout *layout)
{
	for (uint32_t i = 0; i < layout->variable_count; i++)
		if (layout->variables[i].managed)
			return true;
	return false;
}

/* How much of the segment does not start as zeros. */
static uint64_t initialised_size(const struct module_layout *layout)
{
	uint64_t size = 0;

	for (uint32_t i = 0; i < layout->variable_count; i++)
		if (layout->variables[i].initial_size)
			size = MAX(size,
				   layout->variables[i].offset + layout->variables[i].initial_size);
	for (uint32_t i = 0; i < layout->relocation_count; i++)
		size = MAX(size, layout->relocations[i].offset + layout->relocations[i].byte_count);
	return size;
}

static void lay_out_data(const struct module_layout *layout, uint8_t *data, uint64_t address)
{
	for (uint32_t i = 0; i < layout->variable_count; i++) {
		const struct module_variable *variable = &layout->variables[i];

		if (variable->initial_size)
			memcpy(data + variable->offset, variable->initial, variable->initial_size);
	}
	for (uint32_t i = 0; i < layout->relocation_count; i++) {
		const struct relocation *relocation = &layout->relocations[i];
		uint64_t target = address + relocation->target;

		memcpy(data + relocation->offset, (const uint8_t *)&target + relocation->first_byte,
		       relocation->byte_count);
	}
}

static cudaError_t initialise_segment(const struct module_layout *layout, struct context *context,
				      uint64_t address)
{
	uint64_t size = initialised_size(layout);
	cudaError_t status;
	uint8_t *data;

	TRY(transfer_clear(context, address, align_up(layout->data_size, HEAP_ALIGNMENT)));
	if (!size)
		return cudaSuccess;
	data = calloc(1, size);
	if (!data)
		return cudaErrorMemoryAllocation;
	lay_out_data(layout, data, address);
	status = transfer_write(context, address, data, size);
	free(data);
	return status;
}

static cudaError_t check_managed(const struct module *module, const struct context *context)
{
	for (int ordinal = 0; ordinal < DEVICE_LIMIT; ordinal++)
		if (ordinal != context->device->ordinal && module->segments[ordinal].generation)
			return api_unsupported("a __managed__ variable on two devices");
	return cudaSuccess;
}

static cudaError_t publish_managed_variables(struct module *module, uint64_t address)
{
	FOR_EACH (variable, &module->variables) {
		if (!variable->managed || !place_variable(variable))
			continue;
		*variable->managed = memory_pointer(address + variable->placed->offset);
		handle_remove(HANDLE_VARIABLE, &variable->handle);
		if (!handle_add(HANDLE_VARIABLE, &variable->handle, *variable->managed))
			return cudaErrorMemoryAllocation;
	}
	return cudaSuccess;
}

static cudaError_t make_segment(struct module *module, struct context *context,
				struct module_segment *segment)
{
	const struct module_layout *layout = module->image.layout;
	uint64_t alignment = MAX(layout->data_alignment, HEAP_ALIGNMENT);
	uint64_t slack = alignment - HEAP_ALIGNMENT;
	struct allocation data =
		allocation_of_our_own(slack + align_up(layout->data_size, HEAP_ALIGNMENT));
	cudaError_t status;

	segment->address = segment->allocation = 0;
	if (!layout->data_size)
		return cudaSuccess;
	if (has_managed_variables(layout)) {
		TRY(check_managed(module, context));
		data.type = cudaMemoryTypeManaged;
	}
	TRY(allocate_memory(context, &data));
	status = initialise_segment(layout, context, align_up(data.address, alignment));
	if (status != cudaSuccess) {
		allocate_release(data.address);
		return status;
	}
	segment->allocation = data.address;
	segment->address = align_up(data.address, alignment);
	return publish_managed_variables(module, segment->address);
}

static cudaError_t load(struct module *module, struct context *context,
			struct module_segment *segment)
{
	HOLD_LOCK(&module->lock);
	if (segment->generation == context->generation)
		return cudaSuccess;
	TRY(module_open(module));
	TRY(make_segment(module, context, segment));
	if (module->awaits_exit_handler)
		shutdown_announce_early();
	module->awaits_exit_handler = false;
	segment->generation = context->generation;
	return cudaSuccess;
}

cudaError_t module_segment(struct module *module, struct context *context, uint64_t *address)
{
	struct module_segment *segment = &module->segments[context->device->ordinal];

	if (segment->generation != context->generation)
		TRY(load(module, context, segment));
	*address = segment->address;
	return cudaSuccess;
}

bool variable_register(struct module *module, const char *name, const void *symbol, void **managed)
{
	struct arena *arena = &module->image.arena;
	struct variable *variable;
	bool done;

	lock_take(&module->lock);
	variable = arena_allocate(arena, 1, sizeof *variable);
	done = variable && LIST_ADD(arena, &module->variables, variable);
	if (done)
		*variable = (struct variable){ .module = module, .name = name, .managed = managed };
	lock_release(&module->lock);
	return done && handle_add(HANDLE_VARIABLE, &variable->handle, symbol);
}

cudaError_t variable_locate(const void *symbol, struct context *context, struct region *region)
{
	struct variable *variable = handle_find(HANDLE_VARIABLE, symbol);
	const struct module_variable *placed;
	uint64_t segment;

	if (!variable)
		return cudaErrorInvalidSymbol;
	TRY(module_segment(variable->module, context, &segment));
	placed = place_variable(variable);
	if (!placed)
		return cudaErrorInvalidSymbol;
	*region = (struct region){ .address = segment + placed->offset, .size = placed->size };
	return cudaSuccess;
}

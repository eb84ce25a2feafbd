/*
 * A module is one registered fatbinary, with its kernels and variables. It is read when it is
 * first used, and its data segment is made on each device that uses it. Any thread may call.
 */
#ifndef COCL_RUNTIME_MODULE_MODULE_H
#define COCL_RUNTIME_MODULE_MODULE_H

#include "lib/list.h"
#include "runtime/base/handle.h"
#include "runtime/base/lock.h"
#include "runtime/memory/memory-model.h"
#include "runtime/module/image.h"

struct module_segment {
	uint64_t address;
	uint64_t allocation;	     /* which may start earlier, for the sake of alignment */
	_Atomic uint64_t generation; /* the context's, if the address is good */
};

struct module {
	struct lock lock;
	struct image image;
	bool is_broken;		  /* it cannot be opened */
	bool awaits_exit_handler; /* one will destroy it, and none of ours is known to come first */
	LIST(struct kernel *) kernels; /* these two, and their items, lie in the image's arena */
	LIST(struct variable *) variables;
	LIST(struct reference *) references; /* fixed once the module is registered */
	struct module_segment segments[DEVICE_LIMIT];
};

struct module *module_create(const void *container);

/* The first and the last step of module_unload. The first waits for its kernels to end. */
void module_leave_devices(const struct module *module);
void module_destroy(struct module *module);

/* With the module locked, read its layout. A failure is reported, the first time. */
cudaError_t module_open(struct module *module);

/* The address of the data segment on a device, which is made if need be; 0 if it is empty. */
cudaError_t module_segment(struct module *module, struct context *context, uint64_t *address);

/*
 * NAME must outlive the module. The program knows the variable by SYMBOL or, if it is managed, by
 * the address that is stored in *MANAGED when the segment is made.
 */
bool variable_register(struct module *module, const char *name, const void *symbol, void **managed);
cudaError_t variable_locate(const void *symbol, struct context *context, struct region *region);

#endif

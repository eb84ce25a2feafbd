#include "runtime/driver/context-stack.h"

#include "runtime/driver/call.h"
#include "runtime/submit/lifetime.h"

enum {
	STACK_LIMIT = 256
};

static struct driver_context primaries[DEVICE_LIMIT];
static _Thread_local struct driver_context *stack[STACK_LIMIT];
static _Thread_local size_t depth;

static void name_primaries(void)
{
	for (int ordinal = 0; ordinal < DEVICE_LIMIT; ordinal++) {
		struct driver_context *context = &primaries[ordinal];

		context->ordinal = ordinal;
		handle_add(HANDLE_CONTEXT, &context->handle, context);
	}
}

struct driver_context *driver_context_primary(int ordinal)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, name_primaries);
	return &primaries[ordinal];
}

/* The runtime binds a primary context to a thread that has none, or that chooses another device. */
struct driver_context *driver_context_current(void)
{
	int ordinal = context_current_ordinal();

	if (!depth && api_thread.has_called)
		stack[depth++] = driver_context_primary(ordinal);
	if (!depth)
		return NULL;
	if (stack[depth - 1]->ordinal != ordinal)
		stack[depth - 1] = driver_context_primary(ordinal);
	return stack[depth - 1]->is_destroyed ? NULL : stack[depth - 1];
}

struct driver_context *driver_context_of_device(int ordinal)
{
	struct driver_context *current = driver_context_current();

	return current && current->ordinal == ordinal ? current : driver_context_primary(ordinal);
}

static cudaError_t make_current(struct driver_context *context)
{
	TRY(context_make_current(context->ordinal));
	if (context->owner.context)
		ownership_choose(&context->owner);
	return cudaSuccess;
}

cudaError_t driver_context_find(const void *handle, struct driver_context **context)
{
	*context = handle ? handle_find(HANDLE_CONTEXT, handle) : driver_context_current();
	return *context ? cudaSuccess : DRIVER_INVALID_CONTEXT;
}

cudaError_t driver_context_push(const void *handle)
{
	struct driver_context *context;

	if (!handle)
		return cudaErrorInvalidValue;
	TRY(driver_context_find(handle, &context));
	driver_context_current();
	if (depth == STACK_LIMIT)
		return api_unsupported("a stack of over 256 contexts");
	stack[depth++] = context;
	return make_current(context);
}

cudaError_t driver_context_pop(struct driver_context **popped)
{
	driver_context_current();
	if (!depth)
		return DRIVER_INVALID_CONTEXT;
	depth--;
	if (popped)
		*popped = stack[depth];
	api_thread.has_called = false;
	ownership_choose(NULL);
	return depth ? make_current(stack[depth - 1]) : cudaSuccess;
}

/*
 * Threads take kernels from one queue. A module is opened when its turn comes and closed after its
 * last kernel, so only a few are decompressed at a time.
 */
#include "rewrite/kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/parallel.h"
#include "lib/scan.h"
#include "libfatbin/bundle.h"
#include "libfatbin/expansion.h"
#include "translate/link.h"

#define THREAD_LIMIT 64

struct module {
	char name[32]; /* for messages, which are stored: it must not depend on the file's path */
	uint64_t identity;
	char *text;
	struct ptx_module *ptx;
	uint32_t kernel_count;
	uint32_t started;
	uint32_t finished;
	const char *failure; /* why it could not be opened */
	struct translated_kernel *kernels;
};

struct queue {
	const struct module_source *sources;
	size_t module_count;
	const struct rewrite_options *options;
	struct bundle_writer *writer;
	pthread_mutex_t lock; /* guards the rest */
	struct image *image;
	struct module *modules;
	size_t opened;
	bool failed;
	struct error *error;
};

static bool store_refusal(struct queue *queue, struct bundle_key key, const struct error *reason,
			  struct error *error)
{
	key.kind = BUNDLE_REFUSAL;
	return bundle_writer_add(queue->writer, &key, reason->text, strlen(reason->text), error);
}

/* Releases ENCODED. */
static bool store_encoded(struct queue *queue, struct bundle_key key, struct buffer *encoded,
			  struct error *error)
{
	bool stored = encoded->failed ? image_out_of_memory(queue->image, error)
				      : bundle_writer_add(queue->writer, &key, encoded->data,
							  encoded->size, error);

	buffer_release(encoded);
	return stored;
}

static void close_module(struct module *module)
{
	if (module->ptx)
		ptx_module_close(module->ptx);
	free(module->text);
	module->ptx = NULL;
	module->text = NULL;
}

static bool refuse_module(struct queue *queue, struct module *module, struct bundle_key key,
			  const struct error *reason)
{
	module->failure = arena_copy(&queue->image->arena, reason->text, strlen(reason->text));
	if (!module->failure)
		return image_out_of_memory(queue->image, queue->error);
	return store_refusal(queue, key, reason, queue->error);
}

static bool list_kernels(struct module *module, const struct module_layout *layout,
			 struct arena *arena)
{
	module->kernels =
		arena_allocate(arena, (size_t)layout->kernel_count + 1, sizeof *module->kernels);
	for (uint32_t index = 0; module->kernels && index < layout->kernel_count; index++) {
		const char *name = layout->kernels[index].name;

		module->kernels[index].name = arena_copy(arena, name, strlen(name));
		if (!module->kernels[index].name)
			return false;
	}
	return module->kernels;
}

static bool open_module(struct queue *queue, size_t index)
{
	struct module *module = &queue->modules[index];
	struct buffer encoded = { 0 };
	struct error reason;
	size_t size;

	snprintf(module->name, sizeof module->name, "module-%zu.ptx", index + 1);
	module->identity = module_source_identity(&queue->sources[index]);

	enum source_result result = module_source_read(&queue->sources[index], module->name,
						       &module->text, &size, &reason);

	for (size_t part = 0; part < queue->sources[index].part_count; part++)
		scan_forget(queue->sources[index].parts[part].stored,
			    queue->sources[index].parts[part].stored_size);
	if (result == SOURCE_UNREADABLE)
		return error_set(queue->error, queue->image->path, 0, "%s", reason.text);
	if (result == SOURCE_READ)
		module->ptx = ptx_module_open(module->name, module->text, size, &reason);

	struct bundle_key key = { .module = module->identity, .kind = BUNDLE_LAYOUT, .name = "" };

	if (!module->ptx)
		return refuse_module(queue, module, key, &reason);

	const struct module_layout *layout = ptx_module_layout(module->ptx);

	if (!list_kernels(module, layout, &queue->image->arena))
		return image_out_of_memory(queue->image, queue->error);
	module->kernel_count = layout->kernel_count;
	module_layout_encode(layout, &encoded);
	return store_encoded(queue, key, &encoded, queue->error);
}

/* The module of the next kernel, or NULL if there is no more to do. The lock is held. */
static struct module *take_kernel(struct queue *queue, uint32_t *kernel)
{
	while (!queue->failed) {
		struct module *module = queue->opened ? &queue->modules[queue->opened - 1] : NULL;

		if (module && module->started < module->kernel_count) {
			*kernel = module->started++;
			return module;
		}
		if (module && !module->kernel_count)
			close_module(module);
		if (queue->opened == queue->module_count)
			break;
		if (queue->options->progress)
			queue->options->progress(queue->opened + 1, queue->module_count,
						 queue->options->context);
		queue->failed = !open_module(queue, queue->opened++);
	}
	return NULL;
}

static bool translate_variant(struct queue *queue, struct module *module, uint32_t kernel,
			      enum kernel_variant variant, struct error *error)
{
	const char *name = ptx_module_layout(module->ptx)->kernels[kernel].name;
	struct bundle_key key = { module->identity, BUNDLE_KERNEL, variant, name };
	struct arena arena = { 0 };
	struct buffer encoded = { 0 };
	struct kernel_code code;
	struct error reason;
	bool translated = translate_kernel(module->ptx, kernel, variant, &arena, &code, &reason);

	if (translated)
		kernel_code_encode(&code, &encoded);
	arena_release(&arena);
	if (translated)
		return store_encoded(queue, key, &encoded, error);

	const char **refusal = &module->kernels[kernel].refusals[variant];

	pthread_mutex_lock(&queue->lock);
	*refusal = arena_copy(&queue->image->arena, reason.text, strlen(reason.text));
	pthread_mutex_unlock(&queue->lock);
	if (!*refusal)
		return image_out_of_memory(queue->image, error);
	return store_refusal(queue, key, &reason, error);
}

/* Each thread goes on until the queue is empty. */
static void work(size_t thread UNUSED, void *argument)
{
	struct queue *queue = argument;
	struct module *module;
	struct error error;
	uint32_t kernel;

	pthread_mutex_lock(&queue->lock);
	while ((module = take_kernel(queue, &kernel))) {
		bool stored = true;

		pthread_mutex_unlock(&queue->lock);
		for (int variant = 0; stored && variant < VARIANT_COUNT; variant++)
			stored = translate_variant(queue, module, kernel, variant, &error);
		pthread_mutex_lock(&queue->lock);
		if (!stored) {
			queue->failed = true;
			*queue->error = error;
		}
		if (++module->finished == module->kernel_count)
			close_module(module);
	}
	pthread_mutex_unlock(&queue->lock);
}

/* Report in the file's order, whichever thread came first, and free the module. */
static void collect_module(struct survey *survey, struct image *image, struct module *module)
{
	if (module->failure)
		survey_refuse(survey, image, NULL, module->failure, false);
	for (uint32_t index = 0; index < module->kernel_count; index++) {
		const struct translated_kernel *kernel = &module->kernels[index];
		const char *refusal = kernel->refusals[VARIANT_BLOCK_ANY];

		/* The other variants are only faster: this one runs wherever any can. */
		if (refusal)
			survey_refuse(survey, image, kernel->name, refusal, false);
		else
			LIST_ADD(NULL, &survey->kernels, *kernel);
	}
	close_module(module);
}

static struct expansion measure(const struct survey *survey)
{
	struct expansion expansion = { 0 };

	FOR_EACH (source, &survey->modules)
		for (size_t part = 0; part < source.part_count; part++)
			expansion_add(&expansion, &source.parts[part]);
	return expansion;
}

uint64_t kernels_measure(const struct survey *survey)
{
	return measure(survey).size;
}

uint64_t kernels_size_to_defer(uint64_t ptx_size, const struct rewrite_options *options)
{
	if (options->strict || options->embedding == EMBED_ALL)
		return 0;
	if (options->embedding == EMBED_NONE || ptx_size > (uint64_t)LARGE_PTX_MIB << 20)
		return ptx_size;
	return 0;
}

bool kernels_translate(struct survey *survey, struct image *image, struct buffer *bundle,
		       const struct rewrite_options *options, struct error *error)
{
	struct bundle_facts facts = { translator_version,
				      survey->assumed_version ?: survey->toolkit_version };
	struct queue queue = {
		.sources = survey->modules.items,
		.module_count = survey->modules.count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.image = image,
		.options = options,
		.error = error,
	};
	struct expansion expansion = measure(survey);

	if (!expansion_is_allowed(&expansion))
		return error_set(
			error, image->path, 0,
			"its PTX decompresses to more than the limit of " EXPANSION_LIMIT_TEXT);
	queue.modules =
		arena_allocate(&image->arena, queue.module_count + 1, sizeof *queue.modules);
	queue.writer = queue.modules ? bundle_writer_create() : NULL;
	if (!queue.writer)
		return image_out_of_memory(image, error);
	if (queue.module_count && !survey->deferred_size)
		parallel_for(THREAD_LIMIT, THREAD_LIMIT, work, &queue);
	for (size_t index = 0; index < queue.opened; index++)
		collect_module(survey, image, &queue.modules[index]);

	bool done = !queue.failed && bundle_writer_finish(queue.writer, &facts, bundle, error);

	bundle_writer_destroy(queue.writer);
	if (survey->refusals.failed || survey->kernels.failed)
		return image_out_of_memory(image, error);
	return done;
}

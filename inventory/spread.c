#include "inventory/spread.h"

#include <errno.h>
#include <pthread.h>

#include "lib/parallel.h"

/* Each file's kernels are spread over the processors too, and each file takes memory. */
#define FILES_AT_ONCE 16

struct spread {
	struct spread_files *files;
	const struct reporter *reporter;
	void (*work)(size_t index, void *context);
	void *context;
	pthread_mutex_t mutex; /* guards the rest, and each `is_done` */
	size_t done;
	size_t oldest; /* the first that is not done */
};

static int compare_files(const void *left, const void *right)
{
	const struct spread_file *first = left;
	const struct spread_file *second = right;

	if (first->size != second->size)
		return first->size > second->size ? -1 : 1;
	return (first->index > second->index) - (first->index < second->index);
}

/* The file to name is the one that the job would wait for. */
static void report(struct spread *spread)
{
	const struct spread_files *files = spread->files;

	while (spread->oldest < files->count && files->items[spread->oldest].is_done)
		spread->oldest++;
	if (spread->oldest < files->count)
		spread->reporter->step(spread->done + 1, files->items[spread->oldest].name);
}

static void work_on_file(size_t place, void *context)
{
	struct spread *spread = context;
	struct spread_file *file = &spread->files->items[place];

	spread->work(file->index, spread->context);
	pthread_mutex_lock(&spread->mutex);
	file->is_done = true;
	spread->done++;
	report(spread);
	pthread_mutex_unlock(&spread->mutex);
}

void spread_work(struct spread_files *files, const struct reporter *reporter,
		 void (*work)(size_t index, void *context), void *context)
{
	struct spread spread = { .files = files,
				 .reporter = reporter,
				 .work = work,
				 .context = context,
				 .mutex = PTHREAD_MUTEX_INITIALIZER };

	if (files->count)
		qsort(files->items, files->count, sizeof *files->items, compare_files);
	reporter->start(files->count);
	report(&spread);
	parallel_for(files->count, FILES_AT_ONCE, work_on_file, &spread);
	reporter->end();
}

bool spread_over_tree(const struct tree *tree, const struct reporter *reporter,
		      void (*work)(size_t index, void *context), void *context, struct error *error)
{
	struct spread_files files = { 0 };

	for (size_t i = 0; i < tree->count; i++) {
		const struct tree_entry *entry = &tree->items[i];

		if (tree_entry_has_contents(entry))
			LIST_ADD(NULL, &files,
				 (struct spread_file){ .name = entry->relative,
						       .size = entry->status.st_size,
						       .index = i });
	}

	bool listed = !files.failed;

	if (listed)
		spread_work(&files, reporter, work, context);
	LIST_RELEASE(&files);
	return listed || error_set(error, tree->items[0].path, ENOMEM, "cannot read");
}

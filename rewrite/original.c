#include "rewrite/original.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rewrite/undo.h"

bool undoing_plan(struct undoing *undoing, const struct mapped_file *file, const char *path,
		  struct error *error)
{
	if (file_is_linkable(file)) {
		undoing->plan = &undoing->linkable.plan;
		return linkable_undo(&undoing->linkable, file, path, error);
	}
	undoing->plan = &undoing->linked_plan;
	if (!image_open_bytes(&undoing->image, file, path, error))
		return false;
	if (!image_find_bundle(&undoing->image))
		return error_set(error, path, 0, "is not patched, so there is nothing to undo");
	return undo_decode(undoing->plan, &undoing->image, error);
}

void undoing_release(struct undoing *undoing)
{
	linkable_release(&undoing->linkable);
	plan_release(&undoing->linked_plan);
	image_close(&undoing->image);
}

bool file_has_undo_record(const struct mapped_file *file, const char *path)
{
	struct undoing undoing = { 0 };
	struct error ignored;
	bool found = file_is_linkable(file)
			     ? undoing_plan(&undoing, file, path, &ignored)
			     : image_open_bytes(&undoing.image, file, path, &ignored) &&
				       undo_is_present(&undoing.image);

	undoing_release(&undoing);
	return found;
}

static bool plan_gives(const struct plan *plan, const struct mapped_file *file)
{
	const struct plan copy = { .base = file->data, .base_size = file->size };
	struct error ignored;
	uint64_t planned;
	uint64_t found;

	return plan_size(plan) == file->size && plan_hash(plan, &planned, &ignored) &&
	       plan_hash(&copy, &found, &ignored) && planned == found;
}

bool file_undoes_to(const char *patched, const char *original)
{
	struct undoing undoing = { 0 };
	struct mapped_file first = { 0 };
	struct mapped_file second = { 0 };
	struct error ignored;
	bool same = file_map(&first, patched, &ignored) && file_map(&second, original, &ignored) &&
		    undoing_plan(&undoing, &first, patched, &ignored) &&
		    plan_gives(undoing.plan, &second);

	undoing_release(&undoing);
	file_unmap(&first);
	file_unmap(&second);
	return same;
}

static bool restore(struct original *original, const struct plan *plan, struct error *error)
{
	original->descriptor = memfd_create("original", MFD_CLOEXEC);
	if (original->descriptor < 0)
		return error_set(error, original->path, errno, "cannot be undone in memory");

	struct output_file output = { .path = original->path, .descriptor = original->descriptor };

	snprintf(original->descriptor_path, sizeof original->descriptor_path, "/proc/self/fd/%d",
		 original->descriptor);
	original->path = original->descriptor_path;
	return plan_write(plan, &output, error);
}

bool original_open(struct original *original, const char *path, struct error *error)
{
	struct undoing undoing = { 0 };
	struct mapped_file file;

	*original = (struct original){ .path = path, .descriptor = -1 };

	bool done = file_map(&file, path, error) && (!file_has_undo_record(&file, path) ||
						     (undoing_plan(&undoing, &file, path, error) &&
						      restore(original, undoing.plan, error)));

	undoing_release(&undoing);
	file_unmap(&file);
	return done;
}

void original_close(struct original *original)
{
	if (original->descriptor >= 0)
		close(original->descriptor);
}

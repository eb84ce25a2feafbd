#include "rewrite/triage.h"

#include <ar.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rewrite/linkable.h"
#include "rewrite/survey.h"
#include "rewrite/undo.h"

static bool names_cuda(const struct mapped_file *file)
{
	static const char *const signs[] = {
		".nv_fatbin", "__nv_relfatbin", "libcudart", "__cudaRegister", "cudaMalloc",
	};

	for (size_t index = 0; index < ARRAY_SIZE(signs); index++)
		if (memmem(file->data, file->size, signs[index], strlen(signs[index])))
			return true;
	return false;
}

/* ROLE_CODE if its headers say nothing special, or cannot be read. */
static enum file_role role_from_headers(const char *path)
{
	enum file_role role = ROLE_CODE;
	struct tables tables = { 0 };
	struct image image;
	struct error ignored;
	bool opened = image_open(&image, path, &ignored);

	if (opened && image_is_debug_file(&image)) {
		role = ROLE_DATA;
	} else if (opened && tables_read(&tables, &image, &ignored)) {
		const char *soname = tables_string(&tables, tables_tag(&tables, DT_SONAME));

		if (image_find_bundle(&image))
			role = ROLE_PATCHED;
		else if (api_library_of_file(soname))
			role = ROLE_NVIDIAS;
		else if (library_is_replaced(soname))
			role = ROLE_OURS;
	}
	tables_release(&tables);
	image_close(&image);
	return role;
}

bool library_is_cudas(const char *name)
{
	return api_library_of_file(name) || library_is_replaced(name);
}

/* libcublas_static.a is the twin of libcublas.so. */
static bool is_nvidias_archive(const char *path)
{
	const char *name = basename(path);
	const char *suffix = strstr(name, "_static");
	char twin[NAME_MAX + 1];

	if (!suffix)
		return strcmp(name, "libcudadevrt.a") == 0;
	snprintf(twin, sizeof twin, "%.*s.so", (int)(suffix - name), name);
	return api_library_of_file(twin);
}

static bool can_undo_linkable(const struct mapped_file *file, const char *path)
{
	struct linkable linkable = { 0 };
	struct error ignored;
	bool can_undo = linkable_undo(&linkable, file, path, &ignored);

	linkable_release(&linkable);
	return can_undo;
}

static bool has_undo_record(const struct mapped_file *file, const char *path)
{
	struct image image;
	struct error ignored;

	if (file_is_linkable(file))
		return can_undo_linkable(file, path);

	bool found = image_open_bytes(&image, file, path, &ignored) && undo_is_present(&image);

	image_close(&image);
	return found;
}

static enum file_role role_of_code(const struct mapped_file *file, const char *path)
{
	if (has_undo_record(file, path))
		return ROLE_PATCHED;
	if (api_library_of_file(path) || is_nvidias_archive(path))
		return ROLE_NVIDIAS;

	enum file_role role = role_from_headers(path);

	return role == ROLE_CODE && names_cuda(file) ? ROLE_CUDA_CODE : role;
}

enum file_role triage_file(const char *path)
{
	enum file_role role = ROLE_DATA;
	struct mapped_file file;
	struct error ignored;

	if (file_map(&file, path, &ignored) &&
	    (file_starts_with(&file, ELFMAG) || file_starts_with(&file, ARMAG)))
		role = role_of_code(&file, path);
	file_unmap(&file);
	return role;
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

static bool undo_into_memory(struct original *original, const struct mapped_file *file,
			     struct error *error)
{
	struct linkable linkable = { 0 };
	struct image image = { 0 };
	struct plan plan = { 0 };
	bool done;

	if (file_is_linkable(file))
		done = linkable_undo(&linkable, file, original->path, error) &&
		       restore(original, &linkable.plan, error);
	else
		done = image_open_bytes(&image, file, original->path, error) &&
		       undo_decode(&plan, &image, error) && restore(original, &plan, error);
	linkable_release(&linkable);
	plan_release(&plan);
	image_close(&image);
	return done;
}

bool original_open(struct original *original, const char *path, struct error *error)
{
	struct mapped_file file;

	*original = (struct original){ .path = path, .descriptor = -1 };

	bool done = file_map(&file, path, error) &&
		    (!has_undo_record(&file, path) || undo_into_memory(original, &file, error));

	file_unmap(&file);
	return done;
}

void original_close(struct original *original)
{
	if (original->descriptor >= 0)
		close(original->descriptor);
}

#include "rewrite/triage.h"

#include <ar.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "lib/scan.h"
#include "libfatbin/bundle.h"
#include "libfatbin/find.h"
#include "rewrite/original.h"
#include "rewrite/survey.h"

static bool names_cuda(const struct mapped_file *file)
{
	static const char *const signs[] = {
		"__cudaRegister", "libcudart", "cudaMalloc", ".nv_fatbin", "__nv_relfatbin",
	};

	for (size_t index = 0; index < ARRAY_SIZE(signs); index++)
		if (scan_holds(file->data, file->size, signs[index]))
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

static enum file_role role_of_code(const struct mapped_file *file, const char *path)
{
	if (file_has_undo_record(file, path))
		return ROLE_PATCHED;
	if (api_library_of_file(path) || is_nvidias_archive(path))
		return ROLE_NVIDIAS;

	enum file_role role = role_from_headers(path);

	return role == ROLE_CODE && names_cuda(file) ? ROLE_CUDA_CODE : role;
}

static bool is_binary(const struct mapped_file *file)
{
	return file_starts_with(file, ELFMAG) || file_starts_with(file, ARMAG);
}

bool triage_is_binary(const char *path)
{
	struct mapped_file file;
	struct error ignored;
	bool found = file_map(&file, path, &ignored) && is_binary(&file);

	file_unmap(&file);
	return found;
}

static bool has_ptx(const struct device_code *code)
{
	struct fatbin_entry entry;

	FOR_EACH (found, &code->containers)
		if (fatbin_best_ptx(&found.container, &entry) == FATBIN_OK)
			return true;
	return false;
}

bool triage_lacks_kernels(const char *path)
{
	struct device_code code = { 0 };
	struct mapped_file file;
	struct bundle bundle;
	struct error ignored;
	bool lacks =
		file_map(&file, path, &ignored) &&
		device_code_find_mapped(&code, path, file.data, file.size, &ignored) &&
		code.bundle &&
		bundle_open(&bundle, path, code.bundle, code.bundle_size, &ignored) &&
		(!bundle.item_count || bundle.facts.translation_version != translator_version) &&
		has_ptx(&code);

	device_code_release(&code);
	file_unmap(&file);
	return lacks;
}

enum file_role triage_file(const char *path)
{
	enum file_role role = ROLE_DATA;
	struct mapped_file file;
	struct error ignored;

	if (file_map(&file, path, &ignored) && is_binary(&file))
		role = role_of_code(&file, path);
	file_unmap(&file);
	return role;
}

bool triage_any_loader_path(const char *path, loader_path_test *test, void *context)
{
	struct tables tables = { 0 };
	struct image image;
	struct error ignored;
	bool readable =
		image_open(&image, path, &ignored) && tables_read(&tables, &image, &ignored);
	bool found = false;

	FOR_EACH (entry, readable ? &tables.dynamic : NULL)
		if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_RPATH ||
		    entry.d_tag == DT_RUNPATH)
			found |= test(entry.d_tag, tables_string(&tables, entry.d_un.d_val),
				      context);
	tables_release(&tables);
	image_close(&image);
	return found;
}

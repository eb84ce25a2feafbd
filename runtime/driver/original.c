#include "runtime/driver/original.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "lib/list.h"
#include "runtime/base/log.h"

struct copies {
	const struct api_wrapper *wrapper;
	const struct api_library *library;
	LIST(const char *) paths; /* of facades too */
};

/* The first releases of nvJitLink have their functions only under such names. */
static const char first_release_form[] = "__%s_12_0";

/* With VERSION null, any will do. */
static void *look_up(void *handle, const char *name, const char *version)
{
	char versioned[NAME_MAX];

	snprintf(versioned, sizeof versioned, first_release_form, name);
	if (version)
		return dlvsym(handle, name, version) ?: dlvsym(handle, versioned, version);
	return dlsym(handle, name) ?: dlsym(handle, versioned);
}

static void *open_loaded(const char *path)
{
	return dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
}

void *original_function(const char *path, const char *name)
{
	void *handle = path ? open_loaded(path) : NULL;
	void *function = handle ? look_up(handle, name, NULL) : NULL;

	if (handle)
		dlclose(handle);
	if (!function)
		log_problem(
			"cannot tell which library's %s the program means: run it with cocl-run",
			name);
	return function;
}

/* By a function that no facade has. */
static const char *find_behind(void *handle, const struct api_library *library, const char *version)
{
	bool is_nvrtc = api_library_fits(library, "nvrtcCreateProgram");
	void *function =
		look_up(handle, is_nvrtc ? "nvrtcCreateProgram" : "nvJitLinkComplete", version);
	Dl_info file;

	return function && dladdr(function, &file) ? file.dli_fname : NULL;
}

const char *original_behind(void *handle, const struct api_library *library)
{
	return find_behind(handle, library, NULL);
}

/* A null PATH is the program, with all that is global. */
static const char *behind_path(const char *path, const struct api_library *library,
			       const char *version)
{
	void *handle = open_loaded(path);
	const char *original = handle ? find_behind(handle, library, version) : NULL;

	if (handle)
		dlclose(handle);
	return original;
}

static int note_copy(struct dl_phdr_info *file, size_t size UNUSED, void *argument)
{
	struct copies *copies = argument;
	const struct api_library *library = api_library_of_file(file->dlpi_name);

	if (api_wrapper_is_for(copies->wrapper, library)) {
		copies->library = library;
		LIST_ADD(NULL, &copies->paths, file->dlpi_name);
	}
	return 0;
}

static const char *only_original(const struct copies *copies)
{
	const char *only = NULL;

	FOR_EACH (path, &copies->paths) {
		const char *original = behind_path(path, copies->library, NULL);

		if (only && original != only)
			return NULL;
		only = original;
	}
	return copies->paths.failed ? NULL : only;
}

static struct link_map *file_holding(const void *address)
{
	struct link_map *file;
	Dl_info info;

	return dladdr1(address, &info, (void **)&file, RTLD_DL_LINKMAP) ? file : NULL;
}

/* The loader prefers a global copy with the same symbol version, which is NVIDIA's soname. */
static const char *needed_original(const struct api_library *library, const void *caller)
{
	const struct link_map *file = file_holding(caller);
	const char *own = file ? behind_path(file->l_name, library, NULL) : NULL;
	const char *suffix = own ? strstr(basename(own), ".so") : NULL;
	char version[NAME_MAX + 1];

	if (!suffix)
		return own;
	snprintf(version, sizeof version, "lib%s%s", library->link_name, suffix);
	return behind_path(NULL, library, version) ?: own;
}

/* The caller is only a last resort: it may have been handed the function by another file. */
const char *original_for_caller(const char *name, const void *caller)
{
	struct copies copies = { .wrapper = api_find_wrapper(name) };

	dl_iterate_phdr(note_copy, &copies);

	const char *original = only_original(&copies);

	LIST_RELEASE(&copies.paths);
	return original || !copies.library ? original : needed_original(copies.library, caller);
}

/* Where dlopen looks for the code at ADDRESS. The caller frees it. */
static Dl_serinfo *search_path_of(const void *address)
{
	struct link_map *file = file_holding(address);
	Dl_serinfo sizes;
	Dl_serinfo *folders = NULL;

	if (file && dlinfo(file, RTLD_DI_SERINFOSIZE, &sizes) == 0)
		folders = malloc(MAX(sizes.dls_size, sizeof sizes));
	if (!folders)
		return NULL;
	*folders = sizes;
	if (dlinfo(file, RTLD_DI_SERINFO, folders) != 0)
		folders->dls_cnt = 0;
	return folders;
}

/* The folders that end both lists are left to dlopen, which tries its cache among them. */
static unsigned int count_own_folders(const Dl_serinfo *theirs, const Dl_serinfo *ours)
{
	const Dl_serpath *their_folders = theirs->dls_serpath;
	const Dl_serpath *our_folders = ours->dls_serpath;
	unsigned int count = theirs->dls_cnt;

	for (unsigned int i = ours->dls_cnt; i && count; i--, count--)
		if (strcmp(their_folders[count - 1].dls_name, our_folders[i - 1].dls_name) != 0)
			break;
	return count;
}

static void *open_in_own_folders(const char *name, const void *caller)
{
	Dl_serinfo *theirs = search_path_of(caller);
	Dl_serinfo *ours = search_path_of(first_release_form);
	unsigned int count = theirs && ours ? count_own_folders(theirs, ours) : 0;
	void *handle = NULL;

	for (unsigned int i = 0; !handle && i < count; i++) {
		const Dl_serpath *folders = theirs->dls_serpath;
		char path[PATH_MAX];

		if (snprintf(path, sizeof path, "%s/%s", folders[i].dls_name, name) < PATH_MAX)
			handle = dlopen(path, RTLD_LAZY);
	}
	free(theirs);
	free(ours);
	return handle;
}

void *original_open(const char *path, const void *caller)
{
	void *handle = NULL;

	if (!strchr(path, '/'))
		handle = open_loaded(path) ?: open_in_own_folders(path, caller);
	return handle ?: dlopen(path, RTLD_LAZY);
}

#include "runtime/opencl/drivers.h"

#include <CL/cl_ext.h>
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "facade/facade.h"
#include "lib/file.h"
#include "runtime/opencl/front.h"
#include "runtime/opencl/loaded.h"

enum {
	PLATFORM_LIMIT = 16
};

static const char blanks[] = " \t\r\n";

/* NULL if the variable is empty. */
static const char *read_variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

/* A path is made absolute, since the program may change its folder. */
static void add_library(struct buffer *names, const char *name, size_t length)
{
	char *given = strndup(name, length);
	char *real = given && strchr(given, '/') && *given != '/' ? realpath(given, NULL) : NULL;
	const char *library = real ? real : given;

	if (library && *library)
		buffer_add(names, library, strlen(library) + 1);
	free(real);
	free(given);
}

/* Such a file holds the name of a library. */
static void add_vendor_file(struct buffer *names, const char *path)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct mapped_file file;
	struct error error;

	if (!file_map(&file, path, &error))
		return;

	size_t skipped = file_starts_with(&file, byte_order_mark) ? strlen(byte_order_mark) : 0;
	char *text = strndup((const char *)file.data + skipped, file.size - skipped);

	if (text) {
		const char *name = text + strspn(text, blanks);
		size_t length = strcspn(name, "\r\n");

		while (length && strchr(blanks, name[length - 1]))
			length--;
		add_library(names, name, length);
	}
	free(text);
	file_unmap(&file);
}

static bool names_vendor_file(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && strcmp(suffix, ".icd") == 0;
}

static void add_vendor_in(struct buffer *names, const char *folder, const char *file)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof path, "%s/%s", folder, file) < PATH_MAX)
		add_vendor_file(names, path);
}

/* False if it is no folder. */
static bool add_vendor_folder(struct buffer *names, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		if (names_vendor_file(entries[i]->d_name))
			add_vendor_in(names, folder, entries[i]->d_name);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return count >= 0;
}

/* The variables are those of ocl-icd and of Khronos's loader. */
static void add_installed(struct buffer *names)
{
	const char *libraries = read_variable("OCL_ICD_FILENAMES");
	const char *vendors = read_variable("OCL_ICD_VENDORS");
	const char *folder = read_variable("OPENCL_VENDOR_PATH");

	while (libraries && *libraries) {
		size_t length = strcspn(libraries, ":");

		add_library(names, libraries, length);
		libraries += length + (libraries[length] == ':');
	}
	if (!folder)
		folder = "/etc/OpenCL/vendors";
	if (add_vendor_folder(names, vendors ? vendors : folder) || !vendors)
		return;
	if (!names_vendor_file(vendors)) {
		add_library(names, vendors, strlen(vendors));
		return;
	}
	add_vendor_in(names, folder, vendors);
	add_vendor_file(names, vendors);
}

/* Not one that it only imports. */
static void *find_defined(void *library, const char *name)
{
	void *function = dlsym(library, name);
	void *definer, *wanted;
	Dl_info place;

	if (!function || !dladdr1(function, &place, &definer, RTLD_DL_LINKMAP) ||
	    dlinfo(library, RTLD_DI_LINKMAP, &wanted) != 0)
		return NULL;
	return definer == wanted ? function : NULL;
}

/* Give each of FUNCTIONS that is still null the one that FIND finds in LIBRARY. False if none. */
static bool fill_functions(cl_icd_dispatch *functions, void *library,
			   void *(*find)(void *library, const char *name))
{
	bool found = false;

#define CALL(name, ...) found |= !functions->name && (functions->name = find(library, #name));
#define MAKE(type, name, ...) CALL(name, )
#define OWN MAKE
	CALL(clGetPlatformIDs, )
#include "api/opencl.def"
	return found;
}

/* The same, from the libraries in LD_PRELOAD. */
static bool fill_preloaded(cl_icd_dispatch *functions)
{
	const char *preloaded = read_variable("LD_PRELOAD");
	char *list = preloaded ? strdup(preloaded) : NULL;
	char *rest = list;
	bool found = false;

	for (const char *path; (path = strsep(&rest, ": "));) {
		void *library = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

		found |= library && fill_functions(functions, library, find_defined);
	}
	free(list);
	return found;
}

bool drivers_list(struct buffer *names)
{
	bool are_preloaded = fill_preloaded(&(cl_icd_dispatch){ 0 });

	if (!are_preloaded)
		add_installed(names);
	if (!names->size)
		buffer_add(names, DRIVER_LOADER, sizeof DRIVER_LOADER);
	return are_preloaded;
}

/* It is global so that a preloaded library can pass calls on to it. */
static clIcdGetPlatformIDsKHR_fn open_loader(void)
{
	static cl_icd_dispatch functions;
	void *loader = dlopen(DRIVER_LOADER, RTLD_NOW | RTLD_GLOBAL);

	fill_preloaded(&functions);
	if (loader)
		fill_functions(&functions, loader, dlsym);
	opencl_route_through(&functions);
	return functions.clGetPlatformIDs;
}

const char *path_for_driver(const char *path, const void *caller);

/*
 * NVIDIA's driver opens its libcuda, and under cocl-run that name is a facade's. The facade is
 * loaded first all the same: else the program would later be given the real one by that name.
 */
__attribute__((used)) const char *path_for_driver(const char *path, const void *caller)
{
	static _Thread_local char beside[NAME_MAX * 2];
	const struct api_library *library = path ? api_library_of_file(path) : NULL;
	void *named =
		library && library->treatment == API_REPLACED ? dlopen(path, RTLD_LAZY) : NULL;
	Dl_info driver;

	if (!named || !dlsym(named, FACADE_MARK) || !dladdr(caller, &driver))
		return path;
	snprintf(beside, sizeof beside, "%.*s" FACADE_BYPASS "%s",
		 (int)(basename(driver.dli_fname) - driver.dli_fname), driver.dli_fname,
		 basename(path));
	return beside;
}

DEFINE_DLOPEN(dlopen_for_driver, path_for_driver);

static clIcdGetPlatformIDsKHR_fn open_driver(const char *name, struct error *error)
{
	void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
	void *(*find)(const char *name);

	if (!library) {
		error_set(error, NULL, 0, "%s", dlerror());
		return NULL;
	}
	find = dlsym(library, "clGetExtensionFunctionAddress");
	if (find && api_library_of_file(name))
		loaded_rebind(find, &(struct import){ "dlopen", dlopen_for_driver }, 1);
	return find ? find("clIcdGetPlatformIDsKHR") : NULL;
}

static size_t add_devices(cl_platform_id platform, struct driver_device *devices, size_t limit)
{
	cl_device_id ids[DRIVER_DEVICE_LIMIT];
	cl_uint count;

	if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, ARRAY_SIZE(ids), ids, &count))
		return 0;
	count = MIN(count, limit);
	for (size_t i = 0; i < count; i++)
		devices[i] = (struct driver_device){ platform, ids[i] };
	return count;
}

size_t driver_load(const char *name, struct driver_device devices[DRIVER_DEVICE_LIMIT],
		   struct error *error)
{
	clIcdGetPlatformIDsKHR_fn get_platforms =
		strcmp(name, DRIVER_LOADER) == 0 ? open_loader() : open_driver(name, error);
	cl_platform_id platforms[PLATFORM_LIMIT];
	cl_uint platform_count;
	size_t count = 0;

	if (!get_platforms || get_platforms(PLATFORM_LIMIT, platforms, &platform_count))
		return 0;
	for (size_t i = 0; i < MIN(platform_count, PLATFORM_LIMIT); i++)
		count += add_devices(platforms[i], devices + count, DRIVER_DEVICE_LIMIT - count);
	return count;
}

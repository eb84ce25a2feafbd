/* Finding the driver's functions by name. One that is not supported is found, and fails when
 * called. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "api/table.h"
#include "lib/macros.h"
#include "runtime/driver/call.h"
#include "runtime/module/version.h"

enum {
	FLAG_LEGACY_STREAM = 1,
	FLAG_PER_THREAD_STREAM = 2,
	LAST_OF_CUDA_11 = 11080,
	FIRST_VERSION = 2000,
	FIRST_WITH_PER_THREAD_STREAMS = 7000,
};

enum search_outcome {
	SEARCH_SUCCESS,
	SEARCH_NOT_FOUND,
	SEARCH_VERSION_TOO_OLD,
};

struct search {
	const char *name;
	int version;
	uint64_t flags;
	const void *caller;
};

static const struct introduction {
	const char *name;
	int version;
} introductions[] = {
#define INTRODUCED(name, version) { #name, version },
#include "api/driver-introductions.def"
#undef INTRODUCED
};

static const struct revision {
	const char *name;
	const char *suffix;
	int version;
} revisions[] = {
#define REVISION(name, number, version) { #name, "_v" #number, version },
#include "api/driver-revisions.def"
#undef REVISION
};

static const char *revision_suffix(const char *name, int version)
{
	const char *suffix = "";

	for (size_t i = 0; i < ARRAY_SIZE(revisions); i++)
		if (revisions[i].version <= version && strcmp(revisions[i].name, name) == 0)
			suffix = revisions[i].suffix;
	return suffix;
}

static int first_version(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(introductions); i++)
		if (strcmp(introductions[i].name, name) == 0)
			return introductions[i].version;
	return FIRST_VERSION;
}

static void *find_export(const char *name, int version, const char *twin)
{
	const struct api_function *function;
	void *address = NULL;
	char symbol[128];
	void *library;

	snprintf(symbol, sizeof symbol, "%s%s%s", name, revision_suffix(name, version), twin);
	function = api_find_for_toolkit(symbol, 0);
	if (!function || api_library_of_row(function) != &api_libraries[API_DRIVER])
		return NULL;
	/* The program may define the same names, to hold what it finds here. */
	library = dlopen(API_SONAME, RTLD_LAZY | RTLD_NOLOAD);
	if (library) {
		address = dlsym(library, symbol);
		dlclose(library);
	}
	return address;
}

static enum search_outcome find(const struct search *search, void **address)
{
	int first = first_version(search->name);

	/* Only a plain name is known, without the suffix of a revision or a twin. */
	if (strchr(search->name, '_'))
		return SEARCH_NOT_FOUND;
	if (search->flags & FLAG_PER_THREAD_STREAM) {
		*address = find_export(search->name, search->version, "_ptsz");
		if (!*address)
			*address = find_export(search->name, search->version, "_ptds");
	}
	if (*address)
		first = MAX(first, FIRST_WITH_PER_THREAD_STREAMS);
	else
		*address = find_export(search->name, search->version, "");
	if (search->version >= first)
		return *address ? SEARCH_SUCCESS : SEARCH_NOT_FOUND;
	*address = NULL;
	return find_export(search->name, INT32_MAX, "") ? SEARCH_VERSION_TOO_OLD : SEARCH_NOT_FOUND;
}

/* OUTCOME may be null. */
static cudaError_t look_up(struct search search, void **address, int *outcome)
{
	enum search_outcome found;

	if (!search.name || !address || search.version > driver_version(search.caller) ||
	    search.flags > (FLAG_LEGACY_STREAM | FLAG_PER_THREAD_STREAM))
		return cudaErrorInvalidValue;
	*address = NULL;
	found = find(&search, address);
	if (outcome)
		*outcome = found;
	return cudaSuccess;
}

/* Before CUDA 12, a name that is not found is an error. */
static cudaError_t look_up_or_fail(struct search search, void **address)
{
	TRY(look_up(search, address, NULL));
	return *address ? cudaSuccess : DRIVER_NOT_FOUND;
}

static uint64_t or_default_flags(uint64_t flags, cudaStream_t default_stream)
{
	if (flags)
		return flags;
	return default_stream == cudaStreamPerThread ? FLAG_PER_THREAD_STREAM : FLAG_LEGACY_STREAM;
}

#define CALLER __builtin_return_address(0)
#define SEARCH(version, flags) ((struct search){ name, version, flags, CALLER })
#define RUNTIME_SEARCH(version) SEARCH(version, or_default_flags(flags, default_stream))

DRIVER_FUNCTION(cuGetProcAddress, NEEDS_NOTHING,
		(const char *name, void **address, int version, uint64_t flags),
		look_up_or_fail(SEARCH(version, flags), address))

DRIVER_FUNCTION(cuGetProcAddress_v2, NEEDS_NOTHING,
		(const char *name, void **address, int version, uint64_t flags, int *outcome),
		look_up(SEARCH(version, flags), address, outcome))

API_TWINS(cudaGetDriverEntryPoint, _ptsz,
	  (const char *name, void **address, uint64_t flags, int *outcome),
	  look_up(RUNTIME_SEARCH(runtime_version(CALLER)), address, outcome))

API_TWINS(cudaGetDriverEntryPointByVersion, _ptsz,
	  (const char *name, void **address, int version, uint64_t flags, int *outcome),
	  look_up(RUNTIME_SEARCH(version), address, outcome))

API_TWIN(cudaGetDriverEntryPoint_cuda11, cudaStreamLegacy,
	 (const char *name, void **address, uint64_t flags),
	 look_up_or_fail(RUNTIME_SEARCH(LAST_OF_CUDA_11), address))

API_TWIN(cudaGetDriverEntryPoint_ptsz_cuda11, cudaStreamPerThread,
	 (const char *name, void **address, uint64_t flags),
	 look_up_or_fail(RUNTIME_SEARCH(LAST_OF_CUDA_11), address))

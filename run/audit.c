/*
 * What cocl-run puts in LD_AUDIT: see rtld-audit(7). The loader tells it of each file that it is
 * about to open, by whatever name, and of each that it has mapped. It holds its lock meanwhile.
 *
 * This module has a C library of its own, which has not prepared the program's threads. Each entry
 * calls uselocale, which sets the thread's tables of characters.
 */
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/compilers.h"
#include "api/releases.h"
#include "facade/facade.h"
#include "run/ask.h"
#include "run/helper.h"
#include "run/origin.h"
#include "run/static-cudart.h"
#include "run/static-tls.h"

#define HOOK __attribute__((visibility("default")))

/* The facade that the loader was last sent to. */
static struct {
	int descriptor; /* or -1 */
	struct stat status;
	char path[PATH_MAX];
	char original[PATH_MAX];
	char absolute[PATH_MAX]; /* the original */
} offered = { .descriptor = -1 };

/* The newest of those that the process is known to use. */
static uint32_t toolkit_version;

HOOK unsigned int la_version(unsigned int version)
{
	Dl_info module;

	if (!dladdr(&offered, &module))
		return 0;
	ask_prepare(module.dli_fname);
	return MIN(version, LAV_CURRENT);
}

/*
 * The loader has opened it, or has given up, by the time that it calls again. If it gave up, as
 * with RTLD_NOLOAD, the program has run since, and may have put a file of its own at that
 * descriptor.
 */
static void withdraw_offer(void)
{
	struct stat now;

	if (offered.descriptor >= 0 && fstat(offered.descriptor, &now) == 0 &&
	    now.st_dev == offered.status.st_dev && now.st_ino == offered.status.st_ino)
		close(offered.descriptor);
	offered.descriptor = -1;
}

/* The path is padded, so that the original's will fit in the loader's copy of it. */
static void name_offer(const char *original)
{
	char folder[PATH_MAX];

	if (*original == '/' || !getcwd(folder, sizeof folder) ||
	    snprintf(offered.absolute, PATH_MAX, "%s/%s", folder, original) >= PATH_MAX)
		snprintf(offered.absolute, PATH_MAX, "%s", original);

	size_t padding = MIN(strlen(offered.absolute),
			     sizeof offered.path - sizeof "/proc/self/fd/2147483647");

	memset(offered.path, '/', padding);
	sprintf(offered.path + padding, "/proc/self/fd/%d", offered.descriptor);
	snprintf(offered.original, sizeof offered.original, "%s", original);
}

/* NULL has the loader pass over NVIDIA's file, if no facade can be made. */
static const char *offer_facade(const struct api_library *library, const char *path, bool exists)
{
	uint32_t version = toolkit_version;
	char version_text[sizeof "4294967295"];

	if (library == &api_libraries[API_RUNTIME])
		version = api_toolkit_of_library(path);
	sprintf(version_text, "%u", version);

	const char *arguments[] = { HELPER_NAME,	  "facade",	path,
				    ask_library_folder(), version_text, NULL };

	offered.descriptor = ask_helper(arguments, exists ? path : NULL);
	if (offered.descriptor < 0)
		return NULL;
	if (fstat(offered.descriptor, &offered.status) != 0 || offered.status.st_size == 0) {
		withdraw_offer();
		return path;
	}
	name_offer(path);
	return offered.path;
}

/* The loader passes over a file for another machine, so such a one stands for nothing here. */
static bool is_loadable(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf64_Ehdr header;

	if (file < 0)
		return false;

	bool is_whole = read(file, &header, sizeof header) == sizeof header;

	close(file);
	return is_whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
	       header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_X86_64;
}

/* The tools of NVIDIA's driver, such as nvidia-smi, use NVML's private functions. */
static bool is_for_drivers_tool(const struct api_library *library)
{
	const char *program = (const char *)getauxval(AT_EXECFN);

	return library == &api_libraries[API_STAND_IN_nvml] && program &&
	       strncmp(basename(program), "nvidia-", strlen("nvidia-")) == 0;
}

/*
 * A search runs as it would have, and the file that it finds shows what the facade must export. It
 * comes to the default folders last: a library that we replace need not be installed at all.
 */
static const char *choose_file(const char *path, unsigned int stage)
{
	const struct api_library *library = api_library_of_file(path);

	if (!library || !strchr(path, '/') || strstr(path, FACADE_BYPASS) ||
	    is_for_drivers_tool(library))
		return path;
	if (library->treatment == API_KEPT && !api_library_is_wrapped(library))
		return path;
	if (is_loadable(path))
		return offer_facade(library, path, true);
	if (stage == LA_SER_DEFAULT && library->treatment == API_REPLACED)
		return offer_facade(library, path, false);
	return path;
}

HOOK char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag)
{
	char expanded[PATH_MAX];

	uselocale(LC_GLOBAL_LOCALE);
	withdraw_offer();

	const char *path = origin_expand(name, (const struct link_map *)*cookie, expanded);
	const char *chosen = choose_file(path, flag);

	return (char *)(chosen == path ? name : chosen);
}

HOOK void la_activity(UNUSED uintptr_t *cookie, unsigned int flag)
{
	static_tls_note_activity(flag);
}

HOOK unsigned int la_objopen(struct link_map *map, Lmid_t lmid, UNUSED uintptr_t *cookie)
{
	uint32_t version = 0;

	uselocale(LC_GLOBAL_LOCALE);
	withdraw_offer();
	static_tls_make_room(map);
	/* Programs look for a library's neighbours by this name, and debuggers open it. */
	if (*map->l_name && strcmp(map->l_name, offered.path) == 0) {
		memcpy(map->l_name, offered.original, strlen(offered.original) + 1);
		origin_set(map, offered.absolute);
	}

	const struct api_library *library = api_library_of_file(map->l_name);

	if (!library)
		version = static_cudart_redirect(map, lmid);
	else if (library == &api_libraries[API_RUNTIME])
		version = api_toolkit_of_library(map->l_name);
	toolkit_version = MAX(toolkit_version, version);
	return 0;
}

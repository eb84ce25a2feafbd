/* Which release of the toolkit a file belongs to, when the sonames that it needs give no minor. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/releases.h"
#include "rewrite/survey.h"

uint32_t survey_version_in_name(const char *soname)
{
	const char *suffix = strstr(basename(soname), ".so.");
	char *end;

	if (!suffix)
		return 0;

	unsigned long major = strtoul(suffix + strlen(".so."), &end, 10);
	unsigned long minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;

	return major < 100 && minor < 100 ? major * 1000 + minor * 10 : 0;
}

/* The soname is usually a link to a name such as libcudart.so.12.9.79. */
static uint32_t version_in_folder(const char *folder, const char *path, const char *soname)
{
	static const char *const origins[] = { "$ORIGIN", "${ORIGIN}" };
	char link[PATH_MAX], target[PATH_MAX];
	int origin_length = 0;
	const char *start = "";

	for (size_t i = 0; i < ARRAY_SIZE(origins); i++) {
		if (strncmp(folder, origins[i], strlen(origins[i])) != 0)
			continue;
		folder += strlen(origins[i]);
		origin_length = (int)(basename(path) - path);
		start = ".";
	}
	snprintf(link, sizeof link, "%.*s%s%.*s/%s", origin_length, path, start,
		 (int)strcspn(folder, ":"), folder, soname);
	if (!realpath(link, target) || strcmp(basename(target), soname) == 0)
		return 0;
	return survey_version_in_name(target);
}

static uint32_t version_on_run_path(const struct image *image, const struct tables *tables,
				    const char *soname)
{
	const Elf64_Dyn *tag =
		tables_find_tag(tables, DT_RUNPATH) ?: tables_find_tag(tables, DT_RPATH);
	const char *folders = tag ? tables_string(tables, tag->d_un.d_val) : "";
	uint32_t version = 0;

	while (!version && *folders) {
		version = version_in_folder(folders, image->path, soname);
		folders = strchrnul(folders, ':');
		folders += *folders == ':';
	}
	return version;
}

void survey_toolkit(struct survey *survey, const struct image *image, const struct tables *tables)
{
	uint32_t last = 0, found = 0;

	if (survey->static_cudart)
		return;
	FOR_EACH (library, &survey->libraries) {
		last = MAX(last, api_toolkit_of_library(library.soname));
		if (api_library_of_file(library.soname) == &api_libraries[API_RUNTIME])
			found = version_on_run_path(image, tables, library.soname);
	}
	if (found / 1000 != last / 1000)
		found = api_toolkit_of_ptx(survey->ptx_version);
	if (last && found / 1000 == last / 1000)
		survey->toolkit_version = found;
	else
		survey->assumed_version = last;
}

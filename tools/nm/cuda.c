/* The report needs capstone, which takes longer to load than a small file takes to list. */
#include "tools/nm/cuda.h"

#include "lib/plugin.h"

enum exit_status nm_cuda_report(char *const *paths, size_t count, bool json)
{
	struct error error;
	cuda_report_function *report = plugin_load("tools", "cocl-nm-cuda", "cuda_report", &error);

	return report ? report(paths, count, json) : cli_fail(&error);
}

#include "tools/nm/report.h"

void nm_print_errors(const char *const *errors, size_t count)
{
	struct error error;

	for (size_t i = 0; i < count; i++) {
		error_set(&error, NULL, 0, "%s", errors[i]);
		cli_fail(&error);
	}
}

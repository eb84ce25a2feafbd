#include "tools/nm/report.h"

void nm_print_between(const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	fputs(before, stdout);
	cli_print_text(stdout, text);
	fputs(after, stdout);
}

void nm_print_errors(const char *const *errors, size_t count)
{
	struct error error;

	for (size_t i = 0; i < count; i++) {
		error_set(&error, NULL, 0, "%s", errors[i]);
		cli_fail(&error);
	}
}

json_t *nm_json_texts(const char *const *texts, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		cli_json_append(&list, cli_json_text(texts[i]));
	return list;
}

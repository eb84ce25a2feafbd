#include "tools/common/cli.h"

#include <errno.h>
#include <stdarg.h>

#include "lib/buffer.h"

static const char *command_name = PACKAGE_NAME;

void cli_start(const char *name, char **argv)
{
	command_name = name;
	if (argv[0])
		argv[0] = (char *)name;
}

enum exit_status cli_finish(enum exit_status status)
{
	bool lost_earlier = ferror(stdout);
	int number = fclose(stdout) == 0 ? 0 : errno;
	struct error error;

	if (!lost_earlier && !number)
		return status;
	error_set(&error, NULL, number, "cannot write to standard output");
	return cli_fail(&error);
}

static enum exit_status suggest_help(void)
{
	fprintf(stderr, "Try '%s --help' for more information.\n", command_name);
	return STATUS_FAILED;
}

enum exit_status cli_answer(int option, const char *help)
{
	if (option == 'h')
		fputs(help, stdout);
	else if (option == 'V')
		printf("%s (%s) %s\n", command_name, PACKAGE_NAME, PACKAGE_VERSION);
	else
		return suggest_help();
	return STATUS_DONE;
}

enum exit_status cli_usage_error(const char *format, ...)
{
	struct error error;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error.text, sizeof error.text, format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s: ", command_name);
	cli_print_text(stderr, error.text);
	fputc('\n', stderr);
	return suggest_help();
}

enum exit_status cli_fail(const struct error *error)
{
	fprintf(stderr, "%s: %s\n", command_name, error->text);
	return STATUS_FAILED;
}

void cli_fail_each(const char *const *errors, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(stderr, "%s: %s\n", command_name, errors[i]);
}

void cli_warn(const struct error *error)
{
	fprintf(stderr, "%s: warning: %s\n", command_name, error->text);
}

void cli_print_text(FILE *stream, const char *text)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		fputc(*at < ' ' || *at == 0x7f ? '?' : *at, stream);
}

void cli_print_between(const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	fputs(before, stdout);
	cli_print_text(stdout, text);
	fputs(after, stdout);
}

enum exit_status cli_print_json(json_t *value)
{
	struct error error;
	bool printed = value && json_dumpf(value, stdout, JSON_INDENT(2)) == 0;

	json_decref(value);
	/* cli_finish reports a failed write. */
	if (!printed && !ferror(stdout)) {
		error_set(&error, NULL, ENOMEM, "cannot make the report");
		return cli_fail(&error);
	}
	putchar('\n');
	return STATUS_DONE;
}

json_t *cli_json_text(const char *text)
{
	json_t *value = json_string(text);
	struct buffer utf8 = { 0 };

	if (value || !text)
		return value;
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < 0x80)
			buffer_add(&utf8, at, 1);
		else
			buffer_printf(&utf8, "%c%c", 0xc0 | *at >> 6, 0x80 | (*at & 0x3f));
	}
	value = utf8.failed ? NULL : json_string(utf8.data);
	buffer_release(&utf8);
	return value;
}

json_t *cli_json_texts(const char *const *texts, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		cli_json_append(&list, cli_json_text(texts[i]));
	return list;
}

void cli_json_append(json_t **array, json_t *item)
{
	if (json_array_append_new(*array, item) == 0)
		return;
	json_decref(*array);
	*array = NULL;
}

void cli_json_set(json_t **object, const char *key, json_t *item)
{
	if (json_object_set_new_nocheck(*object, key, item) == 0)
		return;
	json_decref(*object);
	*object = NULL;
}

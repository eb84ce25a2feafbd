/* What every command shares: its name in messages, options, exit statuses, and safe output. */
#ifndef COCL_TOOLS_COMMON_CLI_H
#define COCL_TOOLS_COMMON_CLI_H

#include <getopt.h>
#include <jansson.h>
#include <stdio.h>

#include "lib/error.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_FINDINGS = 1,
	STATUS_FAILED = 2,
};

/* Call this first. NAME, such as "cocl-patch", starts every message, getopt_long's too. */
void cli_start(const char *name, char **argv);

/* Close stdout. Returns STATUS, or STATUS_FAILED with a message if any output was lost. */
enum exit_status cli_finish(enum exit_status status);

/* The options of every command, for getopt_long. */
#define CLI_SHORT_OPTIONS "hV"
// clang-format off
#define CLI_LONG_OPTIONS { "help", no_argument, NULL, 'h' }, { "version", no_argument, NULL, 'V' }
// clang-format on

/* Answer one of those, or a mistake that getopt_long has reported. The command then ends. */
enum exit_status cli_answer(int option, const char *help);

/* Say what is wrong with the command line, and point to --help. Returns STATUS_FAILED. */
enum exit_status cli_usage_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* Print "NAME: TEXT" on stderr. Returns STATUS_FAILED. */
enum exit_status cli_fail(const struct error *error);

/* The same for the texts of errors that were kept. */
void cli_fail_each(const char *const *errors, size_t count);

/* Print "NAME: warning: TEXT" on stderr. */
void cli_warn(const struct error *error);

/* Print text that came from a file, with '?' for each control character. */
void cli_print_text(FILE *stream, const char *text);

/* Print BEFORE, such a text, and AFTER on stdout; or nothing if the text is NULL. */
void cli_print_between(const char *before, const char *text, const char *after);

/*
 * Print VALUE and a newline on stdout, and release it. NULL, which Jansson gives when memory runs
 * out, is reported and gives STATUS_FAILED.
 */
enum exit_status cli_print_json(json_t *value);

/* A JSON string from any bytes. If they are not UTF-8, each is taken as a Latin-1 character. */
json_t *cli_json_text(const char *text);
json_t *cli_json_texts(const char *const *texts, size_t count);

/* Add ITEM, and release it. If either is NULL, or that fails, the whole is released and NULL. */
void cli_json_append(json_t **array, json_t *item);
void cli_json_set(json_t **object, const char *key, json_t *item);

/* An array of what DESCRIBE makes of a pointer to each item of LIST, which lib/list.h defines. */
#define CLI_JSON_LIST(list, describe)                                                 \
	({                                                                            \
		json_t *described = json_array();                                     \
		for (size_t place = 0; place < (list)->count; place++)                \
			cli_json_append(&described, describe(&(list)->items[place])); \
		described;                                                            \
	})

#endif

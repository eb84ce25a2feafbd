/*
 * A cubin from ptxas carries the PTX that it was made from. Loaded into ptxas before that starts,
 * this forks: the child goes on as ptxas, and the parent adds the PTX and ends as the child did.
 */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/list.h"
#include "libfatbin/carried-ptx.h"

enum {
	OPTION_FILE_DEPTH = 16
};

struct words_read {
	LIST_OF(char *);
};

struct command {
	struct arena arena;
	const char *output;
	struct buffer texts;
	bool has_unread_input;
};

static void read_arguments(struct command *command, char **arguments, int depth);

/* Triton brings a second one, as ptxas-blackwell. */
static bool is_ptxas(const char *path)
{
	return strncmp(basename(path), "ptxas", strlen("ptxas")) == 0;
}

static bool is_this_ptxas(const char *first_argument)
{
	char program[PATH_MAX] = "";

	return is_ptxas(first_argument) ||
	       (readlink("/proc/self/exe", program, sizeof program - 1) > 0 && is_ptxas(program));
}

/* A pipe is left alone: to read it would take the input from ptxas. */
static char *read_file(struct command *command, const char *path)
{
	struct mapped_file file;
	struct error ignored;
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    !file_map(&file, path, &ignored))
		return NULL;

	char *text = arena_copy(&command->arena, file.data, file.size);

	file_unmap(&file);
	return text;
}

/* Take the next word out of its quotes, in place. */
static char *next_word(char **rest)
{
	static const char spaces[] = " \t\r\n";
	char *word = *rest + strspn(*rest, spaces);
	char *from = word;
	char *to = word;

	if (!*word)
		return NULL;
	for (bool is_quoted = false; *from && (is_quoted || !strchr(spaces, *from)); from++) {
		if (*from == '"')
			is_quoted = !is_quoted;
		else
			*to++ = *from;
	}
	*rest = from + (*from != '\0');
	*to = '\0';
	return word;
}

static void read_option_files(struct command *command, const char *list, int depth)
{
	char *paths = arena_copy(&command->arena, list, strlen(list));

	for (char *path; !command->has_unread_input && (path = strsep(&paths, ","));) {
		char *text = depth < OPTION_FILE_DEPTH ? read_file(command, path) : NULL;
		struct words_read words = { 0 };

		for (char *word; text && (word = next_word(&text));)
			LIST_ADD(&command->arena, &words, word);
		if (text && LIST_ADD(&command->arena, &words, NULL) && !words.failed)
			read_arguments(command, words.items, depth + 1);
		else
			command->has_unread_input = true;
	}
}

/* The value, if *NEXT is that option; *NEXT is then at the value's word. */
static const char *take_option(char ***next, const char *short_name, const char *long_name)
{
	const char *word = **next;
	size_t length = strcspn(word, "=");
	const char *name = strncmp(word, "--", 2) == 0 ? long_name : short_name;

	if (length != strlen(name) || strncmp(word, name, length) != 0)
		return NULL;
	if (word[length])
		return word + length + 1;
	return (*next)[1] ? *++*next : NULL;
}

/* The values of other options, such as true or 3, name no file of PTX. */
static void read_input(struct command *command, const char *path)
{
	const char *text = read_file(command, path);
	struct stat status;

	/* With part of the PTX, a weak function might run in place of the one that was compiled. */
	if (!text && stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
		command->has_unread_input = true;
	if (text && strstr(text, ".version"))
		texts_add(&command->texts, text, strlen(text));
}

static void read_arguments(struct command *command, char **arguments, int depth)
{
	for (char **next = arguments; *next; next++) {
		const char *value;

		if ((value = take_option(&next, "-o", "--output-file")))
			command->output = value;
		else if ((value = take_option(&next, "-optf", "--options-file")))
			read_option_files(command, value, depth);
		else if ((value = take_option(&next, "-ias", "--input-as-string")))
			texts_add(&command->texts, value, strlen(value));
		else if (strcmp(*next, "-") == 0)
			command->has_unread_input = true;
		else if (!take_option(&next, "-e", "--entry") &&
			 !take_option(&next, "-arch", "--gpu-name") && **next != '-')
			read_input(command, *next);
	}
}

/* With some options it succeeds and writes nothing, which would leave another program's cubin. */
static bool was_written(const char *path, const struct stat *before)
{
	struct stat now;

	return stat(path, &now) == 0 && S_ISREG(now.st_mode) &&
	       (now.st_ino != before->st_ino || now.st_size != before->st_size ||
		memcmp(&now.st_ctim, &before->st_ctim, sizeof now.st_ctim) != 0);
}

/* In place, as ptxas wrote it: the program may hold the file open. */
static bool write_over(const char *path, const struct buffer *cubin, struct error *error)
{
	FILE *file = fopen(path, "r+e");
	bool done = file && fwrite(cubin->data, 1, cubin->size, file) == cubin->size;

	if (file && fclose(file) == 0 && done)
		return true;
	error_set(error, path, errno, "cannot add the PTX");
	unlink(path);
	return false;
}

static bool add_ptx(const struct command *command, struct error *error)
{
	struct mapped_file file;
	struct buffer cubin = { 0 };
	struct reader carried;

	if (!file_map(&file, command->output, error))
		return false;
	if (cubin_carried_ptx(file.data, file.size, &carried))
		return true;
	if (cubin_carry_ptx(file.data, file.size, &command->texts, &cubin))
		return write_over(command->output, &cubin, error);
	return !(cubin.failed || command->texts.failed) ||
	       error_set(error, command->output, ENOMEM, "cannot add the PTX");
}

static _Noreturn void finish(const struct command *command, pid_t child, const struct stat *before)
{
	struct error error;
	int status;

	if (waitpid(child, &status, 0) < 0)
		_exit(EXIT_FAILURE);
	if (WIFSIGNALED(status)) {
		signal(WTERMSIG(status), SIG_DFL);
		kill(getpid(), WTERMSIG(status));
		_exit(EXIT_FAILURE);
	}
	if (status == 0 && was_written(command->output, before) && !add_ptx(command, &error)) {
		dprintf(STDERR_FILENO, "cocl: %s\n", error.text);
		_exit(EXIT_FAILURE);
	}
	_exit(WEXITSTATUS(status));
}

static void watch(const struct command *command)
{
	struct stat before = { 0 };
	pid_t parent = getpid();

	stat(command->output, &before);
	signal(SIGCHLD, SIG_DFL);

	pid_t child = fork();

	if (child > 0)
		finish(command, child, &before);
	if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
		_exit(EXIT_FAILURE);
}

/* The loader gives a constructor the program's arguments. */
__attribute__((constructor)) static void watch_ptxas(int count, char **arguments)
{
	struct command command = { .output = "elf.o" };

	if (count < 2 || !is_this_ptxas(arguments[0]))
		return;
	read_arguments(&command, arguments + 1, 0);
	if (command.texts.size && !command.has_unread_input)
		watch(&command);
	buffer_release(&command.texts);
	arena_release(&command.arena);
}

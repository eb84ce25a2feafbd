#include "translate/nvvm/nvvm.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/plugin.h"
#include "translate/nvvm/back-end.h"
#include "translate/nvvm/old-text.h"

enum {
	SECONDS_LIMIT = 600,
	MESSAGE_LIMIT = 1024,
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

static bool starts_with(const char *data, size_t size, const char *prefix)
{
	return size >= strlen(prefix) && memcmp(data, prefix, strlen(prefix)) == 0;
}

static bool is_bitcode(const char *data, size_t size)
{
	return starts_with(data, size, "BC\xc0\xde") || starts_with(data, size, "\xde\xc0\x17\x0b");
}

static size_t mark_length(const char *data, size_t size)
{
	return starts_with(data, size, byte_order_mark) ? strlen(byte_order_mark) : 0;
}

/* PTX starts with a dot or a slash. */
bool nvvm_recognize(const char *data, size_t size)
{
	static const char *const openings[] = {
		";",	    "%",       "@",
		"!",	    "$",       "attributes ",
		"declare ", "define ", "source_filename",
		"target ",
	};
	size_t start = mark_length(data, size);

	while (start < size && isspace((unsigned char)data[start]))
		start++;
	for (size_t i = 0; i < ARRAY_SIZE(openings); i++)
		if (starts_with(data + start, size - start, openings[i]))
			return true;
	return is_bitcode(data, size);
}

static bool compile(const char *data, size_t size, FILE *ptx)
{
	struct error error;
	nvvm_compiler *compiler =
		plugin_load("translate/nvvm", "llvm-nvptx", "cocl_nvvm_compile", &error);
	struct buffer text = { 0 };
	size_t start = mark_length(data, size);

	if (!compiler) {
		fputs(error.text, stderr);
		return false;
	}
	if (is_bitcode(data, size))
		return compiler(data, size, ptx);
	old_text_upgrade(data + start, size - start, &text);
	if (text.failed)
		fputs("out of memory", stderr);
	return !text.failed && compiler(text.data, text.size, ptx);
}

static _Noreturn void run_child(const char *data, size_t size, FILE *ptx, FILE *messages)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	setrlimit(RLIMIT_CPU, &(struct rlimit){ SECONDS_LIMIT, SECONDS_LIMIT + 1 });
	dup2(fileno(messages), STDERR_FILENO);
	_exit(compile(data, size, ptx) && fflush(ptx) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void remove_word(char *text, const char *word)
{
	char *found = strstr(text, word);

	if (found)
		memmove(found, found + strlen(word), strlen(found + strlen(word)) + 1);
}

/* The child's first line, apart from warnings, gives the cause. */
static bool report_failure(const char *path, FILE *messages, int status, struct error *error)
{
	char line[MESSAGE_LIMIT];

	rewind(messages);
	while (fgets(line, sizeof line, messages)) {
		if (starts_with(line, strlen(line), "warning: "))
			continue;
		line[strcspn(line, "\n")] = '\0';
		remove_word(line, "LLVM ERROR: ");
		remove_word(line, "error: ");
		return error_set(error, NULL, 0, "%s%s%s", path, line[0] == ':' ? "" : ": ", line);
	}
	return error_set(error, path, 0, "LLVM could not compile it: %s",
			 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no cause");
}

static bool read_back(const char *path, FILE *file, struct buffer *out, struct error *error)
{
	char block[BUFSIZ];

	rewind(file);
	for (size_t size; (size = fread(block, 1, sizeof block, file));)
		buffer_add(out, block, size);
	return (!out->failed && !ferror(file)) ||
	       error_set(error, path, errno, "cannot keep its PTX");
}

static FILE *open_memory_file(void)
{
	int descriptor = memfd_create("cocl", MFD_CLOEXEC);

	return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

bool nvvm_to_ptx(const char *path, const char *data, size_t size, struct buffer *out,
		 struct error *error)
{
	FILE *ptx = open_memory_file();
	FILE *messages = open_memory_file();
	pid_t child = ptx && messages ? fork() : -1;
	int status;
	bool done;

	if (child == 0)
		run_child(data, size, ptx, messages);
	if (child < 0 || waitpid(child, &status, 0) < 0)
		done = error_set(error, path, errno, "cannot run LLVM");
	else if (status != 0)
		done = report_failure(path, messages, status, error);
	else
		done = read_back(path, ptx, out, error);
	if (ptx)
		fclose(ptx);
	if (messages)
		fclose(messages);
	return done;
}

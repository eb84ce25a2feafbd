/*
 * Run the kernel `run` of each PTX file in turn, with one thread, on the same zeroed memory. Then
 * print that memory's 64-bit words, up to the last that is not zero.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/file.h"
#include "t/instructions/device.h"

enum {
	WORD_COUNT = 32
};

static void run_file(const char *path, uint64_t *words)
{
	struct mapped_file file;
	struct error error;
	char *ptx;

	if (!file_map(&file, path, &error))
		errx(2, "%s", error.text);
	ptx = strndup((const char *)file.data, file.size);
	if (!ptx)
		err(2, "%s", path);
	run_on_device(ptx, 1, 1, words, WORD_COUNT * sizeof *words);
	free(ptx);
	file_unmap(&file);
}

int main(int count, char **arguments)
{
	uint64_t words[WORD_COUNT] = { 0 };
	size_t used = WORD_COUNT;

	for (int i = 1; i < count; i++)
		run_file(arguments[i], words);
	while (used && !words[used - 1])
		used--;
	for (size_t i = 0; i < used; i++)
		printf("%" PRIx64 "\n", words[i]);
	return 0;
}

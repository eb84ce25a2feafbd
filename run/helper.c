#include "run/helper.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "facade/facade.h"
#include "rewrite/tables.h"
#include "rewrite/x86.h"
#include "run/cudart-map.h"
#include "runtime/compiler/cache.h"

#define INPUT_PATH "/proc/self/fd/0"

struct input {
	struct image image;
	struct tables tables;
};

static bool open_input(struct input *input, const char *name, struct error *error)
{
	struct mapped_file file;

	return file_map(&file, INPUT_PATH, error) &&
	       image_open_bytes(&input->image, &file, name, error) &&
	       tables_read(&input->tables, &input->image, error);
}

static bool write_output(const void *data, size_t size, struct error *error)
{
	return (fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0) ||
	       error_set(error, NULL, errno, "cannot write to a file in memory");
}

static uint32_t read_toolkit_version(struct input *input, const Elf64_Sym *function)
{
	struct decoder decoder;
	struct error ignored;
	uint32_t version = 0;

	if (decoder_open(&decoder, &input->image, &ignored))
		version = decoder_find_version(&decoder, function->st_value, function->st_size);
	decoder_close(&decoder);
	return version;
}

/* False if the file only has a name like NVIDIA's. */
static bool copy_face(struct facade *facade, struct input *input)
{
	const struct tables *tables = &input->tables;
	bool is_nvidias = false;

	if (tables_find_tag(tables, DT_SONAME))
		facade->soname = tables_string(tables, tables_tag(tables, DT_SONAME));
	for (size_t i = 1; i < tables_symbol_count(tables); i++) {
		const Elf64_Sym *symbol = tables_symbol(tables, i);
		const char *name = tables_string(tables, symbol->st_name);

		/* The linker gives each version that a library defines a symbol of this kind. */
		if (symbol->st_shndx == SHN_ABS && !symbol->st_value && !symbol->st_size)
			facade->symbol_version = name;
		if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
			continue;
		LIST_ADD(NULL, &facade->exports, name);
		is_nvidias |= api_library_fits(facade->library, name);
		if (strcmp(name, "cudaRuntimeGetVersion") == 0)
			facade->toolkit_version =
				read_toolkit_version(input, symbol) ?: facade->toolkit_version;
	}
	return is_nvidias;
}

static bool make_facade(const char *name, const char *folder, const char *toolkit,
			struct error *error)
{
	struct facade facade = {
		.library = api_library_of_file(name),
		.soname = basename(name),
		.folder = folder,
		.toolkit_version = (uint32_t)strtoul(toolkit, NULL, 10),
	};
	struct buffer file = { 0 };
	struct input input = { 0 };
	struct stat status;

	if (!facade.library)
		return error_set(error, name, 0, "is not one of NVIDIA's libraries");
	if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode)) {
		if (!open_input(&input, name, error))
			return false;
		if (!copy_face(&facade, &input))
			return true;
	}

	bool is_written = facade.library->treatment == API_KEPT
				  ? facade_write_wrapper(&facade, name, &file)
				  : facade_write(&facade, &file);

	if (facade.exports.failed || !is_written)
		return error_set(error, name, ENOMEM, "cannot stand in for it");
	return write_output(file.data, file.size, error);
}

/* Whatever changes a file changes its status. This program's own stands for its version. */
static struct cache_key key_of_input(void)
{
	const char *const paths[] = { INPUT_PATH, "/proc/self/exe" };
	struct buffer identity = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct stat status = { 0 };

		stat(paths[i], &status);
		status.st_atim = (struct timespec){ 0 };
		buffer_add(&identity, &status, sizeof status);
	}
	return cache_key_for(&identity);
}

/* Finding a stripped cudart means reading all of a file's code, so the answer is kept. */
static bool map_cudart(const char *name, struct error *error)
{
	struct cache_key key = key_of_input();
	struct input input = { 0 };
	struct buffer map = { 0 };
	struct error ignored;

	if (!cache_read(&key, &map)) {
		if (!open_input(&input, name, error) ||
		    !cudart_map_make(&map, &input.image, &input.tables, error))
			return false;
		cache_write(&key, &map, &ignored);
	}
	return write_output(map.data, map.size, error);
}

/* It frees nothing, since it ends at once. */
int main(int argc, char **argv)
{
	struct error error;
	bool done;

	if (argc == 5 && strcmp(argv[1], "facade") == 0)
		done = make_facade(argv[2], argv[3], argv[4], &error);
	else if (argc == 3 && strcmp(argv[1], "cudart") == 0)
		done = map_cudart(argv[2], &error);
	else
		done = error_set(&error, HELPER_NAME, 0, "is only for cocl-run's own use");
	if (!done)
		fprintf(stderr, "cocl-run: %s\n", error.text);
	_exit(done ? EXIT_SUCCESS : EXIT_FAILURE);
}

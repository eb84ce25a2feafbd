#include "run/helper.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "facade/facade.h"
#include "rewrite/survey.h"
#include "rewrite/x86.h"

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
	if (facade.exports.failed || !facade_write(&facade, &file))
		return error_set(error, name, ENOMEM, "cannot stand in for it");
	return write_output(file.data, file.size, error);
}

/* The stubs go one after another in the bodies of the functions. 0 if those are full. */
static uint64_t place_stub(const struct survey *survey, uint32_t *function, uint64_t *taken)
{
	for (; *function < survey->functions.count; ++*function, *taken = 0) {
		const struct cuda_function *host = &survey->functions.items[*function];

		if (*taken + CUDART_STUB_BYTES <= host->spare_size) {
			*taken += CUDART_STUB_BYTES;
			return host->jump_site + X86_JUMP_SIZE + *taken - CUDART_STUB_BYTES;
		}
	}
	return 0;
}

static bool write_map(const struct survey *survey, const struct image *image, struct error *error)
{
	const struct cudart_map map = { survey->toolkit_version, survey->functions.count };
	uint32_t host = 0;
	uint64_t taken = 0;

	if (!write_output(&map, sizeof map, error))
		return false;
	FOR_EACH (function, &survey->functions) {
		struct cudart_function row = { .entry = function.jump_site,
					       .stub = place_stub(survey, &host, &taken) };
		struct reader code = image_read_at(image, row.entry);

		if (!row.stub || code.size < sizeof row.bytes_at_entry)
			return error_set(error, image->path, 0,
					 "cannot redirect %s: it has no room for a jump",
					 function.name);
		memcpy(row.bytes_at_entry, code.data, sizeof row.bytes_at_entry);
		snprintf(row.symbol, sizeof row.symbol, "%s",
			 function.api ? function.api->symbol : function.name);
		if (!write_output(&row, sizeof row, error))
			return false;
	}
	return true;
}

static bool map_cudart(const char *name, struct error *error)
{
	struct survey survey = { 0 };
	struct input input = { 0 };

	if (!open_input(&input, name, error))
		return false;
	if (image_find_bundle(&input.image))
		return true;
	if (!survey_static_cudart(&survey, &input.image, &input.tables, error))
		return false;
	survey_look_up_functions(&survey);
	if (survey_failed(&survey))
		return image_out_of_memory(&input.image, error);
	return !survey.static_cudart || write_map(&survey, &input.image, error);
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

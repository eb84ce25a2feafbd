/* cocl-fatbin --create */
#include <errno.h>
#include <stdlib.h>

#include "lib/file.h"
#include "libfatbin/ptx-header.h"
#include "tools/fatbin/commands.h"

static bool read_ptx(struct mapped_file *file, struct fatbin_ptx *ptx, const char *path,
		     const char *output, struct error *error)
{
	if (!file_map(file, path, error))
		return false;
	if (path_leads_to(output, &file->status))
		return error_set(error, path, 0, "is both an input and the output");
	if (file->size >= FATBIN_ENTRY_LIMIT)
		return error_set(error, path, 0, "%s", fatbin_status_text(FATBIN_TOO_LARGE));
	return ptx_header_read(ptx, path, (const char *)file->data, file->size, error);
}

/* A loader picks one entry by its target, so it would never see a second with the same one. */
static bool check_target_is_new(const struct fatbin_ptx *texts, char *const *paths, size_t index,
				struct error *error)
{
	for (size_t i = 0; i < index; i++)
		if (texts[i].architecture == texts[index].architecture &&
		    texts[i].flags == texts[index].flags)
			return error_set(
				error, paths[index], 0,
				"has the same target as %s, but a fatbinary holds one module, once for each target",
				paths[i]);
	return true;
}

static bool write_fatbin(const struct fatbin_ptx *texts, size_t count, const char *output,
			 struct error *error)
{
	void *data;
	size_t size;
	enum fatbin_status status = fatbin_pack(texts, count, &data, &size);

	if (status != FATBIN_OK)
		return error_set(error, output, 0, "%s", fatbin_status_text(status));

	bool written = file_replace(output, data, size, 0666, error);

	free(data);
	return written;
}

enum exit_status create_fatbin(char *const *paths, size_t count, const char *output)
{
	struct mapped_file *files = calloc(count, sizeof *files);
	struct fatbin_ptx *texts = calloc(count, sizeof *texts);
	struct error error;
	bool done = (files && texts) || error_set(&error, output, ENOMEM, "cannot write");

	for (size_t i = 0; done && i < count; i++)
		done = read_ptx(&files[i], &texts[i], paths[i], output, &error) &&
		       check_target_is_new(texts, paths, i, &error);
	done = done && write_fatbin(texts, count, output, &error);

	for (size_t i = 0; files && i < count; i++)
		file_unmap(&files[i]);
	free(files);
	free(texts);
	return done ? STATUS_DONE : cli_fail(&error);
}

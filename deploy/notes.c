#include "deploy/notes.h"

#include <ar.h>
#include <ctype.h>
#include <pthread.h>

#include "lib/scan.h"
#include "lib/text.h"
#include "rewrite/tables.h"

/* A program says more than a data file. Otherwise take the first, whichever thread came first. */
static bool is_better_example(const struct tree_entry *entry, const struct tree_entry *known)
{
	mode_t runs = entry->status.st_mode & S_IXUSR;

	return runs == (known->status.st_mode & S_IXUSR) ? entry < known : runs;
}

void tally_add(struct tally *tally, const struct tree_entry *entry)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	if (!tally->count++ || is_better_example(entry, tally->example))
		tally->example = entry;
	pthread_mutex_unlock(&mutex);
}

static void name_files(struct error *subject, const struct tally *tally)
{
	if (tally->count == 1)
		error_set(subject, NULL, 0, "%s", tally->example->relative);
	else
		error_set(subject, NULL, 0, "each of %zu files, such as %s,", tally->count,
			  tally->example->relative);
}

void notes_warn_of_out_of_reach(const struct tally *tally, const char *folder,
				const struct reporter *reporter)
{
	struct error warning;

	if (!tally->count)
		return;
	name_files(&warning, tally);
	error_set(&warning, folder, 0,
		  "%s seems to load CUDA through ctypes or other code, which patching cannot "
		  "redirect: start a program that uses it with cocl-run",
		  warning.text);
	reporter->warn(&warning);
}

void notes_warn_of_prefix(const struct tally *tally, const char *copy, const char *prefix,
			  const struct reporter *reporter)
{
	struct error warning;

	if (!tally->count)
		return;
	name_files(&warning, tally);
	error_set(&warning, copy, 0,
		  "%s still holds the original's prefix %s, so the copy may run unpatched files "
		  "from there: patch the original with --in-place, or start it with cocl-run",
		  warning.text, prefix);
	reporter->warn(&warning);
}

/* /opt/env is no prefix of /opt/env2 or /opt/env.cl. */
static bool bytes_hold_prefix(const uint8_t *start, const uint8_t *end, const char *prefix)
{
	size_t length = strlen(prefix);

	for (const uint8_t *at = start; (at = scan_find(at, end, prefix, length));) {
		at += length;
		if (at == end || !(isalnum(*at) || *at == '.' || *at == '-' || *at == '_'))
			return true;
	}
	return false;
}

/* Debugging data is not loaded, and patching deals with the loader's own paths. */
static bool image_holds_prefix(const struct image *image, const struct table *strings,
			       const char *prefix)
{
	for (size_t index = 0; index < image->segment_count; index++) {
		const Elf64_Phdr *segment = &image->segments[index];

		if (segment->p_type != PT_LOAD || !segment->p_filesz)
			continue;

		const uint8_t *start = image->file.data + segment->p_offset;
		const uint8_t *end = start + segment->p_filesz;

		if (strings->original_size && strings->original >= start &&
		    strings->original + strings->original_size <= end) {
			if (bytes_hold_prefix(start, strings->original, prefix))
				return true;
			start = strings->original + strings->original_size;
		}
		if (bytes_hold_prefix(start, end, prefix))
			return true;
	}
	return false;
}

static bool elf_holds_prefix(const struct mapped_file *file, const char *path, const char *prefix)
{
	struct tables tables = { 0 };
	struct image image;
	struct error ignored;
	bool holds = false;

	if (image_open_bytes(&image, file, path, &ignored)) {
		bool is_dynamic = tables_read(&tables, &image, &ignored);

		holds = image_holds_prefix(
			&image, is_dynamic ? &tables.table[TABLE_STRINGS] : &(struct table){ 0 },
			prefix);
	}
	tables_release(&tables);
	image_close(&image);
	return holds;
}

/* Python corrects the path in its bytecode, and an archive's are mostly for debugging. */
bool file_holds_prefix(const char *path, const char *prefix)
{
	struct mapped_file file;
	struct error ignored;

	if (text_ends(path, ".pyc") || !file_map(&file, path, &ignored))
		return false;

	bool holds = file_starts_with(&file, ELFMAG)
			     ? elf_holds_prefix(&file, path, prefix)
			     : !file_starts_with(&file, ARMAG) &&
				       bytes_hold_prefix(file.data, file.data + file.size, prefix);

	file_unmap(&file);
	return holds;
}

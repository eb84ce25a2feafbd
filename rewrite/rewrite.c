#include "rewrite/rewrite.h"

#include "lib/scan.h"
#include "libfatbin/bundle.h"
#include "rewrite/dependencies.h"
#include "rewrite/kernels.h"
#include "rewrite/original.h"
#include "rewrite/patch.h"
#include "rewrite/undo.h"
#include "rewrite/verdict.h"

static bool open_output(struct output_file *output, const char *path,
			const struct mapped_file *input, const struct rewrite_options *options,
			struct error *error)
{
	if (!options->commit && path_leads_to(path, &input->status))
		return error_set(error, path, 0,
				 "is the input: choose another name for the output");
	return output_open(output, path, input->status.st_mode & ACCESSPERMS, error);
}

static bool commit_output(struct output_file *output, const struct rewrite_options *options,
			  struct error *error)
{
	return options->commit ? options->commit(output, options->context, error)
			       : output_commit(output, error);
}

static void warn_of_dropped_bits(const char *path, const struct mapped_file *input,
				 const struct rewrite_options *options)
{
	struct error warning;

	if (options->commit || !(input->status.st_mode & (S_ISUID | S_ISGID)))
		return;
	error_set(&warning, path, 0, "the output does not keep its set-uid or set-gid bit");
	options->warn(&warning);
}

/* With no section headers, what a tool left of the sections cannot be told from appended data. */
static void warn_of_appended_data(const struct image *image, const struct rewrite_options *options)
{
	struct error warning;

	if (!image->section_count || image->content_size == image->file.size)
		return;
	error_set(&warning, image->path, 0,
		  "its appended data is kept at its offset and at the end: a program that reads "
		  "from that offset to the end of the file will get more than its data");
	options->warn(&warning);
}

/* Read a linked file as libcocl and the loader will. */
static bool read_linked(const struct image *image, struct error *error)
{
	const Elf64_Phdr *segment = image_find_bundle(image);
	struct tables tables = { 0 };
	struct bundle bundle;
	bool sound = bundle_open(&bundle, image->path, image->file.data + segment->p_offset,
				 segment->p_filesz, error) &&
		     tables_read(&tables, image, error);

	tables_release(&tables);
	return sound;
}

/* Damage that patching did not look at, such as a moved section's false size, shows here. */
static bool read_back(const char *path, const char *name, struct error *error)
{
	struct undoing undoing = { 0 };
	struct mapped_file file;
	bool sound = file_map(&file, path, error) && undoing_plan(&undoing, &file, path, error) &&
		     (file_is_linkable(&file) || read_linked(&undoing.image, error));

	undoing_release(&undoing);
	file_unmap(&file);
	return sound || error_set(error, name, 0,
				  "may be damaged: what patching made of it does not read back: %s",
				  error->text);
}

static bool write_patched(const struct mapped_file *input, const char *name,
			  const struct plan *plan, const char *path,
			  const struct rewrite_options *options, struct error *error)
{
	struct output_file output = { 0 };
	bool done = open_output(&output, path, input, options, error) &&
		    plan_write(plan, &output, error);

	/* Do not hold a large input and its output in memory at once. */
	scan_forget(input->data, input->size);
	done = done && read_back(output.temporary, name, error) &&
	       commit_output(&output, options, error);
	output_discard(&output);
	return done;
}

static bool patch_image(struct image *image, const char *output,
			const struct rewrite_options *options, struct error *error)
{
	struct tables tables = { 0 };
	struct survey survey = { 0 };
	struct patch patch = { 0 };

	if (undo_is_present(image))
		return error_set(error, image->path, 0, "is already patched");
	if (image_find_bundle(image))
		return error_set(
			error, image->path, 0,
			"is already patched, and has changed since, as by strip: use the original");

	bool done =
		tables_read(&tables, image, error) && survey_take(&survey, image, &tables, error);

	if (done)
		survey.deferred_size = kernels_size_to_defer(kernels_measure(&survey), options);
	done = done && kernels_translate(&survey, image, &patch.bundle, options, error) &&
	       verdict_accept(&survey, image->path, options, error);
	if (done && options->self_contained)
		dependencies_forget_folders(&tables);
	done = done && patch_plan(&patch, image, &tables, &survey, options, error) &&
	       (!output ||
		write_patched(&image->file, image->path, &patch.plan, output, options, error));
	if (done)
		verdict_warn(&survey, image->path, options);
	if (done && output)
		warn_of_appended_data(image, options);
	patch_release(&patch);
	survey_release(&survey);
	tables_release(&tables);
	return done;
}

static bool patch_linkable(const struct mapped_file *file, const char *input, const char *output,
			   const struct rewrite_options *options, struct error *error)
{
	struct linkable linkable = { 0 };
	bool done = linkable_patch(&linkable, file, input, options, error) &&
		    (!output || write_patched(file, input, &linkable.plan, output, options, error));

	if (done)
		verdict_warn(&linkable.survey, input, options);
	linkable_release(&linkable);
	return done;
}

bool rewrite_patch(const char *input, const char *output, const struct rewrite_options *options,
		   struct error *error)
{
	const char *name = options->name ? options->name : input;
	struct image image = { 0 };
	struct mapped_file file;
	bool done = file_map(&file, input, error);

	if (done && file_is_linkable(&file))
		done = patch_linkable(&file, name, output, options, error);
	else if (done)
		done = image_open_bytes(&image, &file, name, error) &&
		       patch_image(&image, output, options, error);
	if (done)
		warn_of_dropped_bits(name, &file, options);
	image_close(&image);
	file_unmap(&file);
	return done;
}

static void ignore_warning(const struct error *warning UNUSED)
{
}

bool rewrite_rehearse(const char *path, const char *search_path, enum embedding embedding,
		      survey_observer *observe, void *context, struct error *refusal)
{
	struct rewrite_options options = {
		.search_path = search_path,
		.name = path,
		.embedding = embedding,
		.warn = ignore_warning,
		.observe = observe,
		.context = context,
	};
	struct original original;
	bool accepted = original_open(&original, path, refusal) &&
			rewrite_patch(original.path, NULL, &options, refusal);

	original_close(&original);
	return accepted;
}

bool rewrite_undo(const char *input, const char *output, const struct rewrite_options *options,
		  struct error *error)
{
	struct output_file restored = { 0 };
	struct undoing undoing = { 0 };
	struct mapped_file file;
	bool done = file_map(&file, input, error) && undoing_plan(&undoing, &file, input, error) &&
		    open_output(&restored, output, &file, options, error) &&
		    plan_write(undoing.plan, &restored, error) &&
		    commit_output(&restored, options, error);

	if (done)
		warn_of_dropped_bits(input, &file, options);
	output_discard(&restored);
	undoing_release(&undoing);
	file_unmap(&file);
	return done;
}

#include "rewrite/linkable.h"

#include <errno.h>
#include <string.h>

#include "rewrite/bytecode.h"
#include "rewrite/kernels.h"
#include "rewrite/undo.h"
#include "rewrite/verdict.h"

static bool is_object(const struct mapped_file *file)
{
	struct reader header = reader_over(file->data, file->size);
	const uint8_t *identity = reader_take(&header, EI_NIDENT);

	return identity && memcmp(identity, ELFMAG, SELFMAG) == 0 && reader_u16(&header) == ET_REL;
}

bool file_is_linkable(const struct mapped_file *file)
{
	return file_is_archive(file) || is_object(file);
}

static bool open_members(struct linkable *linkable, const struct mapped_file *file,
			 const char *path, struct error *error)
{
	if (!archive_read(&linkable->archive, file, path, error))
		return false;
	linkable->objects =
		arena_allocate(&linkable->archive.arena, linkable->archive.members.count + 1,
			       sizeof *linkable->objects);
	if (!linkable->objects)
		return error_set(error, path, ENOMEM, "cannot go on");
	for (size_t index = 0; index < linkable->archive.members.count; index++) {
		const struct archive_member *member = &linkable->archive.members.items[index];

		if (is_object(&member->bytes) &&
		    !image_open_bytes(&linkable->objects[index].image, &member->bytes, member->path,
				      error))
			return false;
	}
	return true;
}

static bool is_patched(const struct image *image)
{
	for (size_t index = 0; index < image->section_count; index++)
		if (strcmp(image_section_name(image, &image->sections[index]),
			   OBJECT_BUNDLE_SECTION) == 0)
			return true;
	return undo_is_present(image);
}

/* An object with no device code takes the toolkit of the others, if they agree. */
static bool survey_members(struct linkable *linkable, struct error *error)
{
	uint32_t *shared = &linkable->survey.toolkit_version;
	bool agreed = true;

	for (size_t index = 0; index < linkable->archive.members.count; index++) {
		struct object_patch *object = &linkable->objects[index];

		if (is_patched(&object->image))
			return error_set(error, linkable->archive.path, 0, "is already patched");
		if (!object_survey(object, error))
			return false;
		if (!object->survey.toolkit_version)
			continue;
		agreed &= !*shared || *shared == object->survey.toolkit_version;
		*shared = object->survey.toolkit_version;
	}
	if (!agreed)
		*shared = 0;
	return true;
}

static void merge_function(struct survey *whole, const struct cuda_function *function)
{
	FOR_EACH (known, &whole->functions)
		if (strcmp(known.name, function->name) == 0)
			return;
	LIST_ADD(NULL, &whole->functions, *function);
}

static void merge_survey(struct survey *whole, const struct survey *part)
{
	FOR_EACH (function, &part->functions)
		merge_function(whole, &function);
	FOR_EACH (module, &part->modules)
		LIST_ADD(NULL, &whole->modules, module);
	FOR_EACH (refusal, &part->refusals)
		LIST_ADD(NULL, &whole->refusals, refusal);
	FOR_EACH (kernel, &part->kernels)
		LIST_ADD(NULL, &whole->kernels, kernel);
	whole->awaits_device_link |= part->awaits_device_link;
}

static bool patch_member(struct linkable *linkable, size_t index,
			 const struct rewrite_options *options, struct error *error)
{
	struct object_patch *object = &linkable->objects[index];
	struct archive_member *member = &linkable->archive.members.items[index];

	if (!survey_found_cuda(&object->survey))
		return bytecode_check(&member->bytes, member->path,
				      linkable->survey.toolkit_version, error);
	if (!object->survey.toolkit_version)
		object->survey.toolkit_version = linkable->survey.toolkit_version;
	survey_look_up_functions(&object->survey);
	object->survey.deferred_size = linkable->survey.deferred_size;
	if (!kernels_translate(&object->survey, &object->image, &object->bundle, options, error) ||
	    !object_plan(object, error))
		return false;
	member->replacement = &object->plan;
	merge_survey(&linkable->survey, &object->survey);
	return !survey_failed(&linkable->survey) || image_out_of_memory(&object->image, error);
}

static uint64_t measure_members(const struct linkable *linkable)
{
	uint64_t size = 0;

	for (size_t index = 0; index < linkable->archive.members.count; index++)
		size += kernels_measure(&linkable->objects[index].survey);
	return size;
}

bool linkable_patch(struct linkable *linkable, const struct mapped_file *file, const char *path,
		    const struct rewrite_options *options, struct error *error)
{
	if (options->self_contained)
		return error_set(error, path, 0, "is not linked yet, so it cannot be bundled");
	if (!open_members(linkable, file, path, error) || !survey_members(linkable, error))
		return false;
	linkable->survey.deferred_size = kernels_size_to_defer(measure_members(linkable), options);
	for (size_t index = 0; index < linkable->archive.members.count; index++)
		if (!patch_member(linkable, index, options, error))
			return false;
	return verdict_accept(&linkable->survey, path, options, error) &&
	       archive_plan(&linkable->archive, &linkable->plan, error);
}

bool linkable_undo(struct linkable *linkable, const struct mapped_file *file, const char *path,
		   struct error *error)
{
	bool found = false;

	if (!open_members(linkable, file, path, error))
		return false;
	for (size_t index = 0; index < linkable->archive.members.count; index++) {
		struct object_patch *object = &linkable->objects[index];

		if (!is_patched(&object->image))
			continue;
		if (!undo_decode(&object->plan, &object->image, error))
			return false;
		linkable->archive.members.items[index].replacement = &object->plan;
		found = true;
	}
	if (!found)
		return error_set(error, path, 0, "is not patched, so there is nothing to undo");
	return archive_plan(&linkable->archive, &linkable->plan, error);
}

void linkable_release(struct linkable *linkable)
{
	for (size_t index = 0; linkable->objects && index < linkable->archive.members.count;
	     index++)
		object_release(&linkable->objects[index]);
	plan_release(&linkable->plan);
	survey_release(&linkable->survey);
	archive_release(&linkable->archive);
}

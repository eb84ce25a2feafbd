#include "diagnose/inquiry.h"

bool inquiry_can_use(const struct inquiry *inquiry, const char *path)
{
	struct binary *binary = binary_open(path);

	return binary && binary->content != CONTENT_UNKNOWN &&
	       architecture_suits(inquiry->line->architecture, binary_architecture(binary));
}

static bool needs_run_path(const char *path)
{
	struct binary *binary = binary_open(path);
	const char *folder = path_folder(path);

	return binary && binary->content == CONTENT_SHARED && !folder_is_system(folder) &&
	       !folder_holds_stubs(folder);
}

void inquiry_keep_loadable(struct inquiry *inquiry, const char *path)
{
	const char *folder = path_folder(path);

	if (!needs_run_path(path))
		return;
	FOR_EACH (run_path, &inquiry->line->run_paths)
		if (path_is_same(
			    text_replace(run_path, "$ORIGIN", path_folder(inquiry->line->output)),
			    folder))
			return;
	command_add_run_path(&inquiry->corrected, folder, false);
}

bool inquiry_swap_library(struct inquiry *inquiry, const struct link_input *input, const char *path)
{
	if (input->named_by || !command_replace(&inquiry->corrected, input->word, WORDS(path)))
		return false;

	while (!text_is(input->word, path) &&
	       command_replace(&inquiry->corrected, input->word, WORDS(path)))
		continue; /* A library may be named several times. */

	/* First, or the loader would find the library that was just replaced. */
	if (needs_run_path(path))
		command_add_run_path(&inquiry->corrected, path_folder(path), true);
	return true;
}

void inquiry_choose_folders(struct inquiry *inquiry)
{
	const struct link_line *line = inquiry->line;

	FOR_EACH (folder, &line->users_folders)
		nearby_add_folder(&inquiry->nearby, folder);
	FOR_EACH (step, &line->steps)
		if (step->is_users && !text_starts(step->word, "-l"))
			nearby_add_folder(&inquiry->nearby,
					  path_folder(step->source ? step->source : step->word));
	FOR_EACH (folder, &line->folders)
		if (!words_have(&inquiry->nearby.users_folders, folder))
			LIST_ADD(&inquiry->nearby.system_folders, folder);
}

/* Returns false if the symptom is not about an option, or the command does not show that option. */
static bool correct_option(struct command *command, const struct symptom *symptom)
{
	switch (symptom->type) {
	case SYMPTOM_STRAY_GROUP_END:
		return command_replace(command, "--end-group", NULL) ||
		       command_replace(command, "-)", NULL);
	case SYMPTOM_NESTED_GROUP:
		return command_replace(command, "--start-group", NULL) ||
		       command_replace(command, "-(", NULL);
	case SYMPTOM_OPEN_GROUP:
		command_append(command, WORDS("--end-group"));
		return true;
	case SYMPTOM_UNKNOWN_OPTION:
		return command_replace(command, symptom->subject, NULL);
	default:
		return false;
	}
}

static void explain_options(struct inquiry *inquiry)
{
	FOR_EACH (symptom, inquiry->symptoms) {
		struct symptoms alone = { .items = &symptom, .count = 1 };
		size_t count = inquiry->findings.count;

		if (!correct_option(&inquiry->corrected, symptom))
			continue;
		explain_symptoms(&inquiry->findings, &alone, NULL);
		if (inquiry->findings.count > count)
			inquiry->findings.items[count]->is_repaired = true;
	}
}

bool inquiry_run(struct inquiry *inquiry, struct error *error)
{
	inquiry->link = link_resolve(inquiry->line, false, error);
	if (!inquiry->link)
		return false;
	inquiry_choose_folders(inquiry);

	/* Until every input can be read, what is undefined says little. */
	explain_options(inquiry);
	explain_missing_inputs(inquiry);
	explain_unusable_inputs(inquiry);
	if (inquiry->findings.count)
		return true;

	explain_conflicts(inquiry);
	if (!symptoms_first(inquiry->symptoms, SYMPTOM_UNDEFINED))
		return true;
	inquiry->ideal = inquiry->link->ignores_order ? inquiry->link
						      : link_resolve(inquiry->line, true, error);
	if (inquiry->ideal)
		explain_undefined(inquiry);
	return inquiry->ideal != NULL;
}

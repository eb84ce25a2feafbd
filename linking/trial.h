/*
 * Every run of a compiler or a linker, other than the user's own command. A trial changes nothing
 * outside the scratch folder. Where the kernel cannot see to that, one is made only if each of its
 * options is known to be harmless.
 */
#ifndef COCL_LINKING_TRIAL_H
#define COCL_LINKING_TRIAL_H

#include "lib/process.h"
#include "linking/command.h"

struct trial {
	struct outcome outcome;
	const char *output; /* the file that the command itself would make */
	bool has_run;
	bool is_faithful; /* the command itself could write the files that it names, too */
};

/* COMMAND has been through wrapper_remove. Its outputs are sent to the scratch folder. */
struct trial trial_run(const struct command *command);

#endif

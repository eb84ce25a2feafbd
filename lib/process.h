/* Running commands, and a folder for what they write. */
#ifndef COCL_LIB_PROCESS_H
#define COCL_LIB_PROCESS_H

#include "lib/error.h"
#include "lib/text.h"

enum process_manner {
	PROCESS_SHOWN, /* as the user would run it; its output is copied to stderr */
	PROCESS_READ,  /* the same, but with its messages in English, and not shown */
	PROCESS_TRIAL, /* in English, with no input and a time limit, and confined if possible */
};

#define PROCESS_TRIAL_SECONDS 600

struct outcome {
	bool succeeded;
	bool was_killed;
	const char *ending; /* such as "exited with status 1" */
	const char *output; /* stdout and stderr together, or their start if there is too much */
};

/* No shell is involved. Fails only if the command cannot be started. */
bool process_run(struct outcome *outcome, const struct words *command, enum process_manner manner,
		 struct error *error);

/* A private temporary folder, which goes with the zone. NULL if there can be none. */
const char *scratch_folder(struct error *error);

#endif

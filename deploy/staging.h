/*
 * A folder that is written whole or not at all. A process has at most one.
 *
 * It is built in a locked work folder, whose name follows from the target's. So a command that is
 * killed leaves something that the next one for that target finds, and clears away.
 */
#ifndef COCL_DEPLOY_STAGING_H
#define COCL_DEPLOY_STAGING_H

#include "lib/arena.h"
#include "lib/error.h"

struct staging {
	const char *name;   /* of the target, as the user gave it */
	const char *target; /* absolute, and free of links */
	bool makes_target;  /* it was not there before this command, or one that was killed */
	bool is_exclusive;  /* the target may hold nothing else */
	const char *folder; /* where to write */
	struct arena arena;
};

/* Work out the target, and write nothing. Close the staging whatever the result. */
bool staging_aim(struct staging *staging, const char *target, struct error *error);

/* Call this before starting threads: an interruption from now on removes the folder. */
bool staging_open(struct staging *staging, struct error *error);

/* The same, for a target that is new or empty, or holds only what a killed command moved there. */
bool staging_open_empty(struct staging *staging, struct error *error);

/* If the target exists, the folder's entries move into it, and replace files of their names. */
bool staging_commit(struct staging *staging, struct error *error);
void staging_close(struct staging *staging);

/* Call this last. Until then, the empty work folder shows that the command has not ended. */
void staging_end(void);

/* The copy has the permissions and the times of the original, but no set-uid or set-gid bit. */
bool copy_file(const char *from, const char *to, struct error *error);

#endif

#include "deploy/attributes.h"

#include <errno.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/text.h"

#define ACCESS_LIST "system.posix_acl_access"
#define CAPABILITIES "security.capability"

/* These vouch for the old bytes. */
#define SIGNATURES "security.ima security.evm"

struct extended {
	char names[XATTR_LIST_MAX];
	char value[XATTR_SIZE_MAX];
};

/* In a user namespace, an owner from outside it is invalid. */
static bool is_not_allowed(int number)
{
	return number == EPERM || number == EACCES || number == EINVAL || number == ENOTSUP;
}

static bool warn_of_loss(const struct old_file *from, const char *what, const char *name,
			 const struct reporter *reporter)
{
	struct error warning;

	if (!is_not_allowed(errno))
		return false;
	error_set(&warning, from->path, errno, "cannot keep its %s%s", what, name);
	reporter->warn(&warning);
	return true;
}

/* A set-uid or set-gid bit is taken out of MODE if it would be for someone else. */
static bool copy_owner(const struct old_file *from, int to, mode_t *mode,
		       const struct reporter *reporter)
{
	const struct stat *old = &from->status;
	struct stat new;

	if (fstat(to, &new) != 0)
		return false;
	if (new.st_gid != old->st_gid && fchown(to, -1, old->st_gid) != 0) {
		*mode &= ~S_ISGID;
		if (!warn_of_loss(from, "group", "", reporter))
			return false;
	}
	if (new.st_uid == old->st_uid || fchown(to, old->st_uid, -1) == 0)
		return true;
	*mode &= ~S_ISUID;
	return warn_of_loss(from, "owner", "", reporter);
}

static bool copy_extended(const struct old_file *from, int to, struct extended *room,
			  const struct reporter *reporter)
{
	ssize_t total = flistxattr(from->descriptor, room->names, sizeof room->names);

	/* A new file takes its folder's default access list, which the old one may not have. */
	fremovexattr(to, ACCESS_LIST);
	if (total < 0)
		return errno == ENOTSUP;
	for (const char *name = room->names; name < room->names + total; name += strlen(name) + 1) {
		if (text_fits(name, SIGNATURES))
			continue;

		ssize_t size = fgetxattr(from->descriptor, name, room->value, sizeof room->value);

		if ((size < 0 || fsetxattr(to, name, room->value, size, 0) != 0) &&
		    !warn_of_loss(from, "attribute ", name, reporter))
			return false;
	}
	return true;
}

/* Setting an attribute takes the right to write, and a new owner clears bits of the mode. */
bool attributes_copy(const struct old_file *from, int to, const struct reporter *reporter)
{
	const struct timespec times[] = { from->status.st_atim, from->status.st_mtim };
	struct extended *room = malloc(sizeof *room);
	mode_t mode = from->status.st_mode & ALLPERMS;

	fchmod(to, S_IRUSR | S_IWUSR);

	bool done = room && copy_owner(from, to, &mode, reporter) &&
		    copy_extended(from, to, room, reporter) &&
		    (fchmod(to, mode) == 0 || warn_of_loss(from, "mode", "", reporter)) &&
		    (futimens(to, times) == 0 || warn_of_loss(from, "times", "", reporter));

	free(room);
	return done;
}

bool attributes_give_rights(const struct old_file *file)
{
	return (file->status.st_mode & (S_ISUID | S_ISGID)) ||
	       fgetxattr(file->descriptor, CAPABILITIES, NULL, 0) > 0;
}

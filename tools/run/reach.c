#include "tools/run/reach.h"

#include <elf.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/text.h"
#include "lib/zone.h"
#include "tools/common/cli.h"

static bool changes_rights(const char *path, const struct stat *status)
{
	const mode_t set_group = S_ISGID | S_IXGRP;
	struct statvfs system;

	if (statvfs(path, &system) == 0 && (system.f_flag & ST_NOSUID))
		return false;
	if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
		return false;
	return ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
	       ((status->st_mode & set_group) == set_group && status->st_gid != getgid()) ||
	       (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool lacks_loader(const struct mapped_file *file)
{
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (file->size < sizeof header || !file_starts_with(file, ELFMAG))
		return false;
	memcpy(&header, file->data, sizeof header);
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phoff > file->size ||
	    header.e_phnum > (file->size - header.e_phoff) / sizeof segment)
		return false;
	for (size_t i = 0; i < header.e_phnum; i++) {
		memcpy(&segment, file->data + header.e_phoff + i * sizeof segment, sizeof segment);
		if (segment.p_type == PT_INTERP)
			return false;
	}
	return true;
}

/* Any other static program, such as a shell or a launcher, still passes cocl to its children. */
static bool is_static_with_cuda(const char *path)
{
	static const char driver[] = "libcuda.so";
	struct mapped_file file;
	struct error ignored;

	if (!file_map(&file, path, &ignored))
		return false;

	bool found = lacks_loader(&file) && memmem(file.data, file.size, driver, strlen(driver));

	file_unmap(&file);
	return found;
}

static bool check_command(void *command, struct error *error)
{
	const char *path = path_of_command(command);
	struct stat status;

	if (!path || stat(path, &status) != 0)
		return true;
	if (changes_rights(path, &status))
		return error_set(error, path, 0,
				 "is set-uid, set-gid or has capabilities, so neither it nor what "
				 "it starts will use cocl");
	if (is_static_with_cuda(path))
		return error_set(error, path, 0,
				 "is linked with -static, so its own CUDA calls will not reach "
				 "cocl: get a dynamically linked build");
	return true;
}

void reach_warn_if_beyond(const char *command)
{
	struct zone zone = { 0 };
	struct error warning;

	if (!zone_run(&zone, check_command, (void *)command, &warning))
		cli_warn(&warning);
	zone_release(&zone);
}

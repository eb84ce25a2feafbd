/* What kind of file this is, for commands that are handed any, such as those of a folder. */
#ifndef COCL_REWRITE_TRIAGE_H
#define COCL_REWRITE_TRIAGE_H

#include "lib/error.h"

enum file_role {
	ROLE_DATA,    /* neither an ELF file with code nor an archive, or unreadable */
	ROLE_NVIDIAS, /* one of NVIDIA's own libraries */
	ROLE_OURS,    /* libcocl, or another of ours */
	ROLE_PATCHED,
	ROLE_CODE,	/* only a survey can tell whether it uses CUDA */
	ROLE_CUDA_CODE, /* it names a part of CUDA, so a failure to patch it matters */
};

enum file_role triage_file(const char *path);

/* Whether it starts as an ELF file or an archive does. If not, its role is ROLE_DATA. */
bool triage_is_binary(const char *path);

/* Whether a patched program or library has PTX, but no kernels that this cocl would take. */
bool triage_lacks_kernels(const char *path);

/* Whether the name is that of one of NVIDIA's libraries, or of ours. */
bool library_is_cudas(const char *name);

typedef bool loader_path_test(int64_t tag, const char *text, void *context);

/* Whether a DT_NEEDED, DT_RPATH or DT_RUNPATH of the file passes TEST. */
bool triage_any_loader_path(const char *path, loader_path_test *test, void *context);

#endif

/* A patched file that may load NVIDIA's libraries itself calls coclDlopen in place of dlopen. */
#include "api/table.h"

const char *dlopen_substitute(const char *path);

/* Which cudart a name means decides the layout of its structures, so that one is left alone. */
__attribute__((used)) const char *dlopen_substitute(const char *path)
{
	const struct api_library *library = path ? api_library_of_file(path) : NULL;

	if (!library || library->treatment != API_REPLACED ||
	    library == &api_libraries[API_RUNTIME])
		return path;
	return library->soname;
}

/*
 * dlopen takes the search path and $ORIGIN from its return address, so it must be reached by a
 * jump, which C cannot promise.
 */
__asm__(".pushsection .text\n"
	".globl coclDlopen\n"
	".type coclDlopen, @function\n"
	"coclDlopen:\n"
	"	endbr64\n"
	"	push %rsi\n"
	"	call dlopen_substitute\n"
	"	pop %rsi\n"
	"	mov %rax, %rdi\n"
	"	jmp dlopen@PLT\n"
	".size coclDlopen, . - coclDlopen\n"
	".popsection\n");

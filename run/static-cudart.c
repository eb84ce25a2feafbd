/*
 * Each function's entry jumps to a stub, which jumps through a binding. The loader cannot be asked
 * for libcocl while it loads a file, so the first call through any binding fills them all.
 */
#include "run/static-cudart.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/table.h"
#include "lib/macros.h"
#include "run/ask.h"
#include "run/helper.h"
#include "run/mapped.h"

enum {
	STATUS_CANNOT_LOAD = 127 /* as the loader gives for a missing library */
};

/* The assembly below knows the places of the first three. */
struct binding {
	_Atomic(void *) target;
	const char *symbol;
	void *fallback;
	struct cudart *cudart;
};

/* It is never freed, since another thread may be on its way through a binding. */
struct cudart {
	const struct cudart_map *map;
	Lmid_t namespace;
	uintptr_t base;
	struct binding bindings[];
};

/* A stub comes to each of these with its binding in %r11. No function takes a float. */
void static_cudart_first_call(void);
void static_cudart_unsupported(void);
__asm__(".pushsection .text\n"
	".hidden static_cudart_first_call, static_cudart_unsupported\n"
	".globl static_cudart_first_call, static_cudart_unsupported\n"
	"static_cudart_first_call:\n"
	"	.irp register, rdi, rsi, rdx, rcx, r8, r9, r11\n"
	"	push %\\register\n"
	"	.endr\n"
	"	mov %r11, %rdi\n"
	"	call static_cudart_bind\n"
	"	.irp register, r11, r9, r8, rcx, rdx, rsi, rdi\n"
	"	pop %\\register\n"
	"	.endr\n"
	"	jmp *(%r11)\n"
	"static_cudart_unsupported:\n"
	"	mov 8(%r11), %rdi\n"
	"	jmp *16(%r11)\n"
	".popsection\n");

/* A patched file may have brought a libcocl already, and there must be only one. */
static void *open_libcocl(Lmid_t namespace)
{
	char path[PATH_MAX];
	void *library = dlmopen(namespace, API_SONAME, RTLD_LAZY | RTLD_NOLOAD);

	snprintf(path, sizeof path, "%s/" API_SONAME, ask_library_folder());
	if (!library)
		library = dlmopen(namespace, path, RTLD_LAZY);
	if (!library) {
		ask_report(NULL, 0, dlerror());
		_exit(STATUS_CANNOT_LOAD);
	}
	return library;
}

void static_cudart_bind(const struct binding *called);

__attribute__((used)) void static_cudart_bind(const struct binding *called)
{
	struct cudart *cudart = called->cudart;

	uselocale(LC_GLOBAL_LOCALE);

	void *library = open_libcocl(cudart->namespace);
	void *fallback = dlsym(library, API_FALLBACK_SYMBOL);
	void (*use_toolkit)(uintptr_t, uint32_t) = dlsym(library, API_USE_TOOLKIT_AT_SYMBOL);

	if (use_toolkit)
		use_toolkit(cudart->base + cudart->map->functions[0].entry,
			    cudart->map->toolkit_version);
	for (uint32_t i = 0; i < cudart->map->count; i++) {
		struct binding *binding = &cudart->bindings[i];

		binding->fallback = fallback;
		binding->target = dlsym(library, binding->symbol) ?: static_cudart_unsupported;
	}
}

/*
 * A file holds the whole of cudart or none, so it has all cudart's imports. Few other files have
 * these, and only those are read in full.
 */
static bool has_imports_of_cudart(const struct link_map *object)
{
	static const char *const imports[] = { "pthread_condattr_setpshared", "mkfifo", "shmget",
					       "dlopen" };
	const char *names = mapped_table(object, DT_STRTAB);
	size_t size = mapped_tag(object, DT_STRSZ);

	for (size_t i = 0; i < ARRAY_SIZE(imports); i++)
		if (!size || !memmem(names, size, imports[i], strlen(imports[i]) + 1))
			return false;
	return strcmp(basename(object->l_name), LIBC_SO) != 0;
}

/* NULL if there is none. */
static const struct cudart_map *ask_for_map(const char *name, const char *path)
{
	int answer = ask_helper((const char *[]){ HELPER_NAME, "cudart", name, NULL }, path);
	void *map = MAP_FAILED;
	struct stat status;

	if (answer < 0)
		return NULL;
	if (fstat(answer, &status) == 0 && (size_t)status.st_size > sizeof(struct cudart_map)) {
		map = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, answer, 0);
		if (map == MAP_FAILED)
			ask_report(name, errno, "cannot redirect its cudart");
	}
	close(answer);
	return map == MAP_FAILED ? NULL : map;
}

static void write_jumps(struct cudart *cudart, uint32_t index)
{
	const struct cudart_function *function = &cudart->map->functions[index];
	const struct binding *binding = &cudart->bindings[index];
	int32_t distance = (int32_t)(function->stub - (function->entry + CUDART_JUMP_BYTES));
	char *code = (char *)(cudart->base + function->stub);

	cudart->bindings[index] = (struct binding){ .target = static_cudart_first_call,
						    .symbol = function->symbol,
						    .cudart = cudart };
	code = mempcpy(code, "\x49\xbb", 2); /* movabs $binding, %r11 */
	code = mempcpy(code, (const void *)&binding, sizeof(void *));
	mempcpy(code, "\x41\xff\x23", 3); /* jmp *(%r11) */

	code = (char *)(cudart->base + function->entry);
	*code = (char)0xe9; /* jmp stub */
	memcpy(code + 1, &distance, sizeof distance);
}

static bool is_as_mapped(const struct cudart *cudart)
{
	for (uint32_t i = 0; i < cudart->map->count; i++) {
		const struct cudart_function *function = &cudart->map->functions[i];

		if (memcmp((const void *)(cudart->base + function->entry), function->bytes_at_entry,
			   sizeof function->bytes_at_entry) != 0)
			return false;
	}
	return true;
}

/* Returns an errno. The functions and their stubs are both in the order of their addresses. */
static int rewrite_code(struct cudart *cudart)
{
	const struct cudart_function *first = cudart->map->functions;
	const struct cudart_function *last = first + cudart->map->count - 1;
	uintptr_t start = (cudart->base + first->entry) & -(uintptr_t)getpagesize();
	size_t size = cudart->base - start +
		      MAX(last->entry + CUDART_JUMP_BYTES, last->stub + CUDART_STUB_BYTES);

	if (mprotect((void *)start, size, PROT_READ | PROT_WRITE) != 0)
		return errno;

	/* The file may have been replaced since the loader opened it. */
	int failure = is_as_mapped(cudart) ? 0 : ESTALE;

	for (uint32_t i = 0; !failure && i < cudart->map->count; i++)
		write_jumps(cudart, i);
	return mprotect((void *)start, size, PROT_READ | PROT_EXEC) == 0 ? failure : errno;
}

/* A program that is started as an argument of the loader is not /proc/self/exe. */
static const char *program_path(void)
{
	return getauxval(AT_BASE) ? "/proc/self/exe" : (const char *)getauxval(AT_EXECFN);
}

uint32_t static_cudart_redirect(const struct link_map *object, Lmid_t namespace)
{
	if (!has_imports_of_cudart(object))
		return 0;

	const char *name = *object->l_name ? object->l_name : (const char *)getauxval(AT_EXECFN);
	const struct cudart_map *map = ask_for_map(name, *object->l_name ? name : program_path());

	if (!map)
		return 0;

	struct cudart *cudart = malloc(sizeof *cudart + map->count * sizeof *cudart->bindings);
	int failure = ENOMEM;

	if (cudart) {
		*cudart = (struct cudart){ map, namespace, object->l_addr };
		failure = rewrite_code(cudart);
	}
	if (!failure)
		return map->toolkit_version;
	ask_report(name, failure, "cannot redirect its cudart");
	free(cudart);
	return 0;
}

/* Libraries that are loaded. Each function finds it by an ADDRESS within it. */
#ifndef COCL_RUNTIME_OPENCL_LOADED_H
#define COCL_RUNTIME_OPENCL_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct import {
	const char *name;
	void *function;
};

/* Its name and segments. It has none if there is no such library. */
struct dl_phdr_info loaded_find(const void *address);

/* Bind those imports to those functions. False if it has none of them, or one cannot be changed. */
bool loaded_rebind(const void *address, const struct import *imports, size_t count);

/* Whether it imports a function whose name starts so. */
bool loaded_imports(const void *address, const char *prefix);

/*
 * Define NAME as dlopen of the path that SUBSTITUTE(path, caller, flags) gives. dlopen takes the
 * search path and $ORIGIN from its return address, so it must be reached by a jump, which C cannot
 * promise.
 */
#define DEFINE_DLOPEN(name, substitute)                    \
	void *name(const char *path, int flags);           \
	__asm__(".pushsection .text\n"                     \
		".globl " #name "\n"                       \
		".type " #name ", @function\n" #name ":\n" \
		"	endbr64\n"                               \
		"	push %rsi\n"                             \
		"	mov %esi, %edx\n"                        \
		"	mov 8(%rsp), %rsi\n"                     \
		"	call " #substitute "\n"            \
		"	pop %rsi\n"                              \
		"	mov %rax, %rdi\n"                        \
		"	jmp dlopen@PLT\n"                        \
		".size " #name ", . - " #name "\n"         \
		".popsection\n")

/* Have the dynamic loader call none of its destructors at exit. */
void loaded_cancel_destructors(const void *address);

#endif

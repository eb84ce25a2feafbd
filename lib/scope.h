/*
 * One piece of work whose memory is all in one arena, with a way out: a failure at any depth jumps
 * straight back to scope_run, and nothing leaks. So what is allocated there, lists and maps
 * included, needs no check. The work must hold nothing else across a call that may fail.
 */
#ifndef COCL_LIB_SCOPE_H
#define COCL_LIB_SCOPE_H

#include <setjmp.h>

#include "lib/arena.h"
#include "lib/error.h"

struct scope {
	struct arena arena;
	struct error *error;
	jmp_buf escape;
};

/* Call WORK. Returns false, with the scope's error set, if it failed. The caller frees the arena.
 */
bool scope_run(struct scope *scope, void (*work)(void *data), void *data);

/* Leave the work, once the error is set. */
_Noreturn void scope_escape(struct scope *scope);

#endif

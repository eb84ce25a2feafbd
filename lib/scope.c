#include "lib/scope.h"

#include <stddef.h>

static void escape_for_memory(struct arena *arena)
{
	struct scope *scope = (struct scope *)((char *)arena - offsetof(struct scope, arena));

	error_set(scope->error, NULL, 0, "out of memory");
	scope_escape(scope);
}

bool scope_run(struct scope *scope, void (*work)(void *data), void *data)
{
	if (setjmp(scope->escape)) {
		scope->arena.on_failure = NULL;
		return false;
	}
	scope->arena.on_failure = escape_for_memory;
	work(data);
	scope->arena.on_failure = NULL;
	return true;
}

void scope_escape(struct scope *scope)
{
	longjmp(scope->escape, 1);
}

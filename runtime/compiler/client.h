/*
 * The program's side of the compiler process. That starts when it is first asked, ends when it has
 * been idle for a while, and starts again as needed. Any thread may call; they take turns.
 */
#ifndef COCL_RUNTIME_COMPILER_CLIENT_H
#define COCL_RUNTIME_COMPILER_CLIENT_H

#include "runtime/compiler/message.h"

/* Returns the reply's result, or CL_DEVICE_NOT_AVAILABLE if the process does not start. */
int32_t client_ask(const struct buffer *request, struct buffer *reply);

/* Have the process end now, which frees what it holds on a GPU. False if there was none. */
bool client_stop(void);

#endif

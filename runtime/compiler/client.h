/*
 * The program's side of the compiler process. That starts when it is first asked, ends when it has
 * been idle for a while, and starts again as needed. Any thread may call, with cancellation
 * disabled. One that finds it busy starts a second process; any more take turns.
 */
#ifndef COCL_RUNTIME_COMPILER_CLIENT_H
#define COCL_RUNTIME_COMPILER_CLIENT_H

#include "runtime/compiler/message.h"

/* Returns the reply's result, or CL_DEVICE_NOT_AVAILABLE if the process does not start. */
int32_t client_ask(const struct buffer *request, struct buffer *reply);

/* Have the processes end now, which frees what they hold on a GPU. False if none did. */
bool client_stop(bool awaits_busy);

#endif

/* Have the kernel keep a thread, and all that it starts, from changing anything outside a folder.
 */
#ifndef COCL_LIB_CONFINE_H
#define COCL_LIB_CONFINE_H

#include <stdbool.h>

/* It takes Landlock, which came with Linux 5.13 and can be turned off. */
bool confine_is_possible(void);

/* For good, and for the calling thread only. Returns an errno value. */
int confine_thread(const char *folder);

#endif

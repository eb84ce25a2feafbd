/*
 * With an audit module, the loader fixes the size of static thread-local storage before it loads a
 * program's libraries. Those that need much, such as jemalloc or ThreadSanitizer, then fail to
 * load. Only a tunable makes room, so such a program is started again, before any of its code runs.
 */
#ifndef COCL_RUN_STATIC_TLS_H
#define COCL_RUN_STATIC_TLS_H

#include <link.h>

/* Call this from la_objopen. It may not return. */
void static_tls_make_room(const struct link_map *object);

/* Call this from la_activity. */
void static_tls_note_activity(unsigned int activity);

#endif

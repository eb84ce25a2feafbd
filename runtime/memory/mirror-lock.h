/* The lock of allocation/mirror.h, which a copy by the host needs too. */
#ifndef COCL_RUNTIME_MEMORY_MIRROR_LOCK_H
#define COCL_RUNTIME_MEMORY_MIRROR_LOCK_H

/* Between these, nothing is lent, so the host may touch managed memory. */
void mirror_lock(void);
void mirror_unlock(void);

#endif

/* The work that is still queued when the process exits. */
#ifndef COCL_RUNTIME_SUBMIT_DRAIN_H
#define COCL_RUNTIME_SUBMIT_DRAIN_H

/* Give it a moment to end, and give up on the contexts where it does not. */
void drain_all_contexts(void);

#endif

/* Put things in order when the user stops the command. */
#ifndef COCL_DEPLOY_INTERRUPTION_H
#define COCL_DEPLOY_INTERRUPTION_H

/*
 * Call this once, before starting threads. At a hang-up, an interrupt or a termination, a thread of
 * its own calls TIDY, and then the signal has its usual effect.
 */
void interruption_watch(void (*tidy)(void));

#endif

/*
 * The user's own scripts and launchers may do anything, so they are never run again. What is asked
 * and tried is the compiler or linker behind them, which is found by reading.
 */
#ifndef COCL_LINKING_WRAPPER_H
#define COCL_LINKING_WRAPPER_H

#include "linking/command.h"

/* From the best known to the least. */
enum wrapping {
	WRAPPING_PLAIN,	 /* there is none, or all that it does is run the driver */
	WRAPPING_BUSY,	 /* it does more, which a trial of the driver says nothing about */
	WRAPPING_OPAQUE, /* the driver is not known */
};

/* For an expanded command whose program is no driver by name. Sets its driver, if one is found. */
void wrapper_find_driver(struct command *command);

/* Make an expanded command one of the driver itself. If it is opaque, it must not be run. */
enum wrapping wrapper_remove(struct command *command);

#endif

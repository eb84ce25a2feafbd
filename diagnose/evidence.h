/*
 * Whether an installed library is the one that some code means to call. That it exports the name
 * shows little: many export their own helpers, under names such as xmalloc, fatal and version.
 */
#ifndef COCL_DIAGNOSE_EVIDENCE_H
#define COCL_DIAGNOSE_EVIDENCE_H

#include "linking/folders.h"

struct claim {
	const char *library;
	struct {
		LIST_OF(struct binary *);
	} files;	    /* it, or those that it leads to if it is a script */
	struct words names; /* needed, and defined by it */
	bool is_expected;   /* the user names its folder, or what needs it is installed too */
};

struct evidence {
	bool is_enough;
	const char *header; /* one of the library's that declares one of the names, or NULL */
};

struct evidence evidence_weigh(const struct claim *claim, struct nearby *nearby);

#endif

/* Plug-ins hold what is slow to load, such as LLVM. A command loads one only when it needs it. */
#ifndef COCL_LIB_PLUGIN_H
#define COCL_LIB_PLUGIN_H

#include "lib/error.h"

/*
 * The address of SYMBOL in the plug-in NAME.so, which stays loaded; or NULL. It comes from
 * FOLDER of the build tree if the command runs from there, else from where it was installed.
 */
void *plugin_load(const char *folder, const char *name, const char *symbol, struct error *error);

/* The same for one of our shared libraries. */
void *plugin_load_library(const char *folder, const char *soname, const char *symbol,
			  struct error *error);

#endif

/* Programs that the loader will not give cocl to. */
#ifndef COCL_TOOLS_RUN_REACH_H
#define COCL_TOOLS_RUN_REACH_H

/* Warn if the file that execvp will find for COMMAND is one. */
void reach_warn_if_beyond(const char *command);

#endif

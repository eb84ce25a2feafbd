/* Running the helper from inside a program, which sees no child and gets no signal. */
#ifndef COCL_RUN_ASK_H
#define COCL_RUN_ASK_H

/* Call this first. MODULE is the path of the module that calls it. */
void ask_prepare(const char *module);

/* Where the module and our libraries are. */
const char *ask_library_folder(void);

/*
 * Run it with ARGUMENTS, which start with its name, on the file INPUT or else on none. Returns a
 * descriptor of its answer; or -1, once the failure has been reported.
 */
int ask_helper(const char *const *arguments, const char *input);

/* Print "cocl-run: NAME: CAUSE", with the text of NUMBER unless that is 0. */
void ask_report(const char *name, int number, const char *cause);

#endif

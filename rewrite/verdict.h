/* What a survey means for the user: a refusal, or warnings. */
#ifndef COCL_REWRITE_VERDICT_H
#define COCL_REWRITE_VERDICT_H

#include "rewrite/rewrite.h"
#include "rewrite/survey.h"

/* Whether to patch the file. If --strict is what refuses it, the warnings are given first. */
bool verdict_accept(const struct survey *survey, const char *path,
		    const struct rewrite_options *options, struct error *error);

/* What to say after the function's name if it may not work; else NULL. */
const char *verdict_on_function(const struct survey *survey, const struct cuda_function *function);

bool survey_found_cuda(const struct survey *survey);

/* Warn of each thing that will not work. */
void verdict_warn(const struct survey *survey, const char *path,
		  const struct rewrite_options *options);

/* Set the error for a file that leaves the loading of that library to other code. Returns false. */
bool verdict_explain_out_of_reach(const struct api_library *library, const char *path,
				  struct error *error);

#endif

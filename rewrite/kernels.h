/* Translate a file's PTX, on every processor. */
#ifndef COCL_REWRITE_KERNELS_H
#define COCL_REWRITE_KERNELS_H

#include "rewrite/rewrite.h"
#include "rewrite/survey.h"

/* The size of the survey's PTX, once decompressed. */
uint64_t kernels_measure(const struct survey *survey);

/* PTX_SIZE if a file with that much leaves its translation to libcocl; else 0. */
uint64_t kernels_size_to_defer(uint64_t ptx_size, const struct rewrite_options *options);

/*
 * Add the bundle of the survey's modules to BUNDLE. A kernel that does not translate is no error:
 * it is added to the survey's refusals. With a `deferred_size`, the bundle holds no kernel.
 */
bool kernels_translate(struct survey *survey, struct image *image, struct buffer *bundle,
		       const struct rewrite_options *options, struct error *error);

#endif

/* One kernel's way from PTX statements to IR that is ready to be written as OpenCL. */
#ifndef COCL_TRANSLATE_PIPELINE_H
#define COCL_TRANSLATE_PIPELINE_H

#include "translate/ir.h"

struct ptx_module;

struct kernel *pipeline_run(struct translation *translation, const struct ptx_module *module,
			    uint32_t index, struct strategy strategy);

#endif

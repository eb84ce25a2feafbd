/* Copies in three dimensions. */
#ifndef COCL_RUNTIME_CUDART_COPY_3D_H
#define COCL_RUNTIME_CUDART_COPY_3D_H

#include "runtime/submit/copy-plan.h"

cudaError_t copy_of_box(const struct cudaMemcpy3DParms *box, struct copy_request *request);

#endif

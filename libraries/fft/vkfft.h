/* VkFFT, for forward transforms in place. It is one large header, so only vkfft.c includes it. */
#ifndef COCL_LIBRARIES_FFT_VKFFT_H
#define COCL_LIBRARIES_FFT_VKFFT_H

#include "libraries/fft/shape.h"
#include "runtime/interop/interop.h"

struct vkfft;

bool vkfft_suits(const struct cocl_queue *queue);

/* NULL if VkFFT cannot do it. BUFFER must outlive the transform, which only this queue may use. */
struct vkfft *vkfft_create(const struct cocl_queue *queue, const struct transform_shape *shape,
			   cl_mem buffer);

/* Returns 0 or VkFFT's error. */
int vkfft_enqueue(struct vkfft *transform);
void vkfft_destroy(struct vkfft *transform);

#endif

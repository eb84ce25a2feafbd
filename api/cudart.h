/* The functions of the runtime API on which the other APIs are built. */
#ifndef COCL_API_CUDART_H
#define COCL_API_CUDART_H

#include "api/cuda-types.h"

cudaError_t cudaGetDevice(int *ordinal);
cudaError_t cudaSetDevice(int ordinal);
cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int ordinal);
cudaError_t cudaGetDeviceProperties(void *properties, int ordinal);
cudaError_t cudaDeviceEnablePeerAccess(int ordinal, unsigned int flags);
cudaError_t cudaDeviceDisablePeerAccess(int ordinal);
cudaError_t cudaSetDeviceFlags(unsigned int flags);
cudaError_t cudaDeviceSynchronize(void);

cudaError_t cudaMalloc(void **pointer, size_t size);
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
cudaError_t cudaFree(void *pointer);
cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream);
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer);
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpy_ptds(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
			    cudaStream_t stream);
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
			      size_t width, size_t height, enum cudaMemcpyKind kind,
			      cudaStream_t stream);

cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, int *status);

cudaError_t cudaLaunchKernel(const void *stub, struct dim3 grid, struct dim3 block,
			     void **arguments, size_t shared_bytes, cudaStream_t stream);
cudaError_t cudaLaunchCooperativeKernel(const void *stub, struct dim3 grid, struct dim3 block,
					void **arguments, size_t shared_bytes, cudaStream_t stream);
cudaError_t cudaLaunchKernelExC(const struct cudaLaunchConfig *configuration, const void *stub,
				void **arguments);
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub);
cudaError_t cudaFuncSetAttribute(const void *stub, int attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void *stub, unsigned int preference);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *stub, int threads,
							  size_t shared_bytes);

#endif

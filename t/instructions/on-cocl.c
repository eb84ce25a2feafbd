/* Run a kernel through libcocl, registered as a CUDA program would register it. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "t/instructions/device.h"
#include "t/runtime/register.h"

static void check(cudaError_t status)
{
	if (status != cudaSuccess)
		errx(2, "%s", cudaGetErrorName(status));
}

void run_shaped_on_device(const char *ptx, uint32_t blocks, const uint32_t block[3], void *memory,
			  size_t size)
{
	static const char kernel[] = "run";
	void *container = pack_ptx(ptx, strlen(ptx), 90);
	void **module = register_container(container);
	void *copy;

	__cudaRegisterFunction(module, kernel, kernel, kernel);
	check(cudaMalloc(&copy, size));
	check(cudaMemcpy(copy, memory, size, cudaMemcpyHostToDevice));
	check(cudaLaunchKernel(kernel, (struct dim3){ blocks, 1, 1 },
			       (struct dim3){ block[0], block[1], block[2] }, (void *[]){ &copy },
			       0, NULL));
	check(cudaMemcpy(memory, copy, size, cudaMemcpyDeviceToHost));
	check(cudaFree(copy));
	__cudaUnregisterFatBinary(module);
	free(container);
}

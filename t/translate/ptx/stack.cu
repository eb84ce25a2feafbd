// Each thread has a stack of its own, as large as cudaLimitStackSize says. With the argument
// "overflow", the limit is not raised, and the launch must fail without harm to other memory.
#include "../../programs/check.h"

#include <alloca.h>

// About 1 KiB at each depth, of which half comes from alloca.
__device__ __noinline__ int descend(int depth, int seed)
{
    volatile int frame[128];
    volatile int *more = (int *)alloca((96 + seed % 32) * sizeof(int));

    frame[depth % 128] = depth;
    more[95 + seed % 32] = seed;
    if (depth == 0)
        return 0;
    return descend(depth - 1, seed) + frame[depth % 128] + more[95 + seed % 32];
}

__global__ void start(int *sums, int depth)
{
    int count = 1 + threadIdx.x % 7;
    volatile int *kept = (int *)alloca(count * sizeof(int));

    kept[count - 1] = threadIdx.x;
    __syncthreads();
    sums[threadIdx.x] = descend(depth - threadIdx.x % 3, threadIdx.x) + kept[count - 1];
}

__global__ void large_frame(int *sums, int index)
{
    volatile int frame[2048];

    frame[index] = 1;
    sums[0] = frame[index];
}

constexpr int threads = 40;

static size_t stack_limit()
{
    size_t limit;

    CUDA_CHECK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    return limit;
}

static void check_depth(int *device, int depth)
{
    int sums[threads];

    start<<<1, threads>>>(device, depth);
    CUDA_CHECK(cudaMemcpy(sums, device, sizeof sums, cudaMemcpyDeviceToHost));
    for (int thread = 0; thread < threads; thread++) {
        int own = depth - thread % 3;

        EXPECT(sums[thread] == own * (own + 1) / 2 + (own + 1) * thread);
    }
}

int main(int count, char **)
{
    int *device;

    CUDA_CHECK(cudaMalloc(&device, threads * sizeof(int)));
    if (count > 1) {
        start<<<1, threads>>>(device, 100000);
        EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
        return pass();
    }
    EXPECT(stack_limit() == 1024);
    EXPECT(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20) == cudaErrorInvalidValue);
    cudaGetLastError();
    large_frame<<<1, 1>>>(device, 5);
    FINISH_KERNELS();
    EXPECT(stack_limit() >= 8192);

    CUDA_CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 20001));
    EXPECT(stack_limit() == 20016);
    check_depth(device, 16);
    CUDA_CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 100 << 10));
    check_depth(device, 85);
    return pass();
}

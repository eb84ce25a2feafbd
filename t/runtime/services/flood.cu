// More messages at once than the smallest ring holds, and then many laps of it.
#include <cuda_runtime.h>

extern "C" cudaError_t cudaDeviceSetLimit(int limit, size_t value);

const int printf_fifo_size = 1;

__global__ void flood()
{
    printf("flood %d\n", blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void chatter()
{
    for (int line = 0; line < 1000; line++)
        printf("flood %d\n", line);
    printf("last word\n");
}

__global__ void calm()
{
    volatile size_t *large = static_cast<size_t *>(malloc(sizeof *large));
    *large = size_t(1) << 40;
    printf("calm %d %zu %.*f\n", threadIdx.x, *large, 2, 1.23456);
    free(const_cast<size_t *>(large));
}

int main()
{
    cudaDeviceSetLimit(printf_fifo_size, 1);
    flood<<<20, 100>>>();
    chatter<<<1, 1>>>();
    for (int lap = 0; lap < 30; lap++) {
        cudaDeviceSynchronize();
        calm<<<1, 100>>>();
    }
    return cudaDeviceSynchronize();
}

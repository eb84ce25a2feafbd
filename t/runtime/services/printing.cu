// Device printf with every kind of conversion and of pointer, and the limits of it and of malloc.
// nvcc: -diag-suppress 226
#include "../../programs/check.h"

__global__ void print_conversions(const char *null, int width)
{
    int results[3];
    results[0] = printf("plain text, long enough to fill more than one chunk of the ring of messages\n");
    results[1] = printf("%hd %hu %ld %llx %i %o %#X %c|%%|\n", 70000, -1, -1l << 40, 0xfedcba9876543210ull, -5, 8, 255, 'q');
    printf("%d %f %d %a %E %G %10.4f|%-+8.1f|%f %f\n", 1, 2.5f, 3, 0.75, 1e-7, 1e20, 3.14159, 2.0, 1.0 / (width - 6), -0.0);
    printf("%*d|%-*d|\n", width, 42, width, 7);
    printf("%s|%8s|%-8s|%.2s|%s|\n", "", "right", "left", "cut", null);
    printf("%p %p\n", reinterpret_cast<void *>(0x1234), null);
    printf("%y %d\n", 5);
    results[2] = printf(null);
    printf("results %d %d %d\n", results[0], results[1], results[2]);
}

__global__ void print_from_every_space(int turn)
{
    __shared__ char shared[4];
    char local[] = "l?l", format[] = "%s %? %d\n";
    local[1 + turn] = 'a' + threadIdx.x;
    format[4 + turn] = 's';
    shared[threadIdx.x] = threadIdx.x < 3 ? 'x' + threadIdx.x : 0;
    __syncthreads();
    printf(format, local, shared + threadIdx.x, threadIdx.x);
}

// Far more passes through the heap than it holds, and no two threads ever share a byte.
__global__ void churn(int *failures)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < 200; round++) {
        int count = 1 + (id * 37 + round * 101) % 300;
        volatile int *words = static_cast<int *>(malloc(count * sizeof(int)));
        bool good = words && reinterpret_cast<size_t>(words) % 16 == 0;
        for (int i = 0; good && i < count; i++)
            words[i] = id;
        for (int i = 0; good && i < count; i++)
            good = words[i] == id;
        if (!good)
            atomicAdd(failures, 1);
        free(const_cast<int *>(words));
    }
}

int main()
{
    DeviceArray<int> failures(1, 0);
    print_conversions<<<1, 1>>>(nullptr, 6);
    print_from_every_space<<<1, 4>>>(0);
    FINISH_KERNELS();
    churn<<<8, 64>>>(failures);
    std::printf("heap failures %d\n", failures.read()[0]);
    std::printf("late limits %d %d\n", cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 3 << 20),
                cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

// What the calls need of nvcc. They are plain C++, so that no template hides a C function.
__device__ int table[64];

__global__ void idle(int *) {}

const void *some_kernel()
{
    return (const void *)idle;
}

const void *some_symbol()
{
    return table;
}

// A grid barrier through the functions of libcudadevrt, as Numba has it. In each round, every
// thread reads what one in another block wrote in the round before.
// nvcc: -rdc=true
#include "../check.h"

const int rounds = 20;

__constant__ int steps[rounds] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20};

__global__ void mirror(int *rows)
{
    const unsigned long long grid = cudaCGGetIntrinsicHandle(cudaCGScopeGrid);
    const int block_size = blockDim.x * blockDim.y;
    const int width = gridDim.x * gridDim.y * block_size;
    const int column = (blockIdx.y * gridDim.x + blockIdx.x) * block_size + threadIdx.y * blockDim.x + threadIdx.x;
    rows[column] = column;
    for (int round = 0; round < rounds; round++) {
        if (round % 2 ? cudaCGSynchronize(grid, 0) : cudaCGSynchronizeGrid(grid, 0))
            return;
        rows[(round + 1) * width + column] = rows[round * width + width - 1 - column] + steps[round];
    }
}

int main()
{
    const dim3 grid(3, 2), block(16, 4);
    const int width = 6 * 64;
    int *rows, last[width];
    CUDA_CHECK(cudaMalloc(&rows, (rounds + 1) * sizeof last));
    void *arguments[] = {&rows};
    CUDA_CHECK(cudaLaunchCooperativeKernel((void *)mirror, grid, block, arguments));
    CUDA_CHECK(cudaMemcpy(last, rows + rounds * width, sizeof last, cudaMemcpyDeviceToHost));
    for (int column = 0; column < width; column++)
        EXPECT(last[column] == column + rounds * (rounds + 1) / 2);

    cudaFuncAttributes attributes;
    CUDA_CHECK(cudaFuncGetAttributes(&attributes, mirror));
    EXPECT(attributes.constSizeBytes >= sizeof steps);
    return pass();
}

// What real programs count on, though CUDA does not promise it.
#include "../../programs/check.h"

// As a stencil does, read the rows on both sides before asking whether they are there.
__global__ void sum_neighbours(const volatile int *image, int width, int height, int *sums)
{
    int row = blockIdx.y;
    int index = row * width + blockIdx.x * blockDim.x + threadIdx.x;
    int above = image[index - width];
    int below = image[index + width];

    sums[index] = (row > 0 ? above : 0) + (row < height - 1 ? below : 0);
}

int main()
{
    const int width = 4096, height = 2;

    std::srand(7);
    std::rand();
    int second = std::rand();
    std::srand(7);
    std::rand();

    DeviceArray<int> image(std::vector<int>(width * height, 3));
    DeviceArray<int> sums(width * height);

    sum_neighbours<<<dim3(width / 64, height), 64>>>(image, width, height, sums);
    FINISH_KERNELS();
    expect_equal("sums", sums.read(), std::vector<int>(width * height, 3));
    expect_value("rand after a launch", std::rand(), second);
    return pass();
}

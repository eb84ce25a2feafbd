// Texture and surface references, which need CUDA 11 or older.
// nvcc: -Wno-deprecated-declarations -Wno-deprecated-gpu-targets
#include "../../programs/check.h"

texture<int, 1> words, unused;
texture<unsigned char, 2, cudaReadModeNormalizedFloat> bytes;
surface<void, 2> canvas;

__global__ void add_neighbours(int *out, int offset)
{
    int i = threadIdx.x;
    out[i] = tex1Dfetch(words, offset + i) + tex1Dfetch(words, offset + i + 1);
}

__global__ void paint()
{
    surf2Dwrite<unsigned char>(51 * (threadIdx.x + 2 * threadIdx.y), canvas, threadIdx.x, threadIdx.y);
}

__global__ void sample(float *out)
{
    out[threadIdx.x] = tex2D(bytes, 0.5f + 0.5f * threadIdx.x, 1.5f);
}

// Each launch must see the binding that it was made with.
static void test_linear_memory()
{
    DeviceArray<int> one(std::vector<int>{1, 2, 3, 4}), other(4);
    size_t offset;
    add_neighbours<<<1, 4>>>(other, 0);
    expect_equal("before any binding", other.read(), {0, 0, 0, 0});
    CUDA_CHECK(cudaBindTexture(nullptr, words, one.get(), 16));
    add_neighbours<<<1, 4>>>(other, 0);
    CUDA_CHECK(cudaBindTexture(nullptr, words, other.get()));
    add_neighbours<<<1, 4>>>(one, 0);
    expect_equal("after two bindings", one.read(), {8, 12, 11, 4});
    CUDA_CHECK(cudaBindTexture(&offset, words, one + 2, 8));
    add_neighbours<<<1, 2>>>(other, offset / sizeof(int));
    expect_equal("with an offset", other.read(), {15, 4, 7, 4});
    CUDA_CHECK(cudaBindTexture(nullptr, unused, one.get(), 16));
    CUDA_CHECK(cudaUnbindTexture(words));
    expect_value("offset once unbound", cudaGetTextureAlignmentOffset(&offset, &words), cudaErrorInvalidTextureBinding);
    expect_value("binding off the alignment", cudaBindTexture(nullptr, words, one + 1, 8), cudaErrorInvalidValue);
}

static void test_array()
{
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned char>();
    DeviceArray<float> out(3);
    cudaArray_t array;
    CUDA_CHECK(cudaMallocArray(&array, &format, 2, 2, cudaArraySurfaceLoadStore));
    CUDA_CHECK(cudaBindSurfaceToArray(canvas, array));
    CUDA_CHECK(cudaBindTextureToArray(bytes, array));
    paint<<<1, dim3(2, 2)>>>();
    sample<<<1, 3>>>(out);
    expect_near("nearest", out.read(), std::vector<double>{0.4, 0.6, 0.6}, 1e-7);
    bytes.filterMode = cudaFilterModeLinear;
    sample<<<1, 3>>>(out);
    expect_near("filter changed while bound", out.read(), std::vector<double>{0.4, 0.5, 0.6}, 1e-5);
}

int main()
{
    test_linear_memory();
    test_array();
    return pass();
}

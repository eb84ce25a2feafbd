// Destroying a texture object does not wait for the device, yet work that is queued still reads it.
#include "../../programs/check.h"

#include <atomic>

static std::atomic<bool> may_go_on;

static void hold_stream(void *)
{
    while (!may_go_on)
        continue;
}

__global__ void fetch(cudaTextureObject_t texture, int *result)
{
    *result = tex1Dfetch<int>(texture, 0);
}

static cudaTextureObject_t texture_over(int *texel)
{
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;

    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {texel, cudaCreateChannelDesc<int>(), sizeof *texel};
    CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

int main()
{
    int *texel, *other, *result, value = 42;
    cudaStream_t stream;

    for (int **memory : {&texel, &other, &result})
        CUDA_CHECK(cudaMalloc(memory, sizeof value));
    CUDA_CHECK(cudaMemcpy(texel, &value, sizeof value, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemset(other, 0, sizeof value));
    CUDA_CHECK(cudaStreamCreate(&stream));

    cudaTextureObject_t texture = texture_over(texel);

    CUDA_CHECK(cudaLaunchHostFunc(stream, hold_stream, nullptr));
    fetch<<<1, 1, 0, stream>>>(texture, result);
    CUDA_CHECK(cudaDestroyTextureObject(texture));
    texture_over(other);
    may_go_on = true;
    CUDA_CHECK(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    EXPECT(value == 42);
    return pass();
}

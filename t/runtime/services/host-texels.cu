// Textures over pinned, registered and managed memory show what the host last wrote. One over the
// memory of a device that is no peer is refused.
#include "../../programs/check.h"

const int count = 64;

__global__ void fetch(cudaTextureObject_t line, cudaTextureObject_t plane, int *out)
{
    out[0] = tex1Dfetch<int>(line, 5);
    out[1] = tex2D<int>(plane, 1.5f, 2.5f);
}

static cudaTextureObject_t make_texture(const cudaResourceDesc &resource)
{
    cudaTextureDesc how = {};
    cudaTextureObject_t texture;
    CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    return texture;
}

static void test_texels(const std::string &name, int *texels)
{
    cudaResourceDesc linear = {cudaResourceTypeLinear}, pitched = {cudaResourceTypePitch2D};
    linear.res.linear = {texels, cudaCreateChannelDesc<int>(), count * sizeof(int)};
    pitched.res.pitch2D = {texels, cudaCreateChannelDesc<int>(), 8, count / 8, 8 * sizeof(int)};
    cudaTextureObject_t line = make_texture(linear), plane = make_texture(pitched);
    DeviceArray<int> out(2);
    for (int first : {100, 200}) {
        for (int i = 0; i < count; i++)
            texels[i] = first + i;
        fetch<<<1, 1>>>(line, plane, out);
        expect_equal(name, out.read(), {first + 5, first + 17});
    }
    CUDA_CHECK(cudaDestroyTextureObject(line));
    CUDA_CHECK(cudaDestroyTextureObject(plane));
}

static void test_other_device()
{
    cudaResourceDesc array = {cudaResourceTypeArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaTextureDesc how = {};
    cudaTextureObject_t texture;
    int is_peer;
    CUDA_CHECK(cudaMallocArray(&array.res.array.array, &format, count));
    CUDA_CHECK(cudaSetDevice(1));
    CUDA_CHECK(cudaDeviceCanAccessPeer(&is_peer, 1, 0));
    expect_value("a texture of the other device's", cudaCreateTextureObject(&texture, &array, &how, nullptr),
                 is_peer ? cudaSuccess : cudaErrorNotSupported);
}

int main()
{
    alignas(4096) static int registered[1024];
    int *pinned, *managed;
    CUDA_CHECK(cudaMallocHost(&pinned, count * sizeof(int)));
    CUDA_CHECK(cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped));
    CUDA_CHECK(cudaMallocManaged(&managed, count * sizeof(int)));
    test_texels("pinned", pinned);
    test_texels("registered", registered);
    test_texels("managed", managed);
    test_other_device();
    return pass();
}

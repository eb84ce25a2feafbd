// Arrays, textures and surfaces that the driver API makes, and aligned memory from the device's heap.
// nvcc: -lcuda
#include "../../programs/check.h"

#include <cuda.h>

#define DRIVER_CHECK(call) expect_value(#call, int(call), CUDA_SUCCESS)

__global__ void paint(CUsurfObject surface)
{
    surf2Dwrite(make_uchar2(51 * threadIdx.x, 255), surface, 2 * threadIdx.x, 1);
}

__global__ void sample(CUtexObject fractions, CUtexObject integers, CUtexObject pitched, float *out)
{
    out[0] = tex2D<float2>(fractions, 2.5f, 1.5f).x;
    out[1] = tex2D<uchar2>(integers, 2.5f, 1.5f).x;
    out[2] = tex2D<float>(pitched, 1.5f, 1.5f);
}

__global__ void allocate_aligned(int *failures)
{
    for (int round = 0; round < 100; round++) {
        size_t alignment = size_t(1) << (threadIdx.x + round) % 14;
        void *memory = __nv_aligned_device_malloc(50000, alignment);
        atomicAdd(failures, !memory || reinterpret_cast<size_t>(memory) % alignment);
        free(memory);
    }
}

static CUtexObject make_texture(const CUDA_RESOURCE_DESC &resource, unsigned flags)
{
    CUDA_TEXTURE_DESC how = {};
    CUtexObject texture;
    how.flags = flags;
    DRIVER_CHECK(cuTexObjectCreate(&texture, &resource, &how, nullptr));
    return texture;
}

int main()
{
    const CUDA_ARRAY_DESCRIPTOR plane = {4, 2, CU_AD_FORMAT_UNSIGNED_INT8, 2};
    std::vector<float> rows(16);
    rows[9] = 7;
    DeviceArray<float> memory(rows), out(3);
    DeviceArray<int> failures(1, 0);
    CUDA_RESOURCE_DESC array = {CU_RESOURCE_TYPE_ARRAY}, pitched = {CU_RESOURCE_TYPE_PITCH2D};
    CUDA_ARRAY3D_DESCRIPTOR told;
    CUsurfObject surface;
    pitched.res.pitch2D = {CUdeviceptr(memory.get()), CU_AD_FORMAT_FLOAT, 1, 3, 2, 32};
    DRIVER_CHECK(cuArrayCreate(&array.res.array.hArray, &plane));
    DRIVER_CHECK(cuArray3DGetDescriptor(&told, array.res.array.hArray));
    EXPECT(told.Width == 4 && told.Height == 2 && !told.Depth && told.Format == plane.Format && told.NumChannels == 2);
    DRIVER_CHECK(cuSurfObjectCreate(&surface, &array));
    paint<<<1, 4>>>(surface);
    sample<<<1, 1>>>(make_texture(array, 0), make_texture(array, CU_TRSF_READ_AS_INTEGER), make_texture(pitched, 0), out);
    expect_equal("samples", out.read(), {0.4f, 102, 7});
    DRIVER_CHECK(cuSurfObjectDestroy(surface));
    DRIVER_CHECK(cuArrayDestroy(array.res.array.hArray));
    allocate_aligned<<<1, 8>>>(failures);
    expect_value("failures of aligned malloc", failures.read()[0], 0);
    return pass();
}

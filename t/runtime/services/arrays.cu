// Arrays and their copies, surfaces, queries, and the errors of each.
// Usage: arrays [RECORDING]
// nvcc: -Wno-deprecated-declarations
#include "observe.h"

#include <numeric>

const cudaChannelFormatDesc word = {32, 0, 0, 0, cudaChannelFormatKindUnsigned};
const auto ToDevice = cudaMemcpyHostToDevice;
const auto ToHost = cudaMemcpyDeviceToHost;

static cudaError_t allocate(cudaChannelFormatDesc format, size_t width, size_t height, size_t depth, unsigned flags = 0)
{
    cudaArray_t array;
    cudaError_t status = cudaMalloc3DArray(&array, &format, {width, height, depth}, flags);
    return status ? status : cudaFreeArray(array);
}

static void observe_allocations()
{
    const auto Float = cudaChannelFormatKindFloat;
    cudaArray_t array = nullptr;
    cudaMipmappedArray_t mipmap;
    OBSERVE_STATUS(allocate({32, 32, 32, 0, Float}, 4, 4, 0));
    OBSERVE_STATUS(allocate({32, 16, 0, 0, Float}, 4, 4, 0));
    OBSERVE_STATUS(allocate({8, 0, 0, 0, Float}, 4, 4, 0));
    OBSERVE_STATUS(allocate({64, 0, 0, 0, Float}, 4, 4, 0));
    OBSERVE_STATUS(allocate({32, 0, 0, 0, cudaChannelFormatKindNone}, 4, 4, 0));
    OBSERVE_STATUS(allocate(word, 0, 0, 0));
    OBSERVE_STATUS(allocate(word, 0, 4, 0));
    OBSERVE_STATUS(allocate(word, 4, 0, 4));
    OBSERVE_STATUS(allocate(word, 4, 4, 0, cudaArrayLayered));
    OBSERVE_STATUS(allocate(word, 4, 5, 6, cudaArrayCubemap));
    OBSERVE_STATUS(allocate(word, 4, 4, 12, cudaArrayCubemap));
    OBSERVE_STATUS(allocate(word, 4, 4, 4, cudaArrayTextureGather));
    OBSERVE_STATUS(allocate(word, 4, 4, 0, 0x1000));
    OBSERVE_STATUS(allocate(word, 131072, 0, 0));
    OBSERVE_STATUS(allocate(word, 131073, 0, 0));
    OBSERVE_STATUS(allocate(word, 1, 65537, 0));
    OBSERVE_STATUS(allocate(word, 1, 1, 2049, cudaArrayLayered));
    OBSERVE_STATUS(cudaMallocArray(nullptr, &word, 4, 4));
    OBSERVE_STATUS(cudaMallocArray(&array, nullptr, 4, 4));
    OBSERVE_STATUS(cudaMallocArray(&array, &word, 4, 4, cudaArrayLayered));
    OBSERVE_STATUS(cudaFreeArray(nullptr));
    OBSERVE_STATUS(cudaFreeMipmappedArray(nullptr));
    OBSERVE_STATUS(cudaArrayGetInfo(nullptr, nullptr, nullptr, nullptr));
    OBSERVE_STATUS(cudaMallocMipmappedArray(&mipmap, &word, {9, 2, 0}, 20));
    OBSERVE_STATUS(cudaGetMipmappedArrayLevel(&array, mipmap, 4));
    if (OBSERVE_STATUS(cudaGetMipmappedArrayLevel(&array, mipmap, 3))) {
        cudaExtent size;
        CUDA_CHECK(cudaArrayGetInfo(nullptr, &size, nullptr, array));
        observe("size of the last level", {uint32_t(size.width), uint32_t(size.height), uint32_t(size.depth)});
    }
}

static std::vector<uint32_t> counting(size_t count, uint32_t first)
{
    std::vector<uint32_t> words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
}

// Six words by four.
static cudaResourceDesc make_plane(uint32_t first, unsigned flags = cudaArraySurfaceLoadStore)
{
    cudaResourceDesc resource = {cudaResourceTypeArray};
    CUDA_CHECK(cudaMallocArray(&resource.res.array.array, &word, 6, 4, flags));
    CUDA_CHECK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, counting(24, first).data(), 24, 24, 4, ToDevice));
    return resource;
}

static void observe_plane(const std::string &name, cudaArray_t array)
{
    std::vector<uint32_t> words(24);
    CUDA_CHECK(cudaMemcpy2DFromArray(words.data(), 24, array, 0, 0, 24, 4, ToHost));
    observe(name, words);
}

static void observe_copies()
{
    cudaArray_t one = make_plane(0x100).res.array.array, other = make_plane(0x200).res.array.array;
    auto host = counting(64, 0x300);
    DeviceArray<uint32_t> device(counting(64, 0x400));
    OBSERVE_STATUS(cudaMemcpyToArray(one, 16, 0, host.data(), 44, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArrayAsync(one, 8, 2, device, 32, 12, 2, cudaMemcpyDeviceToDevice));
    observe_plane("after copies in", one);
    OBSERVE_STATUS(cudaMemcpy2DArrayToArray(other, 4, 0, one, 12, 1, 12, 2));
    OBSERVE_STATUS(cudaMemcpyArrayToArray(other, 20, 2, one, 8, 0, 20));
    observe_plane("after copies across", other);
    OBSERVE_STATUS(cudaMemcpyFromArrayAsync(host.data(), other, 12, 1, 40, ToHost));
    CUDA_CHECK(cudaDeviceSynchronize());
    observe("after a copy out", {host.begin(), host.begin() + 12});
    OBSERVE_STATUS(cudaMemcpyToArray(one, 4, 0, host.data(), 96, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArray(one, 4, 0, host.data(), 24, 24, 1, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArray(one, 0, 1, host.data(), 24, 24, 4, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArray(one, 0, 0, host.data(), 8, 24, 2, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArray(one, 0, 0, host.data(), 24, 24, 2, ToHost));
    OBSERVE_STATUS(cudaMemcpy2DToArray(one, 0, 0, host.data(), 24, 0, 0, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArray(one, 2, 0, host.data(), 24, 8, 1, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArray(one, 0, 0, host.data(), 24, 6, 1, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DToArray(nullptr, 0, 0, host.data(), 24, 24, 1, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DFromArray(host.data(), 24, one, 0, 0, 24, 1, ToDevice));
    OBSERVE_STATUS(cudaMemcpy2DArrayToArray(other, 0, 0, one, 0, 0, 24, 1, ToHost));
}

static cudaError_t make_texture(const cudaResourceDesc &resource, const cudaTextureDesc &how = {})
{
    cudaTextureObject_t texture;
    cudaError_t status = cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    return status ? status : cudaDestroyTextureObject(texture);
}

static cudaResourceDesc linear(void *memory, size_t size)
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {memory, word, size};
    return resource;
}

static cudaResourceDesc pitched(void *memory, size_t width, size_t height, size_t pitch)
{
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {memory, word, width, height, pitch};
    return resource;
}

static void observe_objects()
{
    DeviceArray<uint32_t> memory(1024);
    cudaResourceDesc plain = make_plane(0, 0), flat = linear(memory, 64), found;
    cudaTextureDesc how = {{cudaAddressModeBorder, cudaAddressModeClamp}}, told;
    cudaResourceViewDesc view;
    cudaSurfaceObject_t surface;
    cudaTextureObject_t texture;
    OBSERVE_STATUS(make_texture(linear(memory + 1, 64)));
    OBSERVE_STATUS(make_texture(linear(nullptr, 64)));
    OBSERVE_STATUS(make_texture(linear(memory, 0)));
    OBSERVE_STATUS(make_texture(linear(memory, 8192)));
    OBSERVE_STATUS(make_texture(pitched(memory, 8, 8, 36)));
    OBSERVE_STATUS(make_texture(pitched(memory, 16, 8, 32)));
    OBSERVE_STATUS(make_texture(pitched(memory, 8, 0, 32)));
    OBSERVE_STATUS(make_texture(pitched(memory + 8, 8, 8, 32)));
    OBSERVE_STATUS(make_texture({cudaResourceTypeArray}));
    OBSERVE_STATUS(make_texture({cudaResourceType(9)}));
    OBSERVE_STATUS(make_texture(plain, {{cudaTextureAddressMode(7)}}));
    OBSERVE_STATUS(cudaCreateTextureObject(&texture, &plain, nullptr, nullptr));
    OBSERVE_STATUS(cudaCreateSurfaceObject(&surface, &plain));
    OBSERVE_STATUS(cudaCreateSurfaceObject(&surface, &flat));
    OBSERVE_STATUS(cudaDestroyTextureObject(0));
    OBSERVE_STATUS(cudaDestroySurfaceObject(0));
    how.normalizedCoords = 1;
    CUDA_CHECK(cudaCreateTextureObject(&texture, &flat, &how, nullptr));
    CUDA_CHECK(cudaGetTextureObjectResourceDesc(&found, texture));
    CUDA_CHECK(cudaGetTextureObjectTextureDesc(&told, texture));
    EXPECT(found.resType == cudaResourceTypeLinear && found.res.linear.devPtr == memory.get());
    observe("what a texture tells", {uint32_t(found.res.linear.sizeInBytes), uint32_t(told.addressMode[0]),
                                     uint32_t(told.addressMode[1]), uint32_t(told.normalizedCoords)});
    OBSERVE_STATUS(cudaGetTextureObjectResourceViewDesc(&view, texture));
}

__global__ void read_surface(cudaSurfaceObject_t surface, uint32_t *out)
{
    int x = int(threadIdx.x) - 2, y = int(threadIdx.x % 7) - 1;
    out += 8 * threadIdx.x;
    out[0] = surf2Dread<uint32_t>(surface, 4 * x, y, cudaBoundaryModeClamp);
    out[1] = surf2Dread<uint32_t>(surface, 4 * x, y, cudaBoundaryModeZero);
    out[2] = surf2Dread<uint8_t>(surface, 3 * x, y, cudaBoundaryModeClamp);
    out[3] = surf2Dread<uint16_t>(surface, 6 * x, y, cudaBoundaryModeZero);
    *reinterpret_cast<uint2 *>(out + 4) = surf2Dread<uint2>(surface, 8 * x, y, cudaBoundaryModeClamp);
    out[6] = surf2Dread<uint4>(surface, 16 * (x % 3), 1, cudaBoundaryModeZero).y;
    out[7] = surf2Dread<uchar4>(surface, 4 * (threadIdx.x % 6), 2).x;
}

__global__ void write_surface(cudaSurfaceObject_t surface)
{
    surf2Dwrite(0xa1u, surface, 400, -3, cudaBoundaryModeClamp);
    surf2Dwrite(0xa2u, surface, 24, 1, cudaBoundaryModeZero);
    surf2Dwrite(make_ushort2(0xa3, 0xa4), surface, 8, 1);
    surf2Dwrite(uint8_t(0xa5), surface, 7, 2);
    surf2Dwrite(make_uint2(0xa6, 0xa7), surface, 16, 3);
}

__global__ void query(cudaTextureObject_t texture, cudaSurfaceObject_t surface, uint32_t *out)
{
    asm("txq.width.b32 %0, [%1];" : "=r"(out[0]) : "l"(texture));
    asm("txq.height.b32 %0, [%1];" : "=r"(out[1]) : "l"(texture));
    asm("txq.num_mipmap_levels.b32 %0, [%1];" : "=r"(out[2]) : "l"(texture));
    asm("suq.width.b32 %0, [%1];" : "=r"(out[3]) : "l"(surface));
    asm("suq.height.b32 %0, [%1];" : "=r"(out[4]) : "l"(surface));
}

// Whole-number coordinates and offsets, which only inline PTX can ask for.
__global__ void fetch_by_index(cudaTextureObject_t texture, uint32_t *out)
{
    int x = int(threadIdx.x) - 2, y = int(threadIdx.x % 7) - 1;
    [[maybe_unused]] uint32_t rest[3];
    asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=r"(out[2 * threadIdx.x]), "=r"(rest[0]), "=r"(rest[1]), "=r"(rest[2]) : "l"(texture), "r"(x), "r"(y));
    asm("tex.2d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {-2, 1};"
        : "=r"(out[2 * threadIdx.x + 1]), "=r"(rest[0]), "=r"(rest[1]), "=r"(rest[2]) : "l"(texture), "f"(x + 0.5f), "f"(y + 0.5f));
}

__global__ void read_outside(cudaSurfaceObject_t surface, uint32_t *out)
{
    *out = surf2Dread<uint32_t>(surface, 24, 0);
}

static void observe_kernels()
{
    cudaResourceDesc plane = make_plane(0x11223300);
    cudaTextureDesc how = {{cudaAddressModeClamp, cudaAddressModeClamp}};
    cudaSurfaceObject_t surface;
    cudaTextureObject_t texture;
    DeviceArray<uint32_t> reads(8 * 12), sizes(5), fetches(2 * 12);
    CUDA_CHECK(cudaCreateSurfaceObject(&surface, &plane));
    CUDA_CHECK(cudaCreateTextureObject(&texture, &plane, &how, nullptr));
    query<<<1, 1>>>(texture, surface, sizes);
    expect_equal("queries", sizes.read(), {6, 4, 1, 6, 4});
    fetch_by_index<<<1, 12>>>(texture, fetches);
    observe("fetches by index", fetches.read());
    read_surface<<<1, 12>>>(surface, reads);
    observe("surface reads", reads.read());
    write_surface<<<1, 1>>>(surface);
    observe_plane("surface writes", plane.res.array.array);
    read_outside<<<1, 1>>>(surface, sizes);
    observe_status("a read outside that traps", cudaDeviceSynchronize());
    std::exit(finish_observing()); // the device is lost, so nothing can be freed
}

int main(int argc, char **argv)
{
    if (argc > 1)
        read_recording(argv[1]);
    observe_allocations();
    observe_copies();
    observe_objects();
    observe_kernels();
}

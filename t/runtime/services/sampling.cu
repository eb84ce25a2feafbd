// Texture fetches of every geometry, format and mode.
// Usage: sampling SAMPLES [RECORDING]
#include "observe.h"

#include <algorithm>

enum Fetch { Line, Plane, Volume, LineLayers, PlaneLayers, Cube, CubeLayers, Gather, Element, PlaneAtLevel, VolumeAtLevel, PlaneByGradient };

const auto Signed = cudaChannelFormatKindSigned;
const auto Unsigned = cudaChannelFormatKindUnsigned;
const auto Float = cudaChannelFormatKindFloat;
const cudaChannelFormatDesc one_float = {32, 0, 0, 0, Float};
// Fetches that mix no texels are exact. Of the rest, only those with gradients have other weights.
const float rounding = 2e-7f;
const float last_bit_of_short = 3.1e-5f;
const float last_bit_of_half = 4.9e-4f;
const float gradient_tolerance = 0.02f;
static int sample_count;

template <Fetch fetch> __global__ void sample(cudaTextureObject_t texture, const float4 *points, float4 *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 at = points[i];
    switch (fetch) {
    case Line: out[i] = tex1D<float4>(texture, at.x); break;
    case Plane: out[i] = tex2D<float4>(texture, at.x, at.y); break;
    case Volume: out[i] = tex3D<float4>(texture, at.x, at.y, at.z); break;
    case LineLayers: out[i] = tex1DLayered<float4>(texture, at.x, int(at.w)); break;
    case PlaneLayers: out[i] = tex2DLayered<float4>(texture, at.x, at.y, int(at.w)); break;
    case Cube: out[i] = texCubemap<float4>(texture, at.x, at.y, at.z); break;
    case CubeLayers: out[i] = texCubemapLayered<float4>(texture, at.x, at.y, at.z, int(at.w)); break;
    case Gather: out[i] = tex2Dgather<float4>(texture, at.x, at.y, 1); break;
    case Element: out[i] = tex1Dfetch<float4>(texture, int(at.x)); break;
    case PlaneAtLevel: out[i] = tex2DLod<float4>(texture, at.x, at.y, at.w); break;
    case VolumeAtLevel: out[i] = tex3DLod<float4>(texture, at.x, at.y, at.z, at.w); break;
    case PlaneByGradient: out[i] = tex2DGrad<float4>(texture, at.x, at.y, {at.z / 4, 0}, {at.w / 64, at.w / 16}); break;
    }
}

static int channel_count(const cudaChannelFormatDesc &format)
{
    return (format.x + format.y + format.z + format.w) / format.x;
}

static size_t texel_bytes(const cudaChannelFormatDesc &format)
{
    return channel_count(format) * format.x / 8;
}

// Floats of either size lie within [-1, 1].
static std::vector<uint8_t> random_texels(const cudaChannelFormatDesc &format, size_t count)
{
    Random random(count);
    auto bytes = random.integers<uint8_t>(count * texel_bytes(format), 0, 255);
    if (format.f == Float && format.x == 32)
        std::memcpy(bytes.data(), random.reals<float>(bytes.size() / 4, -1, 1).data(), bytes.size());
    for (size_t i = 1; format.f == Float && format.x == 16 && i < bytes.size(); i += 2)
        bytes[i] = (bytes[i] & 0x80) | bytes[i] % 0x3c;
    return bytes;
}

static void fill(cudaArray_t array, const void *texels = nullptr)
{
    cudaChannelFormatDesc format;
    cudaMemcpy3DParms copy = {};
    CUDA_CHECK(cudaArrayGetInfo(&format, &copy.extent, nullptr, array));
    cudaExtent &size = copy.extent;
    size = {size.width, std::max<size_t>(size.height, 1), std::max<size_t>(size.depth, 1)};
    auto bytes = random_texels(format, size.width * size.height * size.depth);
    copy.srcPtr = {texels ? const_cast<void *>(texels) : bytes.data(), size.width * texel_bytes(format), size.width, size.height};
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    CUDA_CHECK(cudaMemcpy3D(&copy));
}

static cudaResourceDesc make_array(const cudaChannelFormatDesc &format, cudaExtent size, unsigned flags = 0)
{
    cudaResourceDesc resource = {cudaResourceTypeArray};
    CUDA_CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, size, flags));
    fill(resource.res.array.array);
    return resource;
}

static cudaResourceDesc make_mipmap(const cudaChannelFormatDesc &format, cudaExtent size, unsigned levels)
{
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    CUDA_CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, size, levels));
    for (unsigned level = 0; level < levels; level++) {
        cudaArray_t array;
        CUDA_CHECK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
        fill(array);
    }
    return resource;
}

static cudaTextureDesc describe(bool linear, bool normalized, int mode)
{
    cudaTextureDesc how = {};
    for (int axis = 0; axis < 3; axis++)
        how.addressMode[axis] = cudaTextureAddressMode((mode + axis) % 4);
    how.filterMode = cudaTextureFilterMode(linear);
    how.normalizedCoords = normalized;
    return how;
}

static std::vector<float> random_points(float4 low, float4 high)
{
    const float lows[] = {low.x, low.y, low.z, low.w}, highs[] = {high.x, high.y, high.z, high.w};
    auto points = Random(7).reals<float>(4 * sample_count, 0, 1);
    for (size_t i = 0; i < points.size(); i++)
        points[i] = float(lows[i % 4] + double(points[i]) * (highs[i % 4] - lows[i % 4]));
    return points;
}

// Observe the first `channels` of each result, or the error in making the texture.
template <Fetch fetch>
static void run(const std::string &name, const cudaResourceDesc &resource, const cudaTextureDesc &how,
                const std::vector<float> &points, int channels, float tolerance, const cudaResourceViewDesc *view = nullptr)
{
    cudaTextureObject_t texture;
    cudaError_t status = cudaCreateTextureObject(&texture, &resource, &how, view);
    if (status != cudaSuccess) {
        observe_status(name, status);
        return;
    }
    DeviceArray<float> device_points(points);
    DeviceArray<uint32_t> out(points.size());
    sample<fetch><<<points.size() / 32, 8>>>(texture, (float4 *)device_points.get(), (float4 *)out.get());
    FINISH_KERNELS();
    std::vector<uint32_t> all = out.read(), words;
    for (size_t i = 0; i < all.size(); i++)
        if (int(i % 4) < channels)
            words.push_back(all[i]);
    observe(name, words, tolerance);
    CUDA_CHECK(cudaDestroyTextureObject(texture));
}

template <Fetch fetch> static void run_modes(const std::string &name, cudaExtent size, unsigned flags)
{
    cudaResourceDesc array = make_array(one_float, size, flags);
    for (int choice = 0; choice < 16; choice++) {
        bool linear = choice & 8, normalized = choice & 4;
        cudaTextureDesc how = describe(linear, normalized, choice % 4);
        how.borderColor[0] = 0.75f;
        auto points = normalized ? random_points({-1.5f, -1.5f, -1.5f, -1}, {2.5f, 2.5f, 2.5f, 5})
                                 : random_points({-2, -1, -1, -1}, {size.width + 2.f, size.height + 1.f, size.depth + 1.f, 5});
        run<fetch>(name + (linear ? " linear" : " point") + (normalized ? " normalized" : "") + " mode " + to_text(choice % 4),
                   array, how, points, 1, linear * rounding);
    }
    CUDA_CHECK(cudaFreeArray(array.res.array.array));
}

static void run_format(const cudaChannelFormatDesc &format)
{
    std::string name = "kind " + to_text(int(format.f)) + ", " + to_text(channel_count(format)) + "x" + to_text(format.x);
    cudaResourceDesc array = make_array(format, {7, 5, 0}), linear = {cudaResourceTypeLinear};
    DeviceArray<uint8_t> memory(random_texels(format, 9));
    auto points = random_points({-1, 0, 0, 0}, {11, 5, 0, 0});
    float tolerance = format.f == Signed && format.x == 8  ? last_bit_of_short
                      : format.f == Float && format.x == 16 ? last_bit_of_half : rounding;
    linear.res.linear = {memory.get(), format, 9 * texel_bytes(format)};
    for (int choice = 0; choice < 4; choice++) {
        cudaTextureDesc how = describe(choice & 2, false, cudaAddressModeBorder);
        how.readMode = cudaTextureReadMode(choice & 1);
        std::string suffix = std::string(choice & 1 ? " as float" : "") + (choice & 2 ? " linear" : "");
        run<Plane>(name + suffix, array, how, points, choice ? channel_count(format) : 4, choice & 2 ? tolerance : 0);
        if (choice < 2)
            run<Element>(name + suffix + " in memory", linear, how, points, channel_count(format), 0);
    }
    CUDA_CHECK(cudaFreeArray(array.res.array.array));
}

static void run_odd_coordinates()
{
    cudaResourceDesc array = make_array(one_float, {11, 0, 0});
    std::vector<float> points;
    for (float x : {NAN, INFINITY, -INFINITY, 1e30f, -1e30f, 3e9f, -0.f, 0.f, 1.f, -1.f, 2.f, 11.f, -1e-9f, 0.99999994f, 1000.3f, -777.7f})
        points.insert(points.end(), {x, 0, 0, 0});
    for (int choice = 0; choice < 16; choice++)
        run<Line>("odd coordinates " + to_text(choice), array, describe(choice & 8, choice & 4, choice % 4), points, 1,
                  choice & 8 ? rounding : 0);
}

static void run_border_colors()
{
    auto points = random_points({-2, -1, 0, 0}, {4, 3, 0, 0});
    for (cudaChannelFormatDesc format : {cudaChannelFormatDesc{8, 8, 8, 8, Unsigned}, {16, 16, 0, 0, Signed}, {16, 16, 16, 16, Float}, {32, 0, 0, 0, Signed}})
        for (int as_float = 0; as_float < 2; as_float++) {
            cudaTextureDesc how = describe(false, false, cudaAddressModeBorder);
            const float color[] = {0.3f, -0.6f, 7, 300};
            std::copy(color, color + 4, how.borderColor);
            how.readMode = cudaTextureReadMode(as_float);
            run<Plane>("border of kind " + to_text(int(format.f)) + ", " + to_text(format.x) + (as_float ? " as float" : ""),
                       make_array(format, {2, 2, 0}), how, {points.begin(), points.begin() + 32}, 4, 0);
        }
}

static void run_gathers_and_cubes()
{
    cudaResourceDesc pairs = make_array({32, 32, 0, 0, Float}, {7, 5, 0}, cudaArrayTextureGather);
    cudaResourceDesc cube = make_array(one_float, {5, 5, 6}, cudaArrayCubemap);
    cudaResourceDesc cubes = make_array(one_float, {4, 4, 18}, cudaArrayCubemap | cudaArrayLayered);
    auto points = random_points({-1, -1, -1, -1}, {1, 1, 1, 5});
    for (int choice = 0; choice < 8; choice++) {
        cudaTextureDesc how = describe(choice & 4, true, choice % 4);
        run<Gather>("gather " + to_text(choice), pairs, how, points, choice < 4 ? 4 : 1, 0);
        how.normalizedCoords = choice != 1;
        run<Cube>("cube " + to_text(choice), cube, how, points, 1, rounding);
        run<CubeLayers>("cube layers " + to_text(choice), cubes, how, points, 1, rounding);
    }
}

static void run_mipmaps()
{
    cudaResourceDesc plane = make_mipmap(one_float, {21, 12, 0}, 5), volume = make_mipmap(one_float, {8, 6, 5}, 3);
    auto points = random_points({0, 0, 0, -1}, {1, 1, 1, 6});
    for (int choice = 0; choice < 8; choice++) {
        cudaTextureDesc how = describe(choice & 1, true, cudaAddressModeWrap);
        how.mipmapFilterMode = cudaTextureFilterMode(choice / 2 % 2);
        how.maxMipmapLevelClamp = choice & 4 ? 2.75f : 9;
        how.minMipmapLevelClamp = choice & 4 ? 0.5f : 0;
        how.mipmapLevelBias = choice & 4 ? -0.75f : 0;
        run<PlaneAtLevel>("plane level " + to_text(choice), plane, how, points, 1, rounding);
        run<VolumeAtLevel>("volume level " + to_text(choice), volume, how, points, 1, rounding);
        run<Plane>("plane without level " + to_text(choice), plane, how, points, 1, rounding);
        run<PlaneByGradient>("gradient " + to_text(choice), plane, how, points, 1, gradient_tolerance);
    }
    CUDA_CHECK(cudaFreeMipmappedArray(plane.res.mipmap.mipmap));
}

static void run_views()
{
    auto points = random_points({0, 0, 0, 0}, {1, 1, 0, 3});
    cudaTextureDesc how = describe(false, true, cudaAddressModeClamp);
    cudaResourceViewDesc layers = {cudaResViewFormatUnsignedShort2, 7, 5, 4, 0, 0, 1, 2};
    cudaResourceViewDesc levels = {cudaResViewFormatFloat1, 16, 8, 0, 1, 2, 0, 0};
    how.maxMipmapLevelClamp = 9;
    run<PlaneLayers>("view of layers", make_array(one_float, {7, 5, 4}, cudaArrayLayered), how, points, 2, 0, &layers);
    run<PlaneAtLevel>("view of levels", make_mipmap(one_float, {16, 8, 0}, 4), how, points, 1, 0, &levels);
}

int main(int argc, char **argv)
{
    EXPECT(argc > 1);
    sample_count = std::atoi(argv[1]);
    if (argc > 2)
        read_recording(argv[2]);
    run_modes<Line>("line", {11, 0, 0}, 0);
    run_modes<Plane>("plane", {7, 5, 0}, 0);
    run_modes<Volume>("volume", {7, 5, 3}, 0);
    run_modes<LineLayers>("line layers", {8, 0, 3}, cudaArrayLayered);
    run_modes<PlaneLayers>("plane layers", {4, 6, 3}, cudaArrayLayered);
    for (cudaChannelFormatDesc format : {cudaChannelFormatDesc{8, 0, 0, 0, Unsigned}, {8, 8, 8, 8, Signed}, {16, 16, 0, 0, Unsigned},
                                         {16, 0, 0, 0, Signed}, {32, 32, 0, 0, Signed}, {16, 16, 0, 0, Float}, {32, 32, 32, 32, Float}})
        run_format(format);
    run_odd_coordinates();
    run_border_colors();
    run_gathers_and_cubes();
    run_mipmaps();
    run_views();
    return finish_observing();
}

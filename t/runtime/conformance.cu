// Makes right and wrong calls, and prints what each returns, with values that no device decides.
// runtime-conformance.txt is what it prints unpatched, with CUDA 13.0 on an H200. Each part has its
// own process, so that a sticky error or a broken capture stays there.
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#define CALL(...) std::printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define SHOW(...) std::printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
const cudaMemcpyKind inferred = cudaMemcpyDefault;
const cudaMemLocation first_device = {cudaMemLocationTypeDevice, 0};

__device__ int table[4] = {1, 2, 3, 4};

__global__ void append(int *cell, int digit)
{
    if (threadIdx.x == 0 && blockIdx.x == 0)
        *cell = *cell * 10 + digit;
}

__global__ void __launch_bounds__(64) narrow() {}

__global__ void stop()
{
    __trap();
}

static int *new_cells(size_t count = 1)
{
    int *cells = nullptr;
    cudaMalloc(&cells, count * sizeof(int));
    cudaMemset(cells, 0, count * sizeof(int));
    cudaDeviceSynchronize();
    return cells;
}

static int value_of(const int *cell)
{
    int value = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, cell, sizeof value, inferred);
    return value;
}

static cudaError_t launch(int *cell, int digit, cudaStream_t stream = 0, dim3 grid = 1, dim3 block = 1,
                          size_t shared_bytes = 0)
{
    void *arguments[] = {&cell, &digit};
    return cudaLaunchKernel((void *)append, grid, block, arguments, shared_bytes, stream);
}

static int type_of(const void *pointer)
{
    cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess ? attributes.type : -1;
}

static cudaStream_t new_stream(unsigned flags = 0)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

static void count_call(void *count)
{
    ++*(int *)count;
}

static void count_callback(cudaStream_t, cudaError_t, void *count)
{
    count_call(count);
}

static void devices()
{
    cudaDeviceProp properties;
    cudaFuncCache cache;
    unsigned flags;
    size_t limit;
    char bus[32];
    int number;
    CALL(cudaGetDeviceCount(&number));
    CALL(cudaGetDeviceCount(nullptr));
    CALL(cudaSetDevice(-1));
    CALL(cudaSetDevice(99));
    CALL(cudaPeekAtLastError());
    CALL(cudaSetDevice(0));
    CALL(cudaGetLastError());
    CALL(cudaGetLastError());
    CALL(cudaGetDevice(&number));
    CALL(cudaGetDevice(nullptr));
    CALL(cudaGetDeviceProperties(&properties, 0));
    CALL(cudaGetDeviceProperties(&properties, 99));
    CALL(cudaGetDeviceProperties(nullptr, 0));
    CALL(cudaChooseDevice(&number, &properties));
    CALL(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    SHOW(number);
    CALL(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
    CALL(cudaDeviceGetAttribute(&number, cudaDeviceAttr(9999), 0));
    CALL(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
    CALL(cudaRuntimeGetVersion(&number));
    CALL(cudaDriverGetVersion(nullptr));
    CALL(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    CALL(cudaSetDeviceFlags(3));
    CALL(cudaSetDeviceFlags(0x10000));
    CALL(cudaGetDeviceFlags(&flags));
    SHOW(flags);
    CALL(cudaInitDevice(0, 0, 0));
    CALL(cudaInitDevice(99, 0, 0));
    CALL(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    CALL(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    SHOW(limit);
    CALL(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    SHOW(limit);
    CALL(cudaDeviceGetLimit(&limit, cudaLimit(99)));
    CALL(cudaDeviceSetLimit(cudaLimit(99), 1));
    CALL(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    CALL(cudaDeviceGetCacheConfig(&cache));
    SHOW(cache);
    CALL(cudaDeviceCanAccessPeer(&number, 0, 0));
    SHOW(number);
    CALL(cudaDeviceCanAccessPeer(&number, 0, 99));
    CALL(cudaDeviceEnablePeerAccess(0, 0));
    CALL(cudaDeviceEnablePeerAccess(99, 0));
    CALL(cudaDeviceDisablePeerAccess(0));
    CALL(cudaDeviceDisablePeerAccess(99));
    CALL(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    CALL(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    CALL(cudaDeviceGetByPCIBusId(&number, bus));
    SHOW(number);
    CALL(cudaDeviceGetByPCIBusId(&number, "0000:ff:1f.0"));
    CALL(cudaDeviceGetPCIBusId(bus, sizeof bus, 99));
    CALL(cudaCtxResetPersistingL2Cache());
    CALL(cudaProfilerStart());
    CALL(cudaProfilerStop());
    int *cell = new_cells();
    CALL(cudaDeviceReset());
    CALL(cudaFree(cell));
    CALL(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    SHOW(limit);
}

static void allocation()
{
    size_t pitch, available, total;
    char *pointer, host[8];
    cudaPitchedPtr box;
    CALL(cudaMalloc(&pointer, 0));
    SHOW(pointer == nullptr);
    CALL(cudaMalloc((void **)nullptr, 8));
    CALL(cudaMalloc(&pointer, size_t(1) << 50));
    CALL(cudaMalloc(&pointer, 1000));
    SHOW(uintptr_t(pointer) % 256);
    SHOW(type_of(pointer + 999));
    SHOW(type_of(host));
    SHOW(type_of(nullptr));
    CALL(cudaPointerGetAttributes(nullptr, pointer));
    CALL(cudaFree(pointer + 1));
    CALL(cudaFreeHost(pointer));
    CALL(cudaFree(pointer));
    CALL(cudaFree(pointer));
    CALL(cudaFree(host));
    CALL(cudaFree(nullptr));
    CALL(cudaMallocPitch(&pointer, &pitch, 100, 3));
    SHOW(pitch);
    CALL(cudaMallocPitch(&pointer, nullptr, 100, 3));
    CALL(cudaMalloc3D(&box, make_cudaExtent(10, 3, 2)));
    SHOW(box.ysize);
    CALL(cudaMalloc3D(nullptr, make_cudaExtent(10, 3, 2)));
    CALL(cudaMemGetInfo(&available, &total));
}

static void host_memory()
{
    static int own[2048];
    cudaStream_t stream = new_stream();
    int *pinned, *view, *managed, *device = new_cells();
    unsigned flags;
    CALL(cudaHostAlloc(&pinned, 64, 0x100));
    CALL(cudaHostAlloc(&pinned, 64, cudaHostAllocPortable));
    CALL(cudaHostGetFlags(&flags, pinned));
    SHOW(flags);
    CALL(cudaHostGetFlags(&flags, own));
    CALL(cudaHostGetDevicePointer(&view, own, 0));
    CALL(cudaHostGetDevicePointer(&view, pinned, 1));
    CALL(cudaMemset(pinned, 0, 64));
    CALL(launch(pinned + 3, 7));
    SHOW(value_of(pinned + 3));
    CALL(cudaHostRegister(pinned, 64, 0));
    CALL(cudaHostUnregister(pinned));
    CALL(cudaFree(pinned));
    CALL(cudaFreeHost(pinned));
    CALL(cudaFreeHost(own));
    CALL(cudaFreeHost(nullptr));

    CALL(cudaHostRegister(nullptr, 64, 0));
    CALL(cudaHostRegister(own, 0, 0));
    CALL(cudaHostRegister(own, 64, 0x100));
    CALL(cudaHostRegister(own + 3, 400, cudaHostRegisterMapped));
    CALL(cudaHostRegister(own + 5, 8, 0));
    SHOW(type_of(own + 5));
    CALL(cudaHostGetDevicePointer(&view, own + 5, 0));
    own[5] = 4;
    CALL(launch(view, 2));
    SHOW(value_of(view));
    SHOW(own[5]);
    CALL(cudaFreeHost(own + 3));
    CALL(cudaHostUnregister(own + 4));
    CALL(cudaHostUnregister(own + 3));
    CALL(cudaHostUnregister(own + 3));

    CALL(cudaMallocManaged(&managed, 64, 0));
    CALL(cudaMallocManaged(&managed, 0));
    CALL(cudaMallocManaged(&managed, 64));
    SHOW(type_of(managed));
    CALL(cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, first_device));
    CALL(cudaMemAdvise(managed, 64, cudaMemoryAdvise(99), first_device));
    CALL(cudaMemAdvise(device, 4, cudaMemAdviseSetReadMostly, first_device));
    CALL(cudaMemPrefetchAsync(managed, 64, first_device, 0, stream));
    CALL(cudaMemPrefetchAsync(device, 4, first_device, 0, stream));
}

static void show_advice(const char *what, const char *start, size_t size)
{
    std::printf("%s:", what);
    for (int attribute = 1; attribute <= cudaMemRangeAttributeLastPrefetchLocationId; attribute++) {
        int values[3] = {9, 9, 9}, count = attribute == cudaMemRangeAttributeAccessedBy ? 3 : 1;
        cudaMemRangeGetAttribute(values, count * sizeof(int), cudaMemRangeAttribute(attribute),
                                 start, size);
        for (int i = 0; i < count; i++)
            std::printf(" %d", values[i]);
    }
    std::printf("\n");
}

static void advice()
{
    const cudaMemLocation host = {cudaMemLocationTypeHost, 0};
    const size_t part = 1 << 20;
    int values[2];
    char *managed;
    cudaMallocManaged(&managed, 4 * part);
    show_advice("fresh", managed, 4 * part);
    cudaMemAdvise(managed + 100, 100, cudaMemAdviseSetReadMostly, first_device);
    show_advice("a page", managed, 4096);
    show_advice("more than that page", managed, 4097);
    cudaMemAdvise(managed, part, cudaMemAdviseSetPreferredLocation, first_device);
    cudaMemAdvise(managed + part, part, cudaMemAdviseSetPreferredLocation, host);
    cudaMemAdvise(managed, 2 * part, cudaMemAdviseSetAccessedBy, first_device);
    cudaMemAdvise(managed + part, part, cudaMemAdviseSetAccessedBy, host);
    cudaMemPrefetchAsync(managed, part, first_device, 0);
    cudaMemPrefetchAsync(managed + part, part, host, 0);
    show_advice("the device's part", managed, part);
    show_advice("the host's part", managed + part, part);
    show_advice("both parts", managed, 2 * part);
    cudaMemAdvise(managed, 4 * part, cudaMemAdviseUnsetPreferredLocation, first_device);
    cudaMemAdvise(managed, 4 * part, cudaMemAdviseUnsetAccessedBy, first_device);
    cudaMemAdvise(managed, 4 * part, cudaMemAdviseUnsetReadMostly, first_device);
    show_advice("the device's part, unset", managed, 10);
    show_advice("the host's part, unset", managed + part, part);
    CALL(cudaMemRangeGetAttribute(values, 8, cudaMemRangeAttributeReadMostly, managed, 4));
    CALL(cudaMemRangeGetAttribute(values, 6, cudaMemRangeAttributeAccessedBy, managed, 4));
    CALL(cudaMemRangeGetAttribute(values, 4, cudaMemRangeAttributeReadMostly, managed, 0));
    CALL(cudaMemRangeGetAttribute(values, 4, cudaMemRangeAttributeReadMostly, values, 4));
    CALL(cudaMemRangeGetAttribute(values, 4, cudaMemRangeAttribute(9), managed, 4));
    cudaFree(managed);
    cudaMallocManaged(&managed, 4 * part);
    show_advice("allocated again", managed + part, part);
}

static void wait_for_flag(void *flag)
{
    while (!*static_cast<std::atomic<bool> *>(flag))
        usleep(1000);
}

static void later_legacy_work()
{
    std::atomic<bool> is_released{false};
    int *cell = new_cells();
    cudaStream_t blocking;
    char *managed;
    cudaMallocManaged(&managed, 64, cudaMemAttachHost);
    cudaStreamCreate(&blocking);
    append<<<1, 1, 0, blocking>>>(cell, 1);
    cudaLaunchHostFunc(nullptr, wait_for_flag, &is_released);
    CALL(cudaStreamSynchronize(blocking));
    CALL(cudaStreamAttachMemAsync(blocking, managed));
    CALL(cudaStreamQuery(blocking));
    CALL(cudaMemPrefetchAsync(managed, 64, first_device, 0, blocking));
    CALL(cudaStreamQuery(blocking));
    is_released = true;
    CALL(cudaStreamSynchronize(blocking));
}

static void copies()
{
    int host[64] = {11, 12, 13, 14, 15, 16, 17, 18}, *cells = new_cells(64), *address;
    size_t size;
    CALL(cudaMemcpy(cells, host, sizeof host, up));
    CALL(cudaMemcpy(cells, host, 0, up));
    CALL(cudaMemcpy(nullptr, nullptr, 0, up));
    CALL(cudaMemcpy(nullptr, host, 4, up));
    CALL(cudaMemcpy(cells, nullptr, 4, up));
    CALL(cudaMemcpy(cells, host, 4, cudaMemcpyKind(17)));
    CALL(cudaMemcpy(cells + 1, host, sizeof host, up));
    CALL(cudaMemcpy(host + 8, host, 4, cudaMemcpyHostToHost));
    CALL(cudaMemcpyAsync(cells + 8, cells, 8, cudaMemcpyDeviceToDevice));
    CALL(cudaMemcpyPeer(cells + 10, 0, cells + 9, 0, 4));
    SHOW(value_of(cells + 10));
    CALL(cudaMemcpyPeer(cells + 10, 99, cells, 0, 4));
    CALL(cudaMemcpyPeerAsync(cells + 10, 0, cells, 0, 4));
    CALL(cudaMemcpy2D(cells, 16, host, 8, 8, 2, up));
    SHOW(value_of(cells + 5));
    CALL(cudaMemcpy2D(cells, 4, host, 8, 8, 2, up));
    CALL(cudaMemcpy2D(cells, 4, host, 8, 8, 1, up));
    CALL(cudaMemcpy2D(cells, 0, host, 0, 8, 1, up));
    CALL(cudaMemcpy2D(cells, 16, host, 8, 8, 0, up));
    CALL(cudaMemset(cells, 0x101, 3));
    SHOW(value_of(cells));
    CALL(cudaMemset(host, 0, 4));
    CALL(cudaMemset(nullptr, 0, 0));
    CALL(cudaMemset(cells, 0, 1 << 30));
    CALL(cudaMemset2D(cells, 16, 0, 8, 2));
    CALL(cudaMemset2D(cells, 4, 0, 8, 2));
    CALL(cudaMemset2D(cells, 4, 0, 8, 1));
    CALL(cudaMemset3D(make_cudaPitchedPtr(cells, 16, 16, 4), 0, make_cudaExtent(16, 4, 4)));

    cudaMemcpy3DParms box = {};
    CALL(cudaMemcpy3D(nullptr));
    CALL(cudaMemcpy3D(&box));
    box.srcPtr = make_cudaPitchedPtr(host, 8, 8, 2);
    box.dstPtr = make_cudaPitchedPtr(cells, 16, 16, 4);
    box.dstPos = make_cudaPos(4, 1, 1);
    box.extent = make_cudaExtent(8, 2, 2);
    box.kind = up;
    CALL(cudaMemcpy3D(&box));
    SHOW(value_of(cells + 42));
    box.dstPos.y = 3;
    CALL(cudaMemcpy3DAsync(&box));
    box.dstPos.y = 0;
    box.extent.width = 12;
    CALL(cudaMemcpy3D(&box));

    CALL(cudaGetSymbolSize(&size, table));
    SHOW(size);
    CALL(cudaGetSymbolAddress((void **)&address, table));
    SHOW(value_of(address + 2));
    CALL(cudaGetSymbolAddress((void **)&address, host));
    CALL(cudaMemcpyToSymbol(table, host, 8, 8));
    CALL(cudaMemcpyToSymbol(table, host, 8, 12));
    CALL(cudaMemcpyToSymbol(table, host, 8, 0, down));
    CALL(cudaMemcpyFromSymbol(host, table, 4, 12));
    SHOW(host[0]);
    CALL(cudaMemcpyFromSymbol(host, table, 4, 0, up));
}

static void streams_and_events()
{
    int least, greatest, number, calls = 0;
    cudaEvent_t start, end, untimed;
    cudaStreamAttrValue attribute = {};
    unsigned long long id;
    cudaStream_t stream;
    float milliseconds;
    unsigned flags;
    CALL(cudaStreamCreate(nullptr));
    CALL(cudaStreamCreateWithFlags(&stream, 8));
    CALL(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    CALL(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    CALL(cudaStreamGetPriority(stream, &number));
    SHOW(number == greatest && greatest < least);
    CALL(cudaStreamGetFlags(stream, &flags));
    SHOW(flags);
    CALL(cudaStreamGetFlags(stream, nullptr));
    CALL(cudaStreamGetDevice(stream, &number));
    CALL(cudaStreamGetId(stream, &id));
    attribute.syncPolicy = cudaSyncPolicyYield;
    CALL(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &attribute));
    CALL(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &attribute));
    SHOW(attribute.syncPolicy);
    CALL(cudaStreamSetAttribute(stream, cudaLaunchAttributeCooperative, &attribute));
    CALL(cudaStreamCopyAttributes(new_stream(), stream));
    CALL(cudaStreamQuery(stream));
    CALL(cudaStreamQuery(cudaStreamPerThread));
    CALL(cudaStreamSynchronize(cudaStreamLegacy));
    CALL(cudaStreamDestroy(0));
    CALL(cudaLaunchHostFunc(stream, count_call, &calls));
    CALL(cudaLaunchHostFunc(stream, nullptr, &calls));
    CALL(cudaStreamAddCallback(stream, count_callback, &calls, 0));
    CALL(cudaStreamAddCallback(stream, count_callback, &calls, 1));
    CALL(cudaStreamSynchronize(stream));
    SHOW(calls);

    CALL(cudaEventCreate(nullptr));
    CALL(cudaEventCreateWithFlags(&start, 0x100));
    CALL(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
    CALL(cudaEventCreate(&start));
    CALL(cudaEventCreateWithFlags(&end, cudaEventBlockingSync));
    CALL(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    CALL(cudaEventQuery(start));
    CALL(cudaEventSynchronize(start));
    CALL(cudaStreamWaitEvent(stream, start));
    CALL(cudaStreamWaitEvent(stream, start, 8));
    CALL(cudaStreamWaitEvent(stream, nullptr));
    CALL(cudaEventElapsedTime(&milliseconds, start, end));
    CALL(cudaEventRecord(nullptr));
    CALL(cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal));
    CALL(cudaEventRecord(start, stream));
    CALL(cudaEventRecord(untimed, stream));
    CALL(cudaEventRecord(end, stream));
    CALL(cudaEventSynchronize(end));
    CALL(cudaEventElapsedTime(&milliseconds, start, end));
    CALL(cudaEventElapsedTime(&milliseconds, start, untimed));
    CALL(cudaEventElapsedTime(nullptr, start, end));
    CALL(cudaEventQuery(nullptr));
    CALL(cudaEventDestroy(nullptr));
    CALL(cudaEventDestroy(start));
    CALL(cudaStreamDestroy(stream));
}

static void launches()
{
    int *cell = new_cells(), digit = 3, blocks;
    void *arguments[] = {&cell, &digit};
    cudaFuncAttributes attributes;
    size_t offset, size;
    const char *name;
    CALL(launch(cell, 1));
    CALL(launch(cell, 9, 0, 0));
    CALL(launch(cell, 9, 0, 1, 0));
    CALL(launch(cell, 9, 0, 1, 1025));
    CALL(launch(cell, 9, 0, 1, dim3(1, 1, 65)));
    CALL(launch(cell, 9, 0, dim3(1, 65536)));
    CALL(launch(cell, 9, 0, 1, 1, 49 << 10));
    CALL(cudaLaunchKernel((void *)narrow, 1, 65, nullptr, 0, 0));
    CALL(cudaLaunchKernel((void *)count_call, 1, 1, nullptr, 0, 0));
    CALL(cudaLaunchKernel((void *)nullptr, 1, 1, nullptr, 0, 0));
    CALL(cudaFuncSetAttribute(append, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    CALL(cudaFuncSetAttribute(append, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
    CALL(launch(cell, 2, 0, 1, 1, 49 << 10));
    CALL(cudaFuncSetAttribute(append, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    CALL(cudaFuncSetAttribute(append, cudaFuncAttribute(99), 1));
    CALL(cudaFuncSetCacheConfig(append, cudaFuncCachePreferShared));
    CALL(cudaFuncGetAttributes(&attributes, narrow));
    SHOW(attributes.maxThreadsPerBlock);
    CALL(cudaFuncGetAttributes(nullptr, narrow));
    CALL(cudaFuncGetAttributes(&attributes, count_call));
    CALL(cudaFuncGetName(&name, (void *)narrow));
    SHOW(std::strcmp(name, "_Z6narrowv"));
    CALL(cudaFuncGetParamInfo((void *)append, 1, &offset, &size));
    SHOW(offset * 100 + size);
    CALL(cudaFuncGetParamInfo((void *)append, 2, &offset, &size));
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append, 1024, 0));
    SHOW(blocks);
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append, 32, 1 << 20));
    SHOW(blocks);
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append, 0, 0));
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, append, 32, 0));
    CALL(cudaOccupancyAvailableDynamicSMemPerBlock(&size, append, 1, 32));
    CALL(cudaLaunchCooperativeKernel((void *)append, 1, 32, arguments, 0, 0));
    CALL(cudaLaunchCooperativeKernel((void *)append, 1 << 20, 32, arguments, 0, 0));
    SHOW(value_of(cell));

    cudaStream_t stream = new_stream();
    CALL(cudaLaunchKernel((void *)stop, 1, 1, nullptr, 0, 0));
    CALL(cudaDeviceSynchronize());
    CALL(cudaGetLastError());
    CALL(cudaMalloc(&cell, 4));
    CALL(cudaStreamQuery(stream));
    CALL(launch(cell, 1));
    CALL(cudaGetDeviceCount(&blocks));
}

static void pools()
{
    cudaStream_t stream = new_stream();
    cudaMemPoolProps properties = {};
    cudaMemAccessFlags access;
    cudaMemLocation location = first_device;
    cudaMemPool_t pool, usual;
    uint64_t amount = 1;
    int *cell, host;
    CALL(cudaDeviceGetDefaultMemPool(&usual, 99));
    CALL(cudaDeviceGetDefaultMemPool(&usual, 0));
    CALL(cudaMemPoolDestroy(usual));
    CALL(cudaMemPoolCreate(&pool, &properties));
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = first_device;
    CALL(cudaMemPoolCreate(&pool, &properties));
    CALL(cudaDeviceSetMemPool(0, pool));
    CALL(cudaMallocAsync(&cell, 0, stream));
    CALL(cudaMallocAsync(&cell, size_t(1) << 50, stream));
    CALL(cudaMallocAsync(&cell, 1024, stream));
    SHOW(type_of(cell));
    CALL(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &amount));
    SHOW(amount);
    CALL(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &amount));
    CALL(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &amount));
    CALL(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &amount));
    CALL(cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(99), &amount));
    CALL(cudaMemPoolGetAccess(&access, pool, &location));
    SHOW(access);
    CALL(cudaFreeAsync(&host, stream));
    CALL(cudaFreeAsync(nullptr, stream));
    CALL(cudaFreeAsync(new_cells(), stream));
    CALL(cudaMemPoolTrimTo(pool, 0));
    CALL(cudaMemPoolDestroy(pool));
    CALL(cudaFreeAsync(cell, stream));
    CALL(cudaDeviceGetMemPool(&pool, 0));
    SHOW(pool == usual);
    CALL(cudaMallocFromPoolAsync(&cell, 4, usual, stream));
    CALL(cudaStreamSynchronize(stream));
    CALL(cudaFree(cell));
}

static void captures()
{
    const cudaStreamCaptureMode global = cudaStreamCaptureModeGlobal;
    cudaStream_t stream = new_stream(), side = new_stream();
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    int *cell = new_cells(), *other, host = 4, calls = 0;
    cudaStreamCaptureStatus status;
    cudaGraphExec_t executable;
    cudaEvent_t event, outside;
    cudaGraph_t graph;
    size_t count;
    cudaEventCreate(&event);
    cudaEventCreate(&outside);
    CALL(cudaStreamBeginCapture(0, global));
    CALL(cudaStreamBeginCapture(stream, cudaStreamCaptureMode(9)));
    CALL(cudaStreamEndCapture(stream, &graph));

    CALL(cudaStreamBeginCapture(stream, global));
    CALL(cudaStreamBeginCapture(stream, global));
    CALL(cudaStreamIsCapturing(0, &status));
    CALL(cudaMemcpyAsync(cell, &host, 4, up, stream));
    CALL(cudaEventRecord(event, stream));
    CALL(cudaStreamWaitEvent(side, event));
    CALL(launch(cell, 2, side));
    CALL(cudaStreamGetCaptureInfo(side, &status, nullptr, nullptr, nullptr, nullptr, &count));
    SHOW(status * 10 + count);
    CALL(cudaEventRecord(event, side));
    CALL(cudaStreamWaitEvent(stream, event));
    CALL(cudaThreadExchangeStreamCaptureMode(&mode));
    CALL(cudaMalloc(&other, 4));
    CALL(cudaThreadExchangeStreamCaptureMode(&mode));
    CALL(cudaStreamEndCapture(stream, &graph));
    CALL(cudaGraphInstantiate(&executable, graph));
    host = 5;
    CALL(cudaGraphLaunch(executable, 0));
    SHOW(value_of(cell));

#define WHILE_CAPTURING(...)                        \
    cudaStreamBeginCapture(stream, global);         \
    cudaEventRecord(event, stream);                 \
    CALL(__VA_ARGS__);                              \
    CALL(cudaStreamEndCapture(stream, &graph))

    WHILE_CAPTURING(cudaStreamSynchronize(stream));
    WHILE_CAPTURING(cudaStreamQuery(stream));
    WHILE_CAPTURING(cudaDeviceSynchronize());
    WHILE_CAPTURING(cudaMalloc(&other, 4));
    WHILE_CAPTURING(cudaFree(other));
    WHILE_CAPTURING(cudaMemcpy(&host, cell, 4, down));
    WHILE_CAPTURING(launch(cell, 1, 0));
    WHILE_CAPTURING(launch(cell, 1, side));
    WHILE_CAPTURING(cudaEventQuery(event));
    WHILE_CAPTURING(cudaEventSynchronize(event));
    WHILE_CAPTURING(cudaStreamAddCallback(stream, count_callback, &calls, 0));
    WHILE_CAPTURING(cudaStreamWaitEvent(stream, outside));
    cudaEventRecord(outside, side);
    WHILE_CAPTURING(cudaStreamWaitEvent(stream, outside));
    WHILE_CAPTURING(cudaStreamWaitEvent(stream, outside, cudaEventWaitExternal));
    WHILE_CAPTURING((cudaStreamQuery(stream), launch(cell, 1, stream)));
    WHILE_CAPTURING((cudaStreamWaitEvent(side, event), launch(cell, 1, side)));
    side = new_stream();
    WHILE_CAPTURING((cudaStreamWaitEvent(side, event), cudaStreamEndCapture(side, &graph)));
    stream = new_stream(cudaStreamNonBlocking);
    cudaStreamBeginCapture(stream, global);
    std::thread([&] { CALL(cudaStreamEndCapture(stream, &graph)); }).join();
}

static void graphs()
{
    int *cell = new_cells(4), digit = 1, calls = 0;
    void *arguments[] = {&cell, &digit};
    cudaKernelNodeParams kernel = {(void *)append, 1, 1, 0, arguments, nullptr}, read;
    cudaMemsetParams fill = {cell, 0, 7, 3, 4, 1};
    cudaHostNodeParams host = {count_call, &calls};
    cudaGraphNode_t set, run, empty, child, call, twin, nodes[8];
    cudaGraphExecUpdateResultInfo update;
    cudaGraph_t graph, inner, clone;
    cudaGraphExec_t executable;
    cudaGraphNodeType type;
    unsigned enabled;
    size_t count = 8;
    CALL(cudaGraphCreate(&graph, 1));
    CALL(cudaGraphCreate(&graph, 0));
    CALL(cudaGraphCreate(&inner, 0));
    CALL(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
    fill.elementSize = 4;
    CALL(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
    CALL(cudaGraphAddKernelNode(&run, graph, nullptr, 1, &kernel));
    CALL(cudaGraphAddKernelNode(&run, inner, &set, 1, &kernel));
    CALL(cudaGraphAddKernelNode(&run, graph, &set, 1, nullptr));
    CALL(cudaGraphAddKernelNode(&run, graph, &set, 1, &kernel));
    digit = 2;
    CALL(cudaGraphAddKernelNode(&twin, inner, nullptr, 0, &kernel));
    CALL(cudaGraphAddHostNode(&call, inner, &twin, 1, &host));
    CALL(cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, inner));
    CALL(cudaGraphAddEmptyNode(&empty, graph, &run, 1));
    CALL(cudaGraphAddDependencies(graph, &empty, &child, nullptr, 1));
    CALL(cudaGraphAddDependencies(graph, &empty, &child, nullptr, 1));
    CALL(cudaGraphAddDependencies(graph, &empty, &empty, nullptr, 1));
    CALL(cudaGraphRemoveDependencies(graph, &set, &child, nullptr, 1));
    CALL(cudaGraphGetNodes(graph, nodes, &count));
    SHOW(count);
    CALL(cudaGraphGetRootNodes(graph, nullptr, &count));
    SHOW(count);
    CALL(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
    SHOW(count);
    CALL(cudaGraphNodeGetDependentNodes(run, nodes, nullptr, &count));
    SHOW(count == 1 && nodes[0] == empty);
    CALL(cudaGraphNodeGetType(child, &type));
    SHOW(type);
    CALL(cudaGraphKernelNodeGetParams(run, &read));
    SHOW(read.func == kernel.func && *(int *)read.kernelParams[1] == 1);
    CALL(cudaGraphKernelNodeGetParams(set, &read));
    CALL(cudaGraphMemsetNodeSetParams(run, &fill));

    CALL(cudaGraphInstantiate(&executable, graph, 0x1000));
    CALL(cudaGraphInstantiate(&executable, graph));
    CALL(cudaGraphUpload(executable, 0));
    CALL(cudaGraphLaunch(executable, 0));
    SHOW(value_of(cell) * 10 + value_of(cell + 3));
    CALL(cudaGraphNodeSetEnabled(executable, run, 0));
    CALL(cudaGraphNodeSetEnabled(executable, empty, 0));
    CALL(cudaGraphNodeGetEnabled(executable, run, &enabled));
    SHOW(enabled);
    CALL(cudaGraphExecKernelNodeSetParams(executable, set, &kernel));
    CALL(cudaGraphLaunch(executable, new_stream()));
    SHOW(value_of(cell));
    SHOW(calls);
    CALL(cudaGraphClone(&clone, graph));
    CALL(cudaGraphNodeFindInClone(&twin, run, clone));
    CALL(cudaGraphNodeFindInClone(&twin, call, clone));
    CALL(cudaGraphExecUpdate(executable, clone, &update));
    CALL(cudaGraphExecUpdate(executable, inner, &update));
    SHOW(update.result);
    CALL(cudaGraphExecDestroy(executable));
    CALL(cudaGraphAddDependencies(graph, &child, &set, nullptr, 1));
    CALL(cudaGraphInstantiate(&executable, graph));
    CALL(cudaGraphDestroyNode(empty));
    CALL(cudaGraphInstantiate(&executable, graph));
    CALL(cudaGraphLaunch(nullptr, 0));
    CALL(cudaGraphDestroy(nullptr));
    CALL(cudaGraphDestroy(graph));
}

static void graph_memory()
{
    cudaStream_t stream = new_stream();
    int *result = new_cells(), *cell;
    cudaMemAllocNodeParams allocation = {};
    cudaGraphNode_t made, freed;
    cudaGraphExec_t executable;
    cudaGraph_t graph;
    uint64_t amount;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    CALL(cudaMallocAsync(&cell, 4, stream));
    CALL(cudaMemsetAsync(cell, 0, 4, stream));
    CALL(launch(cell, 8, stream));
    CALL(cudaMemcpyAsync(result, cell, 4, inferred, stream));
    CALL(cudaFreeAsync(cell, stream));
    CALL(cudaStreamEndCapture(stream, &graph));
    CALL(cudaGraphInstantiate(&executable, graph));
    CALL(cudaGraphLaunch(executable, stream));
    CALL(cudaGraphLaunch(executable, stream));
    SHOW(value_of(result));
    CALL(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &amount));
    SHOW(amount > 0);

    cudaGraphCreate(&graph, 0);
    allocation.poolProps.allocType = cudaMemAllocationTypePinned;
    allocation.poolProps.location = first_device;
    allocation.bytesize = 64;
    CALL(cudaGraphAddMemAllocNode(&made, graph, nullptr, 0, &allocation));
    CALL(cudaGraphAddMemFreeNode(&freed, graph, &made, 1, result));
    CALL(cudaGraphInstantiate(&executable, graph));
    CALL(cudaGraphLaunch(executable, stream));
    CALL(cudaGraphLaunch(executable, stream));
    CALL(cudaFreeAsync(allocation.dptr, stream));
    CALL(cudaGraphLaunch(executable, stream));
    CALL(cudaGraphExecDestroy(executable));
    CALL(cudaGraphDestroy(graph));
    CALL(cudaMemsetAsync(allocation.dptr, 1, 4, stream));
    SHOW(value_of((int *)allocation.dptr));
    CALL(cudaFree(allocation.dptr));
    CALL(cudaDeviceGraphMemTrim(0));
}

static void run_apart(const char *name, void (*part)())
{
    int status = -1;
    std::printf("# %s\n", name);
    if (fork() == 0) {
        part();
        std::exit(0);
    }
    wait(&status);
    if (status != 0)
        std::printf("ended with status %d\n", status);
}

int main()
{
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    run_apart("devices", devices);
    run_apart("allocation", allocation);
    run_apart("host memory", host_memory);
    run_apart("copies", copies);
    run_apart("streams and events", streams_and_events);
    run_apart("launches", launches);
    run_apart("pools", pools);
    run_apart("captures", captures);
    run_apart("graphs", graphs);
    run_apart("graph memory", graph_memory);
    run_apart("advice", advice);
    run_apart("later legacy work", later_legacy_work);
}

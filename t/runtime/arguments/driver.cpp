// A right call of each function of the driver API that libcocl supports.
#include "objects.h"
#include "trials.h"

const CUmemLocation first_device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};

static void on_callback(CUstream, CUresult, void *) {}

MAKER(context, CUcontext, cuCtxGetCurrent)
MAKER(module, CUmodule, cuModuleLoadData, module_text)
MAKER(function, CUfunction, cuModuleGetFunction, module(), "idle")
MAKER(library, CUlibrary, cuLibraryLoadData, module_text, nullptr, nullptr, 0, nullptr, nullptr, 0)
MAKER(kernel, CUkernel, cuLibraryGetKernel, library(), "idle")

static CUlinkState linker()
{
    CUlinkState state = nullptr;
    cuLinkCreate(0, nullptr, nullptr, &state);
    return state;
}

static CUlinkState fed_linker()
{
    CUlinkState state = linker();
    cuLinkAddData(state, CU_JIT_INPUT_PTX, (void *)module_text, sizeof module_text, "text", 0, nullptr, nullptr);
    return state;
}

static CUDA_MEMCPY2D *copy_2d()
{
    return kept(CUDA_MEMCPY2D{0, 0, CU_MEMORYTYPE_DEVICE, nullptr, device(), nullptr, 512,
                              0, 0, CU_MEMORYTYPE_DEVICE, nullptr, device(), nullptr, 512, 32, 2});
}

static CUDA_MEMCPY3D *copy_3d()
{
    return kept(CUDA_MEMCPY3D{0, 0, 0, 0, CU_MEMORYTYPE_DEVICE, nullptr, device(), nullptr, nullptr, 512, 2,
                              0, 0, 0, 0, CU_MEMORYTYPE_DEVICE, nullptr, device(), nullptr, nullptr, 512, 2,
                              32, 2, 2});
}

static CUDA_KERNEL_NODE_PARAMS *driver_launch()
{
    return kept(CUDA_KERNEL_NODE_PARAMS{function(), 1, 1, 1, 1, 1, 1, 0, kernel_arguments()});
}

static CUmemAllocationProp *physical_properties()
{
    return kept(CUmemAllocationProp{CU_MEM_ALLOCATION_TYPE_PINNED, {}, first_device});
}

static void add_devices()
{
    TRY(cuDeviceCanAccessPeer, host(), 0, 0);
    TRY(cuDeviceComputeCapability, host(), host(), 0);
    TRY(cuDeviceGet, host(), 0);
    TRY(cuDeviceGetAttribute, host(), CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0);
    TRY_AFTER(Address name = host(); cuDeviceGetPCIBusId(name, 64, 0), cuDeviceGetByPCIBusId, host(), name);
    TRY(cuDeviceGetCount, host());
    TRY(cuDeviceGetName, host(), 64, 0);
    TRY(cuDeviceGetP2PAttribute, host(), CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0);
    TRY(cuDeviceGetPCIBusId, host(), 64, 0);
    TRY(cuDeviceGetProperties, host(), 0);
    TRY(cuDeviceGetUuid, host(), 0);
    TRY(cuDevicePrimaryCtxGetState, 0, host(), host());
    TRY_AFTER(MADE(CUcontext, cuDevicePrimaryCtxRetain, 0), cuDevicePrimaryCtxRelease, 0);
    TRY(cuDevicePrimaryCtxRetain, host(), 0);
    TRY(cuDevicePrimaryCtxSetFlags, 0, 0);
    TRY(cuDeviceTotalMem, host(), 0);
    TRY(cuDriverGetVersion, host());
    TRY(cuGetErrorName, CUDA_SUCCESS, host());
    TRY(cuGetErrorString, CUDA_SUCCESS, host());
    TRY(cuGetProcAddress, "cuInit", host(), 12000, 0, host());
    TRY(cuInit, 0);
}

static void add_contexts()
{
    TRY(cuCtxCreate, host(), nullptr, 0, 0);
    TRY(cuCtxDestroy, MADE(CUcontext, cuCtxCreate, nullptr, 0, 0));
    TRY(cuCtxDisablePeerAccess, context());
    TRY(cuCtxEnablePeerAccess, context(), 0);
    TRY(cuCtxGetApiVersion, context(), host());
    TRY(cuCtxGetCacheConfig, host());
    TRY(cuCtxGetCurrent, host());
    TRY(cuCtxGetDevice, host());
    TRY(cuCtxGetDevice_v2, host(), context());
    TRY(cuCtxGetFlags, host());
    TRY(cuCtxGetId, context(), host());
    TRY(cuCtxGetLimit, host(), CU_LIMIT_STACK_SIZE);
    TRY(cuCtxGetSharedMemConfig, host());
    TRY(cuCtxGetStreamPriorityRange, host(), host());
    TRY(cuCtxPopCurrent, host());
    TRY(cuCtxPushCurrent, context());
    TRY(cuCtxResetPersistingL2Cache);
    TRY(cuCtxSetCacheConfig, CU_FUNC_CACHE_PREFER_NONE);
    TRY(cuCtxSetCurrent, context());
    TRY(cuCtxSetFlags, 0);
    TRY(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 1024);
    TRY(cuCtxSetSharedMemConfig, CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE);
    TRY(cuCtxSynchronize);
    TRY(cuCtxSynchronize_v2, context());
}

static void add_memory()
{
    TRY(cuMemAddressReserve, host(), 2 << 20, 0, 0, 0);
    TRY(cuMemAdvise, managed(), 64, CU_MEM_ADVISE_SET_READ_MOSTLY, first_device);
    TRY(cuMemAlloc, host(), 64);
    TRY(cuMemAllocAsync, host(), 64, stream());
    TRY(cuMemAllocHost, host(), 64);
    TRY(cuMemAllocManaged, host(), 64, CU_MEM_ATTACH_GLOBAL);
    TRY(cuMemAllocPitch, host(), host(), 64, 4, 4);
    TRY(cuMemCreate, host(), 2 << 20, physical_properties(), 0);
    TRY(cuMemFree, device());
    TRY(cuMemFreeAsync, pooled(), stream());
    TRY(cuMemFreeHost, pinned());
    TRY(cuMemGetAddressRange, host(), host(), device());
    TRY(cuMemGetAllocationGranularity, host(), physical_properties(), CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    TRY(cuMemGetInfo, host(), host());
    TRY(cuMemHostAlloc, host(), 64, 0);
    TRY(cuMemHostGetDevicePointer, host(), pinned(), 0);
    TRY(cuMemHostGetFlags, host(), pinned());
    TRY(cuMemHostRegister, page(), BYTES, 0);
    TRY(cuMemHostUnregister, registered());
    TRY(cuMemPrefetchAsync, managed(), 64, first_device, 0, stream());
    TRY(cuMemRangeGetAttribute, host(), 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, managed(), 64);
    TRY(cuPointerGetAttribute, host(), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device());
    TRY(cuPointerGetAttributes, 1, kept(CU_POINTER_ATTRIBUTE_MEMORY_TYPE), kept((void *)host()), device());
    TRY(cuDeviceGetDefaultMemPool, host(), 0);
    TRY(cuDeviceGetMemPool, host(), 0);
    TRY(cuMemAllocFromPoolAsync, host(), 64, pool(), stream());
    TRY(cuMemPoolCreate, host(), (CUmemPoolProps *)pool_properties());
    TRY(cuMemPoolDestroy, pool());
    TRY(cuMemPoolGetAttribute, pool(), CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, host());
    TRY(cuMemPoolSetAttribute, pool(), CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, host());
    TRY(cuMemPoolTrimTo, pool(), 64);
}

static void add_copies()
{
    TRY(cuMemcpy, device(), device(), 64);
    TRY(cuMemcpy2D, copy_2d());
    TRY(cuMemcpy2DAsync, copy_2d(), stream());
    TRY(cuMemcpy2DUnaligned, copy_2d());
    TRY(cuMemcpy3D, copy_3d());
    TRY(cuMemcpy3DAsync, copy_3d(), stream());
    TRY(cuMemcpyAsync, device(), device(), 64, stream());
    TRY(cuMemcpyDtoD, device(), device(), 64);
    TRY(cuMemcpyDtoDAsync, device(), device(), 64, stream());
    TRY(cuMemcpyDtoH, host(), device(), 64);
    TRY(cuMemcpyDtoHAsync, pinned(), device(), 64, stream());
    TRY(cuMemcpyHtoD, device(), host(), 64);
    TRY(cuMemcpyHtoDAsync, device(), pinned(), 64, stream());
    TRY(cuMemcpyPeer, device(), context(), device(), context(), 64);
    TRY(cuMemsetD16, device(), 0, 16);
    TRY(cuMemsetD2D32, device(), 64, 0, 4, 4);
    TRY(cuMemsetD2D8Async, device(), 64, 0, 4, 4, stream());
    TRY(cuMemsetD32, device(), 0, 16);
    TRY(cuMemsetD32Async, device(), 0, 16, stream());
    TRY(cuMemsetD8, device(), 0, 16);
}

static void add_arrays()
{
    TRY(cuArray3DCreate, host(), kept(CUDA_ARRAY3D_DESCRIPTOR{4, 4, 4, CU_AD_FORMAT_FLOAT, 1}));
    TRY(cuArray3DGetDescriptor, host(), (CUarray)array());
    TRY(cuArrayCreate, host(), kept(CUDA_ARRAY_DESCRIPTOR{4, 4, CU_AD_FORMAT_FLOAT, 1}));
    TRY(cuArrayDestroy, (CUarray)array());
    TRY(cuArrayGetDescriptor, host(), (CUarray)array());
    TRY(cuSurfObjectCreate, host(), kept(CUDA_RESOURCE_DESC{CU_RESOURCE_TYPE_ARRAY, {{(CUarray)array()}}}));
    TRY(cuSurfObjectDestroy, surface());
    TRY(cuTexObjectCreate, host(), kept(CUDA_RESOURCE_DESC{CU_RESOURCE_TYPE_ARRAY, {{(CUarray)array()}}}), host(), nullptr);
    TRY(cuTexObjectDestroy, texture());
}

static void add_modules()
{
    TRY(cuLibraryEnumerateKernels, host(), 1, library());
    TRY(cuLibraryGetGlobal, host(), host(), library(), "word");
    TRY(cuLibraryGetKernel, host(), library(), "idle");
    TRY(cuLibraryGetKernelCount, host(), library());
    TRY(cuLibraryGetManaged, host(), host(), library(), "word");
    TRY(cuLibraryGetModule, host(), library());
    TRY(cuLibraryLoadData, host(), module_text, nullptr, nullptr, 0, nullptr, nullptr, 0);
    TRY(cuLibraryLoadFromFile, host(), "/no/such/file", nullptr, nullptr, 0, nullptr, nullptr, 0);
    TRY(cuLibraryUnload, library());
    TRY(cuLinkAddData, linker(), CU_JIT_INPUT_PTX, (void *)module_text, sizeof module_text, "text", 0, nullptr, nullptr);
    TRY(cuLinkAddFile, linker(), CU_JIT_INPUT_PTX, "/no/such/file", 0, nullptr, nullptr);
    TRY(cuLinkComplete, fed_linker(), host(), host());
    TRY(cuLinkCreate, 0, nullptr, nullptr, host());
    TRY(cuLinkDestroy, linker());
    TRY(cuModuleEnumerateFunctions, host(), 1, module());
    TRY(cuModuleGetFunction, host(), module(), "idle");
    TRY(cuModuleGetFunctionCount, host(), module());
    TRY(cuModuleGetGlobal, host(), host(), module(), "word");
    TRY(cuModuleGetLoadingMode, host());
    TRY(cuModuleLoad, host(), "/no/such/file");
    TRY(cuModuleLoadData, host(), module_text);
    TRY(cuModuleLoadDataEx, host(), module_text, 0, nullptr, nullptr);
    TRY(cuModuleUnload, module());
}

static void add_kernels()
{
    TRY(cuFuncGetAttribute, host(), CU_FUNC_ATTRIBUTE_NUM_REGS, function());
    TRY(cuFuncGetModule, host(), function());
    TRY(cuFuncGetName, host(), function());
    TRY(cuFuncGetParamInfo, function(), 0, host(), host());
    TRY(cuFuncSetAttribute, function(), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024);
    TRY(cuFuncSetBlockShape, function(), 1, 1, 1);
    TRY(cuFuncSetCacheConfig, function(), CU_FUNC_CACHE_PREFER_NONE);
    TRY(cuFuncSetSharedMemConfig, function(), CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE);
    TRY(cuFuncSetSharedSize, function(), 0);
    TRY(cuKernelGetAttribute, host(), CU_FUNC_ATTRIBUTE_NUM_REGS, kernel(), 0);
    TRY(cuKernelGetFunction, host(), kernel());
    TRY(cuKernelGetLibrary, host(), kernel());
    TRY(cuKernelGetName, host(), kernel());
    TRY(cuKernelGetParamInfo, kernel(), 0, host(), host());
    TRY(cuKernelSetAttribute, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024, kernel(), 0);
    TRY(cuKernelSetCacheConfig, kernel(), CU_FUNC_CACHE_PREFER_NONE, 0);
    TRY(cuLaunchCooperativeKernel, function(), 1, 1, 1, 1, 1, 1, 0, stream(), kernel_arguments());
    TRY(cuLaunchKernel, function(), 1, 1, 1, 1, 1, 1, 0, stream(), kernel_arguments(), nullptr);
    TRY(cuLaunchKernelEx, kept(CUlaunchConfig{1, 1, 1, 1, 1, 1}), function(), kernel_arguments(), nullptr);
    TRY(cuOccupancyAvailableDynamicSMemPerBlock, host(), function(), 1, 64);
    TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor, host(), function(), 64, 0);
    TRY(cuOccupancyMaxPotentialBlockSize, host(), host(), function(), nullptr, 0, 0);
    TRY(cuOccupancyMaxPotentialBlockSizeWithFlags, host(), host(), function(), nullptr, 0, 0, 0);
    TRY(cuParamSetSize, function(), 8);
    TRY(cuParamSeti, function(), 0, 1);
    TRY(cuParamSetv, function(), 0, host(), 8);
}

static void add_streams()
{
    TRY(cuEventCreate, host(), 0);
    TRY(cuEventDestroy, event());
    TRY(cuEventElapsedTime, host(), recorded(), recorded());
    TRY(cuEventQuery, event());
    TRY(cuEventRecord, event(), stream());
    TRY(cuEventRecordWithFlags, event(), stream(), 0);
    TRY(cuEventSynchronize, event());
    TRY(cuLaunchHostFunc, stream(), do_nothing, host());
    TRY(cuStreamAddCallback, stream(), on_callback, host(), 0);
    TRY(cuStreamAttachMemAsync, stream(), managed(), 0, CU_MEM_ATTACH_SINGLE);
    TRY(cuStreamBeginCapture, to_capture(), CU_STREAM_CAPTURE_MODE_RELAXED);
    TRY(cuStreamCreate, host(), 0);
    TRY(cuStreamCreateWithPriority, host(), 0, 0);
    TRY(cuStreamDestroy, stream());
    TRY(cuStreamEndCapture, capturing(), host());
    TRY(cuStreamGetCtx, stream(), host());
    TRY(cuStreamGetDevice, stream(), host());
    TRY(cuStreamGetFlags, stream(), host());
    TRY(cuStreamGetId, stream(), host());
    TRY(cuStreamGetPriority, stream(), host());
    TRY(cuStreamIsCapturing, stream(), host());
    TRY(cuStreamQuery, stream());
    TRY(cuStreamSynchronize, stream());
    TRY(cuStreamSynchronize, nullptr);
    TRY(cuStreamWaitEvent, stream(), event(), 0);
    TRY(cuThreadExchangeStreamCaptureMode, host());
}

static void add_graphs()
{
    TRY(cuGraphAddEmptyNode, host(), graph(), nullptr, 0);
    TRY(cuGraphAddEventRecordNode, host(), graph(), nullptr, 0, event());
    TRY(cuGraphAddKernelNode, host(), graph(), nullptr, 0, driver_launch());
    TRY(cuGraphAddMemsetNode, host(), graph(), nullptr, 0, (CUDA_MEMSET_NODE_PARAMS *)fill(), context());
    TRY(cuGraphClone, host(), graph());
    TRY(cuGraphCreate, host(), 0);
    TRY(cuGraphDestroy, graph());
    TRY_NODES(cuGraphExecDestroy, nodes.instance());
    TRY_NODES(cuGraphExecUpdate, nodes.instance(), nodes.whole, host());
    TRY_NODES(cuGraphGetNodes, nodes.whole, host(), kept(size_t(4)));
    TRY_NODES(cuGraphInstantiateWithFlags, host(), nodes.whole, 0);
    TRY_NODES(cuGraphLaunch, nodes.instance(), stream());
    TRY_NODES(cuGraphNodeGetType, nodes.empty, host());
}

void add_driver_functions()
{
    add_devices();
    add_memory();
    add_copies();
    add_arrays();
    add_modules();
    add_kernels();
    add_streams();
    add_graphs();
    add_contexts();
}

// A right call of each function of the runtime API that libcocl supports.
#include "objects.h"
#include "trials.h"

const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
const cudaMemcpyKind across = cudaMemcpyDeviceToDevice;
const cudaMemLocation first_device = {cudaMemLocationTypeDevice, 0};

static void on_callback(cudaStream_t, cudaError_t, void *) {}

MAKER(library, cudaLibrary_t, cudaLibraryLoadData, module_text, nullptr, nullptr, 0, nullptr, nullptr, 0)

static void add_devices()
{
    TRY(cudaChooseDevice, host(), host());
    TRY(cudaDeviceCanAccessPeer, host(), 0, 0);
    TRY(cudaDeviceDisablePeerAccess, 0);
    TRY(cudaDeviceEnablePeerAccess, 0, 0);
    TRY(cudaDeviceGetAttribute, host(), cudaDevAttrWarpSize, 0);
    TRY_AFTER(Address name = host(); cudaDeviceGetPCIBusId(name, 64, 0), cudaDeviceGetByPCIBusId, host(), name);
    TRY(cudaDeviceGetCacheConfig, host());
    TRY(cudaDeviceGetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemCurrent, host());
    TRY(cudaDeviceGetLimit, host(), cudaLimitStackSize);
    TRY(cudaDeviceGetP2PAttribute, host(), cudaDevP2PAttrAccessSupported, 0, 0);
    TRY(cudaDeviceGetPCIBusId, host(), 64, 0);
    TRY(cudaDeviceGetSharedMemConfig, host());
    TRY(cudaDeviceGetStreamPriorityRange, host(), host());
    TRY(cudaDeviceGetTexture1DLinearMaxWidth, host(), format(), 0);
    TRY(cudaDeviceGraphMemTrim, 0);
    TRY(cudaDeviceSetCacheConfig, cudaFuncCachePreferNone);
    TRY(cudaDeviceSetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemHigh, host());
    TRY(cudaDeviceSetLimit, cudaLimitStackSize, 1024);
    TRY(cudaDeviceSetSharedMemConfig, cudaSharedMemBankSizeDefault);
    TRY(cudaDriverGetVersion, host());
    TRY(cudaGetDevice, host());
    TRY(cudaGetDeviceCount, host());
    TRY(cudaGetDeviceFlags, host());
    TRY(cudaGetDeviceProperties, host(), 0);
    TRY(cudaGetDriverEntryPointByVersion, "cuInit", host(), 12000, 0, host());
    TRY(cudaInitDevice, 0, 0, 0);
    TRY(cudaRuntimeGetVersion, host());
    TRY(cudaSetDevice, 0);
    TRY(cudaSetDeviceFlags, 0);
    TRY(cudaSetValidDevices, host(), 1);
}

static void add_memory()
{
    TRY(cudaFree, device());
    TRY(cudaFreeAsync, pooled(), stream());
    TRY(cudaFreeHost, pinned());
    TRY(cudaGetSymbolAddress, host(), some_symbol());
    TRY(cudaGetSymbolSize, host(), some_symbol());
    TRY(cudaHostAlloc, host(), 64, 0);
    TRY(cudaHostGetDevicePointer, host(), pinned(), 0);
    TRY(cudaHostGetFlags, host(), pinned());
    TRY(cudaHostRegister, page(), BYTES, 0);
    TRY(cudaHostUnregister, registered());
    TRY(cudaMalloc, host(), 64);
    TRY(cudaMalloc3D, host(), {4, 4, 4});
    TRY(cudaMallocAsync, host(), 64, stream());
    TRY(cudaMallocHost, host(), 64);
    TRY(cudaMallocManaged, host(), 64, cudaMemAttachGlobal);
    TRY(cudaMallocPitch, host(), host(), 64, 4);
    TRY(cudaMemAdvise, managed(), 64, cudaMemAdviseSetReadMostly, first_device);
    TRY(cudaMemGetInfo, host(), host());
    TRY(cudaMemPrefetchAsync, managed(), 64, first_device, 0, stream());
    TRY(cudaMemRangeGetAttribute, host(), 4, cudaMemRangeAttributeReadMostly, managed(), 64);
    TRY(cudaMemRangeGetAttributes, kept((void *)host()), kept(size_t(4)), kept(cudaMemRangeAttributeReadMostly), 1, managed(), 64);
    TRY(cudaPointerGetAttributes, host(), device());
}

static void add_pools()
{
    TRY(cudaDeviceGetDefaultMemPool, host(), 0);
    TRY(cudaDeviceGetMemPool, host(), 0);
    TRY(cudaDeviceSetMemPool, 0, MADE(cudaMemPool_t, cudaDeviceGetDefaultMemPool, 0));
    TRY(cudaMallocFromPoolAsync, host(), 64, pool(), stream());
    TRY(cudaMemPoolCreate, host(), pool_properties());
    TRY(cudaMemPoolDestroy, pool());
    TRY(cudaMemPoolGetAccess, host(), pool(), kept(first_device));
    TRY(cudaMemPoolGetAttribute, pool(), cudaMemPoolAttrReleaseThreshold, host());
    TRY(cudaMemPoolSetAccess, pool(), kept(cudaMemAccessDesc{first_device, cudaMemAccessFlagsProtReadWrite}), 1);
    TRY(cudaMemPoolSetAttribute, pool(), cudaMemPoolAttrReleaseThreshold, host());
    TRY(cudaMemPoolTrimTo, pool(), 64);
}

static void add_copies()
{
    TRY(cudaMemcpy, device(), host(), 64, up);
    TRY(cudaMemcpy, host(), device(), 64, down);
    TRY(cudaMemcpy, device(), device(), 64, across);
    TRY(cudaMemcpy, device(), pinned(), 64, cudaMemcpyDefault);
    TRY(cudaMemcpy2D, device(), 64, host(), 64, 32, 4, up);
    TRY(cudaMemcpy2DAsync, device(), 64, device(), 64, 32, 4, across, stream());
    TRY(cudaMemcpy3D, copy());
    TRY(cudaMemcpy3DAsync, copy(), stream());
    TRY(cudaMemcpy3DPeer, kept(cudaMemcpy3DPeerParms{nullptr, {}, pitched(device()), 0, nullptr, {}, pitched(device()), 0, {64, 1, 1}}));
    TRY(cudaMemcpyAsync, device(), pinned(), 64, up, stream());
    TRY(cudaMemcpyBatchAsync, kept((void *)device()), kept((const void *)pinned()), kept(size_t(64)), 1, kept(cudaMemcpyAttributes{cudaMemcpySrcAccessOrderStream}), host(), 1, stream());
    TRY(cudaMemcpyFromSymbol, host(), some_symbol(), 64, 4, down);
    TRY(cudaMemcpyFromSymbolAsync, pinned(), some_symbol(), 64, 4, down, stream());
    TRY(cudaMemcpyPeer, device(), 0, device(), 0, 64);
    TRY(cudaMemcpyPeerAsync, device(), 0, device(), 0, 64, stream());
    TRY(cudaMemcpyToSymbol, some_symbol(), host(), 64, 4, up);
    TRY(cudaMemcpyToSymbolAsync, some_symbol(), pinned(), 64, 4, up, stream());
    TRY(cudaMemset, device(), 0, 64);
    TRY(cudaMemset2D, device(), 64, 0, 32, 4);
    TRY(cudaMemset2DAsync, device(), 64, 0, 32, 4, stream());
    TRY(cudaMemsetAsync, device(), 0, 64, stream());
}

static void add_arrays()
{
    TRY(cudaArrayGetInfo, host(), host(), host(), array());
    TRY(cudaCreateSurfaceObject, host(), resource());
    TRY(cudaCreateTextureObject, host(), resource(), host(), nullptr);
    TRY(cudaDestroySurfaceObject, surface());
    TRY(cudaDestroyTextureObject, texture());
    TRY(cudaFreeArray, array());
    TRY(cudaFreeMipmappedArray, mipmap());
    TRY(cudaGetChannelDesc, host(), array());
    TRY(cudaGetMipmappedArrayLevel, host(), mipmap(), 1);
    TRY(cudaGetSurfaceObjectResourceDesc, host(), surface());
    TRY(cudaGetTextureObjectResourceDesc, host(), texture());
    TRY(cudaGetTextureObjectResourceViewDesc, host(), texture());
    TRY(cudaGetTextureObjectTextureDesc, host(), texture());
    TRY(cudaMalloc3DArray, host(), format(), {4, 4, 4}, 0);
    TRY(cudaMallocArray, host(), format(), 16, 16, 0);
    TRY(cudaMallocMipmappedArray, host(), format(), {16, 16, 0}, 2, 0);
    TRY(cudaMemcpy2DArrayToArray, array(), 4, 1, array(), 4, 1, 16, 4, across);
    TRY(cudaMemcpy2DFromArray, host(), 64, array(), 4, 1, 16, 4, down);
    TRY(cudaMemcpy2DToArray, array(), 4, 1, host(), 64, 16, 4, up);
    TRY(cudaMemcpyArrayToArray, array(), 4, 1, array(), 4, 1, 16, across);
    TRY(cudaMemcpyFromArray, host(), array(), 4, 1, 16, down);
    TRY(cudaMemcpyToArray, array(), 4, 1, host(), 16, up);
}

static void add_kernels()
{
    TRY(cudaFuncGetAttributes, host(), some_kernel());
    TRY(cudaFuncGetName, host(), some_kernel());
    TRY(cudaFuncGetParamInfo, some_kernel(), 0, host(), host());
    TRY(cudaFuncSetAttribute, some_kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
    TRY(cudaFuncSetAttribute, some_kernel(), cudaFuncAttributePreferredSharedMemoryCarveout, 50);
    TRY(cudaFuncSetCacheConfig, some_kernel(), cudaFuncCachePreferNone);
    TRY(cudaFuncSetSharedMemConfig, some_kernel(), cudaSharedMemBankSizeDefault);
    TRY(cudaGetKernel, host(), some_kernel());
    TRY(cudaLaunchCooperativeKernel, some_kernel(), 1, 1, kernel_arguments(), 0, stream());
    TRY(cudaLaunchKernel, some_kernel(), 1, 1, kernel_arguments(), 0, stream());
    TRY(cudaLaunchKernelExC, kept(cudaLaunchConfig_t{1, 1}), some_kernel(), kernel_arguments());
    TRY(cudaLibraryEnumerateKernels, host(), 1, library());
    TRY(cudaLibraryGetGlobal, host(), host(), library(), "word");
    TRY(cudaLibraryGetKernel, host(), library(), "idle");
    TRY(cudaLibraryGetKernelCount, host(), library());
    TRY(cudaLibraryLoadData, host(), module_text, nullptr, nullptr, 0, nullptr, nullptr, 0);
    TRY(cudaLibraryLoadFromFile, host(), "/no/such/file", nullptr, nullptr, 0, nullptr, nullptr, 0);
    TRY(cudaLibraryUnload, library());
    TRY(cudaOccupancyAvailableDynamicSMemPerBlock, host(), some_kernel(), 1, 64);
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor, host(), some_kernel(), 64, 0);
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, host(), some_kernel(), 64, 0, 0);
}

static void add_streams()
{
    TRY(cudaEventCreate, host());
    TRY(cudaEventCreateWithFlags, host(), 0);
    TRY(cudaEventDestroy, event());
    TRY(cudaEventElapsedTime, host(), recorded(), recorded());
    TRY(cudaEventQuery, event());
    TRY(cudaEventRecord, event(), stream());
    TRY(cudaEventRecordWithFlags, event(), stream(), 0);
    TRY(cudaEventSynchronize, event());
    TRY(cudaLaunchHostFunc, stream(), do_nothing, host());
    TRY(cudaStreamAddCallback, stream(), on_callback, host(), 0);
    TRY(cudaStreamAttachMemAsync, stream(), managed(), 0, cudaMemAttachSingle);
    TRY(cudaStreamBeginCapture, to_capture(), cudaStreamCaptureModeRelaxed);
    TRY(cudaStreamBeginCaptureToGraph, to_capture(), graph(), nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed);
    TRY(cudaStreamCopyAttributes, stream(), stream());
    TRY(cudaStreamCreate, host());
    TRY(cudaStreamCreateWithFlags, host(), 0);
    TRY(cudaStreamCreateWithPriority, host(), 0, 0);
    TRY(cudaStreamDestroy, stream());
    TRY(cudaStreamEndCapture, capturing(), host());
    TRY(cudaStreamGetAttribute, stream(), cudaStreamAttributeSynchronizationPolicy, host());
    TRY(cudaStreamGetCaptureInfo, capturing(), host(), host(), host(), host(), host(), host());
    TRY(cudaStreamGetDevice, stream(), host());
    TRY(cudaStreamGetFlags, stream(), host());
    TRY(cudaStreamGetId, stream(), host());
    TRY(cudaStreamGetPriority, stream(), host());
    TRY(cudaStreamIsCapturing, stream(), host());
    TRY(cudaStreamSetAttribute, stream(), cudaStreamAttributeAccessPolicyWindow, host());
    TRY(cudaStreamUpdateCaptureDependencies, capturing(), nullptr, nullptr, 0, 0);
    TRY(cudaStreamWaitEvent, stream(), event(), 0);
    TRY(cudaThreadExchangeStreamCaptureMode, host());
}

static void add_graphs()
{
    TRY(cudaGraphAddChildGraphNode, host(), graph(), nullptr, 0, graph());
    TRY_NODES(cudaGraphAddDependencies, nodes.whole, &nodes.second, &nodes.kernel, nullptr, 1);
    TRY_NODES(cudaGraphAddEmptyNode, host(), nodes.whole, &nodes.empty, 1);
    TRY(cudaGraphAddEventRecordNode, host(), graph(), nullptr, 0, event());
    TRY(cudaGraphAddEventWaitNode, host(), graph(), nullptr, 0, event());
    TRY(cudaGraphAddHostNode, host(), graph(), nullptr, 0, host_call());
    TRY(cudaGraphAddKernelNode, host(), graph(), nullptr, 0, launch());
    TRY(cudaGraphAddMemAllocNode, host(), graph(), nullptr, 0, kept(cudaMemAllocNodeParams{*pool_properties(), nullptr, 0, 64}));
    TRY(cudaGraphAddMemFreeNode, host(), graph(), nullptr, 0, device());
    TRY(cudaGraphAddMemcpyNode, host(), graph(), nullptr, 0, copy());
    TRY(cudaGraphAddMemcpyNode1D, host(), graph(), nullptr, 0, device(), device(), 64, across);
    TRY(cudaGraphAddMemcpyNodeFromSymbol, host(), graph(), nullptr, 0, device(), some_symbol(), 64, 4, across);
    TRY(cudaGraphAddMemcpyNodeToSymbol, host(), graph(), nullptr, 0, some_symbol(), device(), 64, 4, across);
    TRY(cudaGraphAddMemsetNode, host(), graph(), nullptr, 0, fill());
    TRY_AFTER(Address empty = host(); *(int *)empty = cudaGraphNodeTypeEmpty, cudaGraphAddNode, host(), graph(), nullptr, nullptr, 0, empty);
    TRY_NODES(cudaGraphChildGraphNodeGetGraph, nodes.child, host());
    TRY(cudaGraphClone, host(), graph());
    TRY(cudaGraphConditionalHandleCreate, host(), graph(), 0, 0);
    TRY(cudaGraphCreate, host(), 0);
    TRY(cudaGraphDestroy, graph());
    TRY_NODES(cudaGraphDestroyNode, nodes.empty);
    TRY_NODES(cudaGraphEventRecordNodeGetEvent, nodes.record, host());
    TRY_NODES(cudaGraphEventRecordNodeSetEvent, nodes.record, event());
    TRY_NODES(cudaGraphEventWaitNodeGetEvent, nodes.wait, host());
    TRY_NODES(cudaGraphEventWaitNodeSetEvent, nodes.wait, event());
    TRY_NODES(cudaGraphGetEdges, nodes.whole, host(), host(), host(), kept(size_t(4)));
    TRY_NODES(cudaGraphGetNodes, nodes.whole, host(), kept(size_t(4)));
    TRY_NODES(cudaGraphGetRootNodes, nodes.whole, host(), kept(size_t(4)));
    TRY_NODES(cudaGraphHostNodeGetParams, nodes.host, host());
    TRY_NODES(cudaGraphHostNodeSetParams, nodes.host, host_call());
    TRY_NODES(cudaGraphKernelNodeGetParams, nodes.kernel, host());
    TRY_NODES(cudaGraphKernelNodeSetParams, nodes.kernel, launch());
    TRY_NODES(cudaGraphMemAllocNodeGetParams, nodes.empty, host());
    TRY_NODES(cudaGraphMemFreeNodeGetParams, nodes.empty, host());
    TRY_NODES(cudaGraphMemcpyNodeGetParams, nodes.memcpy, host());
    TRY_NODES(cudaGraphMemcpyNodeSetParams, nodes.memcpy, copy());
    TRY_NODES(cudaGraphMemcpyNodeSetParams1D, nodes.memcpy, device(), device(), 64, across);
    TRY_NODES(cudaGraphMemsetNodeGetParams, nodes.memset, host());
    TRY_NODES(cudaGraphMemsetNodeSetParams, nodes.memset, fill());
    TRY_NODES(cudaGraphNodeFindInClone, host(), nodes.empty, nodes.clone());
    TRY_NODES(cudaGraphNodeGetDependencies, nodes.second, host(), host(), kept(size_t(4)));
    TRY_NODES(cudaGraphNodeGetDependentNodes, nodes.empty, host(), host(), kept(size_t(4)));
    TRY_NODES(cudaGraphNodeGetType, nodes.empty, host());
    TRY_NODES(cudaGraphRemoveDependencies, nodes.whole, &nodes.empty, &nodes.second, nullptr, 1);
}

static void add_executables()
{
    TRY_NODES(cudaGraphExecChildGraphNodeSetParams, nodes.instance(), nodes.child, graph());
    TRY_NODES(cudaGraphExecDestroy, nodes.instance());
    TRY_NODES(cudaGraphExecEventRecordNodeSetEvent, nodes.instance(), nodes.record, event());
    TRY_NODES(cudaGraphExecEventWaitNodeSetEvent, nodes.instance(), nodes.wait, event());
    TRY_NODES(cudaGraphExecGetFlags, nodes.instance(), host());
    TRY_NODES(cudaGraphExecHostNodeSetParams, nodes.instance(), nodes.host, host_call());
    TRY_NODES(cudaGraphExecKernelNodeSetParams, nodes.instance(), nodes.kernel, launch());
    TRY_NODES(cudaGraphExecMemcpyNodeSetParams, nodes.instance(), nodes.memcpy, copy());
    TRY_NODES(cudaGraphExecMemcpyNodeSetParams1D, nodes.instance(), nodes.memcpy, device(), device(), 64, across);
    TRY_NODES(cudaGraphExecMemsetNodeSetParams, nodes.instance(), nodes.memset, fill());
    TRY_NODES(cudaGraphExecUpdate, nodes.instance(), nodes.whole, host());
    TRY_NODES(cudaGraphInstantiate, host(), nodes.whole, 0);
    TRY_NODES(cudaGraphInstantiateWithFlags, host(), nodes.whole, 0);
    TRY_NODES(cudaGraphInstantiateWithParams, host(), nodes.whole, host());
    TRY_NODES(cudaGraphLaunch, nodes.instance(), stream());
    TRY_NODES(cudaGraphNodeGetEnabled, nodes.instance(), nodes.kernel, host());
    TRY_NODES(cudaGraphNodeSetEnabled, nodes.instance(), nodes.kernel, 1);
    TRY_NODES(cudaGraphUpload, nodes.instance(), stream());
}

void add_runtime_functions()
{
    add_devices();
    add_memory();
    add_pools();
    add_copies();
    add_arrays();
    add_kernels();
    add_streams();
    add_graphs();
    add_executables();
}

// Things to pass to the functions. Each is new, and none is ever freed.
#pragma once
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdlib>

const void *some_kernel();
const void *some_symbol();

// It converts to any pointer, and to the driver's kind of address.
struct Address {
	void *value;
	template <typename T> operator T *() const
	{
		return (T *)value;
	}
	operator CUdeviceptr() const
	{
		return (CUdeviceptr)value;
	}
};

template <typename T> T *kept(T value)
{
	return new T(value);
}

// What a call stores through its first argument.
#define MADE(type, function, ...)               \
	[&] {                                   \
		type made = {};                 \
		function(&made, ##__VA_ARGS__); \
		return made;                    \
	}()

#define MAKER(name, type, function, ...)                    \
	inline type name()                                  \
	{                                                   \
		return MADE(type, function, ##__VA_ARGS__); \
	}

enum {
	BYTES = 4096
};

inline Address host()
{
	return { calloc(1, BYTES) };
}
inline Address device()
{
	return { MADE(void *, cudaMalloc, BYTES) };
}
inline Address pinned()
{
	return { MADE(void *, cudaMallocHost, BYTES) };
}
inline Address managed()
{
	return { MADE(void *, cudaMallocManaged, BYTES, cudaMemAttachGlobal) };
}
inline Address pooled()
{
	return { MADE(void *, cudaMallocAsync, BYTES, nullptr) };
}
inline Address page()
{
	return { aligned_alloc(BYTES, BYTES) };
}

inline Address registered()
{
	Address memory = page();
	cudaHostRegister(memory, BYTES, 0);
	return memory;
}

inline cudaChannelFormatDesc *format()
{
	return kept(cudaChannelFormatDesc{ 32, 0, 0, 0, cudaChannelFormatKindFloat });
}

inline cudaMemPoolProps *pool_properties()
{
	return kept(cudaMemPoolProps{
		cudaMemAllocationTypePinned, {}, { cudaMemLocationTypeDevice, 0 } });
}

MAKER(stream, cudaStream_t, cudaStreamCreateWithFlags, cudaStreamNonBlocking)
MAKER(event, cudaEvent_t, cudaEventCreate)
MAKER(graph, cudaGraph_t, cudaGraphCreate, 0)
MAKER(pool, cudaMemPool_t, cudaMemPoolCreate, pool_properties())
MAKER(array, cudaArray_t, cudaMallocArray, format(), 16, 16, cudaArraySurfaceLoadStore)
MAKER(mipmap, cudaMipmappedArray_t, cudaMallocMipmappedArray, format(), { 16, 16, 0 }, 2, 0)

inline cudaResourceDesc *resource()
{
	return kept(cudaResourceDesc{ cudaResourceTypeArray, { { array() } } });
}

MAKER(texture, cudaTextureObject_t, cudaCreateTextureObject, resource(), host(), nullptr)
MAKER(surface, cudaSurfaceObject_t, cudaCreateSurfaceObject, resource())

inline cudaEvent_t recorded()
{
	cudaEvent_t made = event();
	cudaEventRecord(made, nullptr);
	cudaEventSynchronize(made);
	return made;
}

// The latest, whose capture ends after the trial.
inline cudaStream_t capturing_stream;

inline cudaStream_t to_capture()
{
	return capturing_stream = stream();
}

inline cudaStream_t capturing()
{
	cudaStreamBeginCapture(to_capture(), cudaStreamCaptureModeRelaxed);
	return capturing_stream;
}

inline void **kernel_arguments()
{
	return kept((void *)kept((void *)nullptr));
}

inline void do_nothing(void *)
{
}

inline cudaKernelNodeParams *launch()
{
	return kept(cudaKernelNodeParams{ (void *)some_kernel(), 1, 1, 0, kernel_arguments() });
}

inline cudaMemsetParams *fill()
{
	return kept(cudaMemsetParams{ device(), 64, 0, 1, 64, 1 });
}
inline cudaHostNodeParams *host_call()
{
	return kept(cudaHostNodeParams{ do_nothing });
}
inline cudaPitchedPtr pitched(Address memory)
{
	return { memory, 64, 64, 4 };
}

inline cudaMemcpy3DParms *copy()
{
	return kept(cudaMemcpy3DParms{ nullptr,
				       {},
				       pitched(device()),
				       nullptr,
				       {},
				       pitched(device()),
				       { 64, 1, 1 },
				       cudaMemcpyDeviceToDevice });
}

// A graph with a node of each kind, of which the second follows the first.
struct Nodes {
	cudaGraph_t whole = graph();
#define NODE(name, function, ...) \
	cudaGraphNode_t name = MADE(cudaGraphNode_t, function, whole, nullptr, 0, ##__VA_ARGS__)
	NODE(empty, cudaGraphAddEmptyNode);
	cudaGraphNode_t second = MADE(cudaGraphNode_t, cudaGraphAddEmptyNode, whole, &empty, 1);
	NODE(kernel, cudaGraphAddKernelNode, launch());
	NODE(memset, cudaGraphAddMemsetNode, fill());
	NODE(memcpy, cudaGraphAddMemcpyNode, copy());
	NODE(host, cudaGraphAddHostNode, host_call());
	NODE(child, cudaGraphAddChildGraphNode, graph());
	NODE(record, cudaGraphAddEventRecordNode, event());
	NODE(wait, cudaGraphAddEventWaitNode, event());
#undef NODE
	cudaGraphExec_t instance()
	{
		return MADE(cudaGraphExec_t, cudaGraphInstantiate, whole, 0);
	}
	cudaGraph_t clone()
	{
		return MADE(cudaGraph_t, cudaGraphClone, whole);
	}
};

#define TRY_NODES(...) TRY_AFTER(Nodes &nodes = *new Nodes, __VA_ARGS__)

inline const char module_text[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
				  ".visible .global .u32 word;\n"
				  ".visible .entry idle(.param .u64 unused) { ret; }\n";

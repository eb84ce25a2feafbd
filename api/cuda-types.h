/* The types and constants of CUDA's binary interface, in our own declarations. */
#ifndef COCL_API_CUDA_TYPES_H
#define COCL_API_CUDA_TYPES_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
#define CUDA_ERROR(name, number, text) name = number,
#include "api/cudart-errors.def"
#undef CUDA_ERROR
} cudaError_t;

/* Return at once if CALL fails. Only for functions that hold nothing to release. */
#define TRY(call)                           \
	do {                                \
		cudaError_t tried = (call); \
                                            \
		if (tried != cudaSuccess)   \
			return tried;       \
	} while (0)

/* Handles are never followed: they are looked up first. */
typedef struct cuda_stream *cudaStream_t;
typedef struct cuda_event *cudaEvent_t;

typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

struct dim3 {
	uint32_t x;
	uint32_t y;
	uint32_t z;
};

enum cudaMemcpyKind {
	cudaMemcpyHostToHost,
	cudaMemcpyHostToDevice,
	cudaMemcpyDeviceToHost,
	cudaMemcpyDeviceToDevice,
	cudaMemcpyDefault,
};

struct cudaExtent {
	size_t width;
	size_t height;
	size_t depth;
};

struct cudaPos {
	size_t x;
	size_t y;
	size_t z;
};

struct cudaPitchedPtr {
	void *ptr;
	size_t pitch;
	size_t xsize;
	size_t ysize;
};

struct cudaMemcpy3DParms {
	struct cudaArray *srcArray;
	struct cudaPos srcPos;
	struct cudaPitchedPtr srcPtr;
	struct cudaArray *dstArray;
	struct cudaPos dstPos;
	struct cudaPitchedPtr dstPtr;
	struct cudaExtent extent;
	enum cudaMemcpyKind kind;
};

struct cudaMemcpy3DPeerParms {
	struct cudaArray *srcArray;
	struct cudaPos srcPos;
	struct cudaPitchedPtr srcPtr;
	int srcDevice;
	struct cudaArray *dstArray;
	struct cudaPos dstPos;
	struct cudaPitchedPtr dstPtr;
	int dstDevice;
	struct cudaExtent extent;
};

enum cudaMemLocationType {
	cudaMemLocationTypeInvalid,
	cudaMemLocationTypeDevice,
	cudaMemLocationTypeHost,
	cudaMemLocationTypeHostNuma,
	cudaMemLocationTypeHostNumaCurrent,
};

struct cudaMemLocation {
	enum cudaMemLocationType type;
	int id;
};

enum cudaMemoryType {
	cudaMemoryTypeUnregistered,
	cudaMemoryTypeHost,
	cudaMemoryTypeDevice,
	cudaMemoryTypeManaged,
};

enum cudaLimit {
	cudaLimitStackSize,
	cudaLimitPrintfFifoSize,
	cudaLimitMallocHeapSize,
	cudaLimitDevRuntimeSyncDepth,
	cudaLimitDevRuntimePendingLaunchCount,
	cudaLimitMaxL2FetchGranularity,
	cudaLimitPersistingL2CacheSize,
	CUDA_LIMIT_COUNT
};

enum cudaStreamCaptureMode {
	cudaStreamCaptureModeGlobal,
	cudaStreamCaptureModeThreadLocal,
	cudaStreamCaptureModeRelaxed,
};

enum cudaStreamCaptureStatus {
	cudaStreamCaptureStatusNone,
	cudaStreamCaptureStatusActive,
	cudaStreamCaptureStatusInvalidated,
};

enum cudaGraphNodeType {
	cudaGraphNodeTypeKernel,
	cudaGraphNodeTypeMemcpy,
	cudaGraphNodeTypeMemset,
	cudaGraphNodeTypeHost,
	cudaGraphNodeTypeGraph,
	cudaGraphNodeTypeEmpty,
	cudaGraphNodeTypeWaitEvent,
	cudaGraphNodeTypeEventRecord,
	cudaGraphNodeTypeMemAlloc = 10,
	cudaGraphNodeTypeMemFree,
	cudaGraphNodeTypeConditional = 13,
};

enum cudaGraphMemAttributeType {
	cudaGraphMemAttrUsedMemCurrent,
	cudaGraphMemAttrUsedMemHigh,
	cudaGraphMemAttrReservedMemCurrent,
	cudaGraphMemAttrReservedMemHigh,
};

enum cudaGraphExecUpdateResult {
	cudaGraphExecUpdateSuccess,
	cudaGraphExecUpdateError,
	cudaGraphExecUpdateErrorTopologyChanged,
	cudaGraphExecUpdateErrorNodeTypeChanged,
};

enum cudaMemPoolAttr {
	cudaMemPoolReuseFollowEventDependencies = 1,
	cudaMemPoolReuseAllowOpportunistic,
	cudaMemPoolReuseAllowInternalDependencies,
	cudaMemPoolAttrReleaseThreshold,
	cudaMemPoolAttrReservedMemCurrent,
	cudaMemPoolAttrReservedMemHigh,
	cudaMemPoolAttrUsedMemCurrent,
	cudaMemPoolAttrUsedMemHigh,
	POOL_ATTRIBUTE_END
};

enum cudaMemAccessFlags {
	ACCESS_NONE = 0,
	ACCESS_READ_WRITE = 3,
};

enum cudaMemRangeAttribute {
	cudaMemRangeAttributeReadMostly = 1,
	cudaMemRangeAttributePreferredLocation,
	cudaMemRangeAttributeAccessedBy,
	cudaMemRangeAttributeLastPrefetchLocation,
	cudaMemRangeAttributePreferredLocationType,
	cudaMemRangeAttributePreferredLocationId,
	cudaMemRangeAttributeLastPrefetchLocationType,
	cudaMemRangeAttributeLastPrefetchLocationId,
};

enum cudaDeviceP2PAttr {
	cudaDevP2PAttrPerformanceRank = 1,
	cudaDevP2PAttrAccessSupported,
	cudaDevP2PAttrNativeAtomicSupported,
	cudaDevP2PAttrCudaArrayAccessSupported,
	cudaDevP2PAttrOnlyPartialNativeAtomicSupported,
};

enum {
	cudaStreamNonBlocking = 1,

	cudaEventBlockingSync = 1,
	cudaEventDisableTiming = 2,
	cudaEventInterprocess = 4,

	cudaHostAllocPortable = 1,
	cudaHostAllocMapped = 2,
	cudaHostAllocWriteCombined = 4,

	cudaMemAttachGlobal = 1,
	cudaMemAttachHost = 2,
	cudaMemAttachSingle = 4,

	cudaHostRegisterIoMemory = 4,
	cudaHostRegisterMask = 0xf,

	cudaCpuDeviceId = -1,
	cudaInvalidDeviceId = -2,
	cudaDeviceMapHost = 8,
	cudaDeviceMask = 0xff,

	cudaFuncCachePreferEqual = 3, /* the last of its enum */
	cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
	cudaFuncAttributePreferredSharedMemoryCarveout = 9,
};

/* CUDA 13 adds reserved words, which we leave alone. */
struct cudaPointerAttributes {
	enum cudaMemoryType type;
	int device;
	void *devicePointer;
	void *hostPointer;
};

struct cudaFuncAttributes {
	size_t sharedSizeBytes;
	size_t constSizeBytes;
	size_t localSizeBytes;
	int maxThreadsPerBlock;
	int numRegs;
	int ptxVersion;
	int binaryVersion;
	int cacheModeCA;
	int maxDynamicSharedSizeBytes;
	int preferredShmemCarveout;
	int cluster_and_reserved[22]; /* not in CUDA 11 */
};

struct cudaChannelFormatDesc {
	int x;
	int y;
	int z;
	int w;
	int f;
};

enum cudaLaunchAttributeID {
	cudaLaunchAttributeIgnore = 0,
	cudaLaunchAttributeAccessPolicyWindow = 1,
	cudaLaunchAttributeCooperative = 2,
	cudaLaunchAttributeSynchronizationPolicy = 3,
	cudaLaunchAttributeClusterDimension = 4,
	cudaLaunchAttributeClusterSchedulingPolicyPreference = 5,
	cudaLaunchAttributeProgrammaticStreamSerialization = 6,
	cudaLaunchAttributePriority = 8,
	cudaLaunchAttributeMemSyncDomainMap = 9,
	cudaLaunchAttributeMemSyncDomain = 10,
	cudaLaunchAttributePreferredSharedMemoryCarveout = 14,
};

struct cudaLaunchAttribute {
	enum cudaLaunchAttributeID id;
	_Alignas(8) uint32_t value[16];
};

struct cudaLaunchConfig {
	struct dim3 gridDim;
	struct dim3 blockDim;
	size_t dynamicSmemBytes;
	cudaStream_t stream;
	const struct cudaLaunchAttribute *attrs;
	unsigned int numAttrs;
};

#endif

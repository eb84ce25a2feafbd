/* The part of CUDA's binary interface that is about arrays, textures and surfaces. */
#ifndef COCL_RUNTIME_TEXTURE_TYPES_H
#define COCL_RUNTIME_TEXTURE_TYPES_H

#include "api/cuda-types.h"

struct cudaArray;
struct cudaMipmappedArray;

enum {
	cudaArrayLayered = 0x01,
	cudaArraySurfaceLoadStore = 0x02,
	cudaArrayCubemap = 0x04,
	cudaArrayTextureGather = 0x08,
	cudaArrayColorAttachment = 0x20,
	cudaArraySparse = 0x40,
	cudaArrayDeferredMapping = 0x80,
};

enum cudaChannelFormatKind {
	cudaChannelFormatKindSigned,
	cudaChannelFormatKindUnsigned,
	cudaChannelFormatKindFloat,
	cudaChannelFormatKindNone,
};

enum cudaResourceType {
	cudaResourceTypeArray,
	cudaResourceTypeMipmappedArray,
	cudaResourceTypeLinear,
	cudaResourceTypePitch2D,
};

enum cudaTextureAddressMode {
	cudaAddressModeWrap,
	cudaAddressModeClamp,
	cudaAddressModeMirror,
	cudaAddressModeBorder,
};

enum cudaTextureFilterMode {
	cudaFilterModePoint,
	cudaFilterModeLinear,
};

enum cudaTextureReadMode {
	cudaReadModeElementType,
	cudaReadModeNormalizedFloat,
};

/* CUDA 13 adds reserved words to this and to the view, which we leave alone. */
struct cudaResourceDesc {
	enum cudaResourceType resType;
	union {
		struct cudaArray *array;
		struct cudaMipmappedArray *mipmap;
		struct {
			void *devPtr;
			struct cudaChannelFormatDesc desc;
			size_t sizeInBytes;
		} linear;
		struct {
			void *devPtr;
			struct cudaChannelFormatDesc desc;
			size_t width;
			size_t height;
			size_t pitchInBytes;
		} pitch2D;
	};
};

struct cudaResourceViewDesc {
	unsigned int format;
	struct cudaExtent size;
	unsigned int firstMipmapLevel;
	unsigned int lastMipmapLevel;
	unsigned int firstLayer;
	unsigned int lastLayer;
};

struct cudaTextureDesc {
	enum cudaTextureAddressMode addressMode[3];
	enum cudaTextureFilterMode filterMode;
	enum cudaTextureReadMode readMode;
	int sRGB;
	float borderColor[4];
	int normalizedCoords;
	unsigned int maxAnisotropy;
	enum cudaTextureFilterMode mipmapFilterMode;
	float mipmapLevelBias;
	float minMipmapLevelClamp;
	float maxMipmapLevelClamp;
	int disableTrilinearOptimization;
	int seamlessCubemap; /* not in CUDA 11's first form */
};

/* Up to CUDA 11. Reserved words follow. */
struct textureReference {
	int normalized;
	enum cudaTextureFilterMode filterMode;
	enum cudaTextureAddressMode addressMode[3];
	struct cudaChannelFormatDesc channelDesc;
	int sRGB;
	unsigned int maxAnisotropy;
	enum cudaTextureFilterMode mipmapFilterMode;
	float mipmapLevelBias;
	float minMipmapLevelClamp;
	float maxMipmapLevelClamp;
};

#endif

/*
 * How a kernel sees a texture or a surface. Its handle is the address of a descriptor, and a
 * .texref or .surfref variable is itself one. A descriptor of zeros reads as zeros everywhere.
 * This file is also OpenCL C.
 */
#ifndef COCL_TRANSLATE_ABI_TEXTURE_H
#define COCL_TRANSLATE_ABI_TEXTURE_H

#include <stdint.h>

enum {
	TEXTURE_AXES = 3,
	LAYER_AXIS = 2,
	TEXTURE_CHANNELS = 4,
	TEXTURE_LEVEL_LIMIT = 16,
};

/* A component is one channel of one texel. */
enum texel_flag {
	TEXEL_SIZE = 3, /* these two bits hold the logarithm of a component's bytes */
	TEXEL_SIGNED = 1 << 2,
	TEXEL_FLOAT = 1 << 3,
	TEXEL_NORMALIZED = 1 << 4, /* integers are read as fractions of their range */
	TEXEL_BLENDS = 1 << 5,	   /* a fetch may mix several texels */
	TEXEL_BLENDS_LEVELS = 1 << 6,
};

enum axis_flag {
	AXIS_ADDRESS_MODE = 3, /* these two bits hold CUDA's number for it */
	AXIS_LINEAR = 1 << 2,
	AXIS_NORMALIZED = 1 << 3,
};

struct texture_level {
	uint32_t size[TEXTURE_AXES]; /* in texels; the last may count layers or faces */

	/* In components. */
	uint32_t start;
	uint32_t row_pitch;
	uint32_t slice_pitch;
};

struct texture_descriptor {
	uint64_t texel_offset; /* from the descriptor to the texels, which are aligned to words */
	uint32_t format;       /* of enum texel_flag */
	uint32_t channel_count;
	uint32_t axes[TEXTURE_AXES];	   /* of enum axis_flag */
	uint32_t corner_count;		   /* how many texels of one level a fetch mixes */
	uint32_t border[TEXTURE_CHANNELS]; /* encoded as the components are */
	uint32_t level_count;
	float level_bias;
	float least_level;
	float greatest_level;
	struct texture_level levels[TEXTURE_LEVEL_LIMIT];
};

#endif

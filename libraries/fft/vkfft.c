/* Its 30,000 lines only write kernels, and optimising them would be most of our build's time. */
#ifndef __clang__
#pragma GCC optimize("O0")
#endif

#include "libraries/fft/vkfft.h"

#include <locale.h>

/* VkFFT sets the locale of the whole process, to print numbers. We set that of one thread. */
#define setlocale(category, name) keep_locale()
static char *keep_locale(void)
{
	return NULL;
}

#define VKFFT_BACKEND 3 /* OpenCL */
#include <vkFFT.h>

enum {
	FORWARD = -1,
	SMALLEST_GROUP = 256,
};

/* VkFFT keeps pointers to all of these. */
struct vkfft {
	VkFFTApplication application;
	struct cocl_queue queue;
	cl_mem buffer;
	uint64_t buffer_size;
	bool is_identity;
};

/*
 * It fills the device's largest work-group and all of its local memory, whose state on a CPU
 * overflows a thread's stack. With small work-groups, it plans some lengths for ever.
 */
bool vkfft_suits(const struct cocl_queue *queue)
{
	size_t limit = 0;

	clGetDeviceInfo(queue->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
	return !queue->is_cpu && limit >= SMALLEST_GROUP;
}

static bool need_same_table(const VkFFTAxis *first, const VkFFTAxis *second)
{
	const VkFFTSpecializationConstantsLayout *a = &first->specializationConstants;
	const VkFFTSpecializationConstantsLayout *b = &second->specializationConstants;

	return a->numStages == b->numStages && a->stageStartSize == b->stageStartSize &&
	       memcmp(a->stageRadix, b->stageRadix, a->numStages * sizeof *a->stageRadix) == 0;
}

/*
 * VkFFT 1.2.26 gives an axis the table of roots of an earlier one of the same length, even if it
 * has factored the two differently, as it does 810 x 810 on AMD's GPUs.
 */
static bool has_right_table(const VkFFTPlan *plan, size_t axis, size_t upload)
{
	const VkFFTAxis *own = &plan->axes[axis][upload];

	for (size_t earlier = 0; earlier < axis; earlier++)
		if (own->bufferLUT == plan->axes[earlier][upload].bufferLUT)
			return need_same_table(own, &plan->axes[earlier][upload]);
	return true;
}

static bool has_right_tables(const VkFFTApplication *application)
{
	const VkFFTPlan *plan = application->localFFTPlan;

	for (size_t axis = 0; axis < application->configuration.FFTdim; axis++)
		for (size_t upload = 0; upload < plan->numAxisUploads[axis]; upload++)
			if (!has_right_table(plan, axis, upload))
				return false;
	return true;
}

static VkFFTResult initialise(struct vkfft *transform, const struct transform_shape *shape)
{
	VkFFTConfiguration configuration = {
		.device = &transform->queue.device,
		.context = &transform->queue.context,
		.buffer = &transform->buffer,
		.bufferSize = &transform->buffer_size,
		.numberBatches = shape->batch_count,
		.doublePrecision = shape_is_double(shape),
		.useLUT = true, /* the alternative is native_sin, whose error is unbounded */
		/* Else it borrows the inverse plan's tables, though it may be planned otherwise. */
		.makeForwardPlanOnly = true,
	};

	for (size_t axis = 0; axis < AXIS_COUNT; axis++)
		if (shape->lengths[axis] > 1)
			configuration.size[configuration.FFTdim++] = shape->lengths[axis];
	transform->is_identity = !configuration.FFTdim;
	return transform->is_identity ? VKFFT_SUCCESS
				      : initializeVkFFT(&transform->application, configuration);
}

struct vkfft *vkfft_create(const struct cocl_queue *queue, const struct transform_shape *shape,
			   cl_mem buffer)
{
	struct vkfft *transform = calloc(1, sizeof *transform);
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	VkFFTResult result = VKFFT_ERROR_MALLOC_FAILED;

	if (transform && plain) {
		locale_t previous = uselocale(plain);

		transform->queue = *queue;
		transform->buffer = buffer;
		transform->buffer_size = shape_element_count(shape) * shape->element_size;
		result = initialise(transform, shape);
		uselocale(previous);
	}
	if (plain)
		freelocale(plain);
	if (result != VKFFT_SUCCESS) {
		free(transform);
		return NULL;
	}
	if (has_right_tables(&transform->application))
		return transform;
	vkfft_destroy(transform);
	return NULL;
}

int vkfft_enqueue(struct vkfft *transform)
{
	VkFFTLaunchParams launch = { .commandQueue = &transform->queue.commands };

	if (transform->is_identity)
		return VKFFT_SUCCESS;
	return VkFFTAppend(&transform->application, FORWARD, &launch);
}

void vkfft_destroy(struct vkfft *transform)
{
	if (!transform->is_identity)
		deleteVkFFT(&transform->application);
	free(transform);
}

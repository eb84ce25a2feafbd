/*
 * Stockham's algorithm makes a pass over the signal for each factor of an axis's length. A length
 * with a larger prime factor than we have kernels for becomes a convolution of a longer one, after
 * Bluestein: with c[k] = exp(-pi i k^2 / n), the spectrum of x is c ((x c) * conj(c)). Lengths are
 * arguments of the kernels, so a new shape seldom needs a compiler.
 */
#include "libraries/fft/stockham.h"

#include <math.h>
#include <stdlib.h>

#include "lib/macros.h"

enum {
	VECTOR_BYTES = 64,
	/* Areas a power of two apart would compete for the same sets of a cache. */
	AREA_GAP = 40,
};

static const char source[] =
#include "libraries/fft/stockham.inc"
	;

#define KERNEL_FOR(name, real, width, more)                                                  \
	COCL_KERNEL(name, "#define REAL " #real "\n#define WIDTH " #width "\n" more, source, \
		    sizeof(real) == sizeof(double))
#define PASSES_FOR(real, width, radix)                                            \
	{                                                                         \
		KERNEL_FOR("pass", real, 2, "#define RADIX " #radix),             \
			KERNEL_FOR("pass", real, width, "#define RADIX " #radix), \
	}
#define RADIX(radix)                                                               \
	{                                                                          \
		radix,                                                             \
		{                                                                  \
			PASSES_FOR(float, 16, radix), PASSES_FOR(double, 8, radix) \
		}                                                                  \
	}

/* In order of preference. A large radix soon makes enough neighbouring sequences for a vector. */
static struct radix {
	int value;
	struct cocl_kernel passes[2][2]; /* in double precision? on vectors? */
} radixes[] = { RADIX(8), RADIX(13), RADIX(11), RADIX(7), RADIX(5), RADIX(4), RADIX(3), RADIX(2) };

static struct cocl_kernel modulations[] = { KERNEL_FOR("modulate", float, 2, ""),
					    KERNEL_FOR("modulate", double, 2, "") };

/* NULL if none divides it. */
static struct radix *radix_for(int64_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(radixes); i++)
		if (length % radixes[i].value == 0)
			return &radixes[i];
	return NULL;
}

/* LENGTH if it has only small factors, or else a length that holds its convolution. */
static int64_t pad(int64_t length)
{
	int64_t rest = length;
	int64_t power = 8;

	for (const struct radix *radix; (radix = radix_for(rest));)
		rest /= radix->value;
	if (rest == 1)
		return length;
	while (power < 2 * length - 1)
		power *= 2;
	for (int eighths = 5; eighths < 8; eighths++)
		if (power / 8 * eighths >= 2 * length - 1)
			return power / 8 * eighths;
	return power;
}

static bool is_padded(const struct stockham_axis *axis)
{
	return axis->padded_length != axis->sequences.length;
}

uint64_t stockham_plan(struct stockham *transform, const struct transform_shape *shape)
{
	int64_t count = shape_element_count(shape);
	int64_t largest = count;
	int64_t inner = 1;
	int64_t end;

	transform->shape = *shape;
	for (size_t i = 0; i < AXIS_COUNT; inner *= shape->lengths[i++]) {
		int64_t length = shape->lengths[i];

		transform->axes[i] =
			(struct stockham_axis){ .sequences = { 0, count / length / inner, length,
							       inner },
						.padded_length = pad(length) };
		largest = MAX(largest, count / length * transform->axes[i].padded_length);
	}
	transform->area_length = align_up(largest, AREA_GAP) + AREA_GAP;
	end = 2 * transform->area_length;
	for (struct stockham_axis *axis = transform->axes; axis < transform->axes + AXIS_COUNT;
	     axis++) {
		axis->roots = end;
		axis->filter = axis->roots + axis->padded_length;
		axis->chirp = axis->filter + axis->padded_length;
		end = is_padded(axis) ? axis->chirp + axis->sequences.length : axis->filter;
	}
	return end;
}

/* Transform the SEQUENCES, which have the axis's padded length. Their start follows them. */
static cudaError_t run_passes(const struct stockham *transform, const struct stockham_axis *axis,
			      struct sequences *sequences)
{
	struct pass pass = { .from = *sequences, .roots = axis->roots, .root_step = 1 };
	int64_t lanes = VECTOR_BYTES / transform->shape.element_size;

	for (struct radix *radix; (radix = radix_for(pass.from.length));) {
		bool on_vectors = pass.from.inner >= lanes;
		size_t butterflies = pass.from.outer * (pass.from.length / radix->value) *
				     divide_up(pass.from.inner, on_vectors ? lanes : 1);

		pass.to = transform->area_length - pass.from.start;
		TRY(coclEnqueueKernel(
			&transform->queue,
			&radix->passes[shape_is_double(&transform->shape)][on_vectors], &pass,
			sizeof pass, transform->buffer,
			divide_up(butterflies, (size_t)COCL_GROUP_SIZE * PASS_RUN)));
		pass.from.start = pass.to;
		pass.from.length /= radix->value;
		pass.from.inner *= radix->value;
		pass.root_step *= radix->value;
	}
	sequences->start = pass.from.start;
	return cudaSuccess;
}

/* Multiply the SEQUENCES by the table at FACTORS, and give them a new LENGTH. */
static cudaError_t modulate(const struct stockham *transform, struct sequences *sequences,
			    int64_t length, int64_t factors, bool is_conjugated)
{
	struct modulation modulation = { *sequences, *sequences, factors, is_conjugated };

	modulation.to.start = transform->area_length - sequences->start;
	modulation.to.length = length;
	*sequences = modulation.to;
	return coclEnqueueKernel(&transform->queue,
				 &modulations[shape_is_double(&transform->shape)], &modulation,
				 sizeof modulation, transform->buffer,
				 divide_up(sequences->outer * length * sequences->inner,
					   (size_t)COCL_GROUP_SIZE * MODULATION_RUN));
}

/* The second transform lies between conjugations, so it is an inverse one. */
static cudaError_t convolve(const struct stockham *transform, const struct stockham_axis *axis,
			    struct sequences *sequences)
{
	TRY(modulate(transform, sequences, axis->padded_length, axis->chirp, false));
	TRY(run_passes(transform, axis, sequences));
	TRY(modulate(transform, sequences, axis->padded_length, axis->filter, true));
	TRY(run_passes(transform, axis, sequences));
	return modulate(transform, sequences, axis->sequences.length, axis->chirp, true);
}

cudaError_t stockham_enqueue(const struct stockham *transform, int64_t *result_start)
{
	*result_start = 0;
	for (size_t i = 0; i < AXIS_COUNT; i++) {
		const struct stockham_axis *axis = &transform->axes[i];
		struct sequences sequences = axis->sequences;

		sequences.start = *result_start;
		TRY(is_padded(axis) ? convolve(transform, axis, &sequences)
				    : run_passes(transform, axis, &sequences));
		*result_start = sequences.start;
	}
	return cudaSuccess;
}

/* A complex number of a table, which depends on its axis and its index. */
typedef cl_double2 table_entry(const struct stockham_axis *axis, int64_t index);

/* The nearer way round keeps the angle, and so its rounding error, small. */
static cl_double2 root_of_unity(int64_t power, int64_t order)
{
	int64_t nearest = 2 * power > order ? power - order : power;
	cl_double2 root;

	sincos(-2 * M_PI * ((double)nearest / (double)order), &root.s[1], &root.s[0]);
	return root;
}

static cl_double2 root_entry(const struct stockham_axis *axis, int64_t index)
{
	return root_of_unity(index, axis->padded_length);
}

static cl_double2 chirp_entry(const struct stockham_axis *axis, int64_t index)
{
	int64_t order = 2 * axis->sequences.length;

	return root_of_unity((int64_t)((unsigned __int128)index * index % order), order);
}

/* The chirp to both sides of zero, scaled for the inverse transform. The filter is its spectrum. */
static cl_double2 response_entry(const struct stockham_axis *axis, int64_t index)
{
	int64_t distance = MIN(index, axis->padded_length - index);
	cl_double2 entry = { 0 };

	if (distance < axis->sequences.length)
		entry = chirp_entry(axis, distance);
	for (size_t part = 0; part < 2; part++)
		entry.s[part] /= (double)axis->padded_length;
	return entry;
}

static cudaError_t copy(const struct stockham *transform, cl_mem from, int64_t from_start,
			int64_t to_start, int64_t count)
{
	size_t size = transform->shape.element_size;

	return coclCheckOpencl(clEnqueueCopyBuffer(transform->queue.commands, from,
						   transform->buffer, from_start * size,
						   to_start * size, count * size, 0, NULL, NULL),
			       "copy a table for cuFFT");
}

/* By way of a new buffer, since a write from the host would have to wait for the stream. */
static cudaError_t write_table(const struct stockham *transform, const struct stockham_axis *axis,
			       table_entry *entry_at, int64_t start, int64_t count)
{
	size_t size = count * transform->shape.element_size;
	void *table = malloc(size);
	cudaError_t status;
	cl_mem staged;
	cl_int result;

	if (!table)
		return cudaErrorMemoryAllocation;
	for (int64_t i = 0; i < count; i++) {
		cl_double2 entry = entry_at(axis, i);

		if (shape_is_double(&transform->shape))
			((cl_double2 *)table)[i] = entry;
		else
			((cl_float2 *)table)[i] =
				(cl_float2){ { (float)entry.s[0], (float)entry.s[1] } };
	}
	staged = clCreateBuffer(transform->queue.context, CL_MEM_COPY_HOST_PTR, size, table,
				&result);
	free(table);
	TRY(coclCheckOpencl(result, "allocate a table for cuFFT"));
	status = copy(transform, staged, 0, start, count);
	clReleaseMemObject(staged);
	return status;
}

static cudaError_t prepare_convolution(const struct stockham *transform,
				       const struct stockham_axis *axis)
{
	struct sequences response = { 0, 1, axis->padded_length, 1 };

	if (transform->queue.rehearsal)
		return run_passes(transform, axis, &response);
	TRY(write_table(transform, axis, chirp_entry, axis->chirp, axis->sequences.length));
	TRY(write_table(transform, axis, response_entry, response.start, response.length));
	TRY(run_passes(transform, axis, &response));
	return copy(transform, transform->buffer, response.start, axis->filter, response.length);
}

cudaError_t stockham_prepare(struct stockham *transform, const struct cocl_queue *queue,
			     cl_mem buffer)
{
	transform->queue = *queue;
	transform->buffer = buffer;
	for (size_t i = 0; i < AXIS_COUNT; i++) {
		const struct stockham_axis *axis = &transform->axes[i];

		if (axis->padded_length > 1 && !queue->rehearsal)
			TRY(write_table(transform, axis, root_entry, axis->roots,
					axis->padded_length));
		if (is_padded(axis))
			TRY(prepare_convolution(transform, axis));
	}
	return cudaSuccess;
}

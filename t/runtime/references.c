/* Texture and surface references, with the calls that CUDA 11 makes, and so with no need of it. */
#include "runtime/texture/types.h"
#include "t/runtime/register.h"

void __cudaRegisterTexture(void **module, const void *symbol, const char *name,
			   const char *source_name, int geometry, int normalizes);
void __cudaRegisterSurface(void **module, const void *symbol, const char *name);
cudaError_t cudaBindSurfaceToArray(const void *symbol, struct cudaArray *array,
				   const struct cudaChannelFormatDesc *format);
cudaError_t cudaBindTexture(size_t *offset, const void *symbol, const void *pointer,
			    const struct cudaChannelFormatDesc *format, size_t size);
cudaError_t cudaBindTextureToArray(const void *symbol, struct cudaArray *array,
				   const struct cudaChannelFormatDesc *format);
cudaError_t cudaGetTextureAlignmentOffset(size_t *offset, const void *symbol);
cudaError_t cudaMallocArray(struct cudaArray **array, const struct cudaChannelFormatDesc *format,
			    size_t width, size_t height, unsigned int flags);
cudaError_t cudaUnbindTexture(const void *symbol);

enum {
	THREADS = 4,
	ARRAY_FOR_SURFACES = 2
};

static const char ptx[] =
	".version 7.0\n"
	".target sm_75\n"
	".address_size 64\n"
	".global .texref words;\n"
	".global .texref bytes;\n"
	".global .surfref canvas;\n"
	/* out[x] = tex1Dfetch(words, x + 1) */
	".entry fetch(.param .u64 out) {\n"
	"  .reg .b32 x, i, t<4>; .reg .b64 p;\n"
	"  ld.param.u64 p, [out]; mov.u32 x, %tid.x; mad.wide.u32 p, x, 4, p; add.u32 i, x, 1;\n"
	"  tex.1d.v4.s32.s32 {t0, t1, t2, t3}, [words, {i}]; st.global.u32 [p], t0; ret;\n"
	"}\n"
	/* The texel (x, 1) becomes 51 * x. */
	".entry paint() {\n"
	"  .reg .b32 x, y; .reg .b16 v;\n"
	"  mov.u32 x, %tid.x; mov.u32 y, 1; cvt.u16.u32 v, x; mul.lo.u16 v, v, 51;\n"
	"  sust.b.2d.b8.trap [canvas, {x, y}], {v}; ret;\n"
	"}\n"
	/* out[x] = tex2D(bytes, x, 1.5) */
	".entry sample(.param .u64 out) {\n"
	"  .reg .b32 x; .reg .f32 u, v, t<4>; .reg .b64 p;\n"
	"  ld.param.u64 p, [out]; mov.u32 x, %tid.x; mad.wide.u32 p, x, 4, p;\n"
	"  cvt.rn.f32.u32 u, x; mov.f32 v, 1.5;\n"
	"  tex.2d.v4.f32.f32 {t0, t1, t2, t3}, [bytes, {u, v}]; st.global.f32 [p], t0; ret;\n"
	"}\n";

static const char fetch[] = "fetch";
static const char paint[] = "paint";
static const char sample[] = "sample";

static struct textureReference words;
static struct textureReference bytes = { .addressMode = { cudaAddressModeClamp,
							  cudaAddressModeClamp } };
static struct cudaChannelFormatDesc canvas;

static void launch(const char *kernel, void *out)
{
	assert_success(cudaLaunchKernel(kernel, (struct dim3){ 1, 1, 1 },
					(struct dim3){ THREADS, 1, 1 }, (void *[]){ &out }, 0,
					NULL));
}

static void each_launch_sees_the_binding_that_it_was_made_with(void **state)
{
	const struct cudaChannelFormatDesc format = { 32, 0, 0, 0, cudaChannelFormatKindSigned };
	const int first[THREADS] = { 1, 2, 3, 4 };
	const int shifted_twice[THREADS] = { 3, 4, 0, 0 };
	int *one = allocate_zeros(sizeof first);
	int *other = allocate_zeros(sizeof first);
	int result[THREADS];
	size_t offset;

	(void)state;
	assert_success(cudaMemcpy(one, first, sizeof first, cudaMemcpyHostToDevice));
	assert_success(cudaBindTexture(NULL, &words, one, &format, sizeof first));
	launch(fetch, other);
	assert_success(cudaBindTexture(NULL, &words, other, &format, sizeof first));
	launch(fetch, one);
	assert_success(cudaMemcpy(result, one, sizeof result, cudaMemcpyDeviceToHost));
	assert_memory_equal(result, shifted_twice, sizeof result);

	assert_int_equal(cudaBindTexture(NULL, &words, one + 2, &format, 8), cudaErrorInvalidValue);
	assert_success(cudaBindTexture(&offset, &words, one + 2, &format, 8));
	assert_int_equal(offset, 2 * sizeof *one);
	assert_success(cudaUnbindTexture(&words));
	assert_int_equal(cudaGetTextureAlignmentOffset(&offset, &words),
			 cudaErrorInvalidTextureBinding);
}

static void expect_samples(const float *expected)
{
	float result[THREADS];
	float *out = allocate_zeros(sizeof result);

	launch(sample, out);
	assert_success(cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost));
	for (int i = 0; i < THREADS; i++)
		assert_float_equal(result[i], expected[i], 1e-4F);
}

static void a_texture_reads_what_a_surface_wrote_with_its_latest_filter(void **state)
{
	const struct cudaChannelFormatDesc format = { 8, 0, 0, 0, cudaChannelFormatKindUnsigned };
	struct cudaArray *array;

	(void)state;
	assert_success(cudaMallocArray(&array, &format, THREADS, 2, ARRAY_FOR_SURFACES));
	assert_success(cudaBindSurfaceToArray(&canvas, array, &format));
	assert_success(cudaBindTextureToArray(&bytes, array, &format));
	launch(paint, NULL);
	expect_samples((const float[]){ 0, 0.2F, 0.4F, 0.6F });
	bytes.filterMode = cudaFilterModeLinear;
	expect_samples((const float[]){ 0, 0.1F, 0.3F, 0.5F });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_launch_sees_the_binding_that_it_was_made_with),
		cmocka_unit_test(a_texture_reads_what_a_surface_wrote_with_its_latest_filter),
	};
	void **module = register_container(pack_ptx(ptx, sizeof ptx - 1, 75));

	__cudaRegisterFunction(module, fetch, fetch, fetch);
	__cudaRegisterFunction(module, paint, paint, paint);
	__cudaRegisterFunction(module, sample, sample, sample);
	__cudaRegisterTexture(module, &words, "words", "words", 1, 0);
	__cudaRegisterTexture(module, &bytes, "bytes", "bytes", 2, 1);
	__cudaRegisterSurface(module, &canvas, "canvas");
	return cmocka_run_group_tests(tests, NULL, NULL);
}

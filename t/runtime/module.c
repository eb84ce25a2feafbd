#include "t/runtime/module.h"

#include "lib/macros.h"
#include "t/runtime/register.h"

static const char ptx[] = ".version 7.0\n"
			  ".target sm_75\n"
			  ".address_size 64\n"
			  ".global .align 4 .u32 bias = 1;\n"
			  /* *cell = *cell * factor + bias */
			  ".entry update(.param .u64 cell, .param .u32 factor) {\n"
			  "  .reg .b32 %r<4>; .reg .b64 %rd<2>;\n"
			  "  ld.param.u64 %rd0, [cell]; ld.param.u32 %r0, [factor];\n"
			  "  ld.global.u32 %r1, [%rd0]; ld.global.u32 %r2, [bias];\n"
			  "  mad.lo.s32 %r3, %r1, %r0, %r2; st.global.u32 [%rd0], %r3; ret;\n"
			  "}\n"
			  ".entry last_word(.param .u64 cell, .param .align 4 .b8 words[4000]) {\n"
			  "  .reg .b32 %r<1>; .reg .b64 %rd<1>;\n"
			  "  ld.param.u64 %rd0, [cell]; ld.param.u32 %r0, [words+3996];\n"
			  "  st.global.u32 [%rd0], %r0; ret;\n"
			  "}\n"
			  /* *(*link) += 1 */
			  ".entry follow(.param .u64 link) {\n"
			  "  .reg .b32 %r<2>; .reg .b64 %rd<2>;\n"
			  "  ld.param.u64 %rd0, [link]; ld.global.u64 %rd1, [%rd0];\n"
			  "  ld.global.u32 %r0, [%rd1]; add.s32 %r1, %r0, 1;\n"
			  "  st.global.u32 [%rd1], %r1; ret;\n"
			  "}\n"
			  ".entry stop() { trap; }\n"
			  ".entry strange() { frobnicate.b32; ret; }\n";

const char update[] = "update";
const char last_word[] = "last_word";
const char follow[] = "follow";
const char stop[] = "stop";
const char strange[] = "strange";
const char bias[] = "bias";

const struct dim3 one = { 1, 1, 1 };

void **register_module(void)
{
	const char *const kernels[] = { update, last_word, follow, stop, strange };
	static const void *container;

	if (!container)
		container = pack_ptx(ptx, sizeof ptx - 1, 75);

	void **added = register_container(container);

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++)
		__cudaRegisterFunction(added, kernels[i], kernels[i], kernels[i]);
	__cudaRegisterVar(added, bias, bias, bias);
	return added;
}

cudaError_t launch_update(void *cell, uint32_t factor, cudaStream_t stream)
{
	return cudaLaunchKernel(update, one, one, (void *[]){ &cell, &factor }, 0, stream);
}

uint32_t read_cell(const void *cell)
{
	uint32_t value;

	assert_success(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
	return value;
}

void choose_tests(int count, char **arguments)
{
	if (count > 1)
		cmocka_set_test_filter(arguments[1]);
	if (count > 2)
		cmocka_set_skip_filter(arguments[2]);
}

/* host SCENARIO: print PASS if it holds. */
#include "host.h"

#include <stdio.h>
#include <string.h>

enum {
	LENGTH = 16,
};

int launch(const char *name, const char *code, volatile void *pointer, unsigned int blocks,
	   void *stream)
{
	void *module, *function;
	char ptx[1024];
	int result;

	snprintf(ptx, sizeof ptx,
		 ".version 7.3\n.target sm_75\n.address_size 64\n"
		 ".visible .entry %s(.param .u64 pointer) {\n"
		 ".reg .b64 p; .reg .b32 v; .reg .pred q; ld.param.u64 p, [pointer];\n%s\nret; }\n",
		 name, code);
	if ((result = cudaFree(NULL)) || (result = cuModuleLoadData(&module, ptx)) ||
	    (result = cuModuleGetFunction(&function, module, name)))
		return result;
	return cuLaunchKernel(function, blocks, 1, 1, 1, 1, 1, 0, stream, (void *[]){ &pointer },
			      NULL);
}

volatile uint32_t *make_flag(void)
{
	volatile uint32_t *flag;

	REQUIRE(!cudaMallocHost(&flag, sizeof *flag));
	*flag = 0;
	return flag;
}

void check_new_kernel(uint32_t value)
{
	uint32_t *cell, found = 0;
	char code[64];

	snprintf(code, sizeof code, "st.global.u32 [p], %u;", value);
	REQUIRE(!cudaMalloc(&cell, sizeof *cell) && !launch("store", code, cell, 1, NULL));
	REQUIRE(!cudaMemcpy(&found, cell, sizeof found, COPY_BY_ADDRESS) && found == value);
}

void check_libraries(void)
{
	static float values[SIDE * SIDE];
	const float one = 1, zero = 0;
	float *ones, *product;
	void *blas;
	int plan;

	for (size_t i = 0; i < SIDE * SIDE; i++)
		values[i] = 1;
	REQUIRE(!cudaMalloc(&ones, sizeof values) && !cudaMalloc(&product, sizeof values));
	REQUIRE(!cudaMemcpy(ones, values, sizeof values, COPY_BY_ADDRESS));
	REQUIRE(!cublasCreate_v2(&blas) && !cublasSgemm_v2(blas, 0, 0, SIDE, SIDE, SIDE, &one, ones,
							   SIDE, ones, SIDE, &zero, product, SIDE));
	REQUIRE(!cufftPlan1d(&plan, LENGTH, COMPLEX_TO_COMPLEX, 1) &&
		!cufftExecC2C(plan, product, product, FORWARD));
	REQUIRE(!cudaMemcpy(values, product, sizeof values, COPY_BY_ADDRESS));
	REQUIRE(values[0] == SIDE * LENGTH && values[SIDE * SIDE - 1] == SIDE);
}

static bool run(const struct scenario *scenario, const char *name)
{
	while (scenario->name && strcmp(scenario->name, name) != 0)
		scenario++;
	if (scenario->name)
		scenario->run();
	return scenario->name;
}

int main(int argc, char **argv)
{
	REQUIRE(argc == 2 && (run(compiler_scenarios, argv[1]) || run(life_scenarios, argv[1]) ||
			      run(thread_scenarios, argv[1]) || run(held_scenarios, argv[1])));
	puts("PASS");
	return 0;
}

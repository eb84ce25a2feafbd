/* run PTX KERNEL: give a kernel the squares from 1 to 64, with 8 threads, and print what it makes.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/file.h"
#include "t/runtime/register.h"

enum {
	COUNT = 8
};

/* The kernel's one parameter. */
struct job {
	int32_t count;
	float *numbers;
};

static void register_kernel(const char *path, const char *name)
{
	struct mapped_file file;
	struct error error;

	assert_true(file_map(&file, path, &error));

	const void *container = pack_ptx((const char *)file.data, file.size, 75);

	__cudaRegisterFunction(register_container(container), name, name, name);
}

int main(int count, char **arguments)
{
	float numbers[COUNT];
	struct job job = { COUNT, allocate_zeros(sizeof numbers) };

	assert_int_equal(count, 3);
	register_kernel(arguments[1], arguments[2]);
	for (int i = 0; i < COUNT; i++)
		numbers[i] = (float)((i + 1) * (i + 1));
	assert_success(cudaMemcpy(job.numbers, numbers, sizeof numbers, cudaMemcpyDefault));
	assert_success(cudaLaunchKernel(arguments[2], (struct dim3){ 1, 1, 1 },
					(struct dim3){ COUNT, 1, 1 }, (void *[]){ &job }, 0, NULL));
	assert_success(cudaMemcpy(numbers, job.numbers, sizeof numbers, cudaMemcpyDefault));
	for (int i = 0; i < COUNT; i++)
		printf("%g%c", numbers[i], i + 1 < COUNT ? ' ' : '\n');
	return EXIT_SUCCESS;
}

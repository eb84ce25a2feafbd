/* OpenMP's usual constructs, offloaded by GCC. Each region costs a build, so they are few. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition))

enum {
	COUNT = 20000
};

#pragma omp declare target
static int scale = 3;

static int fibonacci(int index)
{
	int left, right;

	if (index < 2)
		return index;
#pragma omp task shared(left)
	left = fibonacci(index - 1);
	right = fibonacci(index - 2);
#pragma omp taskwait
	return left + right;
}
#pragma omp end declare target

static void fail(const char *condition)
{
	printf("FAIL: %s\n", condition);
	exit(1);
}

static void check_loops(void)
{
	static double roots[COUNT];
	double sum = 0;
	int greatest = 0;

	scale = 4;
#pragma omp target update to(scale)
#pragma omp target teams distribute parallel for simd reduction(+ : sum) reduction(max : greatest) \
	map(from : roots)
	for (int i = 0; i < COUNT; i++) {
		roots[i] = sqrt((double)scale * i * i);
		sum += roots[i];
		greatest = i % 777 > greatest ? i % 777 : greatest;
	}
	for (int i = 0; i < COUNT; i++)
		EXPECT(roots[i] == 2 * i);
	EXPECT(sum == (double)COUNT * (COUNT - 1));
	EXPECT(greatest == 776);
}

static void check_one_team(void)
{
	int on_host = 1, threads = 0, guarded = 0, shared = 0, eighth = 0;

#pragma omp target map(tofrom : on_host, threads, guarded, shared, eighth)
	{
		on_host = omp_is_initial_device();
#pragma omp parallel num_threads(4)
		{
#pragma omp critical
			guarded += 1 + omp_get_thread_num();
#pragma omp for schedule(dynamic, 7)
			for (int i = 0; i < 1000; i++) {
#pragma omp atomic
				shared += i;
			}
#pragma omp single
			{
				threads = omp_get_num_threads();
				eighth = fibonacci(8);
			}
		}
		printf("%s has %d threads\n", "the device", threads);
	}
	EXPECT(!on_host);
	EXPECT(threads == 4 && guarded == 10);
	EXPECT(shared == 999 * 500);
	EXPECT(eighth == 21);
}

int main(void)
{
	check_loops();
	check_one_team();
	puts("PASS");
	return 0;
}

/* Long and crowded runs. Arguments: seconds for the threads, launches, and allocations. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "t/runtime/module.h"

enum {
	THREAD_COUNT = 16,
	CAPTURE_RELAXED = 2,
	GROWTH_LIMIT_KIB = 2048,
};

static time_t deadline;
static unsigned long launch_count;
static unsigned long allocation_count;

static void count_call(void *calls)
{
	__atomic_add_fetch((uint32_t *)calls, 1, __ATOMIC_RELAXED);
}

/* cmocka's assertions are for the main thread only. */
#define REQUIRE(call)                      \
	do {                               \
		if ((call) != cudaSuccess) \
			return #call;      \
	} while (0)

static const char *launch_by_graph(void *cell, cudaStream_t stream)
{
	void *executable;
	void *graph;

	REQUIRE(cudaStreamBeginCapture(stream, CAPTURE_RELAXED));
	REQUIRE(launch_update(cell, 10, stream));
	REQUIRE(cudaStreamEndCapture(stream, &graph));
	REQUIRE(cudaGraphInstantiate(&executable, graph, 0));
	REQUIRE(cudaGraphLaunch(executable, stream));
	REQUIRE(cudaGraphExecDestroy(executable));
	REQUIRE(cudaGraphDestroy(graph));
	return NULL;
}

static const char *launch_with_event(void *cell, cudaStream_t stream)
{
	cudaEvent_t event;

	REQUIRE(cudaEventCreate(&event));
	REQUIRE(launch_update(cell, 0, stream));
	REQUIRE(cudaEventRecord(event, stream));
	REQUIRE(cudaStreamWaitEvent(cudaStreamPerThread, event, 0));
	REQUIRE(launch_update(cell, 10, cudaStreamPerThread));
	REQUIRE(cudaEventRecord(event, cudaStreamPerThread));
	REQUIRE(cudaStreamWaitEvent(stream, event, 0));
	REQUIRE(cudaEventDestroy(event));
	return NULL;
}

/* Returns what went wrong, or NULL. */
static const char *run_round(void)
{
	cudaStream_t stream;
	const char *failure;
	uint32_t calls = 0;
	uint32_t value;
	void *cell;

	REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	REQUIRE(cudaMallocAsync(&cell, sizeof value, stream));
	failure = launch_with_event(cell, stream);
	if (!failure)
		failure = launch_by_graph(cell, stream);
	REQUIRE(cudaLaunchHostFunc(stream, count_call, &calls));
	REQUIRE(cudaMemcpyAsync(&value, cell, sizeof value, cudaMemcpyDeviceToHost, stream));
	REQUIRE(cudaFreeAsync(cell, stream));
	REQUIRE(cudaStreamDestroy(stream));
	REQUIRE(cudaMalloc(&cell, sizeof value));
	REQUIRE(cudaFree(cell));
	if (!failure && (value != 111 || __atomic_load_n(&calls, __ATOMIC_RELAXED) != 1))
		failure = "the work ran out of order";
	return failure;
}

static void *run_rounds(void *rounds)
{
	const char *failure;

	do {
		failure = run_round();
		count_call(rounds);
	} while (!failure && time(NULL) < deadline);
	return (void *)failure;
}

static void threads_mix_every_kind_of_work(void **state)
{
	pthread_t threads[THREAD_COUNT];
	const char *failure = NULL;
	uint32_t rounds = 0;

	(void)state;
	for (size_t i = 0; i < THREAD_COUNT; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, run_rounds, &rounds), 0);
	for (size_t i = 0; i < THREAD_COUNT; i++) {
		void *result;

		pthread_join(threads[i], &result);
		failure = result ? result : failure;
	}
	if (failure)
		fail_msg("%s", failure);
	print_message("%u rounds of three launches\n", rounds);
}

static long resident_kib(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	char line[256];
	char *rest;

	assert_non_null(file);
	assert_non_null(fgets(line, sizeof line, file));
	fclose(file);
	strtol(line, &rest, 10);
	return strtol(rest, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

/* The first fifth warms up. Sanitizers hold freed memory back, so they cannot measure this. */
static void expect_no_growth(void (*step)(void *cell, unsigned long index), unsigned long count)
{
	void *cell = allocate_zeros(4);
	long before = 0;
	long growth;

	for (unsigned long i = 0; i < count; i++) {
		if (i == count / 5)
			before = resident_kib();
		step(cell, i);
	}
	assert_success(cudaDeviceSynchronize());
	growth = resident_kib() - before;
	print_message("%lu steps: memory grew by %ld KiB\n", count, growth);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
	assert_true(growth < GROWTH_LIMIT_KIB);
#endif
}

static void launch_once(void *cell, unsigned long index)
{
	assert_success(launch_update(cell, 1, NULL));
	if (index == launch_count - 1)
		assert_int_equal(read_cell(cell), launch_count);
}

static void allocate_and_free(void *cell, unsigned long index)
{
	size_t size = 1 + index * 7919 % 100000;

	assert_success(cudaMalloc(&cell, size));
	assert_success(cudaFree(cell));
	assert_success(cudaMallocAsync(&cell, size, NULL));
	assert_success(cudaMemsetAsync(cell, 0, 1, NULL));
	assert_success(cudaFreeAsync(cell, NULL));
}

static void launches_do_not_grow_memory(void **state)
{
	(void)state;
	expect_no_growth(launch_once, launch_count);
}

static void allocations_do_not_grow_memory(void **state)
{
	(void)state;
	expect_no_growth(allocate_and_free, allocation_count);
}

int main(int count, char **arguments)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_mix_every_kind_of_work),
		cmocka_unit_test(launches_do_not_grow_memory),
		cmocka_unit_test(allocations_do_not_grow_memory),
	};

	if (count != 4) {
		fprintf(stderr, "usage: %s SECONDS LAUNCHES ALLOCATIONS\n", arguments[0]);
		return EXIT_FAILURE;
	}
	deadline = time(NULL) + strtol(arguments[1], NULL, 10);
	launch_count = strtoul(arguments[2], NULL, 10);
	allocation_count = strtoul(arguments[3], NULL, 10);
	register_module();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* libcocl with kernels, which it translates from PTX. Arguments: the tests to run, and to skip. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "lib/macros.h"
#include "t/runtime/module.h"

static void **module;

static void every_convention_launches(void **state)
{
	void *cell = allocate_zeros(4);
	uint32_t factor = 10;
	cudaStream_t stream;
	size_t shared_bytes;
	struct dim3 grid;
	struct dim3 block;
	void *kernel;

	(void)state;
	assert_success(launch_update(cell, factor, NULL));

	assert_success(cudaConfigureCall(one, one, 0, NULL));
	assert_success(cudaSetupArgument(&cell, sizeof cell, 0));
	assert_success(cudaSetupArgument(&factor, sizeof factor, sizeof cell));
	assert_success(cudaLaunch(update));
	assert_int_equal(cudaLaunch(update), cudaErrorMissingConfiguration);

	assert_success(__cudaPushCallConfiguration(one, one, 0, NULL));
	assert_success(__cudaGetKernel(&kernel, update));
	assert_success(__cudaPopCallConfiguration(&grid, &block, &shared_bytes, &stream));
	assert_success(__cudaLaunchKernel(kernel, grid, block, (void *[]){ &cell, &factor },
					  shared_bytes, stream));
	assert_int_equal(read_cell(cell), 111);
}

static void wrong_launches_are_refused_and_harm_nothing(void **state)
{
	const struct dim3 too_many = { 1024, 2, 1 };

	(void)state;
	assert_int_equal(cudaLaunchKernel(stop, one, too_many, NULL, 0, NULL),
			 cudaErrorInvalidConfiguration);
	assert_int_equal(cudaLaunchKernel(stop, one, one, NULL, 49 << 10, NULL),
			 cudaErrorInvalidValue);
	assert_int_equal(cudaLaunchKernel(bias, one, one, NULL, 0, NULL),
			 cudaErrorInvalidDeviceFunction);
	assert_int_equal(cudaLaunchKernel(strange, one, one, NULL, 0, NULL),
			 cudaErrorNoKernelImageForDevice);
	assert_success(cudaDeviceSynchronize());
}

static void large_parameters_are_taken_at_the_launch(void **state)
{
	uint32_t *cells = allocate_zeros(8);
	uint32_t words[1000] = { 0 };

	(void)state;
	for (uint32_t i = 0; i < 2; i++) {
		uint32_t *cell = cells + i;

		words[999] = 7 + i;
		assert_success(
			cudaLaunchKernel(last_word, one, one, (void *[]){ &cell, words }, 0, NULL));
	}
	assert_int_equal(read_cell(cells), 7);
	assert_int_equal(read_cell(cells + 1), 8);
}

/* The result spells the order in which the launches ran. A long fill holds each stream back. */
static void streams_keep_the_default_streams_rules_and_events(void **state)
{
	const size_t size = 8 << 20;
	void *ballast = allocate_zeros(size);
	void *cell = allocate_zeros(4);
	cudaStream_t blocking;
	cudaStream_t apart;
	cudaEvent_t start;
	cudaEvent_t end;
	float milliseconds = -1;

	(void)state;
	assert_success(cudaStreamCreateWithFlags(&blocking, 0));
	assert_success(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
	assert_success(cudaEventCreate(&start));
	assert_success(cudaEventCreate(&end));
	assert_success(cudaEventRecord(start, NULL));
	assert_int_equal(cudaEventElapsedTime(&milliseconds, start, end),
			 cudaErrorInvalidResourceHandle);
	for (uint32_t factor = 2; factor < 6; factor++) {
		cudaStream_t stream = factor % 2 ? blocking : NULL;

		assert_success(cudaMemsetAsync(ballast, 0, size, stream));
		assert_success(launch_update(cell, factor, stream));
	}
	assert_success(cudaEventRecord(end, blocking));
	assert_success(cudaStreamDestroy(blocking));
	assert_success(cudaStreamWaitEvent(apart, end, 0));
	assert_success(launch_update(cell, 6, apart));
	assert_success(cudaStreamSynchronize(apart));
	assert_success(cudaEventElapsedTime(&milliseconds, start, end));
	assert_true(milliseconds >= 0);
	assert_int_equal(read_cell(cell), (((1 * 3 + 1) * 4 + 1) * 5 + 1) * 6 + 1);
	assert_success(cudaEventDestroy(start));
}

enum {
	THREAD_COUNT = 4,
	LAUNCHES_A_THREAD = 2100, /* enough to be held back by the length of the queue */
};

static void *count_in_cell(void *cell)
{
	for (int i = 0; i < LAUNCHES_A_THREAD; i++)
		launch_update(cell, 1, cudaStreamPerThread);
	return NULL;
}

static void threads_launch_at_once(void **state)
{
	uint32_t *cells = allocate_zeros(THREAD_COUNT * sizeof *cells);
	pthread_t threads[THREAD_COUNT];

	(void)state;
	for (size_t i = 0; i < THREAD_COUNT; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, count_in_cell, cells + i), 0);
	for (size_t i = 0; i < THREAD_COUNT; i++)
		pthread_join(threads[i], NULL);
	for (size_t i = 0; i < THREAD_COUNT; i++)
		assert_int_equal(read_cell(cells + i), LAUNCHES_A_THREAD);
}

static atomic_bool wait_has_ended;

static void *launch_until_told(void *stream)
{
	void *cell = allocate_zeros(4);

	while (!wait_has_ended)
		launch_update(cell, 1, stream);
	return NULL;
}

static void threads_wait_for_a_stream_that_another_keeps_busy(void **state)
{
	const size_t size = 32 << 20;
	void *ballast = allocate_zeros(size);
	cudaStream_t stream;
	pthread_t thread;

	(void)state;
	assert_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	assert_success(cudaDeviceSynchronize());
	for (int i = 0; i < 4; i++)
		assert_success(cudaMemsetAsync(ballast, i, size, stream));
	assert_int_equal(pthread_create(&thread, NULL, launch_until_told, stream), 0);
	assert_success(cudaStreamSynchronize(stream));
	wait_has_ended = true;
	pthread_join(thread, NULL);
	assert_success(cudaStreamSynchronize(stream));
}

static void a_stream_that_is_only_polled_ends_its_work(void **state)
{
	void *cell = allocate_zeros(4);
	cudaStream_t stream;
	uint32_t launches = 0;

	(void)state;
	assert_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	assert_success(cudaDeviceSynchronize());
	for (uint32_t burst = 1; burst <= 400; burst *= 20) {
		cudaError_t status;

		for (uint32_t i = 0; i < burst; i++, launches++)
			assert_success(launch_update(cell, 1, stream));
		do
			status = cudaStreamQuery(stream);
		while (status == cudaErrorNotReady);
		assert_success(status);
		assert_int_equal(read_cell(cell), launches);
	}
}

static void symbols_are_shared_with_kernels(void **state)
{
	void *cell = allocate_zeros(4);
	uint32_t value = 40;
	void *address;

	(void)state;
	assert_success(cudaMemcpyToSymbol(bias, &value, 4, 0, cudaMemcpyHostToDevice));
	assert_success(launch_update(cell, 0, NULL));
	assert_int_equal(read_cell(cell), 40);
	assert_int_equal(cudaMemcpyFromSymbol(&value, bias, 4, 1, cudaMemcpyDeviceToHost),
			 cudaErrorInvalidValue);
	assert_success(cudaGetSymbolAddress(&address, bias));
	assert_int_equal(cudaFree(address), cudaErrorInvalidValue);
	assert_int_equal(cudaGetSymbolAddress(&address, stop), cudaErrorInvalidSymbol);
}

static void a_trap_is_sticky_until_a_reset(void **state)
{
	void *cell;

	(void)state;
	assert_success(cudaLaunchKernel(stop, one, one, NULL, 0, NULL));
	assert_int_equal(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
	assert_int_equal(cudaGetLastError(), cudaErrorLaunchFailure);
	assert_int_equal(cudaMalloc(&cell, 4), cudaErrorLaunchFailure);
	assert_success(cudaDeviceReset());
	cell = allocate_zeros(4);
	assert_success(launch_update(cell, 0, NULL));
	assert_int_equal(read_cell(cell), 1);
}

static void a_stub_outlives_the_first_module_that_registered_it(void **state)
{
	void **second = register_module();
	void *cell = allocate_zeros(4);

	(void)state;
	__cudaUnregisterFatBinary(module);
	assert_success(launch_update(cell, 0, NULL));
	__cudaUnregisterFatBinary(second);
	assert_int_equal(read_cell(cell), 1);
	assert_int_equal(launch_update(cell, 0, NULL), cudaErrorInvalidDeviceFunction);
	module = register_module();
}

int main(int count, char **arguments)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_convention_launches),
		cmocka_unit_test(wrong_launches_are_refused_and_harm_nothing),
		cmocka_unit_test(large_parameters_are_taken_at_the_launch),
		cmocka_unit_test(streams_keep_the_default_streams_rules_and_events),
		cmocka_unit_test(threads_launch_at_once),
		cmocka_unit_test(threads_wait_for_a_stream_that_another_keeps_busy),
		cmocka_unit_test(a_stream_that_is_only_polled_ends_its_work),
		cmocka_unit_test(symbols_are_shared_with_kernels),
		cmocka_unit_test(a_trap_is_sticky_until_a_reset),
		cmocka_unit_test(a_stub_outlives_the_first_module_that_registered_it),
	};

	module = register_module();
	choose_tests(count, arguments);
	return cmocka_run_group_tests(tests, NULL, NULL);
}

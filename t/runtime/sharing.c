/* Memory and order among host, kernels and devices. Arguments: the tests to run, and to skip. */
#include <semaphore.h>
#include <unistd.h>

#include "t/runtime/module.h"

static sem_t gate;

static void wait_at_gate(void *unused)
{
	(void)unused;
	sem_wait(&gate);
}

static cudaStream_t new_stream(void)
{
	cudaStream_t stream;

	assert_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	return stream;
}

static cudaStream_t new_shut_stream(void)
{
	cudaStream_t stream = new_stream();

	assert_success(cudaLaunchHostFunc(stream, wait_at_gate, NULL));
	return stream;
}

static void nap(void *unused)
{
	(void)unused;
	usleep(50 * 1000);
}

static void *new_managed(unsigned int flags)
{
	void *pointer;

	assert_success(cudaMallocManaged(&pointer, sizeof(uint64_t), flags));
	return pointer;
}

static uint32_t *new_pinned(void)
{
	void *pointer;

	assert_success(cudaMallocHost(&pointer, 2 * sizeof(uint32_t)));
	assert_success(cudaMemset(pointer, 0, 2 * sizeof(uint32_t)));
	return pointer;
}

static void *new_link_to(const void *target)
{
	void *link = allocate_zeros(sizeof target);

	assert_success(cudaMemcpy(link, &target, sizeof target, cudaMemcpyDefault));
	return link;
}

static void launch_follow(void *link, cudaStream_t stream)
{
	assert_success(cudaLaunchKernel(follow, one, one, (void *[]){ &link }, 0, stream));
	assert_success(cudaStreamSynchronize(stream));
}

static void kernels_follow_stored_pointers_to_host_memory(void **state)
{
	uint32_t *managed = new_managed(cudaMemAttachGlobal);
	void **link = new_managed(cudaMemAttachGlobal);
	uint32_t *pinned = new_pinned();

	(void)state;
	*managed = 4;
	*link = managed;
	launch_follow(link, NULL);
	assert_int_equal(*managed, 5);

	pinned[1] = 7;
	assert_success(cudaHostGetDevicePointer(link, pinned + 1, 0));
	launch_follow(link, NULL);
	assert_int_equal(pinned[1], 8);
	assert_success(cudaFree(managed));
	assert_success(cudaFree(link));
	assert_success(cudaFreeHost(pinned));
}

static void stray_pointer_is_copied_as_it_is(void **state)
{
	uint32_t *pinned = new_pinned();
	void *link = new_link_to(pinned);
	void *returned;

	(void)state;
	assert_success(cudaMemcpy(&returned, link, sizeof returned, cudaMemcpyDefault));
	assert_ptr_equal(returned, pinned);
	assert_success(cudaFreeHost(pinned));
}

static void stray_pointer_is_lent_as_it_is(void **state)
{
	void **link = new_managed(cudaMemAttachGlobal);
	uint32_t *pinned = new_pinned();

	(void)state;
	*link = pinned;
	assert_success(launch_update(allocate_zeros(4), 1, NULL));
	assert_success(cudaDeviceSynchronize());
	assert_ptr_equal(*link, pinned);
	assert_success(cudaFree(link));
	assert_success(cudaFreeHost(pinned));
}

static void attached_memory_goes_with_its_stream(void **state)
{
	uint32_t *managed = new_managed(cudaMemAttachHost);
	void *link = new_link_to(managed);
	cudaStream_t stream = new_stream();

	(void)state;
	*managed = 1;
	assert_int_equal(cudaStreamAttachMemAsync(NULL, managed, 0, cudaMemAttachSingle),
			 cudaErrorInvalidValue);
	assert_success(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachSingle));
	launch_follow(link, stream);
	assert_int_equal(*managed, 2);
	assert_success(cudaFree(managed));
}

static void attached_memory_is_for_all_again_when_its_stream_is_destroyed(void **state)
{
	uint32_t *managed = new_managed(cudaMemAttachGlobal);
	void *link = new_link_to(managed);
	cudaStream_t stream = new_stream();

	(void)state;
	*managed = 1;
	assert_success(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachSingle));
	assert_success(cudaStreamDestroy(stream));
	launch_follow(link, NULL);
	assert_int_equal(*managed, 2);
	assert_success(cudaFree(managed));
}

static void a_copy_from_host_to_host_takes_its_turn_before_it_returns(void **state)
{
	uint32_t *cells = new_pinned();
	cudaStream_t stream = new_stream();

	(void)state;
	assert_success(cudaLaunchHostFunc(stream, nap, NULL));
	assert_success(cudaMemsetAsync(cells + 1, 9, 1, stream));
	assert_success(cudaMemcpyAsync(cells, cells + 1, 4, cudaMemcpyHostToHost, stream));
	assert_int_equal(cells[0], 9);
	assert_success(cudaFreeHost(cells));
}

static void a_batch_reads_even_pageable_sources_in_its_turn(void **state)
{
	const int attributes[6] = { 1 }; /* in the stream's order */
	uint32_t *cells = allocate_zeros(8);
	cudaStream_t stream;
	uint32_t values[2] = { 0 };

	(void)state;
	assert_success(cudaDeviceSynchronize());
	stream = new_shut_stream();
	assert_success(cudaMemcpyBatchAsync(
		(void *[]){ cells, cells + 1 }, (const void *[]){ values + 1, values },
		(size_t[]){ 4, 4 }, 2, attributes, (size_t[]){ 0 }, 1, stream));
	values[0] = 5;
	values[1] = 6;
	sem_post(&gate);
	assert_success(cudaStreamSynchronize(stream));
	assert_int_equal(read_cell(cells) * 10 + read_cell(cells + 1), 65);
}

static void freed_memory_goes_only_to_its_own_stream_until_that_is_done(void **state)
{
	cudaStream_t stream = new_shut_stream();
	void *first;
	void *other;

	(void)state;
	assert_success(cudaMallocAsync(&first, 1000, stream));
	assert_success(cudaFreeAsync(first, stream));
	assert_int_equal(cudaFreeAsync(first, stream), cudaErrorInvalidValue);
	assert_success(cudaMallocAsync(&other, 1000, new_stream()));
	assert_ptr_not_equal(other, first);
	assert_success(cudaMallocAsync(&other, 900, stream));
	assert_ptr_equal(other, first);
	sem_post(&gate);
	assert_success(cudaDeviceSynchronize());
}

static void a_stream_waits_for_another_device_and_copies_from_it(void **state)
{
	void *near = allocate_zeros(4);
	cudaStream_t stream = new_stream();
	cudaStream_t far_stream;
	cudaEvent_t event;
	void *far;
	int can;

	(void)state;
	assert_success(cudaDeviceCanAccessPeer(&can, 0, 1));
	assert_int_equal(cudaDeviceEnablePeerAccess(1, 0),
			 can ? cudaSuccess : cudaErrorPeerAccessUnsupported);
	assert_success(cudaSetDevice(1));
	far = allocate_zeros(4);
	assert_success(cudaDeviceSynchronize());
	far_stream = new_shut_stream();
	assert_success(launch_update(far, 0, far_stream));
	assert_success(cudaEventCreate(&event));
	assert_success(cudaEventRecord(event, far_stream));
	assert_success(cudaSetDevice(0));
	assert_success(cudaStreamWaitEvent(stream, event, 0));
	assert_int_equal(cudaStreamQuery(stream), cudaErrorNotReady);
	sem_post(&gate);
	if (can)
		assert_success(launch_update(far, 10, stream));
	assert_success(cudaMemcpyPeerAsync(near, 0, far, 1, 4, stream));
	assert_success(cudaStreamSynchronize(stream));
	assert_int_equal(read_cell(near), can ? 11 : 1);
}

static uint32_t read_on_device_1(const void *cell)
{
	uint32_t value;

	assert_success(cudaSetDevice(1));
	value = read_cell(cell);
	assert_success(cudaSetDevice(0));
	return value;
}

static void a_device_sees_synchronous_writes_from_another(void **state)
{
	void *near = allocate_zeros(4);
	void *far;

	(void)state;
	assert_success(cudaSetDevice(1));
	far = allocate_zeros(4);
	assert_success(cudaSetDevice(0));
	assert_success(cudaMemset(near, 3, 1));
	assert_success(cudaLaunchHostFunc(NULL, nap, NULL));
	assert_success(cudaMemcpy(far, near, 4, cudaMemcpyDeviceToDevice));
	assert_int_equal(read_on_device_1(far), 3);
	assert_success(cudaLaunchHostFunc(NULL, nap, NULL));
	assert_success(cudaMemset(far, 4, 1));
	assert_int_equal(read_on_device_1(far), 4);
}

static void try_to_wait(void *status)
{
	*(cudaError_t *)status = cudaDeviceSynchronize();
}

static void a_host_function_may_not_wait_for_itself(void **state)
{
	cudaError_t status = cudaSuccess;

	(void)state;
	assert_success(cudaLaunchHostFunc(NULL, try_to_wait, &status));
	assert_success(cudaDeviceSynchronize());
	assert_int_equal(status, cudaErrorNotPermitted);
}

static void a_reset_ends_captures_graphs_and_host_memory(void **state)
{
	cudaStream_t stream = new_stream();
	uint32_t *pinned = new_pinned();
	void *executable;
	void *graph;

	(void)state;
	new_managed(cudaMemAttachGlobal);
	assert_success(cudaStreamBeginCapture(stream, 0));
	assert_success(launch_update(pinned, 0, stream));
	assert_success(cudaStreamEndCapture(stream, &graph));
	assert_success(cudaGraphInstantiate(&executable, graph, 0));
	assert_success(cudaGraphLaunch(executable, stream));
	assert_success(cudaStreamSynchronize(stream));
	assert_int_equal(*pinned, 1);
	assert_success(cudaStreamBeginCapture(stream, 0));
	assert_success(cudaDeviceReset());
	assert_int_equal(cudaGraphLaunch(executable, NULL), cudaErrorContextIsDestroyed);
	kernels_follow_stored_pointers_to_host_memory(state);
}

static void memory_runs_out_and_comes_back(void **state)
{
	size_t total;
	void *pointer;

	(void)state;
	assert_success(cudaMemGetInfo(NULL, &total));
	if (cudaMalloc(&pointer, total / 4 * 3) == cudaSuccess)
		assert_success(cudaFree(pointer));
	assert_int_equal(cudaMalloc(&pointer, total + 1), cudaErrorMemoryAllocation);
	assert_int_equal(read_cell(allocate_zeros(4)), 0);
}

static void what_is_free_can_be_allocated_at_once(void **state)
{
	const size_t size = 1 << 20;
	size_t before;
	size_t after;
	void *pointer;

	(void)state;
	assert_success(cudaMemGetInfo(&before, NULL));
	assert_success(cudaMalloc(&pointer, size));
	assert_success(cudaMemGetInfo(&after, NULL));
	assert_int_equal(before - after, size);
	assert_success(cudaFree(pointer));
	assert_success(cudaMalloc(&pointer, before));
	assert_success(cudaFree(pointer));
}

/* The gate never opens. */
static void a_hang_is_sticky_and_lets_the_program_end(void **state)
{
	void *cell = allocate_zeros(4);

	(void)state;
	assert_success(launch_update(cell, 0, new_shut_stream()));
	assert_int_equal(cudaDeviceSynchronize(), cudaErrorLaunchTimeout);
	assert_int_equal(cudaFree(cell), cudaErrorLaunchTimeout);
	assert_int_equal(cudaDeviceReset(), cudaErrorLaunchTimeout);
}

int main(int count, char **arguments)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kernels_follow_stored_pointers_to_host_memory),
		cmocka_unit_test(stray_pointer_is_copied_as_it_is),
		cmocka_unit_test(stray_pointer_is_lent_as_it_is),
		cmocka_unit_test(attached_memory_goes_with_its_stream),
		cmocka_unit_test(attached_memory_is_for_all_again_when_its_stream_is_destroyed),
		cmocka_unit_test(a_copy_from_host_to_host_takes_its_turn_before_it_returns),
		cmocka_unit_test(a_batch_reads_even_pageable_sources_in_its_turn),
		cmocka_unit_test(freed_memory_goes_only_to_its_own_stream_until_that_is_done),
		cmocka_unit_test(a_stream_waits_for_another_device_and_copies_from_it),
		cmocka_unit_test(a_device_sees_synchronous_writes_from_another),
		cmocka_unit_test(a_host_function_may_not_wait_for_itself),
		cmocka_unit_test(a_reset_ends_captures_graphs_and_host_memory),
		cmocka_unit_test(what_is_free_can_be_allocated_at_once),
		cmocka_unit_test(memory_runs_out_and_comes_back),
		cmocka_unit_test(a_hang_is_sticky_and_lets_the_program_end),
	};

	sem_init(&gate, 0, 0);
	register_module();
	choose_tests(count, arguments);
	return cmocka_run_group_tests(tests, NULL, NULL);
}

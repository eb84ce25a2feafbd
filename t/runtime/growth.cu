// Makes very many objects of each kind, in the orders that once took time quadratic in their number.
// It is run with a limit on processor time that only such growth would pass.
#include <algorithm>
#include <dirent.h>
#include <semaphore.h>
#include <unistd.h>

#include "../programs/check.h"

const size_t MANY = 100000;

static void allocate_among_small_holes()
{
    std::vector<void *> small(2 * MANY), larger(MANY);
    for (void *&block : small)
        CUDA_CHECK(cudaMalloc(&block, 1024));
    for (size_t i = 0; i < small.size(); i += 2)
        CUDA_CHECK(cudaFree(small[i]));
    for (void *&block : larger)
        CUDA_CHECK(cudaMalloc(&block, 1536));
    // A hole that fits is still used.
    void *again;
    CUDA_CHECK(cudaMalloc(&again, 1024));
    EXPECT(std::find(small.begin(), small.end(), again) != small.end());
    CUDA_CHECK(cudaDeviceReset());
}

static void free_behind_a_busy_stream()
{
    static sem_t gate;
    std::vector<void *> blocks(MANY);
    cudaStream_t stream;
    sem_init(&gate, 0, 0);
    CUDA_CHECK(cudaStreamCreate(&stream));
    CUDA_CHECK(cudaLaunchHostFunc(stream, [](void *) { sem_wait(&gate); }, nullptr));
    for (void *&block : blocks)
        CUDA_CHECK(cudaMallocAsync(&block, 256, stream));
    for (void *block : blocks)
        CUDA_CHECK(cudaFreeAsync(block, stream));
    for (void *&block : blocks)
        CUDA_CHECK(cudaMallocAsync(&block, 512, stream));
    sem_post(&gate);
    CUDA_CHECK(cudaDeviceReset());
}

static void advise_on_each_allocation()
{
    std::vector<void *> blocks(MANY);
    int advised[2];
    for (void *&block : blocks) {
        CUDA_CHECK(cudaMallocManaged(&block, 8192));
        CUDA_CHECK(cudaMemAdvise(block, 64, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0}));
    }
    CUDA_CHECK(cudaMemRangeGetAttribute(advised, 4, cudaMemRangeAttributeReadMostly, blocks[7], 64));
    CUDA_CHECK(cudaMemRangeGetAttribute(advised + 1, 4, cudaMemRangeAttributeReadMostly, blocks[7], 8192));
    EXPECT(advised[0] && !advised[1]);
    for (void *block : blocks)
        CUDA_CHECK(cudaFree(block));
}

static void work_beside_idle_streams()
{
    std::vector<cudaStream_t> streams(MANY / 5);
    void *cell;
    CUDA_CHECK(cudaMalloc(&cell, 4));
    for (cudaStream_t &stream : streams)
        CUDA_CHECK(cudaStreamCreate(&stream));
    for (size_t i = 0; i < MANY; i++) {
        CUDA_CHECK(cudaMemset(cell, 0, 4));
        CUDA_CHECK(cudaDeviceSynchronize());
    }
    for (cudaStream_t stream : streams)
        CUDA_CHECK(cudaStreamDestroy(stream));
}

static void capture_an_event_for_each_step()
{
    std::vector<cudaEvent_t> events(MANY);
    cudaStream_t stream;
    cudaGraph_t graph;
    CUDA_CHECK(cudaStreamCreate(&stream));
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    for (cudaEvent_t &event : events) {
        CUDA_CHECK(cudaEventCreate(&event));
        CUDA_CHECK(cudaEventRecord(event, stream));
    }
    CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
}

// Each node depends on the one made after it, and one more depends on them all.
static void instantiate_a_backward_chain()
{
    static size_t calls;
    std::vector<cudaGraphNode_t> nodes(MANY);
    cudaHostNodeParams first = {[](void *) { EXPECT(calls++ == 0); }};
    cudaHostNodeParams last = {[](void *) { EXPECT(calls++ == 1); }};
    cudaGraphExecUpdateResultInfo outcome;
    cudaGraphExec_t executable;
    cudaGraphNode_t end;
    cudaGraph_t graph;
    CUDA_CHECK(cudaGraphCreate(&graph, 0));
    CUDA_CHECK(cudaGraphAddHostNode(&nodes[0], graph, nullptr, 0, &last));
    for (size_t i = 1; i < MANY - 1; i++)
        CUDA_CHECK(cudaGraphAddEmptyNode(&nodes[i], graph, nullptr, 0));
    CUDA_CHECK(cudaGraphAddHostNode(&nodes.back(), graph, nullptr, 0, &first));
    CUDA_CHECK(cudaGraphAddDependencies(graph, &nodes[1], &nodes[0], nullptr, MANY - 1));
    CUDA_CHECK(cudaGraphAddEmptyNode(&end, graph, nodes.data(), MANY));
    for (size_t i = 1, count; i < MANY; i++) {
        CUDA_CHECK(cudaGraphNodeGetDependentNodes(nodes[i], nullptr, nullptr, &count));
        EXPECT(count == 2);
    }
    CUDA_CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CUDA_CHECK(cudaGraphExecUpdate(executable, graph, &outcome));
    CUDA_CHECK(cudaGraphLaunch(executable, nullptr));
    CUDA_CHECK(cudaDeviceSynchronize());
    EXPECT(calls == 2);
}

static int count_threads()
{
    DIR *folder = opendir("/proc/self/task");
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void destroyed_streams_end_their_threads()
{
    std::vector<cudaStream_t> streams(100);
    int before = count_threads();
    for (cudaStream_t &stream : streams) {
        CUDA_CHECK(cudaStreamCreate(&stream));
        CUDA_CHECK(cudaLaunchHostFunc(stream, [](void *) {}, nullptr));
    }
    for (cudaStream_t stream : streams)
        CUDA_CHECK(cudaStreamDestroy(stream));
    for (int waits = 0; count_threads() > before; waits++) {
        EXPECT(waits < 6000);
        usleep(10000);
    }
}

int main()
{
    allocate_among_small_holes();
    free_behind_a_busy_stream();
    advise_on_each_allocation();
    work_beside_idle_streams();
    capture_an_event_for_each_step();
    instantiate_a_backward_chain();
    destroyed_streams_end_their_threads();
    return pass();
}

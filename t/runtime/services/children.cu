// Kernels that launch kernels: their order, their parameters and their errors.
// nvcc: -rdc=true
#include "../../programs/check.h"

#include <atomic>
#include <chrono>
#include <thread>

struct Journal {
    int count;
    int entries[15];
};

struct Large {
    char tag;
    double values[40];
};

__global__ void note(Journal *journal, int entry)
{
    journal->entries[atomicAdd(&journal->count, 1)] = entry;
}

__global__ void note_through_child(Journal *journal, int entry)
{
    note<<<1, 1>>>(journal, entry);
}

__global__ void launch_in_streams(Journal *journal)
{
    cudaStream_t first, second;
    cudaEvent_t event;

    note<<<1, 1, 0, cudaStreamTailLaunch>>>(journal, 5);
    note<<<1, 1, 0, cudaStreamTailLaunch>>>(journal, 6);
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    note<<<1, 1, 0, first>>>(journal, 1);
    note_through_child<<<1, 1, 0, first>>>(journal, 2);
    note<<<1, 1, 0, first>>>(journal, 3);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event, 0);
    note<<<1, 1, 0, second>>>(journal, 4);
    cudaEventDestroy(event);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
}

static void check_order()
{
    DeviceArray<Journal> journal(1, 0);

    launch_in_streams<<<1, 1>>>(journal);
    FINISH_KERNELS();
    Journal got = journal.read()[0];
    expect_equal("order", std::vector<int>(got.entries, got.entries + got.count), {1, 2, 3, 4, 5, 6});
}

// Each thread of each block splits the range further, down to single cells.
__global__ void subdivide(int *cells, int count, int depth)
{
    int share = count / (gridDim.x * blockDim.x);
    int *mine = cells + share * (blockIdx.x * blockDim.x + threadIdx.x);

    if (share == 1)
        *mine += depth;
    else
        subdivide<<<2, 2, 0, cudaStreamFireAndForget>>>(mine, share, depth + 1);
}

// A graph must run the children too, each time.
static void check_recursion()
{
    DeviceArray<int> cells(64, 0);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaStreamCreate(&stream));
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    subdivide<<<2, 2, 0, stream>>>(cells, 64, 1);
    CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
    CUDA_CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CUDA_CHECK(cudaGraphLaunch(executable, stream));
    CUDA_CHECK(cudaGraphLaunch(executable, stream));
    FINISH_KERNELS();
    expect_equal("cells", cells.read(), std::vector<int>(64, 6));
}

template <int Scale> __global__ void reverse_values(double *out, short offset, Large large, int *extra)
{
    extern __shared__ double staged[];
    unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;

    staged[thread] = Scale * large.values[thread] + large.tag + offset + *extra;
    __syncthreads();
    out[40 * blockIdx.z + thread] = staged[39 - thread];
}

__global__ void release(int *extra)
{
    cudaFree(extra);
}

__global__ void pass_parameters(double *out, int *errors)
{
    Large large = {7};
    int *extra;

    for (int i = 0; i < 40; i++)
        large.values[i] = i;
    errors[0] = cudaMalloc(&extra, sizeof *extra);
    *extra = 1000;
    reverse_values<2><<<dim3(1, 1, 2), dim3(8, 5), sizeof large.values>>>(out, 100, large, extra);
    errors[1] = cudaGetLastError();
    release<<<0, 1>>>(extra);
    errors[2] = cudaPeekAtLastError();
    errors[3] = cudaGetLastError();
    errors[4] = cudaGetLastError();
    release<<<1, 2048>>>(extra);
    errors[5] = cudaGetLastError();
    release<<<1, 1>>>(extra);
}

static void check_parameters_and_errors()
{
    const int bad = cudaErrorInvalidConfiguration;
    DeviceArray<double> out(80);
    DeviceArray<int> errors(6);
    std::vector<double> want(80);

    for (int i = 0; i < 80; i++)
        want[i] = 2 * (39 - i % 40) + 1107;
    pass_parameters<<<1, 1>>>(out, errors);
    FINISH_KERNELS();
    expect_equal("errors", errors.read(), {0, 0, bad, bad, 0, bad});
    expect_equal("values", out.read(), want);
}

__global__ void fill_and_copy(int *cells, int *errors)
{
    errors[0] = cudaMemsetAsync(cells, 1, 2 * sizeof *cells);
    subdivide<<<1, 1>>>(cells + 1, 1, 4);
    errors[1] = cudaGetLastError();
    errors[2] = cudaMemcpyAsync(cells + 2, cells, 2 * sizeof *cells, cudaMemcpyDeviceToDevice);
}

// CUDA's programming guide allows all three calls on global memory, and runs them in order, since they
// share the block's implicit stream. An H200 with CUDA 13.0 reports success for all three, yet
// leaves the first cell zero, so this check fails there unpatched. cocl follows the guide.
static void check_transfers()
{
    DeviceArray<int> cells(5, 0);
    DeviceArray<int> errors(3);

    fill_and_copy<<<1, 1>>>(cells, errors);
    FINISH_KERNELS();
    expect_equal("transfer errors", errors.read(), {0, 0, 0});
    expect_equal("copied", cells.read(), {0x1010101, 0x1010105, 0x1010101, 0x1010105, 0});
}

static void wait_for_flag(void *flag)
{
    while (!*static_cast<std::atomic<bool> *>(flag))
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// A parent that waits for the legacy stream must not hold back one that need not.
static void check_waiting_parent()
{
    DeviceArray<Journal> journal(1, 0);
    std::atomic<bool> is_released{false};
    cudaStream_t blocking, unhindered;

    CUDA_CHECK(cudaStreamCreate(&blocking));
    CUDA_CHECK(cudaStreamCreateWithFlags(&unhindered, cudaStreamNonBlocking));
    note_through_child<<<1, 1>>>(journal, 1);
    FINISH_KERNELS();
    CUDA_CHECK(cudaLaunchHostFunc(nullptr, wait_for_flag, &is_released));
    std::thread releaser([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
        note_through_child<<<1, 1, 0, unhindered>>>(journal, 2);
        CUDA_CHECK(cudaStreamSynchronize(unhindered));
        is_released = true;
    });
    note_through_child<<<1, 1, 0, blocking>>>(journal, 3);
    releaser.join();
    FINISH_KERNELS();
    Journal got = journal.read()[0];
    expect_equal("parents", std::vector<int>(got.entries, got.entries + got.count), {1, 2, 3});
}

__global__ void flood(Journal *journal)
{
    note<<<1, 1>>>(journal, 0);
}

int main(int argc, char **)
{
    if (argc > 1) {
        flood<<<1024, 256>>>(nullptr);
        std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
        return 0;
    }
    check_order();
    check_recursion();
    check_parameters_and_errors();
    check_transfers();
    check_waiting_parent();
    return pass();
}

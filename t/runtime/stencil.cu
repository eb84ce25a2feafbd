// Heat along a rod that is split among MPI ranks, each with its own device. Rank 0 prints the rod.
#include <mpi.h>

#include "../programs/check.h"

const int length = 4096;
const int step_count = 50;

// Both arrays have one more cell at each end, for the neighbours' values.
__global__ void diffuse(const float *in, float *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
    if (i <= count)
        out[i] = 0.25f * in[i - 1] + 0.5f * in[i] + 0.25f * in[i + 1];
}

static void pass_edge(const float *edge, int to, float *halo, int from)
{
    float value;
    CUDA_CHECK(cudaMemcpy(&value, edge, sizeof value, cudaMemcpyDeviceToHost));
    MPI_Sendrecv_replace(&value, 1, MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CUDA_CHECK(cudaMemcpy(halo, &value, sizeof value, cudaMemcpyHostToDevice));
}

int main(int argc, char **argv)
{
    int rank, rank_count, device_count;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    CUDA_CHECK(cudaGetDeviceCount(&device_count));
    CUDA_CHECK(cudaSetDevice(rank % device_count));

    const int count = length / rank_count;
    const int left = (rank + rank_count - 1) % rank_count, right = (rank + 1) % rank_count;
    auto rod = Random(7).reals<float>(length, 0, 100);
    DeviceArray<float> first(count + 2), second(count + 2);
    float *in = first, *out = second;
    CUDA_CHECK(cudaMemcpy(in + 1, &rod[rank * count], count * sizeof(float), cudaMemcpyHostToDevice));
    for (int step = 0; step < step_count; step++) {
        pass_edge(in + 1, left, in + count + 1, right);
        pass_edge(in + count, right, in, left);
        diffuse<<<blocks_for(count, 128), 128>>>(in, out, count);
        std::swap(in, out);
    }
    FINISH_KERNELS();

    std::vector<float> part(count);
    CUDA_CHECK(cudaMemcpy(part.data(), in + 1, count * sizeof(float), cudaMemcpyDeviceToHost));
    MPI_Gather(part.data(), count, MPI_FLOAT, rod.data(), count, MPI_FLOAT, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < length; i++)
        std::printf("%a\n", rod[i]);
    MPI_Finalize();
}

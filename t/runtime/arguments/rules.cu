// nvcc: -lcuda
// Rules that no single bad argument shows. Each answer is that of driver 580 on an H200.
#include <cuda.h>

#include "../../programs/check.h"

static int outcome_for(const char *name, int version, cuuint64_t flags = 0)
{
    CUdriverProcAddressQueryResult outcome;
    void *address = &outcome;
    EXPECT(cuGetProcAddress(name, &address, version, flags, &outcome) == CUDA_SUCCESS);
    EXPECT(!address == (outcome != CU_GET_PROC_ADDRESS_SUCCESS));
    return outcome;
}

static void find_entry_points()
{
    const int found = CU_GET_PROC_ADDRESS_SUCCESS, unknown = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    const int too_old = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    cudaDriverEntryPointQueryResult outcome;
    void *address;
    int newest;

    EXPECT(outcome_for("cuMemAllocAsync", 11010) == too_old && outcome_for("cuMemAllocAsync", 11020) == found);
    EXPECT(outcome_for("cuInit", 1990) == too_old && outcome_for("cuInit", 2000) == found);
    EXPECT(outcome_for("cuMemcpy", 4000) == found);
    EXPECT(outcome_for("cuMemcpy", 6050, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) == too_old);
    EXPECT(outcome_for("cuMemAlloc_v2", 12000) == unknown && outcome_for("cuNothing", 0) == unknown);
    EXPECT(cuDriverGetVersion(&newest) == CUDA_SUCCESS && outcome_for("cuInit", newest) == found);
    EXPECT(cuGetProcAddress("cuInit", &address, newest + 1, 0, nullptr) == CUDA_ERROR_INVALID_VALUE);
    CUDA_CHECK(cudaGetDriverEntryPointByVersion("cuMemAllocAsync", &address, 11000, 0, &outcome));
    EXPECT(!address && outcome == cudaDriverEntryPointVersionNotSufficent);
}

static void instantiate_a_conditional_graph()
{
    cudaGraphNodeParams choice = {cudaGraphNodeTypeConditional};
    cudaGraphExecUpdateResultInfo outcome;
    cudaGraphExec_t first, second;
    cudaGraph_t graph, other;
    cudaGraphNode_t node;

    CUDA_CHECK(cudaGraphCreate(&graph, 0));
    CUDA_CHECK(cudaGraphConditionalHandleCreate(&choice.conditional.handle, graph, 0, cudaGraphCondAssignDefault));
    choice.conditional.size = 1;
    CUDA_CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &choice));
    CUDA_CHECK(cudaGraphAddEmptyNode(&node, choice.conditional.phGraph_out[0], nullptr, 0));
    CUDA_CHECK(cudaGraphInstantiate(&first, graph, 0));
    EXPECT(cudaGraphInstantiate(&second, graph, 0) == cudaErrorNotSupported);
    EXPECT(cudaGraphClone(&other, graph) == cudaErrorNotSupported);
    CUDA_CHECK(cudaGraphCreate(&other, 0));
    EXPECT(cudaGraphAddChildGraphNode(&node, other, nullptr, 0, graph) == cudaErrorNotSupported);
    CUDA_CHECK(cudaGraphExecUpdate(first, graph, &outcome));
    CUDA_CHECK(cudaGraphExecDestroy(first));
    CUDA_CHECK(cudaGraphInstantiate(&second, graph, 0));
}

static unsigned long long buffer_id(void *pointer)
{
    unsigned long long id;
    EXPECT(cuPointerGetAttribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, CUdeviceptr(pointer)) == CUDA_SUCCESS);
    return id;
}

static void tell_allocations_apart()
{
    char *memory;
    CUDA_CHECK(cudaMalloc(&memory, 100));
    unsigned long long first = buffer_id(memory);
    EXPECT(buffer_id(memory + 4) == first);
    CUDA_CHECK(cudaFree(memory));
    CUDA_CHECK(cudaMalloc(&memory, 100));
    EXPECT(buffer_id(memory) != first);
}

int main()
{
    find_entry_points();
    instantiate_a_conditional_graph();
    tell_allocations_apart();
    return pass();
}

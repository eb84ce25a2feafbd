// The conditional nodes of graphs: if, while and switch.
#include "../../programs/check.h"

__global__ void choose(cudaGraphConditionalHandle condition, const unsigned *value)
{
    cudaGraphSetConditional(condition, *value);
}

__global__ void add(int *total, int amount)
{
    *total += amount;
}

__global__ void go_on_below(cudaGraphConditionalHandle condition, const int *total, int limit)
{
    cudaGraphSetConditional(condition, *total < limit);
}

template <typename... Parameters>
static cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t after, void (*kernel)(Parameters...),
                                  std::common_type_t<Parameters>... values)
{
    void *arguments[] = {&values...};
    cudaKernelNodeParams launch = {(void *)kernel, 1, 1, 0, arguments};
    cudaGraphNode_t node;

    CUDA_CHECK(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &launch));
    return node;
}

static cudaError_t add_conditional(cudaGraph_t graph, cudaGraphNode_t after, cudaGraphConditionalHandle condition,
                                   cudaGraphConditionalNodeType type, unsigned size, cudaGraph_t **bodies)
{
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
    cudaGraphNode_t node;

    parameters.conditional = {condition, type, size};
#if CUDART_VERSION >= 13000
    cudaError_t status = cudaGraphAddNode(&node, graph, &after, nullptr, after != nullptr, &parameters);
#else
    cudaError_t status = cudaGraphAddNode(&node, graph, &after, after != nullptr, &parameters);
#endif
    *bodies = parameters.conditional.phGraph_out;
    return status;
}

// The executable must outlive its graph.
static cudaGraphExec_t finish(cudaGraph_t graph)
{
    cudaGraphExec_t executable;

    CUDA_CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CUDA_CHECK(cudaGraphDestroy(graph));
    return executable;
}

static int run(cudaGraphExec_t executable, DeviceArray<int> &total, int start)
{
    total.write({start});
    CUDA_CHECK(cudaGraphLaunch(executable, nullptr));
    FINISH_KERNELS();
    return total.read()[0];
}

// Body N adds N + 1. WANT has the total for each value of the condition.
static void check_choice(cudaGraphConditionalNodeType type, unsigned size, const std::vector<int> &want)
{
    DeviceArray<int> total(1);
    DeviceArray<unsigned> value(1);
    cudaGraphConditionalHandle condition;
    cudaGraph_t graph, *bodies;
    std::vector<int> got;

    CUDA_CHECK(cudaGraphCreate(&graph, 0));
    CUDA_CHECK(cudaGraphConditionalHandleCreate(&condition, graph));
    cudaGraphNode_t chooser = add_kernel(graph, nullptr, choose, condition, value);
    CUDA_CHECK(add_conditional(graph, chooser, condition, type, size, &bodies));
    for (unsigned i = 0; i < size; i++)
        add_kernel(bodies[i], nullptr, add, total, i + 1);

    cudaGraphExec_t executable = finish(graph);
    for (unsigned i = 0; i < want.size(); i++) {
        value.write({i});
        got.push_back(run(executable, total, 0));
    }
    expect_equal("bodies", got, want);
    CUDA_CHECK(cudaGraphExecDestroy(executable));
}

static void check_loop()
{
    DeviceArray<int> total(1);
    cudaGraphConditionalHandle condition;
    cudaGraph_t graph, *bodies;

    CUDA_CHECK(cudaGraphCreate(&graph, 0));
    CUDA_CHECK(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
    EXPECT(add_conditional(graph, nullptr, condition, cudaGraphCondTypeWhile, 2, &bodies) == cudaErrorInvalidValue);
    cudaGetLastError();
    CUDA_CHECK(add_conditional(graph, nullptr, condition, cudaGraphCondTypeWhile, 1, &bodies));
    add_kernel(bodies[0], add_kernel(bodies[0], nullptr, add, total, 7), go_on_below, condition, total, 30);

    cudaGraphExec_t executable = finish(graph);
    expect_value("five turns", run(executable, total, 0), 35);
    expect_value("the default again", run(executable, total, 100), 107);
    CUDA_CHECK(cudaGraphExecDestroy(executable));
}

// A reset leaves graphs alone, but a new condition may then have the address of one of theirs.
static void leave_condition_behind()
{
    DeviceArray<int> total(1);
    cudaGraphConditionalHandle condition;
    cudaGraph_t graph;

    CUDA_CHECK(cudaGraphCreate(&graph, 0));
    CUDA_CHECK(cudaGraphConditionalHandleCreate(&condition, graph));
}

int main()
{
    for (int round = 0; round < 3; round++) {
        CUDA_CHECK(cudaDeviceReset());
        check_loop();
        leave_condition_behind();
    }
    check_choice(cudaGraphCondTypeIf, 1, {0, 1, 1});
    check_choice(cudaGraphCondTypeIf, 2, {2, 1, 1});
    check_choice(cudaGraphCondTypeSwitch, 3, {1, 2, 3, 0});
    return pass();
}

// Graphs: seeded ones keep their dependencies; then updates, child graphs, memory, and the rules of capture.
#include <algorithm>
#include <random>
#include <vector>

#include "expect.h"

#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

__global__ void affine(int *value, int factor, int term) { *value = *value * factor + term; }
__global__ void stamp(int *clock, int *time) { *time = ++*clock; }

cudaStream_t trunk, branch;

cudaGraphNode_t add_kernel(cudaGraph_t graph, void *kernel, std::vector<void *> arguments) {
  cudaGraphNode_t node;
  const cudaKernelNodeParams parameters = {kernel, 1, 1, 0, arguments.data()};
  OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  return node;
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  return executable;
}

void run(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, trunk));
  OK(cudaStreamSynchronize(trunk));
}

template <class Work> cudaGraph_t capture(Work work, cudaError_t expected = cudaSuccess) {
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  work();
  EXPECT(cudaStreamEndCapture(trunk, &graph) == expected);
  return graph;
}

void keep_dependencies(std::mt19937 random) {
  const int count = 20;
  int *clock = managed<int>(), *times = managed<int>(count);
  cudaGraph_t graph, copy;
  OK(cudaGraphCreate(&graph, 0));
  std::vector<std::pair<cudaGraphNode_t, int *>> nodes;
  for (int *time = times; time < times + count; time++)
    nodes.push_back({add_kernel(graph, (void *)stamp, {&clock, &time}), time});
  std::shuffle(nodes.begin(), nodes.end(), random);
  std::vector<std::pair<int, int>> edges;
  for (int to = 0; to < count; to++)
    for (int from = 0; from < to; from++)
      if (from + 1 == to || random() % 4 == 0) edges.push_back({from, to});
  for (auto [from, to] : edges) OK(cudaGraphAddDependencies(graph, &nodes[from].first, &nodes[to].first, 1));
  size_t found;
  OK(cudaGraphClone(&copy, graph));
  OK(cudaGraphGetEdges(copy, nullptr, nullptr, &found));
  run(instantiate(copy));
  EXPECT(found == edges.size() && *clock == count);
  for (auto [from, to] : edges) EXPECT(*nodes[from].second < *nodes[to].second);

  cudaGraphExec_t cycle;
  OK(cudaGraphAddDependencies(graph, &nodes.back().first, &nodes[0].first, 1));
  EXPECT(cudaGraphInstantiate(&cycle, graph) == cudaErrorInvalidValue);
  OK(cudaGraphDestroy(graph));
  EXPECT(cudaGraphDestroyNode(nodes[0].first) == cudaErrorInvalidValue);
}

void update() {
  int *value = managed<int>();
  const auto adding = [&](int term) { return capture([&] { affine<<<1, 1, 0, trunk>>>(value, 10, term); }); };
  const cudaGraph_t graph = adding(1);
  const cudaGraphExec_t executable = instantiate(graph);
  run(executable);
  cudaGraphExecUpdateResultInfo outcome;
  OK(cudaGraphExecUpdate(executable, adding(2), &outcome));
  run(executable);

  cudaGraphNode_t node;
  cudaKernelNodeParams parameters;
  size_t count = 1;
  OK(cudaGraphGetNodes(graph, &node, &count));
  OK(cudaGraphKernelNodeGetParams(node, &parameters));
  int term = *(int *)parameters.kernelParams[2] + 2;
  void *arguments[] = {&value, parameters.kernelParams[1], &term};
  parameters.kernelParams = arguments;
  OK(cudaGraphExecKernelNodeSetParams(executable, node, &parameters));
  run(executable);
  OK(cudaGraphNodeSetEnabled(executable, node, 0));
  run(executable);
  EXPECT(*value == 123);

  EXPECT(cudaGraphExecUpdate(executable, capture([] {}), &outcome) == cudaErrorGraphExecUpdateFailure);
  EXPECT(outcome.result == cudaGraphExecUpdateErrorTopologyChanged);
  EXPECT(cudaGraphExecUpdate(executable, capture([&] { cudaMemsetAsync(value, 0, 4, trunk); }), &outcome) !=
         cudaSuccess);
  EXPECT(outcome.result == cudaGraphExecUpdateErrorNodeTypeChanged);
}

void use_every_kind() {
  int in = 0, out = 0, *scratch;
  cudaEvent_t done;
  OK(cudaEventCreate(&done));
  const cudaGraph_t inner = capture([&] {
    OK(cudaMallocAsync(&scratch, 4, trunk));
    OK(cudaLaunchHostFunc(trunk, [](void *in) { ++*(int *)in; }, &in));
    OK(cudaMemcpyAsync(scratch, &in, 4, cudaMemcpyHostToDevice, trunk));
    affine<<<1, 1, 0, trunk>>>(scratch, 7, 0);
    OK(cudaMemcpyAsync(&out, scratch, 4, cudaMemcpyDeviceToHost, trunk));
    OK(cudaFreeAsync(scratch, trunk));
  });
  size_t held = 0;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &held));
  short *shorts = managed<short>(3);
  const cudaMemsetParams fill = {shorts, 0, 0x1234, 2, 2, 1};
  cudaGraph_t outer;
  cudaGraphNode_t nodes[3];
  OK(cudaGraphCreate(&outer, 0));
  OK(cudaGraphAddChildGraphNode(&nodes[0], outer, nullptr, 0, inner));
  OK(cudaGraphAddMemsetNode(&nodes[1], outer, nullptr, 0, &fill));
  OK(cudaGraphAddEventRecordNode(&nodes[2], outer, nodes, 2, done));
  const cudaGraphExec_t executable = instantiate(outer);
  OK(cudaGraphDestroy(inner));
  OK(cudaGraphDestroy(outer));
  for (cudaStream_t stream : {trunk, branch}) OK(cudaGraphLaunch(executable, stream));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaEventSynchronize(done));
  EXPECT(held == 4 && out == 14 && shorts[1] == 0x1234 && shorts[2] == 0);
}

void break_rules() {
  int *value = managed<int>();
  cudaEvent_t fork;
  cudaGraph_t graph;
  OK(cudaEventCreate(&fork));
  capture([&] {
    OK(cudaEventRecord(fork, trunk));
    OK(cudaStreamWaitEvent(branch, fork));
    affine<<<1, 1, 0, branch>>>(value, 0, 1);
    EXPECT(cudaEventQuery(fork) == cudaErrorCapturedEvent);
  }, cudaErrorStreamCaptureUnjoined);
  capture([&] { EXPECT(cudaMemset(value, 1, 4) == cudaErrorStreamCaptureImplicit); },
          cudaErrorStreamCaptureInvalidated);
  capture([] { EXPECT(cudaDeviceSynchronize() == cudaErrorStreamCaptureUnsupported); },
          cudaErrorStreamCaptureInvalidated);
  EXPECT(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(trunk, &graph) == cudaErrorIllegalState);
  OK(cudaStreamSynchronize(branch));
  OK(cudaStreamBeginCapture(branch, cudaStreamCaptureModeGlobal));
  OK(cudaStreamDestroy(branch));
  EXPECT(*value == 0);
}

int main() {
  OK(cudaStreamCreate(&trunk));
  OK(cudaStreamCreate(&branch));
  for (int seed = 0; seed < 4; seed++) keep_dependencies(std::mt19937(seed));
  update();
  use_every_kind();
  break_rules();
  return cudaDeviceSynchronize();
}

// Graphs: seeded ones keep their dependencies; then updates, child graphs, memory, conditions, and the rules of capture.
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

// Each node adds up those that it depends on, so the result counts the paths through the graph.
__global__ void count_paths(unsigned *paths, int node, unsigned long long earlier) {
  unsigned sum = 1;
  for (int other = 0; other < node; other++) sum += earlier >> other & 1 ? paths[other] : 0;
  paths[node] = sum;
}

void run_branches(std::mt19937 random) {
  const int count = 60;
  unsigned *paths = managed<unsigned>(count), expected[count];
  cudaGraphNode_t nodes[count];
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  for (int node = 0; node < count; node++) {
    unsigned long long earlier = random() & random() & random() & ((1ull << node) - 1);
    nodes[node] = add_kernel(graph, (void *)count_paths, {&paths, &node, &earlier});
    expected[node] = 1;
    for (int other = 0; other < node; other++)
      if (earlier >> other & 1) {
        OK(cudaGraphAddDependencies(graph, &nodes[other], &nodes[node], nullptr, 1));
        expected[node] += expected[other];
      }
  }
  const cudaGraphExec_t executable = instantiate(graph);
  for (int launch = 0; launch < 2; launch++) {
    OK(cudaMemsetAsync(paths, 0, sizeof expected, trunk));
    run(executable);
    EXPECT(std::equal(expected, expected + count, paths));
  }
}

__global__ void choose(cudaGraphConditionalHandle handle, const int *value, int limit) {
  cudaGraphSetConditional(handle, limit ? *value < limit : *value);
}

// Appends a conditional node to the capture in `trunk`, and captures `body(index)` into each of its graphs.
template <class Body>
void add_conditional(cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type, unsigned size, Body body) {
  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  const cudaGraphNode_t *after;
  size_t count;
  OK(cudaStreamGetCaptureInfo(trunk, &status, nullptr, &graph, &after, &count));
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {handle, type, size};
  cudaGraphNode_t node;
  OK(cudaGraphAddNode(&node, graph, after, count, &parameters));
  OK(cudaStreamUpdateCaptureDependencies(trunk, &node, 1, cudaStreamSetCaptureDependencies));
  for (unsigned index = 0; index < size; index++) {
    OK(cudaStreamBeginCaptureToGraph(branch, parameters.conditional.phGraph_out[index], nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
    body(index);
    OK(cudaStreamEndCapture(branch, nullptr));
  }
}

void decide() {
  int *value = managed<int>();
  const cudaGraph_t graph = capture([&] {
    cudaStreamCaptureStatus status;
    cudaGraph_t captured;
    cudaGraphConditionalHandle which, either, again;
    OK(cudaStreamGetCaptureInfo(trunk, &status, nullptr, &captured));
    OK(cudaGraphConditionalHandleCreate(&which, captured));
    OK(cudaGraphConditionalHandleCreate(&either, captured));
    OK(cudaGraphConditionalHandleCreate(&again, captured, 1, cudaGraphCondAssignDefault));
    choose<<<1, 1, 0, trunk>>>(which, value, 0);
    choose<<<1, 1, 0, trunk>>>(either, value, 0);
    add_conditional(which, cudaGraphCondTypeSwitch, 3, [&](int i) { affine<<<1, 1, 0, branch>>>(value, 0, 5 + i); });
    add_conditional(either, cudaGraphCondTypeIf, 2, [&](int i) { affine<<<1, 1, 0, branch>>>(value, 10, 1 + i); });
    add_conditional(again, cudaGraphCondTypeWhile, 1, [&](int) {
      affine<<<1, 1, 0, branch>>>(value, 10, 9);
      choose<<<1, 1, 0, branch>>>(again, value, 1000);
    });
  });
  const cudaGraphExec_t executable = instantiate(graph);
  OK(cudaGraphDebugDotPrint(graph, "graph.dot", 0));
  OK(cudaGraphDestroy(graph));
  for (auto [given, expected] : {std::pair{0, 5299}, {2, 7199}, {3, 3199}, {400, 40019}}) {
    *value = given;
    run(executable);
    EXPECT(*value == expected);
  }
  char text[4096] = {};
  EXPECT(fread(text, 1, sizeof text - 1, fopen("graph.dot", "r")) && strstr(text, "\"affine\"") && strstr(text, " -> "));
}

__device__ int variable;

void use_attributes_and_symbols() {
  int *value = managed<int>(), in = 6, out = 0;
  cudaLaunchAttribute attributes[] = {{cudaLaunchAttributeCooperative}, {cudaLaunchAttributePriority}};
  attributes[0].val.cooperative = 1;
  const cudaLaunchConfig_t configuration = {1, 1, 0, trunk, attributes, 2};
  const cudaGraph_t graph = capture([&] { OK(cudaLaunchKernelEx(&configuration, affine, value, 1.0, 'a')); });
  cudaGraphNode_t write, read;
  OK(cudaGraphAddMemcpyNodeToSymbol(&write, graph, nullptr, 0, variable, &in, 4, 0, cudaMemcpyHostToDevice));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&read, graph, &write, 1, &out, variable, 4, 0, cudaMemcpyDeviceToHost));
  cudaMemcpy3DParms copy;
  OK(cudaGraphMemcpyNodeGetParams(read, &copy));
  OK(cudaGraphMemcpyNodeSetParams(read, &copy));
  run(instantiate(graph));
  EXPECT(*value == 'a' && out == 6 && copy.dstPtr.ptr == &out && copy.extent.width == 4);

  cudaStreamAttrValue window = {}, found;
  window.accessPolicyWindow = {value, 4, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  OK(cudaStreamSetAttribute(trunk, cudaStreamAttributeAccessPolicyWindow, &window));
  OK(cudaStreamCopyAttributes(branch, trunk));
  OK(cudaStreamGetAttribute(branch, cudaStreamAttributeAccessPolicyWindow, &found));
  EXPECT(found.accessPolicyWindow.base_ptr == value && found.accessPolicyWindow.hitRatio == 0.5f);
  EXPECT(cudaStreamSetAttribute(trunk, cudaLaunchAttributeCooperative, &window) == cudaErrorInvalidValue);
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
  for (int seed = 0; seed < 3; seed++) run_branches(std::mt19937(seed));
  update();
  decide();
  use_attributes_and_symbols();
  use_every_kind();
  break_rules();
  return cudaDeviceSynchronize();
}

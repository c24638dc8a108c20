/* The forms that other versions of CUDA give to the graph functions, for C++. */
#pragma once

/* CUDA 11 */

static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                               cudaGraphNode_t *errorNode, char *log, size_t logSize) {
  if (errorNode) *errorNode = 0;
  if (log && logSize) *log = 0;
  return ::cudaGraphInstantiate(executable, graph, 0);
}

static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *errorNode,
                                              cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, 0, 0};
  const cudaError_t error = ::cudaGraphExecUpdate(executable, graph, &outcome);
  if (errorNode) *errorNode = outcome.errorNode;
  if (result) *result = outcome.result;
  return error;
}

/* CUDA 13 adds data to edges. Those can only weaken a dependency, so every edge stays a full one. */

/* Fills in the data of the edges that a call has listed. */
static inline cudaError_t __wl_full_edges(cudaError_t error, cudaGraphEdgeData *edges, const size_t *count) {
  if (!error && edges) __builtin_memset(edges, 0, *count * sizeof *edges);
  return error;
}

static inline cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                                           const cudaGraphEdgeData *, size_t count, cudaGraphNodeParams *parameters) {
  return ::cudaGraphAddNode(node, graph, after, count, parameters);
}

static inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                   const cudaGraphNode_t *to, const cudaGraphEdgeData *, size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, count);
}

static inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                      const cudaGraphNode_t *to, const cudaGraphEdgeData *,
                                                      size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, count);
}

static inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                            cudaGraphEdgeData *edges, size_t *count) {
  return __wl_full_edges(::cudaGraphGetEdges(graph, from, to, count), from ? edges : 0, count);
}

static inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                       cudaGraphEdgeData *edges, size_t *count) {
  return __wl_full_edges(::cudaGraphNodeGetDependencies(node, nodes, count), nodes ? edges : 0, count);
}

static inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                         cudaGraphEdgeData *edges, size_t *count) {
  return __wl_full_edges(::cudaGraphNodeGetDependentNodes(node, nodes, count), nodes ? edges : 0, count);
}

/* No data stands for full edges. */
static inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                                   unsigned long long *id, cudaGraph_t *graph,
                                                   const cudaGraphNode_t **after, const cudaGraphEdgeData **edges,
                                                   size_t *count) {
  if (edges) *edges = 0;
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, after, count);
}

static inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after,
                                                              const cudaGraphEdgeData *, size_t count,
                                                              unsigned flags = 0) {
  return ::cudaStreamUpdateCaptureDependencies(stream, after, count, flags);
}

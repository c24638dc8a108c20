/* The functions of the CUDA runtime API, for C and C++. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"
#include "graph_types.h"
#include "launch_types.h"
#include "texture_types.h"

#define CUDART_VERSION 12000

#ifdef __cplusplus
#define __WL_DEFAULT(value) = value
extern "C" {
#else
#define __WL_DEFAULT(value)
#endif

/* Declares a function that uses the default stream. Its `_ptsz` twin takes that to be the calling thread's own. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __WL_STREAMED(name, parameters) cudaError_t name parameters __asm__(#name "_ptsz")
#else
#define __WL_STREAMED(name, parameters) cudaError_t name parameters
#endif
#define __WL_STREAM cudaStream_t stream __WL_DEFAULT(0)

/* Errors and versions */
cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *outcome __WL_DEFAULT(0));
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *outcome __WL_DEFAULT(0));

/* Devices */
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags);
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device);
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaGetDeviceFlags(unsigned *flags);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);
cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value);
cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit);
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config);
cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config);
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config);
cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config);

/* The older names of some device functions */
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value);
cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit);
cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config);
cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *config);

/* Peers */
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device, int peer);

/* Allocation */
cudaError_t cudaMalloc(void **pointer, size_t size);
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent);
cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags __WL_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaFree(void *pointer);
cudaError_t cudaMallocHost(void **pointer, size_t size);
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags);
cudaError_t cudaFreeHost(void *pointer);
cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags);
cudaError_t cudaHostUnregister(void *pointer);
cudaError_t cudaHostGetDevicePointer(void **devicePointer, void *hostPointer, unsigned flags);
cudaError_t cudaHostGetFlags(unsigned *flags, void *hostPointer);
cudaError_t cudaMemGetInfo(size_t *free, size_t *total);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer);

/* Stream-ordered allocation */
__WL_STREAMED(cudaMallocAsync, (void **pointer, size_t size, cudaStream_t stream));
__WL_STREAMED(cudaMallocFromPoolAsync, (void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream));
__WL_STREAMED(cudaFreeAsync, (void *pointer, cudaStream_t stream));
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytesToKeep);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *accesses, size_t count);
cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool, struct cudaMemLocation *location);

/* Sharing between processes */
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer);
cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned flags);
cudaError_t cudaIpcCloseMemHandle(void *pointer);
cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event);
cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle);
cudaError_t cudaMemPoolExportToShareableHandle(void *descriptor, cudaMemPool_t pool,
                                               enum cudaMemAllocationHandleType type, unsigned flags);
cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *pool, void *descriptor,
                                                 enum cudaMemAllocationHandleType type, unsigned flags);
cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *data, void *pointer);
cudaError_t cudaMemPoolImportPointer(void **pointer, cudaMemPool_t pool, struct cudaMemPoolPtrExportData *data);

/* Hints about managed memory */
cudaError_t cudaMemAdvise(const void *pointer, size_t count, enum cudaMemoryAdvise advice, int device);
__WL_STREAMED(cudaMemPrefetchAsync, (const void *pointer, size_t count, int device, __WL_STREAM));
__WL_STREAMED(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t length __WL_DEFAULT(0),
                                         unsigned flags __WL_DEFAULT(cudaMemAttachSingle)));

/* Copies */
__WL_STREAMED(cudaMemcpy, (void *dst, const void *src, size_t count, enum cudaMemcpyKind kind));
__WL_STREAMED(cudaMemcpyAsync, (void *dst, const void *src, size_t count, enum cudaMemcpyKind kind, __WL_STREAM));
__WL_STREAMED(cudaMemcpy2D, (void *dst, size_t dstPitch, const void *src, size_t srcPitch, size_t width, size_t height,
                             enum cudaMemcpyKind kind));
__WL_STREAMED(cudaMemcpy2DAsync, (void *dst, size_t dstPitch, const void *src, size_t srcPitch, size_t width,
                                  size_t height, enum cudaMemcpyKind kind, __WL_STREAM));
__WL_STREAMED(cudaMemcpy3D, (const struct cudaMemcpy3DParms *parameters));
__WL_STREAMED(cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *parameters, __WL_STREAM));
__WL_STREAMED(cudaMemcpyPeer, (void *dst, int dstDevice, const void *src, int srcDevice, size_t count));
__WL_STREAMED(cudaMemcpyPeerAsync,
              (void *dst, int dstDevice, const void *src, int srcDevice, size_t count, __WL_STREAM));
__WL_STREAMED(cudaMemcpy3DPeer, (const struct cudaMemcpy3DPeerParms *parameters));
__WL_STREAMED(cudaMemcpy3DPeerAsync, (const struct cudaMemcpy3DPeerParms *parameters, __WL_STREAM));

/* Fills */
__WL_STREAMED(cudaMemset, (void *dst, int value, size_t count));
__WL_STREAMED(cudaMemsetAsync, (void *dst, int value, size_t count, __WL_STREAM));
__WL_STREAMED(cudaMemset2D, (void *dst, size_t pitch, int value, size_t width, size_t height));
__WL_STREAMED(cudaMemset2DAsync, (void *dst, size_t pitch, int value, size_t width, size_t height, __WL_STREAM));
__WL_STREAMED(cudaMemset3D, (struct cudaPitchedPtr dst, int value, struct cudaExtent extent));
__WL_STREAMED(cudaMemset3DAsync, (struct cudaPitchedPtr dst, int value, struct cudaExtent extent, __WL_STREAM));

/* Device variables */
cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol);
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol);
__WL_STREAMED(cudaMemcpyToSymbol, (const void *symbol, const void *src, size_t count, size_t offset __WL_DEFAULT(0),
                                   enum cudaMemcpyKind kind __WL_DEFAULT(cudaMemcpyHostToDevice)));
__WL_STREAMED(cudaMemcpyFromSymbol, (void *dst, const void *symbol, size_t count, size_t offset __WL_DEFAULT(0),
                                     enum cudaMemcpyKind kind __WL_DEFAULT(cudaMemcpyDeviceToHost)));
__WL_STREAMED(cudaMemcpyToSymbolAsync, (const void *symbol, const void *src, size_t count, size_t offset,
                                        enum cudaMemcpyKind kind, __WL_STREAM));
__WL_STREAMED(cudaMemcpyFromSymbolAsync,
              (void *dst, const void *symbol, size_t count, size_t offset, enum cudaMemcpyKind kind, __WL_STREAM));

/* Arrays */
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind);
cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width,
                            size_t height __WL_DEFAULT(0), unsigned flags __WL_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                              unsigned flags __WL_DEFAULT(0));
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned levels, unsigned flags __WL_DEFAULT(0));
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap, unsigned level);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);
cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array);
cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent, unsigned *flags,
                             cudaArray_t array);
__WL_STREAMED(cudaMemcpyToArray,
              (cudaArray_t dst, size_t x, size_t y, const void *src, size_t count, enum cudaMemcpyKind kind));
__WL_STREAMED(cudaMemcpyToArrayAsync, (cudaArray_t dst, size_t x, size_t y, const void *src, size_t count,
                                       enum cudaMemcpyKind kind, __WL_STREAM));
__WL_STREAMED(cudaMemcpyFromArray,
              (void *dst, cudaArray_const_t src, size_t x, size_t y, size_t count, enum cudaMemcpyKind kind));
__WL_STREAMED(cudaMemcpyFromArrayAsync, (void *dst, cudaArray_const_t src, size_t x, size_t y, size_t count,
                                         enum cudaMemcpyKind kind, __WL_STREAM));
__WL_STREAMED(cudaMemcpy2DToArray, (cudaArray_t dst, size_t x, size_t y, const void *src, size_t srcPitch, size_t width,
                                    size_t height, enum cudaMemcpyKind kind));
__WL_STREAMED(cudaMemcpy2DToArrayAsync, (cudaArray_t dst, size_t x, size_t y, const void *src, size_t srcPitch,
                                         size_t width, size_t height, enum cudaMemcpyKind kind, __WL_STREAM));
__WL_STREAMED(cudaMemcpy2DFromArray, (void *dst, size_t dstPitch, cudaArray_const_t src, size_t x, size_t y,
                                      size_t width, size_t height, enum cudaMemcpyKind kind));
__WL_STREAMED(cudaMemcpy2DFromArrayAsync, (void *dst, size_t dstPitch, cudaArray_const_t src, size_t x, size_t y,
                                           size_t width, size_t height, enum cudaMemcpyKind kind, __WL_STREAM));
__WL_STREAMED(cudaMemcpy2DArrayToArray,
              (cudaArray_t dst, size_t dstX, size_t dstY, cudaArray_const_t src, size_t srcX, size_t srcY, size_t width,
               size_t height, enum cudaMemcpyKind kind __WL_DEFAULT(cudaMemcpyDeviceToDevice)));

/* Textures and surfaces */
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampler, const struct cudaResourceViewDesc *view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object, const struct cudaResourceDesc *resource);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object);
cudaError_t cudaBindTexture(size_t *offset, const struct textureReference *reference, const void *pointer,
                            const struct cudaChannelFormatDesc *format, size_t size __WL_DEFAULT(UINT_MAX));
cudaError_t cudaBindTexture2D(size_t *offset, const struct textureReference *reference, const void *pointer,
                              const struct cudaChannelFormatDesc *format, size_t width, size_t height, size_t pitch);
cudaError_t cudaBindTextureToArray(const struct textureReference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format);
cudaError_t cudaBindSurfaceToArray(const struct surfaceReference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format);
cudaError_t cudaUnbindTexture(const struct textureReference *reference);

/* The objects of OpenGL that cuda_gl_interop.h has registered */
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource);
cudaError_t cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t resource, unsigned flags);
__WL_STREAMED(cudaGraphicsMapResources, (int count, cudaGraphicsResource_t *resources, __WL_STREAM));
__WL_STREAMED(cudaGraphicsUnmapResources, (int count, cudaGraphicsResource_t *resources, __WL_STREAM));
cudaError_t cudaGraphicsResourceGetMappedPointer(void **pointer, size_t *size, cudaGraphicsResource_t resource);
cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t *array, cudaGraphicsResource_t resource, unsigned layer,
                                                  unsigned level);

/* Streams */
cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
__WL_STREAMED(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags));
__WL_STREAMED(cudaStreamGetPriority, (cudaStream_t stream, int *priority));
__WL_STREAMED(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id));
__WL_STREAMED(cudaStreamGetDevice, (cudaStream_t stream, int *device));
__WL_STREAMED(cudaStreamSetAttribute, (cudaStream_t stream, cudaStreamAttrID id, const cudaStreamAttrValue *value));
__WL_STREAMED(cudaStreamGetAttribute, (cudaStream_t stream, cudaStreamAttrID id, cudaStreamAttrValue *value));
__WL_STREAMED(cudaStreamCopyAttributes, (cudaStream_t dst, cudaStream_t src));
cudaError_t cudaCtxResetPersistingL2Cache(void);
__WL_STREAMED(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *status));
__WL_STREAMED(cudaStreamQuery, (cudaStream_t stream));
__WL_STREAMED(cudaStreamSynchronize, (cudaStream_t stream));
__WL_STREAMED(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags __WL_DEFAULT(0)));
__WL_STREAMED(cudaStreamAddCallback,
              (cudaStream_t stream, cudaStreamCallback_t callback, void *userData, unsigned flags));
__WL_STREAMED(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *userData));

/* Events */
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
__WL_STREAMED(cudaEventRecord, (cudaEvent_t event, __WL_STREAM));
__WL_STREAMED(cudaEventRecordWithFlags, (cudaEvent_t event, __WL_STREAM, unsigned flags __WL_DEFAULT(0)));
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* Kernels */
__WL_STREAMED(cudaLaunchKernel,
              (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t sharedBytes, cudaStream_t stream));
__WL_STREAMED(cudaLaunchCooperativeKernel,
              (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t sharedBytes, cudaStream_t stream));
__WL_STREAMED(cudaLaunchKernelExC, (const cudaLaunchConfig_t *configuration, const void *kernel, void **arguments));
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache config);
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig config);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int blockSize,
                                                          size_t sharedBytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel, int blockSize,
                                                                   size_t sharedBytes, unsigned flags);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes, const void *kernel, int blocks,
                                                      int blockSize);

/* Graphs */
__WL_STREAMED(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode));
__WL_STREAMED(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph));
__WL_STREAMED(cudaStreamBeginCaptureToGraph, (cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *after,
                                              const cudaGraphEdgeData *edges, size_t count,
                                              enum cudaStreamCaptureMode mode));
__WL_STREAMED(cudaStreamGetCaptureInfo_v2,
              (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id __WL_DEFAULT(0),
               cudaGraph_t *graph __WL_DEFAULT(0), const cudaGraphNode_t **after __WL_DEFAULT(0),
               size_t *count __WL_DEFAULT(0)));
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v2
__WL_STREAMED(cudaStreamUpdateCaptureDependencies,
              (cudaStream_t stream, cudaGraphNode_t *after, size_t count, unsigned flags __WL_DEFAULT(0)));
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode);
cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags);
cudaError_t cudaGraphClone(cudaGraph_t *copy, cudaGraph_t graph);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags);
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node);
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *twin, cudaGraphNode_t original, cudaGraph_t copy);
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type);
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count);
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     size_t count);
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                        size_t count);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags __WL_DEFAULT(0));
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags __WL_DEFAULT(0));
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *outcome);
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned isEnabled);
cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *isEnabled);
__WL_STREAMED(cudaGraphUpload, (cudaGraphExec_t executable, cudaStream_t stream));
__WL_STREAMED(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream));
cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute, void *bytes);
cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute, void *bytes);
cudaError_t cudaDeviceGraphMemTrim(int device);

/* Nodes */
#define __WL_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
cudaError_t cudaGraphAddKernelNode(__WL_NEW_NODE, const struct cudaKernelNodeParams *parameters);
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const struct cudaKernelNodeParams *parameters);
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *parameters);
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *parameters);
cudaError_t cudaGraphAddMemcpyNode(__WL_NEW_NODE, const struct cudaMemcpy3DParms *parameters);
cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const struct cudaMemcpy3DParms *parameters);
cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemcpy3DParms *parameters);
cudaError_t cudaGraphAddMemcpyNode1D(__WL_NEW_NODE, void *dst, const void *src, size_t size, enum cudaMemcpyKind kind);
cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *dst, const void *src, size_t size,
                                           enum cudaMemcpyKind kind);
cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void *dst,
                                               const void *src, size_t size, enum cudaMemcpyKind kind);
cudaError_t cudaGraphAddMemsetNode(__WL_NEW_NODE, const struct cudaMemsetParams *parameters);
cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const struct cudaMemsetParams *parameters);
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemsetParams *parameters);
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *parameters);
cudaError_t cudaGraphAddHostNode(__WL_NEW_NODE, const struct cudaHostNodeParams *parameters);
cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const struct cudaHostNodeParams *parameters);
cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const struct cudaHostNodeParams *parameters);
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *parameters);
cudaError_t cudaGraphAddEventRecordNode(__WL_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);
cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node, cudaEvent_t event);
cudaError_t cudaGraphAddEventWaitNode(__WL_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);
cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node, cudaEvent_t event);
cudaError_t cudaGraphAddChildGraphNode(__WL_NEW_NODE, cudaGraph_t child);
cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child);
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child);
cudaError_t cudaGraphAddEmptyNode(__WL_NEW_NODE);
cudaError_t cudaGraphAddMemAllocNode(__WL_NEW_NODE, struct cudaMemAllocNodeParams *parameters);
cudaError_t cudaGraphAddMemFreeNode(__WL_NEW_NODE, void *pointer);
cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer);
cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *parameters);
cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
#define __WL_PART size_t size, size_t offset, enum cudaMemcpyKind kind
cudaError_t cudaGraphAddMemcpyNodeToSymbol(__WL_NEW_NODE, const void *symbol, const void *src, __WL_PART);
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void *symbol, const void *src, __WL_PART);
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                     const void *symbol, const void *src, __WL_PART);
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(__WL_NEW_NODE, void *dst, const void *symbol, __WL_PART);
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *dst, const void *symbol, __WL_PART);
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, void *dst,
                                                       const void *symbol, __WL_PART);
#undef __WL_PART
cudaError_t cudaGraphAddNode(__WL_NEW_NODE, struct cudaGraphNodeParams *parameters);
cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *parameters);
cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       struct cudaGraphNodeParams *parameters);
cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned value __WL_DEFAULT(0), unsigned flags __WL_DEFAULT(0));
#undef __WL_NEW_NODE

/* What the compiler calls for `<<<...>>>` */
__WL_STREAMED(__cudaPushCallConfiguration, (dim3 grid, dim3 block, size_t sharedBytes __WL_DEFAULT(0), __WL_STREAM));

#ifdef __cplusplus
}
#endif

#undef __WL_DEFAULT
#undef __WL_STREAMED
#undef __WL_STREAM

#endif

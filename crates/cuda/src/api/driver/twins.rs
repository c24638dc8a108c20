//! The functions that the runtime API has too, or that have a second name, with the same parameters.

use std::ffi::{c_char, c_void};

use super::memory::{self, Description2d};
use super::{in_context, in_context_v2, initialised, module, references};
use crate::api::graph::{List, UpdateOutcome};
use crate::api::launch::KernelParameters;
use crate::api::prelude::*;
use crate::api::stream::{CallbackFunction, HostFunction};
use crate::api::{
    allocation, array, capture, device, event, function, graph, ipc, launch_attributes, managed, node, peer, pool,
    status, stream, texture,
};
use crate::graphs::HostCall;
use crate::ipc::Ticket;
use crate::streams::AttributeValue;
use crate::textures::Object;

macro_rules! twins {
    ($($attribute:ident { $($name:ident = $module:ident::$twin:ident($($parameter:ident: $type:ty),*);)* })*) => {$($(
        #[apply($attribute)]
        #[allow(unused_unsafe)]
        unsafe fn $name($($parameter: $type),*) -> Result {
            // SAFETY: both functions ask the same of the program.
            unsafe { $module::$twin($($parameter),*) }
        }
    )*)*};
}

twins! {
    initialised {
        cuDeviceGetCount = device::cudaGetDeviceCount(count: Out<i32>);
        cuDeviceGetAttribute = device::cudaDeviceGetAttribute(value: Out<i32>, attribute: u32, device: i32);
        cuDeviceGetPCIBusId = device::cudaDeviceGetPCIBusId(text: *mut u8, length: i32, device: i32);
        cuDeviceCanAccessPeer = peer::cudaDeviceCanAccessPeer(can: Out<i32>, device: i32, other: i32);
        cuDeviceGetDefaultMemPool = pool::cudaDeviceGetDefaultMemPool(pool: Out<Handle>, device: i32);
        cuMemPoolSetAttribute = pool::cudaMemPoolSetAttribute(pool: Handle, attribute: u32, value: *const c_void);
        cuMemPoolGetAttribute = pool::cudaMemPoolGetAttribute(pool: Handle, attribute: u32, value: *mut c_void);
        cuGraphCreate = graph::cudaGraphCreate(graph: Out<Handle>, flags: u32);
        cuGraphClone = graph::cudaGraphClone(copy: Out<Handle>, graph: Handle);
        cuGraphDestroy = graph::cudaGraphDestroy(graph: Handle);
        cuGraphDestroyNode = graph::cudaGraphDestroyNode(node: Handle);
        cuGraphNodeGetType = graph::cudaGraphNodeGetType(node: Handle, kind: Out<u32>);
        cuGraphGetNodes = graph::cudaGraphGetNodes(graph: Handle, nodes: List, count: Option<&mut usize>);
        cuGraphAddDependencies
            = graph::cudaGraphAddDependencies(graph: Handle, from: *const Handle, to: *const Handle, count: usize);
        cuGraphExecDestroy = graph::cudaGraphExecDestroy(executable: Handle);
        cuGraphGetRootNodes = graph::cudaGraphGetRootNodes(graph: Handle, nodes: List, count: Option<&mut usize>);
        cuGraphGetEdges = graph::cudaGraphGetEdges(graph: Handle, from: List, to: List, count: Option<&mut usize>);
        cuGraphNodeGetDependencies = graph::cudaGraphNodeGetDependencies(
            node: Handle, nodes: List, count: Option<&mut usize>);
        cuGraphNodeGetDependentNodes = graph::cudaGraphNodeGetDependentNodes(
            node: Handle, nodes: List, count: Option<&mut usize>);
        cuGraphRemoveDependencies = graph::cudaGraphRemoveDependencies(
            graph: Handle, from: *const Handle, to: *const Handle, count: usize);
        cuGraphDebugDotPrint = graph::cudaGraphDebugDotPrint(graph: Handle, path: *const c_char, flags: u32);
        cuDeviceGetByPCIBusId = device::cudaDeviceGetByPCIBusId(device: Out<i32>, text: *const c_char);
        cuDeviceGetP2PAttribute = peer::cudaDeviceGetP2PAttribute(
            value: Out<i32>, attribute: u32, device: i32, peer: i32);
        cuDeviceGetMemPool = pool::cudaDeviceGetMemPool(pool: Out<Handle>, device: i32);
        cuDeviceSetMemPool = pool::cudaDeviceSetMemPool(device: i32, pool: Handle);
        cuMemPoolCreate = pool::cudaMemPoolCreate(pool: Out<Handle>, properties: Option<&pool::PoolProperties>);
        cuMemPoolSetAccess = pool::cudaMemPoolSetAccess(pool: Handle, accesses: *const pool::PoolAccess, count: usize);
        cuMemPoolGetAccess
            = pool::cudaMemPoolGetAccess(flags: Out<u32>, pool: Handle, location: Option<&pool::Location>);
        cuMemPoolDestroy = pool::cudaMemPoolDestroy(pool: Handle);
        cuMemPoolTrimTo = pool::cudaMemPoolTrimTo(pool: Handle, bytes_to_keep: u64);
        cuThreadExchangeStreamCaptureMode = capture::cudaThreadExchangeStreamCaptureMode(mode: Option<&mut u32>);
    }
    in_context {
        cuCtxGetDevice = device::cudaGetDevice(device: Out<i32>);
        cuCtxGetFlags = device::cudaGetDeviceFlags(flags: Out<u32>);
        cuCtxSynchronize = device::cudaDeviceSynchronize();
        cuCtxSetLimit = device::cudaDeviceSetLimit(limit: u32, value: u64);
        cuCtxGetLimit = device::cudaDeviceGetLimit(value: Out<u64>, limit: u32);
        cuCtxSetCacheConfig = device::cudaDeviceSetCacheConfig(config: u32);
        cuCtxGetCacheConfig = device::cudaDeviceGetCacheConfig(config: Out<u32>);
        cuCtxGetStreamPriorityRange = stream::cudaDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>);
        cuProfilerStart = status::cudaProfilerStart();
        cuProfilerStop = status::cudaProfilerStop();
        cuMemAllocManaged = managed::cudaMallocManaged(pointer: Out<Address>, size: u64, flags: u32);
        cuMemAdvise = managed::cudaMemAdvise(pointer: Address, size: u64, advice: u32, device: i32);
        cuMemPrefetchAsync = managed::cudaMemPrefetchAsync(pointer: Address, size: u64, device: i32, stream: Handle);
        cuMemHostAlloc = allocation::cudaHostAlloc(pointer: Out<Address>, size: u64, flags: u32);
        cuMemFreeHost = allocation::cudaFreeHost(pointer: Address);
        cuMemHostUnregister = allocation::cudaHostUnregister(pointer: Address);
        cuMemHostGetFlags = allocation::cudaHostGetFlags(flags: Out<u32>, pointer: Address);
        cuMemAllocAsync = pool::cudaMallocAsync(pointer: Out<Address>, size: u64, stream: Handle);
        cuMemFreeAsync = pool::cudaFreeAsync(pointer: Address, stream: Handle);
        cuArrayDestroy = array::cudaFreeArray(array: Handle);
        cuTexObjectDestroy = texture::cudaDestroyTextureObject(object: Object);
        cuSurfObjectDestroy = texture::cudaDestroySurfaceObject(object: Object);
        cuStreamCreate = stream::cudaStreamCreateWithFlags(stream: Out<Handle>, flags: u32);
        cuStreamCreateWithPriority
            = stream::cudaStreamCreateWithPriority(stream: Out<Handle>, flags: u32, priority: i32);
        cuStreamGetFlags = stream::cudaStreamGetFlags(stream: Handle, flags: Out<u32>);
        cuStreamGetPriority = stream::cudaStreamGetPriority(stream: Handle, priority: Out<i32>);
        cuStreamQuery = stream::cudaStreamQuery(stream: Handle);
        cuStreamSynchronize = stream::cudaStreamSynchronize(stream: Handle);
        cuStreamAddCallback
            = stream::cudaStreamAddCallback(
                stream: Handle, function: Option<CallbackFunction>, data: Address, flags: u32);
        cuLaunchHostFunc = stream::cudaLaunchHostFunc(stream: Handle, function: Option<HostFunction>, data: Address);
        cuStreamWaitEvent = event::cudaStreamWaitEvent(stream: Handle, event: Handle, flags: u32);
        cuEventCreate = event::cudaEventCreateWithFlags(event: Out<Handle>, flags: u32);
        cuEventRecord = event::cudaEventRecord(event: Handle, stream: Handle);
        cuEventRecordWithFlags = event::cudaEventRecordWithFlags(event: Handle, stream: Handle, flags: u32);
        cuEventQuery = event::cudaEventQuery(event: Handle);
        cuEventSynchronize = event::cudaEventSynchronize(event: Handle);
        cuFuncSetAttribute = function::cudaFuncSetAttribute(kernel: Address, attribute: u32, value: i32);
        cuFuncSetCacheConfig = function::cudaFuncSetCacheConfig(kernel: Address, config: u32);
        cuFuncSetSharedMemConfig = function::cudaFuncSetSharedMemConfig(kernel: Address, config: u32);
        cuOccupancyMaxActiveBlocksPerMultiprocessor = function::cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            blocks: Out<u32>, kernel: Address, block_size: i32, shared_bytes: u64);
        cuStreamEndCapture = capture::cudaStreamEndCapture(stream: Handle, graph: Out<Handle>);
        cuStreamIsCapturing = capture::cudaStreamIsCapturing(stream: Handle, status: Out<u32>);
        cuGraphInstantiateWithFlags
            = graph::cudaGraphInstantiateWithFlags(executable: Out<Handle>, graph: Handle, flags: u64);
        cuGraphExecUpdate_v2
            = graph::cudaGraphExecUpdate(executable: Handle, graph: Handle, outcome: Out<UpdateOutcome>);
        cuGraphLaunch = graph::cudaGraphLaunch(executable: Handle, stream: Handle);
        cuGraphAddEmptyNode
            = node::cudaGraphAddEmptyNode(node: Out<Handle>, graph: Handle, after: *const Handle, count: usize);
        cuGraphAddHostNode = node::cudaGraphAddHostNode(
            node: Out<Handle>, graph: Handle, after: *const Handle, count: usize, call: Option<&HostCall>);
        cuGraphAddChildGraphNode = node::cudaGraphAddChildGraphNode(
            node: Out<Handle>, graph: Handle, after: *const Handle, count: usize, child: Handle);
        cuGraphUpload = graph::cudaGraphUpload(executable: Handle, stream: Handle);
        cuGraphNodeSetEnabled = graph::cudaGraphNodeSetEnabled(executable: Handle, node: Handle, is_enabled: u32);
        cuGraphAddEventRecordNode = node::cudaGraphAddEventRecordNode(
            node: Out<Handle>, graph: Handle, after: *const Handle, count: usize, event: Handle);
        cuGraphAddEventWaitNode = node::cudaGraphAddEventWaitNode(
            node: Out<Handle>, graph: Handle, after: *const Handle, count: usize, event: Handle);
        cuStreamGetCaptureInfo_v2 = capture::cudaStreamGetCaptureInfo_v2(
            stream: Handle, status: Out<u32>, id: Out<Handle>, graph: Out<Handle>, after: Out<*const Handle>,
            count: Out<usize>);
        cuStreamUpdateCaptureDependencies = capture::cudaStreamUpdateCaptureDependencies(
            stream: Handle, after: *const Handle, count: usize, flags: u32);
        cuStreamGetId = stream::cudaStreamGetId(stream: Handle, id: Out<Handle>);
        cuStreamSetAttribute = launch_attributes::cudaStreamSetAttribute(
            stream: Handle, attribute: u32, value: Option<&AttributeValue>);
        cuStreamGetAttribute = launch_attributes::cudaStreamGetAttribute(
            stream: Handle, attribute: u32, value: Out<AttributeValue>);
        cuStreamAttachMemAsync = managed::cudaStreamAttachMemAsync(
            stream: Handle, pointer: Address, size: u64, flags: u32);
        cuCtxResetPersistingL2Cache = launch_attributes::cudaCtxResetPersistingL2Cache();
        cuCtxSetSharedMemConfig = device::cudaDeviceSetSharedMemConfig(config: u32);
        cuCtxGetSharedMemConfig = device::cudaDeviceGetSharedMemConfig(config: Out<u32>);
        cuMemAllocFromPoolAsync = pool::cudaMallocFromPoolAsync(
            pointer: Out<Address>, size: u64, pool: Handle, stream: Handle);
        cuIpcGetMemHandle = ipc::cudaIpcGetMemHandle(handle: Out<Ticket>, pointer: Address);
        cuIpcCloseMemHandle = ipc::cudaIpcCloseMemHandle(pointer: Address);
        cuIpcGetEventHandle = ipc::cudaIpcGetEventHandle(handle: Out<Ticket>, event: Handle);
        cuIpcOpenEventHandle = ipc::cudaIpcOpenEventHandle(event: Out<Handle>, handle: Ticket);
        cuMipmappedArrayGetLevel = array::cudaGetMipmappedArrayLevel(array: Out<Handle>, mipmap: Handle, level: u32);
        cuMipmappedArrayDestroy = array::cudaFreeMipmappedArray(mipmap: Handle);
        cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
            = function::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
                blocks: Out<u32>, kernel: Address, block_size: i32, shared_bytes: u64, flags: u32);
        cuOccupancyAvailableDynamicSMemPerBlock = function::cudaOccupancyAvailableDynamicSMemPerBlock(
            shared_bytes: Out<u64>, kernel: Address, blocks: i32, block_size: i32);
        cuModuleGetFunction = module::cuLibraryGetKernel(kernel: Out<Address>, module: Handle, name: *const c_char);
        cuLibraryGetGlobal = module::cuModuleGetGlobal(
            pointer: Out<Address>, size: Out<u64>, library: Handle, name: *const c_char);
        cuModuleGetSurfRef = module::cuModuleGetTexRef(reference: Out<Handle>, module: Handle, name: *const c_char);
        cuSurfRefSetArray = references::cuTexRefSetArray(reference: Handle, array: Handle, flags: u32);
        cuSurfRefGetArray = references::cuTexRefGetArray(array: Out<u64>, reference: Handle);
    }
    in_context_v2 {
        cuIpcOpenMemHandle = ipc::cudaIpcOpenMemHandle(pointer: Out<Address>, handle: Ticket, flags: u32);
        cuMemcpyDtoA = memory::cuMemcpyHtoA(to: Handle, offset: u64, from: Address, size: u64);
        cuMemcpyAtoD = memory::cuMemcpyAtoH(to: Address, from: Handle, offset: u64, size: u64);
        cuMemcpy2DUnaligned = memory::cuMemcpy2D(description: Option<&Description2d>);
        cuMemGetInfo = allocation::cudaMemGetInfo(free: Out<u64>, total: Out<u64>);
        cuMemFree = allocation::cudaFree(pointer: Address);
        cuMemAllocHost = allocation::cudaMallocHost(pointer: Out<Address>, size: u64);
        cuMemHostRegister = allocation::cudaHostRegister(pointer: Address, size: u64, flags: u32);
        cuMemHostGetDevicePointer
            = allocation::cudaHostGetDevicePointer(found: Out<Address>, pointer: Address, flags: u32);
        cuStreamDestroy = stream::cudaStreamDestroy(stream: Handle);
        cuEventDestroy = event::cudaEventDestroy(event: Handle);
        cuEventElapsedTime = event::cudaEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle);
        cuStreamBeginCapture = capture::cudaStreamBeginCapture(stream: Handle, mode: u32);
        cuGraphAddKernelNode = node::cudaGraphAddKernelNode(
            node: Out<Handle>, graph: Handle, after: *const Handle, count: usize,
            parameters: Option<&KernelParameters>);
        cuGraphKernelNodeGetParams
            = node::cudaGraphKernelNodeGetParams(node: Handle, parameters: Out<KernelParameters>);
        cuGraphKernelNodeSetParams
            = node::cudaGraphKernelNodeSetParams(node: Handle, parameters: Option<&KernelParameters>);
        cuGraphExecKernelNodeSetParams = node::cudaGraphExecKernelNodeSetParams(
            executable: Handle, node: Handle, parameters: Option<&KernelParameters>);
    }
}

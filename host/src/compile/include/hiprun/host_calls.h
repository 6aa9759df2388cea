// The functions of HIP's host interface that programs commonly call. A test holds each to HIP's headers,
// and leaves out the default arguments for that, since they cannot be declared twice.
#pragma once
#pragma clang system_header

#ifndef HIPRUN_OR
#define HIPRUN_OR(value) = value
#endif
#define HIPRUN_STREAM hipStream_t stream HIPRUN_OR(0)
#define HIPRUN_NEW_NODE hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count
#define HIPRUN_SHAPE \
  unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared

extern "C" {

// The device
hipError_t hipInit(unsigned flags);
hipError_t hipDriverGetVersion(int *version);
hipError_t hipRuntimeGetVersion(int *version);
hipError_t hipGetDeviceCount(int *count);
hipError_t hipGetDevice(int *device);
hipError_t hipSetDevice(int device);
hipError_t hipDeviceGet(hipDevice_t *device, int index);
hipError_t hipChooseDeviceR0600(int *device, const hipDeviceProp_t *wanted);
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *properties, int device);
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
hipError_t hipDeviceGetName(char *name, int room, hipDevice_t device);
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device);
hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device);
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
hipError_t hipDeviceGetPCIBusId(char *id, int room, int device);
hipError_t hipDeviceGetByPCIBusId(int *device, const char *id);
hipError_t hipDeviceSynchronize();
hipError_t hipDeviceReset();
hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);
hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit);
hipError_t hipSetDeviceFlags(unsigned flags);
hipError_t hipGetDeviceFlags(unsigned *flags);
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config);
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config);
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config);
hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config);
hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer);
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
hipError_t hipDeviceDisablePeerAccess(int peer);
hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute, int from, int to);
hipError_t hipProfilerStart();
hipError_t hipProfilerStop();
hipError_t hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device);
hipError_t hipCtxDestroy(hipCtx_t context);
hipError_t hipCtxGetCurrent(hipCtx_t *context);
hipError_t hipCtxSetCurrent(hipCtx_t context);
hipError_t hipCtxSynchronize();

// Errors
hipError_t hipGetLastError();
hipError_t hipPeekAtLastError();
const char *hipGetErrorName(hipError_t error);
const char *hipGetErrorString(hipError_t error);

// Allocations
hipError_t hipMalloc(void **to, size_t bytes);
hipError_t hipExtMallocWithFlags(void **to, size_t bytes, unsigned flags);
hipError_t hipMallocPitch(void **to, size_t *pitch, size_t width, size_t height);
hipError_t hipMalloc3D(hipPitchedPtr *to, hipExtent extent);
hipError_t hipHostMalloc(void **to, size_t bytes, unsigned flags);
hipError_t hipHostAlloc(void **to, size_t bytes, unsigned flags);
hipError_t hipMallocHost(void **to, size_t bytes);
hipError_t hipMallocManaged(void **to, size_t bytes, unsigned flags HIPRUN_OR(hipMemAttachGlobal));
hipError_t hipMallocAsync(void **to, size_t bytes, hipStream_t stream);
hipError_t hipMallocFromPoolAsync(void **to, size_t bytes, hipMemPool_t pool, hipStream_t stream);
hipError_t hipFree(void *address);
hipError_t hipFreeAsync(void *address, hipStream_t stream);
hipError_t hipHostFree(void *address);
hipError_t hipFreeHost(void *address);
hipError_t hipMemGetInfo(size_t *free, size_t *total);
hipError_t hipHostRegister(void *address, size_t bytes, unsigned flags);
hipError_t hipHostUnregister(void *address);
hipError_t hipHostGetDevicePointer(void **on_device, void *address, unsigned flags);
hipError_t hipHostGetFlags(unsigned *flags, void *address);
hipError_t hipMemPrefetchAsync(const void *address, size_t bytes, int device, HIPRUN_STREAM);
hipError_t hipMemAdvise(const void *address, size_t bytes, hipMemoryAdvise advice, int device);
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *address, size_t bytes HIPRUN_OR(0),
                                   unsigned flags HIPRUN_OR(hipMemAttachSingle));
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address);
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute, hipDeviceptr_t address);
hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *bytes, hipDeviceptr_t address);
hipError_t hipMemPtrGetInfo(void *address, size_t *bytes);
hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device);
hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device);
hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool);
hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties);
hipError_t hipMemPoolDestroy(hipMemPool_t pool);
hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytes);
hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);
hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);

// Copies and fills
hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind);
hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, HIPRUN_STREAM);
hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void *from, size_t bytes);
hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t bytes);
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void *from, size_t bytes, hipStream_t stream);
hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream);
hipError_t hipMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes);
hipError_t hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes, HIPRUN_STREAM);
hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                       hipMemcpyKind kind);
hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                            size_t height, hipMemcpyKind kind, HIPRUN_STREAM);
hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, HIPRUN_STREAM);
hipError_t hipMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset HIPRUN_OR(0),
                             hipMemcpyKind kind HIPRUN_OR(hipMemcpyHostToDevice));
hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                  hipMemcpyKind kind, HIPRUN_STREAM);
hipError_t hipMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset HIPRUN_OR(0),
                               hipMemcpyKind kind HIPRUN_OR(hipMemcpyDeviceToHost));
hipError_t hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    HIPRUN_STREAM);
hipError_t hipGetSymbolAddress(void **address, const void *symbol);
hipError_t hipGetSymbolSize(size_t *bytes, const void *symbol);
hipError_t hipMemset(void *to, int value, size_t bytes);
hipError_t hipMemsetAsync(void *to, int value, size_t bytes, HIPRUN_STREAM);
hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count);
hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count);
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, HIPRUN_STREAM);
hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count, HIPRUN_STREAM);
hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, HIPRUN_STREAM);
hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height);
hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, HIPRUN_STREAM);
hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent);
hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, HIPRUN_STREAM);

// Streams and events
hipError_t hipStreamCreate(hipStream_t *stream);
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags);
hipError_t hipStreamGetPriority(hipStream_t stream, int *priority);
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipStreamQuery(hipStream_t stream);
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags HIPRUN_OR(0));
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data);
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags);
hipError_t hipStreamWriteValue32(hipStream_t stream, void *to, uint32_t value, unsigned flags);
hipError_t hipStreamWriteValue64(hipStream_t stream, void *to, uint64_t value, unsigned flags);
hipError_t hipStreamWaitValue32(hipStream_t stream, void *address, uint32_t value, unsigned test,
                                uint32_t mask HIPRUN_OR(~0u));
hipError_t hipStreamWaitValue64(hipStream_t stream, void *address, uint64_t value, unsigned test,
                                uint64_t mask HIPRUN_OR(~0ull));
hipError_t hipEventCreate(hipEvent_t *event);
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, HIPRUN_STREAM);
hipError_t hipEventRecordWithFlags(hipEvent_t event, HIPRUN_STREAM, unsigned flags HIPRUN_OR(0));
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop);

// Kernels and modules
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared HIPRUN_OR(0), HIPRUN_STREAM);
hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared HIPRUN_OR(0), HIPRUN_STREAM);
hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared HIPRUN_OR(0),
                           HIPRUN_STREAM);
hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, unsigned shared,
                                      hipStream_t stream);
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function);
hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value);
hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t config);
hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig config);
hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *kernel);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t shared);
hipError_t hipOccupancyMaxPotentialBlockSize(int *grid, int *block, const void *kernel, size_t shared, int limit);
hipError_t hipModuleLoad(hipModule_t *module, const char *path);
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);
hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *bytes, hipModule_t module, const char *name);
hipError_t hipModuleLaunchKernel(hipFunction_t function, HIPRUN_SHAPE, hipStream_t stream, void **arguments,
                                 void **extra);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, HIPRUN_SHAPE, hipStream_t stream, void **arguments);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function, int threads,
                                                              size_t shared);
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid, int *block, hipFunction_t function, size_t shared,
                                                   int limit);

// Graphs
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph);
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status);
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id);
hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags);
hipError_t hipGraphDestroy(hipGraph_t graph);
hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph);
hipError_t hipGraphDestroyNode(hipGraphNode_t node);
hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to,
                                   size_t count);
hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to,
                                      size_t count);
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);
hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to, size_t *count);
hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type);
hipError_t hipGraphInstantiate(hipGraphExec_t *ready, hipGraph_t graph, hipGraphNode_t *failed, char *log, size_t room);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *ready, hipGraph_t graph, unsigned long long flags);
hipError_t hipGraphExecDestroy(hipGraphExec_t ready);
hipError_t hipGraphExecUpdate(hipGraphExec_t ready, hipGraph_t graph, hipGraphNode_t *differing,
                              hipGraphExecUpdateResult *result);
hipError_t hipGraphLaunch(hipGraphExec_t ready, hipStream_t stream);
hipError_t hipGraphUpload(hipGraphExec_t ready, hipStream_t stream);
hipError_t hipGraphAddEmptyNode(HIPRUN_NEW_NODE);
hipError_t hipGraphAddChildGraphNode(HIPRUN_NEW_NODE, hipGraph_t child);
hipError_t hipGraphAddKernelNode(HIPRUN_NEW_NODE, const hipKernelNodeParams *launch);
hipError_t hipGraphAddMemcpyNode(HIPRUN_NEW_NODE, const hipMemcpy3DParms *copy);
hipError_t hipGraphAddMemcpyNode1D(HIPRUN_NEW_NODE, void *to, const void *from, size_t bytes, hipMemcpyKind kind);
hipError_t hipGraphAddMemsetNode(HIPRUN_NEW_NODE, const hipMemsetParams *fill);
hipError_t hipGraphAddHostNode(HIPRUN_NEW_NODE, const hipHostNodeParams *call);
hipError_t hipGraphAddEventRecordNode(HIPRUN_NEW_NODE, hipEvent_t event);
hipError_t hipGraphAddEventWaitNode(HIPRUN_NEW_NODE, hipEvent_t event);
hipError_t hipGraphAddMemAllocNode(HIPRUN_NEW_NODE, hipMemAllocNodeParams *request);
hipError_t hipGraphAddMemFreeNode(HIPRUN_NEW_NODE, void *address);
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *launch);
hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *launch);
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t ready, hipGraphNode_t node,
                                           const hipKernelNodeParams *launch);
}

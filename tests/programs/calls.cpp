// Calls the host interface rightly and wrongly, and prints each answer, to compare two runtimes.
// It loads 4_module.co from the current folder.
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call) printf("%s: %s\n", #call, hipGetErrorName(call))
#define SEE(value) printf("%s = %lld\n", #value, (long long)(value))

static int *device, *pinned, host[64];

static void devices() {
  int number = -1;
  unsigned flags;
  size_t limit;
  hipDeviceProp_t properties;
  TRY(hipInit(1));
  TRY(hipGetDeviceCount(nullptr));
  TRY(hipGetDeviceCount(&number));
  SEE(number);
  TRY(hipSetDevice(-1));
  TRY(hipGetDevice(nullptr));
  TRY(hipDeviceGet(&number, 1));
  TRY(hipGetDeviceProperties(&properties, 1));
  TRY(hipGetDeviceProperties(nullptr, 0));
  TRY(hipGetDeviceProperties(&properties, 0));
  printf("gcnArchName = %s\n", properties.gcnArchName);
  SEE(properties.major);
  SEE(properties.minor);
  SEE(properties.warpSize);
  SEE(properties.maxThreadsPerBlock);
  SEE(properties.maxThreadsDim[2]);
  SEE(properties.maxGridSize[0]);
  SEE(properties.maxGridSize[1]);
  SEE(properties.sharedMemPerBlock);
  SEE(properties.regsPerBlock);
  SEE(properties.multiProcessorCount);
  TRY(hipDeviceGetAttribute(&number, hipDeviceAttributeWarpSize, 0));
  SEE(number);
  TRY(hipDeviceGetAttribute(&number, (hipDeviceAttribute_t)5000, 0));
  TRY(hipDeviceCanAccessPeer(&number, 0, 0));
  SEE(number);
  TRY(hipDeviceCanAccessPeer(&number, 0, 1));
  TRY(hipDeviceEnablePeerAccess(0, 0));
  TRY(hipSetDeviceFlags(3));
  TRY(hipSetDeviceFlags(hipDeviceScheduleYield));
  TRY(hipGetDeviceFlags(&flags));
  SEE(flags);
  TRY(hipDeviceGetLimit(&limit, hipLimitStackSize));
  SEE(limit);
  TRY(hipDeviceSetLimit(hipLimitStackSize, 4096));
  TRY(hipDeviceGetLimit(&limit, hipLimitStackSize));
  SEE(limit);
  TRY(hipDeviceSetLimit(hipLimitStackSize, 1 << 30));
  TRY(hipDeviceGetLimit(&limit, hipLimitMallocHeapSize));
  SEE(limit);
  TRY(hipDeviceGetLimit(&limit, hipLimitPrintfFifoSize));
  TRY(hipDeviceGetLimit(&limit, (hipLimit_t)9));
  for (int code = 0; code < 1060; code++) {
    const char *name = hipGetErrorName((hipError_t)code);
    if (strcmp(name, "hipErrorUnknown") || code == 999) printf("%s: %s\n", name, hipGetErrorString((hipError_t)code));
  }
}

static void allocations() {
  void *pointer, *start;
  size_t bytes;
  unsigned flags;
  hipPointerAttribute_t attributes;
  TRY(hipMalloc(nullptr, 4));
  TRY(hipHostMalloc(&pointer, 0, 0));
  SEE(pointer == nullptr);
  TRY(hipHostMalloc(&pointer, 4, hipHostMallocCoherent | hipHostMallocNonCoherent));
  TRY(hipMallocManaged(&pointer, 0, hipMemAttachGlobal));
  TRY(hipMallocManaged(&pointer, 4, 7));
  TRY(hipHostFree(host));
  TRY(hipHostUnregister(host));
  TRY(hipHostRegister(nullptr, 4, 0));
  TRY(hipHostRegister(host, 0, 0));
  TRY(hipHostGetDevicePointer(&pointer, host, 0));
  TRY(hipHostGetFlags(&flags, pinned));
  SEE(flags);
  TRY(hipHostGetFlags(&flags, host));
  TRY(hipMemGetAddressRange(&start, &bytes, device + 3));
  SEE(start == device);
  SEE(bytes);
  TRY(hipMemGetAddressRange(&start, &bytes, host));
  TRY(hipPointerGetAttributes(&attributes, device + 1));
  SEE(attributes.type);
  SEE(attributes.devicePointer == device + 1);
  SEE(attributes.hostPointer == nullptr);
  TRY(hipPointerGetAttributes(&attributes, pinned));
  SEE(attributes.type);
  SEE(attributes.hostPointer == pinned);
  TRY(hipPointerGetAttributes(&attributes, host));
  SEE(attributes.type);
  SEE(attributes.device);
  TRY(hipPointerGetAttributes(&attributes, nullptr));
  TRY(hipPointerGetAttribute(&pointer, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, device));
  SEE(pointer == device);
  TRY(hipPointerGetAttribute(&pointer, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, host));
  TRY(hipPointerGetAttribute(&pointer, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, device + 5));
  SEE(pointer == device);
}

static unsigned checksum() {
  unsigned sum = 0;
  if (hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost)) exit(1);
  for (int word : host) sum = sum * 31 + word;
  return sum;
}

static void transfers() {
  for (int index = 0; index < 64; index++) pinned[index] = index * 0x01010101;
  TRY(hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault));
  TRY(hipMemcpy(device, nullptr, 4, hipMemcpyHostToDevice));
  TRY(hipMemcpy(device, pinned, 4, (hipMemcpyKind)9));
  TRY(hipMemcpy(device, pinned, 256, hipMemcpyDeviceToHost));
  SEE(checksum());
  TRY(hipMemcpy(host, device + 60, 20, hipMemcpyDeviceToHost));
  TRY(hipMemset(nullptr, 0, 4));
  TRY(hipMemset(nullptr, 0, 0));
  TRY(hipMemset(host, 0, 4));
  TRY(hipMemset((char *)device + 1, 0x1ab, 6));
  TRY(hipMemsetD16(device + 4, 0x1234, 3));
  TRY(hipMemsetD32(device + 8, -2, 2));
  SEE(checksum());
  TRY(hipMemset2D(device + 16, 32, 7, 5, 3));
  TRY(hipMemset2D(device, 4, 7, 5, 3));
  SEE(checksum());
  TRY(hipMemcpy2D(device, 16, pinned + 20, 24, 12, 4, hipMemcpyHostToDevice));
  TRY(hipMemcpy2D(device, 8, pinned, 24, 12, 4, hipMemcpyHostToDevice));
  TRY(hipMemcpy2D(device, 128, pinned, 16, 16, 3, hipMemcpyHostToDevice));
  SEE(checksum());
  hipMemcpy3DParms volume = {};
  volume.srcPtr = {pinned, 16, 16, 4};
  volume.srcPos = {4, 1, 1};
  volume.dstPtr = {device, 32, 32, 2};
  volume.dstPos = {8, 0, 1};
  volume.extent = {8, 2, 2};
  volume.kind = hipMemcpyHostToDevice;
  TRY(hipMemcpy3D(&volume));
  TRY(hipMemcpy3D(nullptr));
  SEE(checksum());
  TRY(hipMemset3D({device, 32, 32, 2}, 9, {3, 2, 3}));
  SEE(checksum());
}

static void streams_and_events() {
  hipStream_t stream;
  hipEvent_t timed, untimed, unrecorded;
  int least, greatest;
  unsigned flags;
  float milliseconds;
  TRY(hipStreamCreate(nullptr));
  TRY(hipStreamCreateWithFlags(&stream, 8));
  TRY(hipDeviceGetStreamPriorityRange(&least, &greatest));
  SEE(least);
  SEE(greatest);
  TRY(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -5));
  TRY(hipStreamGetPriority(stream, &least));
  SEE(least);
  TRY(hipStreamGetFlags(stream, &flags));
  SEE(flags);
  TRY(hipStreamDestroy(nullptr));
  TRY(hipStreamDestroy(hipStreamPerThread));
  TRY(hipLaunchHostFunc(stream, nullptr, nullptr));
  TRY(hipEventCreateWithFlags(&timed, 0x100));
  TRY(hipEventCreateWithFlags(&timed, hipEventInterprocess));
  TRY(hipEventCreate(&timed));
  TRY(hipEventCreate(&unrecorded));
  TRY(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
  TRY(hipEventQuery(unrecorded));
  TRY(hipEventSynchronize(unrecorded));
  TRY(hipStreamWaitEvent(stream, unrecorded, 0));
  TRY(hipStreamWaitEvent(stream, nullptr, 0));
  TRY(hipEventRecord(nullptr, stream));
  TRY(hipEventRecord(timed, stream));
  TRY(hipEventRecord(untimed, stream));
  TRY(hipStreamSynchronize(stream));
  TRY(hipEventElapsedTime(&milliseconds, timed, timed));
  TRY(hipEventElapsedTime(&milliseconds, timed, untimed));
  TRY(hipEventElapsedTime(&milliseconds, timed, unrecorded));
  TRY(hipEventElapsedTime(nullptr, timed, timed));
  TRY(hipEventDestroy(nullptr));
  TRY(hipStreamDestroy(stream));
  TRY(hipStreamQuery(stream));
}

static void modules() {
  hipModule_t module;
  hipFunction_t fill;
  hipDeviceptr_t address;
  size_t bytes;
  int number, block;
  char step = 1, junk[256] = "no code";
  long base = 0;
  void *each[] = {&step, &device, &base}, *extra[] = {HIP_LAUNCH_PARAM_END};
  TRY(hipModuleLoad(&module, nullptr));
  TRY(hipModuleLoadData(&module, nullptr));
  TRY(hipModuleLoadData(&module, junk));
  TRY(hipModuleLoad(&module, "4_module.co"));
  TRY(hipModuleGetFunction(&fill, module, nullptr));
  TRY(hipModuleGetFunction(&fill, module, "fill"));
  TRY(hipModuleGetGlobal(&address, &bytes, module, "absent"));
  TRY(hipModuleGetGlobal(&address, &bytes, module, "bias"));
  SEE(bytes);
  TRY(hipFuncGetAttribute(&number, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, fill));
  SEE(number);
  TRY(hipFuncGetAttribute(&number, HIP_FUNC_ATTRIBUTE_NUM_REGS, fill));
  SEE(number);
  TRY(hipFuncGetAttribute(&number, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, fill));
  SEE(number);
  TRY(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&number, fill, 256, 0));
  SEE(number);
  TRY(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&number, fill, 64, 30000));
  SEE(number);
  TRY(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&number, fill, 0, 0));
  TRY(hipModuleOccupancyMaxPotentialBlockSize(&number, &block, fill, 0, 0));
  SEE(block);
  TRY(hipModuleLaunchKernel(nullptr, 1, 1, 1, 4, 1, 1, 0, nullptr, each, nullptr));
  TRY(hipModuleLaunchKernel(fill, 0, 1, 1, 4, 1, 1, 0, nullptr, each, nullptr));
  TRY(hipModuleLaunchKernel(fill, 1, 1, 1, 0, 1, 1, 0, nullptr, each, nullptr));
  TRY(hipModuleLaunchKernel(fill, 1, 1, 1, 2048, 1, 1, 0, nullptr, each, nullptr));
  TRY(hipModuleLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 1 << 20, nullptr, each, nullptr));
  TRY(hipModuleLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 0, nullptr, each, extra));
  TRY(hipModuleLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 0, nullptr, each, nullptr));
  SEE(checksum());
  TRY(hipModuleUnload(nullptr));
  TRY(hipModuleUnload(module));
}

static void graphs() {
  hipStream_t stream, other;
  hipEvent_t fork;
  hipGraph_t graph, clone;
  hipGraphExec_t ready;
  hipGraphNode_t first, second, found;
  hipGraphNodeType type;
  hipStreamCaptureStatus status;
  size_t count;
  void *pointer;
  if (hipStreamCreate(&stream) || hipStreamCreate(&other) || hipEventCreate(&fork)) exit(1);
  TRY(hipGraphCreate(&graph, 1));
  TRY(hipGraphCreate(&graph, 0));
  TRY(hipGraphAddEmptyNode(&first, graph, nullptr, 1));
  TRY(hipGraphAddEmptyNode(&first, graph, nullptr, 0));
  TRY(hipGraphAddMemcpyNode1D(&second, graph, &first, 1, device, pinned + 9, 8, hipMemcpyHostToDevice));
  TRY(hipGraphAddDependencies(graph, &first, &second, 1));
  TRY(hipGraphAddDependencies(graph, &first, &first, 1));
  TRY(hipGraphNodeGetType(second, &type));
  SEE(type);
  TRY(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  SEE(count);
  TRY(hipGraphClone(&clone, graph));
  TRY(hipGraphNodeFindInClone(&found, second, clone));
  TRY(hipGraphInstantiate(&ready, clone, nullptr, nullptr, 0));
  TRY(hipGraphLaunch(ready, stream));
  TRY(hipStreamSynchronize(stream));
  SEE(checksum());
  TRY(hipGraphLaunch(nullptr, stream));
  TRY(hipGraphRemoveDependencies(graph, &second, &first, 1));
  TRY(hipGraphDestroy(nullptr));

  TRY(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal));
  TRY(hipStreamEndCapture(stream, &graph));
  TRY(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  TRY(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  TRY(hipEventRecord(fork, stream));
  TRY(hipStreamWaitEvent(other, fork, 0));
  TRY(hipStreamIsCapturing(other, &status));
  SEE(status);
  TRY(hipMemsetAsync(device, 0, 4, other));
  TRY(hipStreamEndCapture(other, &graph));
  TRY(hipEventRecord(fork, other));
  TRY(hipStreamWaitEvent(stream, fork, 0));
  TRY(hipStreamEndCapture(stream, &graph));
  TRY(hipGraphGetNodes(graph, nullptr, &count));
  SEE(count);
  TRY(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  TRY(hipMalloc(&pointer, 4));
  TRY(hipStreamIsCapturing(stream, &status));
  SEE(status);
  TRY(hipStreamEndCapture(stream, &graph));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  if (hipMalloc(&device, 256) || hipHostMalloc(&pinned, 256, hipHostMallocMapped)) return 1;
  devices();
  allocations();
  transfers();
  streams_and_events();
  modules();
  graphs();
}

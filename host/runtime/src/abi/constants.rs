//! The values of HIP's enums and flags that the runtime looks at.

use super::{Address, Handle};

// Directions of a copy.
pub const hipMemcpyHostToHost: u32 = 0;
pub const hipMemcpyHostToDevice: u32 = 1;
pub const hipMemcpyDeviceToHost: u32 = 2;
pub const hipMemcpyDefault: u32 = 4;
pub const hipMemcpyDeviceToDeviceNoCU: u32 = 1024;

// Kinds of memory, from HIP 6 on.
pub const hipMemoryTypeUnregistered: u32 = 0;
pub const hipMemoryTypeHost: u32 = 1;
pub const hipMemoryTypeDevice: u32 = 2;
pub const hipMemoryTypeManaged: u32 = 3;
pub const hipMemoryTypeArray: u32 = 10;

// Flags of allocations.
pub const hipHostMallocCoherent: u32 = 1 << 30;
pub const hipHostMallocNonCoherent: u32 = 1 << 31;
pub const hipMemAttachGlobal: u32 = 1;
pub const hipMemAttachHost: u32 = 2;
pub const hipDeviceMallocContiguous: u32 = 4;

// Attributes of pointers.
pub const HIP_POINTER_ATTRIBUTE_CONTEXT: u32 = 1;
pub const HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: u32 = 2;
pub const HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: u32 = 3;
pub const HIP_POINTER_ATTRIBUTE_HOST_POINTER: u32 = 4;
pub const HIP_POINTER_ATTRIBUTE_BUFFER_ID: u32 = 7;
pub const HIP_POINTER_ATTRIBUTE_IS_MANAGED: u32 = 8;
pub const HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: u32 = 9;
pub const HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: u32 = 11;
pub const HIP_POINTER_ATTRIBUTE_RANGE_SIZE: u32 = 12;
pub const HIP_POINTER_ATTRIBUTE_MAPPED: u32 = 13;

// Attributes of pools.
pub const hipMemPoolReuseFollowEventDependencies: u32 = 1;
pub const hipMemPoolReuseAllowInternalDependencies: u32 = 3;
pub const hipMemPoolAttrReleaseThreshold: u32 = 4;
pub const hipMemPoolAttrReservedMemCurrent: u32 = 5;
pub const hipMemPoolAttrReservedMemHigh: u32 = 6;
pub const hipMemPoolAttrUsedMemCurrent: u32 = 7;
pub const hipMemPoolAttrUsedMemHigh: u32 = 8;

// Streams that every program has.
pub const hipStreamLegacy: Handle = 1;
pub const hipStreamPerThread: Handle = 2;

// Flags of streams and events.
pub const hipStreamNonBlocking: u32 = 1;
pub const hipStreamWaitValueGte: u32 = 0;
pub const hipStreamWaitValueEq: u32 = 1;
pub const hipStreamWaitValueAnd: u32 = 2;
pub const hipStreamWaitValueNor: u32 = 3;
pub const hipEventBlockingSync: u32 = 1;
pub const hipEventDisableTiming: u32 = 2;
pub const hipEventInterprocess: u32 = 4;
pub const hipEventDisableSystemFence: u32 = 1 << 29;
pub const hipEventReleaseToDevice: u32 = 1 << 30;
pub const hipEventReleaseToSystem: u32 = 1 << 31;
pub const hipEventRecordExternal: u32 = 1;
pub const hipEventWaitExternal: u32 = 1;

// Limits and flags of the device.
pub const hipLimitStackSize: u32 = 0;
pub const hipLimitPrintfFifoSize: u32 = 1;
pub const hipLimitMallocHeapSize: u32 = 2;
pub const hipDeviceScheduleMask: u32 = 7;
pub const hipDeviceMapHost: u32 = 8;
pub const hipDeviceLmemResizeToMax: u32 = 16;
pub const hipFuncCachePreferNone: u32 = 0;
pub const hipFuncCachePreferEqual: u32 = 3;
pub const hipSharedMemBankSizeFourByte: u32 = 1;
pub const hipSharedMemBankSizeEightByte: u32 = 2;

// Keys in the `extra` of a launch.
pub const HIP_LAUNCH_PARAM_BUFFER_POINTER: Address = 1;
pub const HIP_LAUNCH_PARAM_BUFFER_SIZE: Address = 2;
pub const HIP_LAUNCH_PARAM_END: Address = 3;

// Attributes of kernels and launches.
pub const HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: u32 = 0;
pub const HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: u32 = 1;
pub const HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: u32 = 2;
pub const HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: u32 = 3;
pub const HIP_FUNC_ATTRIBUTE_NUM_REGS: u32 = 4;
pub const HIP_FUNC_ATTRIBUTE_PTX_VERSION: u32 = 5;
pub const HIP_FUNC_ATTRIBUTE_BINARY_VERSION: u32 = 6;
pub const HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA: u32 = 7;
pub const HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;
pub const HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: u32 = 9;
pub const hipFuncAttributeMaxDynamicSharedMemorySize: u32 = 8;
pub const hipFuncAttributePreferredSharedMemoryCarveout: u32 = 9;
pub const hipLaunchAttributeCooperative: u32 = 2;

// Results of looking a function up.
pub const HIP_GET_PROC_ADDRESS_SUCCESS: u32 = 0;
pub const HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND: u32 = 1;
pub const hipEnablePerThreadDefaultStream: u32 = 2;

// Capture.
pub const hipStreamCaptureModeGlobal: u32 = 0;
pub const hipStreamCaptureModeRelaxed: u32 = 2;
pub const hipStreamCaptureStatusNone: u32 = 0;
pub const hipStreamCaptureStatusActive: u32 = 1;
pub const hipStreamCaptureStatusInvalidated: u32 = 2;
pub const hipStreamSetCaptureDependencies: u32 = 1;

// Graphs.
pub const hipGraphNodeTypeKernel: u32 = 0;
pub const hipGraphNodeTypeMemcpy: u32 = 1;
pub const hipGraphNodeTypeMemset: u32 = 2;
pub const hipGraphNodeTypeHost: u32 = 3;
pub const hipGraphNodeTypeGraph: u32 = 4;
pub const hipGraphNodeTypeEmpty: u32 = 5;
pub const hipGraphNodeTypeWaitEvent: u32 = 6;
pub const hipGraphNodeTypeEventRecord: u32 = 7;
pub const hipGraphNodeTypeMemAlloc: u32 = 10;
pub const hipGraphNodeTypeMemFree: u32 = 11;
pub const hipGraphNodeTypeBatchMemOp: u32 = 14;
pub const hipGraphExecUpdateSuccess: u32 = 0;
pub const hipGraphExecUpdateErrorTopologyChanged: u32 = 2;
pub const hipGraphExecUpdateErrorNodeTypeChanged: u32 = 3;

// Attributes of the device. Those that are 0 here have no constant.
pub const hipDeviceAttributeAsyncEngineCount: u32 = 2;
pub const hipDeviceAttributeCanMapHostMemory: u32 = 3;
pub const hipDeviceAttributeCanUseHostPointerForRegisteredMem: u32 = 4;
pub const hipDeviceAttributeClockRate: u32 = 5;
pub const hipDeviceAttributeConcurrentKernels: u32 = 8;
pub const hipDeviceAttributeConcurrentManagedAccess: u32 = 9;
pub const hipDeviceAttributeCooperativeLaunch: u32 = 10;
pub const hipDeviceAttributeDeviceOverlap: u32 = 12;
pub const hipDeviceAttributeDirectManagedMemAccessFromHost: u32 = 13;
pub const hipDeviceAttributeGlobalL1CacheSupported: u32 = 14;
pub const hipDeviceAttributeHostNativeAtomicSupported: u32 = 15;
pub const hipDeviceAttributeL2CacheSize: u32 = 19;
pub const hipDeviceAttributeLocalL1CacheSupported: u32 = 20;
pub const hipDeviceAttributeComputeCapabilityMajor: u32 = 23;
pub const hipDeviceAttributeManagedMemory: u32 = 24;
pub const hipDeviceAttributeMaxBlocksPerMultiProcessor: u32 = 25;
pub const hipDeviceAttributeMaxBlockDimX: u32 = 26;
pub const hipDeviceAttributeMaxBlockDimY: u32 = 27;
pub const hipDeviceAttributeMaxBlockDimZ: u32 = 28;
pub const hipDeviceAttributeMaxGridDimX: u32 = 29;
pub const hipDeviceAttributeMaxGridDimY: u32 = 30;
pub const hipDeviceAttributeMaxGridDimZ: u32 = 31;
pub const hipDeviceAttributeMaxThreadsDim: u32 = 55;
pub const hipDeviceAttributeMaxThreadsPerBlock: u32 = 56;
pub const hipDeviceAttributeMaxThreadsPerMultiProcessor: u32 = 57;
pub const hipDeviceAttributeMaxPitch: u32 = 58;
pub const hipDeviceAttributeMemoryBusWidth: u32 = 59;
pub const hipDeviceAttributeMemoryClockRate: u32 = 60;
pub const hipDeviceAttributeComputeCapabilityMinor: u32 = 61;
pub const hipDeviceAttributeMultiprocessorCount: u32 = 63;
pub const hipDeviceAttributeMaxRegistersPerBlock: u32 = 71;
pub const hipDeviceAttributeMaxRegistersPerMultiprocessor: u32 = 72;
pub const hipDeviceAttributeMaxSharedMemoryPerBlock: u32 = 74;
pub const hipDeviceAttributeSharedMemPerBlockOptin: u32 = 75;
pub const hipDeviceAttributeSharedMemPerMultiprocessor: u32 = 76;
pub const hipDeviceAttributeStreamPrioritiesSupported: u32 = 78;
pub const hipDeviceAttributeTextureAlignment: u32 = 81;
pub const hipDeviceAttributeTexturePitchAlignment: u32 = 82;
pub const hipDeviceAttributeTotalConstantMemory: u32 = 83;
pub const hipDeviceAttributeTotalGlobalMem: u32 = 84;
pub const hipDeviceAttributeUnifiedAddressing: u32 = 85;
pub const hipDeviceAttributeWarpSize: u32 = 87;
pub const hipDeviceAttributeMemoryPoolsSupported: u32 = 88;
pub const hipDeviceAttributeHostRegisterSupported: u32 = 90;
pub const hipDeviceAttributeMemoryPoolSupportedHandleTypes: u32 = 91;
pub const hipDeviceAttributeClockInstructionRate: u32 = 10000;
pub const hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: u32 = 10002;
pub const hipDeviceAttributeCanUseStreamWaitValue: u32 = 10013;
pub const hipDeviceAttributePhysicalMultiProcessorCount: u32 = 10015;
pub const hipDeviceAttributeFineGrainSupport: u32 = 10016;
pub const hipDeviceAttributeWallClockRate: u32 = 10017;
pub const hipDeviceAttributeNumberOfXccs: u32 = 10018;
pub const hipDeviceAttributeMaxAvailableVgprsPerThread: u32 = 10019;
pub const hipDeviceAttributePciChipId: u32 = 10020;

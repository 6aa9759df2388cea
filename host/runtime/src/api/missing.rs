//! The rest of what AMD's library exports, up to HIP 7.18.
//!
//! Each must be here, since Python and others bind all imports at load. Each names itself and
//! fails, and the run then exits 1.

use std::ffi::c_char;

use super::enter;
use crate::abi::*;
use crate::state::Failure;

fn refuse(name: &'static str, lacking: &str) -> Status {
    enter(name, &|_| Err(Failure::lacking(lacking)))
}

/// Functions that ignore their arguments, which the C calling convention allows.
macro_rules! missing {
    ($lacking:literal: $($name:ident)*) => {$(
        export!($name);
        extern "C" fn $name() -> Status {
            refuse(stringify!($name), $lacking)
        }
    )*};
}

/// The same, for those that return text.
macro_rules! missing_text {
    ($($name:ident)*) => {$(
        export!($name);
        extern "C" fn $name() -> *const c_char {
            refuse(stringify!($name), "this function");
            c"".as_ptr()
        }
    )*};
}

export!(hipCreateChannelDesc);
/// Declaring a texture calls this, before any is used. It only gathers its arguments in a struct.
extern "C" fn hipCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, f: u32) -> hipChannelFormatDesc {
    hipChannelFormatDesc { x, y, z, w, f }
}

missing_text! {
    hipApiName amd_dbgapi_get_build_id amd_dbgapi_get_build_name amd_dbgapi_get_git_hash
}

missing! {
    "textures, surfaces and arrays":
    hipArray3DCreate hipArray3DGetDescriptor hipArrayCreate hipArrayDestroy hipArrayGetDescriptor
    hipArrayGetInfo hipBindTexture hipBindTexture2D hipBindTextureToArray
    hipBindTextureToMipmappedArray hipCreateSurfaceObject hipCreateTextureObject
    hipDestroySurfaceObject hipDestroyTextureObject hipDeviceGetTexture1DLinearMaxWidth
    hipExternalMemoryGetMappedMipmappedArray hipFreeArray hipFreeMipmappedArray hipGetChannelDesc
    hipGetMipmappedArrayLevel hipGetTextureAlignmentOffset hipGetTextureObjectResourceDesc
    hipGetTextureObjectResourceViewDesc hipGetTextureObjectTextureDesc hipGetTextureReference
    hipGraphicsSubResourceGetMappedArray hipMalloc3DArray hipMallocArray hipMallocMipmappedArray
    hipMemMapArrayAsync hipMemcpy2DArrayToArray hipMemcpy2DFromArray hipMemcpy2DFromArrayAsync
    hipMemcpy2DFromArrayAsync_spt hipMemcpy2DFromArray_spt hipMemcpy2DToArray
    hipMemcpy2DToArrayAsync hipMemcpy2DToArrayAsync_spt hipMemcpy2DToArray_spt hipMemcpyAtoA
    hipMemcpyAtoD hipMemcpyAtoH hipMemcpyAtoHAsync hipMemcpyDtoA hipMemcpyFromArray
    hipMemcpyFromArray_spt hipMemcpyHtoA hipMemcpyHtoAAsync hipMemcpyToArray hipMipmappedArrayCreate
    hipMipmappedArrayDestroy hipMipmappedArrayGetLevel hipMipmappedArrayGetMemoryRequirements
    hipModuleGetTexRef hipTexObjectCreate hipTexObjectDestroy hipTexObjectGetResourceDesc
    hipTexObjectGetResourceViewDesc hipTexObjectGetTextureDesc hipTexRefGetAddress
    hipTexRefGetAddressMode hipTexRefGetArray hipTexRefGetBorderColor hipTexRefGetFilterMode
    hipTexRefGetFlags hipTexRefGetFormat hipTexRefGetMaxAnisotropy hipTexRefGetMipMappedArray
    hipTexRefGetMipmapFilterMode hipTexRefGetMipmapLevelBias hipTexRefGetMipmapLevelClamp
    hipTexRefSetAddress hipTexRefSetAddress2D hipTexRefSetAddressMode hipTexRefSetArray
    hipTexRefSetBorderColor hipTexRefSetFilterMode hipTexRefSetFlags hipTexRefSetFormat
    hipTexRefSetMaxAnisotropy hipTexRefSetMipmapFilterMode hipTexRefSetMipmapLevelBias
    hipTexRefSetMipmapLevelClamp hipTexRefSetMipmappedArray hipUnbindTexture
}

missing! {
    "memory or events that are shared with other processes":
    hipIpcCloseMemHandle hipIpcGetEventHandle hipIpcGetMemHandle hipIpcOpenEventHandle
    hipIpcOpenMemHandle hipMemExportToShareableHandle hipMemGetHandleForAddressRange
    hipMemImportFromShareableHandle hipMemPoolExportPointer hipMemPoolExportToShareableHandle
    hipMemPoolImportFromShareableHandle hipMemPoolImportPointer
}

missing! {
    "graphics":
    hipDestroyExternalMemory hipDestroyExternalSemaphore hipExternalMemoryGetMappedBuffer
    hipGLGetDevices hipGraphAddExternalSemaphoresSignalNode hipGraphAddExternalSemaphoresWaitNode
    hipGraphExecExternalSemaphoresSignalNodeSetParams
    hipGraphExecExternalSemaphoresWaitNodeSetParams hipGraphExternalSemaphoresSignalNodeGetParams
    hipGraphExternalSemaphoresSignalNodeSetParams hipGraphExternalSemaphoresWaitNodeGetParams
    hipGraphExternalSemaphoresWaitNodeSetParams hipGraphicsGLRegisterBuffer
    hipGraphicsGLRegisterImage hipGraphicsMapResources hipGraphicsResourceGetMappedPointer
    hipGraphicsUnmapResources hipGraphicsUnregisterResource hipImportExternalMemory
    hipImportExternalSemaphore hipSignalExternalSemaphoresAsync hipWaitExternalSemaphoresAsync
}

missing! {
    "virtual memory":
    hipMemAddressFree hipMemAddressReserve hipMemCreate hipMemGetAccess
    hipMemGetAllocationGranularity hipMemGetAllocationPropertiesFromHandle hipMemMap hipMemRelease
    hipMemRetainAllocationHandle hipMemSetAccess hipMemUnmap
}

missing! {
    "a second device":
    hipCtxDisablePeerAccess hipCtxEnablePeerAccess hipExtGetLinkTypeAndHopCount
    hipExtLaunchMultiKernelMultiDevice hipLaunchCooperativeKernelMultiDevice hipMemcpy3DPeer
    hipMemcpy3DPeerAsync hipModuleLaunchCooperativeKernelMultiDevice
}

missing! {
    "this function":
    hipCtxGetApiVersion hipCtxGetCacheConfig hipCtxGetSharedMemConfig hipCtxSetCacheConfig
    hipCtxSetSharedMemConfig hipDevResourceGenerateDesc hipDevSmResourceSplit
    hipDevSmResourceSplitByCount hipDeviceFlushGPUDirectRDMAWrites hipDeviceGetDevResource
    hipDeviceGetExecutionCtx hipDeviceGetGraphMemAttribute hipDeviceGetLuid
    hipDeviceSetGraphMemAttribute hipDrvGraphAddMemFreeNode hipDrvGraphAddMemcpyNode
    hipDrvGraphAddMemsetNode hipDrvGraphExecMemcpyNodeSetParams hipDrvGraphExecMemsetNodeSetParams
    hipDrvGraphMemcpyNodeGetParams hipDrvGraphMemcpyNodeSetParams
    hipDrvMemDiscardAndPrefetchBatchAsync hipDrvMemDiscardBatchAsync hipDrvMemcpy3D
    hipDrvMemcpy3DAsync hipExecutionCtxDestroy hipExecutionCtxGetDevResource
    hipExecutionCtxGetDevice hipExecutionCtxGetId hipExecutionCtxRecordEvent
    hipExecutionCtxStreamCreate hipExecutionCtxSynchronize hipExecutionCtxWaitEvent
    hipExtDisableLogging hipExtEnableLogging hipExtMemcpyBatchAsync hipExtSetLoggingParams
    hipExtStreamGetCUMask hipGetCmdName hipGraphAddBatchMemOpNode
    hipGraphAddNode hipGraphBatchMemOpNodeGetParams hipGraphBatchMemOpNodeSetParams
    hipGraphDebugDotPrint hipGraphExecBatchMemOpNodeSetParams hipGraphExecGetId
    hipGraphExecNodeSetParams hipGraphGetId hipGraphKernelNodeCopyAttributes
    hipGraphKernelNodeGetAttribute hipGraphKernelNodeSetAttribute hipGraphMemAllocNodeGetParams
    hipGraphNodeGetLocalId hipGraphNodeGetToolsId hipGraphNodeSetParams hipGraphReleaseUserObject
    hipGraphRetainUserObject hipGreenCtxCreate hipInitDevice hipKernelGetAttribute
    hipKernelGetFunction hipKernelGetLibrary hipKernelGetName hipKernelGetParamInfo
    hipKernelSetAttribute hipKernelSetAttributeForDevice hipKernelSetCacheConfig
    hipLibraryEnumerateKernels hipLibraryGetGlobal hipLibraryGetManaged hipLibraryGetModule
    hipLinkAddData hipLinkAddFile hipLinkComplete hipLinkCreate hipLinkDestroy
    hipMemDiscardAndPrefetchBatchAsync hipMemDiscardBatchAsync hipMemGetDefaultMemPool
    hipMemGetMemPool hipMemPoolGetAccess hipMemPoolSetAccess hipMemPrefetchBatchAsync
    hipMemRangeGetAttribute hipMemRangeGetAttributes hipMemSetMemPool hipMemcpy3DBatchAsync
    hipMemcpyBatchAsync hipMemsetD2D16 hipMemsetD2D16Async hipMemsetD2D32 hipMemsetD2D32Async
    hipModuleEnumerateFunctions hipOccupancyAvailableDynamicSMemPerBlock
    hipOccupancyMaxActiveClusters hipOccupancyMaxPotentialClusterSize hipPointerSetAttribute
    hipProfilerDisableExt hipProfilerEnableExt hipProfilerGetRecordsExt
    hipProfilerRegisterChunkCallbackExt hipRegisterTracerCallback hipStreamBatchMemOp
    hipStreamCopyAttributes hipStreamGetAttribute hipStreamGetDevResource hipStreamSetAttribute
    hipUserObjectCreate hipUserObjectRelease hipUserObjectRetain __hipGetPCH
}

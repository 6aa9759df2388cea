//! The structs of copies, launches and graph nodes.

use super::{Address, Handle, In, Status};

pub type hipHostFn_t = extern "C" fn(data: Address);
pub type hipStreamCallback_t = extern "C" fn(stream: Handle, status: Status, data: Address);

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct hipExtent {
    pub width: u64,
    pub height: u64,
    pub depth: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct hipPos {
    pub x: u64,
    pub y: u64,
    pub z: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct hipPitchedPtr {
    pub ptr: Address,
    pub pitch: u64,
    pub xsize: u64,
    pub ysize: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct hipMemcpy3DParms {
    pub srcArray: Handle,
    pub srcPos: hipPos,
    pub srcPtr: hipPitchedPtr,
    pub dstArray: Handle,
    pub dstPos: hipPos,
    pub dstPtr: hipPitchedPtr,
    pub extent: hipExtent,
    pub kind: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hip_Memcpy2D {
    pub srcXInBytes: u64,
    pub srcY: u64,
    pub srcMemoryType: u32,
    pub srcHost: Address,
    pub srcDevice: Address,
    _srcArray: Handle,
    pub srcPitch: u64,
    pub dstXInBytes: u64,
    pub dstY: u64,
    pub dstMemoryType: u32,
    pub dstHost: Address,
    pub dstDevice: Address,
    _dstArray: Handle,
    pub dstPitch: u64,
    pub WidthInBytes: u64,
    pub Height: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipMemsetParams {
    pub dst: Address,
    pub elementSize: u32,
    pub height: u64,
    pub pitch: u64,
    pub value: u32,
    pub width: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct hipPointerAttribute_t {
    pub r#type: u32,
    pub device: i32,
    pub devicePointer: Address,
    pub hostPointer: Address,
    pub isManaged: i32,
    pub allocationFlags: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct hipFuncAttributes {
    pub binaryVersion: i32,
    pub cacheModeCA: i32,
    pub constSizeBytes: u64,
    pub localSizeBytes: u64,
    pub maxDynamicSharedSizeBytes: i32,
    pub maxThreadsPerBlock: i32,
    pub numRegs: i32,
    pub preferredShmemCarveout: i32,
    pub ptxVersion: i32,
    pub sharedSizeBytes: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipLaunchAttribute {
    pub id: u32,
    _pad: u32,
    pub val: [u32; 16],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipLaunchConfig_t {
    pub gridDim: dim3,
    pub blockDim: dim3,
    pub dynamicSmemBytes: u64,
    pub stream: Handle,
    pub attrs: In<hipLaunchAttribute>,
    pub numAttrs: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct HIP_LAUNCH_CONFIG {
    pub gridDimX: u32,
    pub gridDimY: u32,
    pub gridDimZ: u32,
    pub blockDimX: u32,
    pub blockDimY: u32,
    pub blockDimZ: u32,
    pub sharedMemBytes: u32,
    pub hStream: Handle,
    pub attrs: In<hipLaunchAttribute>,
    pub numAttrs: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipKernelNodeParams {
    pub blockDim: dim3,
    pub extra: In<In<u8>>,
    pub func: Handle,
    pub gridDim: dim3,
    pub kernelParams: In<In<u8>>,
    pub sharedMemBytes: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipHostNodeParams {
    pub r#fn: Option<hipHostFn_t>,
    pub userData: Address,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipMemAllocNodeParams {
    _poolProps: [u64; 11],
    _accessDescs: Address,
    _accessDescCount: u64,
    pub bytesize: u64,
    pub dptr: Address,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipGraphInstantiateParams {
    pub errNode_out: Handle,
    pub flags: u64,
    pub result_out: u32,
    _uploadStream: Handle,
}

#[repr(C)]
pub struct hipChannelFormatDesc {
    pub x: i32,
    pub y: i32,
    pub z: i32,
    pub w: i32,
    pub f: u32,
}

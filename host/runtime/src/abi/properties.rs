//! `hipDeviceProp_t`, in both of its layouts.

/// From HIP 6 on.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipDeviceProp_tR0600 {
    pub name: [u8; 256],
    pub uuid: [u8; 16],
    _luid: [u8; 12],
    pub totalGlobalMem: u64,
    pub sharedMemPerBlock: u64,
    pub regsPerBlock: i32,
    pub warpSize: i32,
    pub memPitch: u64,
    pub maxThreadsPerBlock: i32,
    pub maxThreadsDim: [i32; 3],
    pub maxGridSize: [i32; 3],
    pub clockRate: i32,
    pub totalConstMem: u64,
    pub major: i32,
    pub minor: i32,
    pub textureAlignment: u64,
    pub texturePitchAlignment: u64,
    pub deviceOverlap: i32,
    pub multiProcessorCount: i32,
    _kernelExecTimeoutEnabled: [u8; 8],
    pub canMapHostMemory: i32,
    _computeMode: [u8; 164],
    _surfaceAlignment: u64,
    pub concurrentKernels: i32,
    _ECCEnabled: [u8; 20],
    pub asyncEngineCount: i32,
    pub unifiedAddressing: i32,
    pub memoryClockRate: i32,
    pub memoryBusWidth: i32,
    pub l2CacheSize: i32,
    _persistingL2CacheMaxSize: [u8; 4],
    pub maxThreadsPerMultiProcessor: i32,
    pub streamPrioritiesSupported: i32,
    pub globalL1CacheSupported: i32,
    pub localL1CacheSupported: i32,
    pub sharedMemPerMultiprocessor: u64,
    pub regsPerMultiprocessor: i32,
    pub managedMemory: i32,
    _isMultiGpuBoard: [u8; 8],
    pub hostNativeAtomicSupported: i32,
    _singleToDoublePrecisionPerfRatio: [u8; 8],
    pub concurrentManagedAccess: i32,
    _computePreemptionSupported: [u8; 4],
    pub canUseHostPointerForRegisteredMem: i32,
    pub cooperativeLaunch: i32,
    _cooperativeMultiDeviceLaunch: [u8; 4],
    pub sharedMemPerBlockOptin: u64,
    _pageableMemoryAccessUsesHostPageTables: [u8; 4],
    pub directManagedMemAccessFromHost: i32,
    pub maxBlocksPerMultiProcessor: i32,
    _accessPolicyMaxWindowSize: [u8; 4],
    _reservedSharedMemPerBlock: u64,
    pub hostRegisterSupported: i32,
    _sparseHipArraySupported: [u8; 12],
    pub memoryPoolsSupported: i32,
    _gpuDirectRDMASupported: [u8; 412],
    pub gcnArchName: [u8; 256],
    pub maxSharedMemoryPerMultiProcessor: u64,
    pub clockInstructionRate: i32,
    pub arch: u32,
    _hdpMemFlushCntl: u64,
    _hdpRegFlushCntl: u64,
    _cooperativeMultiDeviceUnmatchedFunc: [u8; 24],
}

/// Up to HIP 5.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct hipDeviceProp_tR0000 {
    pub name: [u8; 256],
    pub totalGlobalMem: u64,
    pub sharedMemPerBlock: u64,
    pub regsPerBlock: i32,
    pub warpSize: i32,
    pub maxThreadsPerBlock: i32,
    pub maxThreadsDim: [i32; 3],
    pub maxGridSize: [i32; 3],
    pub clockRate: i32,
    pub memoryClockRate: i32,
    pub memoryBusWidth: i32,
    pub totalConstMem: u64,
    pub major: i32,
    pub minor: i32,
    pub multiProcessorCount: i32,
    pub l2CacheSize: i32,
    pub maxThreadsPerMultiProcessor: i32,
    _computeMode: [u8; 4],
    pub clockInstructionRate: i32,
    pub arch: u32,
    pub concurrentKernels: i32,
    _pciDomainID: [u8; 12],
    pub maxSharedMemoryPerMultiProcessor: u64,
    _isMultiGpuBoard: [u8; 4],
    pub canMapHostMemory: i32,
    pub gcnArch: i32,
    pub gcnArchName: [u8; 256],
    _integrated: [u8; 4],
    pub cooperativeLaunch: i32,
    _cooperativeMultiDeviceLaunch: [u8; 32],
    _hdpMemFlushCntl: u64,
    _hdpRegFlushCntl: u64,
    pub memPitch: u64,
    pub textureAlignment: u64,
    pub texturePitchAlignment: u64,
    _kernelExecTimeoutEnabled: [u8; 36],
    pub managedMemory: i32,
    pub directManagedMemAccessFromHost: i32,
    pub concurrentManagedAccess: i32,
    _pageableMemoryAccess: [u8; 8],
}

impl hipDeviceProp_tR0600 {
    pub fn zeroed() -> Self {
        // SAFETY: it holds only numbers.
        unsafe { std::mem::zeroed() }
    }
}

impl hipDeviceProp_tR0000 {
    pub fn zeroed() -> Self {
        // SAFETY: it holds only numbers.
        unsafe { std::mem::zeroed() }
    }
}

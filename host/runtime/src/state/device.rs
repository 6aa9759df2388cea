//! The one device: which target it is, what it says of itself, and its limits.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use hiprun::Device;
pub use hiprun::internal::figures::COMPUTE_UNITS;
use hiprun::internal::figures::{BUS_WIDTH, CLOCK, REGISTERS, THREADS_PER_UNIT};
use hiprun_object::{Container, Feature, Kernel, Target};

use super::{Failure, Result, memory, process, registry, require};
use crate::abi::*;

const BLOCKS_PER_UNIT: u32 = 32;
pub const MAX_BLOCK: u32 = 1024;
/// Among targets that have as much of the program's code. The first serves if there is no code.
const PREFERRED: [&str; 6] = ["gfx942", "gfx90a", "gfx1100", "gfx1201", "gfx950", "gfx1030"];

static GPU: OnceLock<Result<Gpu>> = OnceLock::new();

pub static STACK_LIMIT: AtomicU64 = AtomicU64::new(hiprun::StackUse::HIP_DEFAULT as u64);
/// These are only kept: the emulator's heap and printf buffer grow as needed.
pub static HEAP_LIMIT: AtomicU64 = AtomicU64::new(8 << 20);
pub static PRINTF_LIMIT: AtomicU64 = AtomicU64::new(4 << 20);
pub static FLAGS: AtomicU32 = AtomicU32::new(0);

pub struct Gpu {
    pub device: Device,
    pub target: Target,
}

pub fn check_index(index: i32) -> Result {
    require(index == 0, hipErrorInvalidDevice)
}

/// The device. Its target is settled as late as possible, when the program has shown most of its code.
pub fn get() -> Result<&'static Gpu> {
    get_for(None)
}

/// The device's target, if it has been settled.
pub fn target_in_use() -> Option<String> {
    Some(GPU.get()?.as_ref().ok()?.target.to_string())
}

/// `loading` is code that is about to be loaded.
pub fn get_for(loading: Option<&Container>) -> Result<&'static Gpu> {
    let open = || {
        let refused = |error| Failure::ours(hipErrorNoDevice, error);
        let name = process::session().target.clone().unwrap_or_else(|| best_target(loading));
        let target =
            with_usual_features(&name.parse().map_err(|error| refused(format!("{error}")))?);
        let device = memory::space().emulator(&target.to_string());
        let device = device.map_err(|error| refused(error.to_string()))?;
        Ok(Gpu { device, target })
    };
    GPU.get_or_init(open).as_ref().map_err(Failure::clone)
}

fn best_target(loading: Option<&Container>) -> String {
    let mut code = registry::with_registered(|containers| {
        containers.iter().map(targets_of).collect::<Vec<_>>()
    });
    code.extend(loading.map(targets_of));
    if code.is_empty() {
        // A static constructor may call before its own file has registered.
        code.extend(Container::open("/proc/self/exe").as_ref().map(targets_of));
    }
    let mut candidates: Vec<Target> = code.iter().flatten().flat_map(processors).collect();
    candidates.sort();
    candidates.dedup();
    let best = candidates.into_iter().max_by_key(|candidate| {
        let is_emulated = Device::emulator(&candidate.to_string()).is_ok();
        let served =
            code.iter().filter(|targets| targets.iter().any(|it| it.fits(candidate))).count();
        let rank = PREFERRED.iter().rev().position(|&name| name == candidate.processor());
        (is_emulated, served, rank, candidate.xnack() != Feature::On)
    });
    best.map_or(PREFERRED[0].to_owned(), |target| target.to_string())
}

fn targets_of(container: &Container) -> Vec<Target> {
    container.targets().into_iter().cloned().collect()
}

/// The processors that a generic target stands for, or else the target.
fn processors(target: &Target) -> Vec<Target> {
    match target.covers() {
        [] => vec![target.clone()],
        covered => covered.iter().filter_map(|name| name.parse().ok()).collect(),
    }
}

/// States the features that the target leaves open, as a GPU of its kind has them by default.
fn with_usual_features(target: &Target) -> Target {
    let has_sramecc = matches!(target.version(), (9, 0, 6 | 8 | 10) | (9, 4.., _));
    let has_xnack = matches!(target.version(), (9, ..) | (10, 1, _));
    let mut name = target.to_string();
    if has_sramecc && target.sramecc() == Feature::Any {
        name += ":sramecc+";
    }
    if has_xnack && target.xnack() == Feature::Any {
        name += ":xnack-";
    }
    name.parse().unwrap_or_else(|_| target.clone())
}

pub fn set_stack_limit(bytes: u64) -> Result {
    require(bytes <= get()?.target.max_stack().into(), hipErrorInvalidValue)?;
    STACK_LIMIT.store(bytes, Relaxed);
    Ok(())
}

impl Gpu {
    /// How many blocks of `kernel` one compute unit holds at once.
    pub fn blocks_per_unit(&self, kernel: &Kernel, threads: u32, dynamic_lds: u64) -> u32 {
        if threads == 0 || threads > kernel.max_block {
            return 0;
        }
        const SIMDS: u32 = 4;
        let waves = (SIMDS * kernel.waves_by_registers(&self.target))
            .min(THREADS_PER_UNIT / kernel.wave_size);
        let lds = dynamic_lds.saturating_add(kernel.descriptor.lds_size.into());
        let by_lds = u64::from(self.target.lds_size())
            .checked_div(lds)
            .map_or(u32::MAX, |blocks| blocks as u32);
        (waves / threads.div_ceil(kernel.wave_size)).clamp(1, BLOCKS_PER_UNIT).min(by_lds)
    }

    /// The largest block, up to `limit`, that fills a compute unit best, and how many of them it holds.
    pub fn best_block(&self, kernel: &Kernel, limit: u32, dynamic_lds: u64) -> (u32, u32) {
        let largest = if limit == 0 { kernel.max_block } else { limit.min(kernel.max_block) };
        let sizes = (kernel.wave_size..largest).step_by(kernel.wave_size as usize).chain([largest]);
        let choices =
            sizes.map(|threads| (threads, self.blocks_per_unit(kernel, threads, dynamic_lds)));
        choices.max_by_key(|(threads, blocks)| threads * blocks).unwrap_or_default()
    }

    pub fn properties(&self) -> hipDeviceProp_tR0600 {
        /// `hipDeviceArch_t`: all but funnel shifts, surfaces and dynamic parallelism.
        const ABILITIES: u32 = 0b0_1011_0111_1111_1111;

        let (major, minor, _) = self.target.version();
        let lds = u64::from(self.target.lds_size());
        let mut all = hipDeviceProp_tR0600::zeroed();
        copy_text(&mut all.name, self.device.name());
        copy_text(&mut all.gcnArchName, &self.target.to_string());
        all.uuid = *b"hiprun-emulator0";
        all.major = major as i32;
        all.minor = minor as i32;
        all.arch = ABILITIES;
        all.warpSize = self.target.default_wave_size() as i32;

        all.multiProcessorCount = COMPUTE_UNITS as i32;
        all.maxThreadsPerMultiProcessor = THREADS_PER_UNIT as i32;
        all.maxBlocksPerMultiProcessor = BLOCKS_PER_UNIT as i32;
        all.maxThreadsPerBlock = MAX_BLOCK as i32;
        all.maxThreadsDim = [MAX_BLOCK as i32; 3];
        all.maxGridSize = [i32::MAX, 1 << 16, 1 << 16];
        all.regsPerBlock = REGISTERS;
        all.regsPerMultiprocessor = REGISTERS;
        all.clockRate = CLOCK;
        all.clockInstructionRate = CLOCK;

        all.totalGlobalMem = memory::total();
        all.totalConstMem = i32::MAX as u64;
        all.memPitch = i32::MAX as u64;
        all.sharedMemPerBlock = lds;
        all.sharedMemPerBlockOptin = lds;
        all.sharedMemPerMultiprocessor = lds;
        all.maxSharedMemoryPerMultiProcessor = lds;
        all.textureAlignment = memory::PITCH_ALIGNMENT;
        all.texturePitchAlignment = memory::PITCH_ALIGNMENT;
        // The emulator has none of these three, but programs divide by them.
        all.l2CacheSize = 4 << 20;
        all.memoryClockRate = CLOCK;
        all.memoryBusWidth = BUS_WIDTH;

        all.asyncEngineCount = 2;
        all.canMapHostMemory = 1;
        all.canUseHostPointerForRegisteredMem = 1;
        all.concurrentKernels = 1;
        all.concurrentManagedAccess = 1;
        all.cooperativeLaunch = 1;
        all.deviceOverlap = 1;
        all.directManagedMemAccessFromHost = 1;
        all.globalL1CacheSupported = 1;
        all.hostNativeAtomicSupported = 1;
        all.hostRegisterSupported = 1;
        all.localL1CacheSupported = 1;
        all.managedMemory = 1;
        all.memoryPoolsSupported = 1;
        all.streamPrioritiesSupported = 1;
        all.unifiedAddressing = 1;
        all
    }

    pub fn old_properties(&self) -> hipDeviceProp_tR0000 {
        let new = self.properties();
        let mut old = hipDeviceProp_tR0000::zeroed();
        macro_rules! copy {
            ($($field:ident)*) => { $(old.$field = new.$field;)* };
        }
        copy! {
            name gcnArchName major minor arch warpSize multiProcessorCount maxThreadsPerMultiProcessor
            maxThreadsPerBlock maxThreadsDim maxGridSize regsPerBlock clockRate clockInstructionRate
            totalGlobalMem totalConstMem memPitch sharedMemPerBlock maxSharedMemoryPerMultiProcessor
            textureAlignment texturePitchAlignment l2CacheSize memoryClockRate memoryBusWidth canMapHostMemory
            concurrentKernels concurrentManagedAccess cooperativeLaunch directManagedMemAccessFromHost managedMemory
        }
        let (major, minor, stepping) = self.target.version();
        old.gcnArch = (major * 100 + minor * 10 + stepping) as i32;
        old
    }

    pub fn attribute(&self, attribute: u32) -> Result<i32> {
        let all = self.properties();
        let narrow = |bytes: u64| bytes.try_into().unwrap_or(i32::MAX);
        Ok(match attribute {
            hipDeviceAttributeComputeCapabilityMajor => all.major,
            hipDeviceAttributeComputeCapabilityMinor => all.minor,
            hipDeviceAttributeWarpSize => all.warpSize,
            hipDeviceAttributeMultiprocessorCount
            | hipDeviceAttributePhysicalMultiProcessorCount => all.multiProcessorCount,
            hipDeviceAttributeMaxThreadsPerMultiProcessor => all.maxThreadsPerMultiProcessor,
            hipDeviceAttributeMaxBlocksPerMultiProcessor => all.maxBlocksPerMultiProcessor,
            hipDeviceAttributeMaxThreadsPerBlock
            | hipDeviceAttributeMaxThreadsDim
            | hipDeviceAttributeMaxBlockDimX
            | hipDeviceAttributeMaxBlockDimY
            | hipDeviceAttributeMaxBlockDimZ => all.maxThreadsPerBlock,
            hipDeviceAttributeMaxGridDimX => all.maxGridSize[0],
            hipDeviceAttributeMaxGridDimY => all.maxGridSize[1],
            hipDeviceAttributeMaxGridDimZ => all.maxGridSize[2],
            hipDeviceAttributeMaxRegistersPerBlock => all.regsPerBlock,
            hipDeviceAttributeMaxRegistersPerMultiprocessor => all.regsPerMultiprocessor,
            hipDeviceAttributeMaxAvailableVgprsPerThread => 256,
            hipDeviceAttributeClockRate
            | hipDeviceAttributeClockInstructionRate
            | hipDeviceAttributeWallClockRate
            | hipDeviceAttributeMemoryClockRate => CLOCK,
            hipDeviceAttributeTotalGlobalMem => narrow(all.totalGlobalMem),
            hipDeviceAttributeTotalConstantMemory => narrow(all.totalConstMem),
            hipDeviceAttributeMaxPitch => narrow(all.memPitch),
            hipDeviceAttributeMaxSharedMemoryPerBlock
            | hipDeviceAttributeSharedMemPerBlockOptin
            | hipDeviceAttributeSharedMemPerMultiprocessor
            | hipDeviceAttributeMaxSharedMemoryPerMultiprocessor => narrow(all.sharedMemPerBlock),
            hipDeviceAttributeTextureAlignment | hipDeviceAttributeTexturePitchAlignment => {
                narrow(all.textureAlignment)
            }
            hipDeviceAttributeL2CacheSize => all.l2CacheSize,
            hipDeviceAttributeMemoryBusWidth => all.memoryBusWidth,
            hipDeviceAttributeAsyncEngineCount => all.asyncEngineCount,
            hipDeviceAttributeCanMapHostMemory
            | hipDeviceAttributeCanUseHostPointerForRegisteredMem
            | hipDeviceAttributeCanUseStreamWaitValue
            | hipDeviceAttributeConcurrentKernels
            | hipDeviceAttributeConcurrentManagedAccess
            | hipDeviceAttributeCooperativeLaunch
            | hipDeviceAttributeDeviceOverlap
            | hipDeviceAttributeDirectManagedMemAccessFromHost
            | hipDeviceAttributeFineGrainSupport
            | hipDeviceAttributeGlobalL1CacheSupported
            | hipDeviceAttributeHostNativeAtomicSupported
            | hipDeviceAttributeHostRegisterSupported
            | hipDeviceAttributeLocalL1CacheSupported
            | hipDeviceAttributeManagedMemory
            | hipDeviceAttributeMemoryPoolsSupported
            | hipDeviceAttributeNumberOfXccs
            | hipDeviceAttributeStreamPrioritiesSupported
            | hipDeviceAttributeUnifiedAddressing => 1,
            ..=hipDeviceAttributeMemoryPoolSupportedHandleTypes
            | hipDeviceAttributeClockInstructionRate..=hipDeviceAttributePciChipId => 0,
            _ => return Err(hipErrorInvalidValue.into()),
        })
    }
}

fn copy_text(field: &mut [u8; 256], text: &str) {
    field[..text.len()].copy_from_slice(text.as_bytes());
}

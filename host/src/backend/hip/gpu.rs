//! One GPU: its description, and the state that all its users in the process share.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use hiprun_object::Target;

use super::abort;
use super::api::{Api, Handle, STACK_LIMIT, fetch};
use crate::HipError;
use crate::backend::{Abilities, Description};
use crate::error::hip::code;
use crate::{Dim3, lock};

pub(super) struct Gpu {
    pub description: Description,
    /// The runtime's major and minor version.
    pub release: (u32, u32),
    /// Whether the runtime has a limit for dynamic stacks, which came with ROCm 5.3.
    pub has_stack_limit: bool,
    /// Held for a whole launch, since the stack limit is the device's.
    pub turn: Mutex<()>,
    stream: Mutex<Option<Handle>>,
    api: &'static Api,
    index: c_int,
    state: Mutex<State>,
}

enum State {
    Idle,
    /// A kernel runs. HIP waits for it before freeing anything, and it may be waiting for us, so frees are put off.
    Running(Vec<Resource>),
    /// A kernel faulted or may run for ever. Nothing is freed, and HIP is not called again.
    Lost,
}

/// Something that HIP must be told to free.
pub(super) enum Resource {
    Device(Handle),
    Host(Handle),
    /// HIP may read the image until the module is unloaded.
    Module(Handle, Arc<hiprun_object::Object>),
}

impl Gpu {
    pub fn count() -> Result<usize, HipError> {
        let api = Api::get()?;
        // SAFETY: the pointer is to an int.
        match unsafe { api.hipInit(0).and_then(|()| fetch(|count| api.hipGetDeviceCount(count))) } {
            Ok(count) => Ok(usize::try_from(count).unwrap_or(0)),
            // ROCm 5 says that the device is invalid where later releases say that there is none.
            Err(HipError::Call { code: code::NO_DEVICE | code::INVALID_DEVICE, .. }) => Ok(0),
            Err(error) => Err(error),
        }
    }

    pub fn get(index: usize) -> Result<Arc<Self>, HipError> {
        static OPEN: Mutex<BTreeMap<usize, Arc<Gpu>>> = Mutex::new(BTreeMap::new());
        let mut open = lock(&OPEN);
        if let Some(gpu) = open.get(&index) {
            return Ok(gpu.clone());
        }
        let gpu = match Self::count()? {
            0 => return Err(HipError::NoGpu),
            count if index >= count => return Err(HipError::NoSuchGpu { index, count }),
            _ => Arc::new(Self::new(Api::get()?, index as c_int)?),
        };
        open.insert(index, gpu.clone());
        Ok(gpu)
    }

    fn new(api: &'static Api, index: c_int) -> Result<Self, HipError> {
        // SAFETY: the pointer is to an int.
        let version = fetch(|version| unsafe { api.hipRuntimeGetVersion(version) })?;
        let version = version.cast_unsigned();
        let release = (version / 10_000_000, version / 100_000 % 100);
        if let Some(path) = unusable_temp_dir() {
            return Err(HipError::NoTempDir { path, version: dotted(release) });
        }
        let mut description = describe(api, index)?;
        let largest_stack = largest_stack(api, index, &description.target)?;
        match largest_stack {
            Some(bytes) => description.abilities.largest_stack = bytes,
            None => description.abilities.stack_cut = Some(0),
        }
        Ok(Self {
            description,
            release,
            has_stack_limit: largest_stack.is_some(),
            turn: Mutex::new(()),
            stream: Mutex::new(None),
            api,
            index,
            state: Mutex::new(State::Idle),
        })
    }

    /// The runtime's release, such as `6.3`.
    pub fn version(&self) -> String {
        dotted(self.release)
    }

    /// The runtime, with this GPU as the calling thread's current device.
    pub fn enter(&self) -> Result<&'static Api, HipError> {
        if abort::happened() || matches!(*lock(&self.state), State::Lost) {
            return Err(HipError::Lost);
        }
        // SAFETY: the call takes no pointer.
        unsafe { self.api.hipSetDevice(self.index) }?;
        Ok(self.api)
    }

    /// The stream for launches. Making it takes about half a second, in which HIP compiles kernels of its own.
    pub fn stream(&self) -> Result<Handle, HipError> {
        // Copies on the null stream then do not wait for a kernel, which may be waiting for them.
        const NON_BLOCKING: u32 = 1;
        let api = self.enter()?;
        let mut made = lock(&self.stream);
        match *made {
            Some(stream) => Ok(stream),
            // SAFETY: the pointer is to a handle.
            None => Ok(*made.insert(fetch(|stream| unsafe {
                api.hipStreamCreateWithFlags(stream, NON_BLOCKING)
            })?)),
        }
    }

    /// Frees `resource` as soon as that is safe.
    pub fn release(&self, resource: Resource) {
        let mut state = lock(&self.state);
        match &mut *state {
            State::Running(later) => later.push(resource),
            State::Lost => std::mem::forget(resource),
            State::Idle if abort::happened() => std::mem::forget(resource),
            // SAFETY: the handle is HIP's and its owner is gone; the lock keeps a launch from starting meanwhile.
            // A failure leaves a leak, which a destructor has nobody to tell of.
            State::Idle => drop(unsafe {
                self.api.hipSetDevice(self.index).and_then(|()| match &resource {
                    Resource::Device(address) => self.api.hipFree(*address),
                    Resource::Host(address) => self.api.hipHostFree(*address),
                    Resource::Module(module, _image) => self.api.hipModuleUnload(*module),
                })
            }),
        }
    }

    /// Marks the start of a kernel. Unless the result is [`finish`](Flight::finish)ed, the GPU is lost.
    pub fn take_off(&self) -> Flight<'_> {
        *lock(&self.state) = State::Running(Vec::new());
        abort::expect(self.api);
        Flight(self)
    }
}

/// A kernel that may be running.
pub(super) struct Flight<'a>(&'a Gpu);

impl Flight<'_> {
    /// The kernel has ended, or never started.
    pub fn finish(self) {
        let gpu = self.0;
        std::mem::forget(self);
        abort::expect_no_more();
        let state = std::mem::replace(&mut *lock(&gpu.state), State::Idle);
        if let State::Running(resources) = state {
            resources.into_iter().for_each(|resource| gpu.release(resource));
        }
    }
}

impl Drop for Flight<'_> {
    fn drop(&mut self) {
        std::mem::forget(std::mem::replace(&mut *lock(&self.0.state), State::Lost));
        abort::skip_teardown();
    }
}

fn dotted((major, minor): (u32, u32)) -> String {
    format!("{major}.{minor}")
}

/// The largest stack that is safe to ask for, if the runtime has a limit to set.
///
/// From 6.4.1 on, the bound is the family's. HIP rounds a size up to 16 and checks it again at the launch, so these
/// are its bounds rounded down. Earlier releases have one bound for all, and refuse more.
fn largest_stack(api: &Api, index: c_int, target: &str) -> Result<Option<u32>, HipError> {
    const UP_TO_6_4_0: u32 = 131_056;
    let generation = target.parse::<Target>().map_or(0, |target| target.version().0);
    let of_family = match generation {
        ..10 => Abilities::HIP.largest_stack,
        10 | 11 => 262_064,
        _ => 2_097_072,
    };
    // SAFETY: the one pointer is to a size.
    unsafe {
        api.hipSetDevice(index)?;
        let Ok(before) = fetch(|value| api.hipDeviceGetLimit(value, STACK_LIMIT)) else {
            return Ok(None);
        };
        let is_accepted = api.hipDeviceSetLimit(STACK_LIMIT, of_family as usize).is_ok();
        let restored = api.hipDeviceSetLimit(STACK_LIMIT, before).ok();
        Ok(restored.map(|()| if is_accepted { of_family } else { of_family.min(UP_TO_6_4_0) }))
    }
}

/// HIP compiles kernels of its own in `TMPDIR`, and 6.3 crashes if it cannot.
fn unusable_temp_dir() -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os("TMPDIR")?);
    let inside = CString::new(path.join(".").into_os_string().into_vec()).ok()?;
    // SAFETY: the path is a C string.
    (unsafe { libc::access(inside.as_ptr(), libc::W_OK) } != 0).then_some(path)
}

pub(super) fn describe(api: &Api, index: c_int) -> Result<Description, HipError> {
    // Values of hipDeviceAttribute_t, the same from ROCm 5 to 7 where they exist.
    const HOST_ATOMICS: c_int = 15;
    const GRID: [c_int; 3] = [29, 30, 31];
    const BLOCK_THREADS: c_int = 56;
    const UNIT_THREADS: c_int = 57;
    const UNITS: c_int = 63;
    const BLOCK_LDS: c_int = 74;
    const WAVE_SIZE: c_int = 87;
    let attribute = |attribute| {
        // SAFETY: the pointer is to an int.
        fetch(|value| unsafe { api.hipDeviceGetAttribute(value, attribute, index) })
            .map(c_int::cast_unsigned)
    };

    // In every release the function without a suffix fills ROCm 5's structure of 792 bytes.
    const NAME: usize = 0;
    const TARGET: usize = 396;
    let mut properties = [0_u64; 256];
    // SAFETY: the buffer is aligned, and larger than any release's structure.
    unsafe { api.hipGetDeviceProperties(properties.as_mut_ptr().cast(), index) }?;
    let text = |offset: usize| {
        let text = CStr::from_bytes_until_nul(&bytemuck::bytes_of(&properties)[offset..])
            .unwrap_or_default();
        text.to_string_lossy().into_owned()
    };

    let wave_size = attribute(WAVE_SIZE)?.max(1);
    // Where waves have 32 lanes, HIP counts pairs of compute units but gives the threads of one.
    let units = attribute(UNITS)? * if wave_size == 32 { 2 } else { 1 };
    Ok(Description {
        id: format!("hip:{index}"),
        name: text(NAME),
        target: text(TARGET),
        is_emulator: false,
        abilities: Abilities::HIP,
        max_block_threads: attribute(BLOCK_THREADS)?,
        max_grid: Dim3::from([attribute(GRID[0])?, attribute(GRID[1])?, attribute(GRID[2])?]),
        lds_bytes: attribute(BLOCK_LDS)?,
        resident_waves: units * (attribute(UNIT_THREADS)? / wave_size),
        // ROCm 5 does not say, and hostcall is then tried.
        host_atomics: attribute(HOST_ATOMICS).ok() != Some(0),
    })
}

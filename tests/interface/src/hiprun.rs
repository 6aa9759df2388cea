// Release d6751ec, written by tests/interface/record.

fn Access(it: &::hiprun::Access) {
    match it {
        ::hiprun::Access { write: _write, bytes: _bytes, address: _address, region: _region, region_bytes: _region_bytes, offset: _offset, .. } => { let _: *const bool = _write; let _: *const u32 = _bytes; let _: *const u64 = _address; let _: *const std::option::Option<::hiprun::Region> = _region; let _: *const u64 = _region_bytes; let _: *const i64 = _offset; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Access) where
        ::hiprun::Access: std::clone::Clone,
        ::hiprun::Access: std::cmp::Eq,
        ::hiprun::Access: std::cmp::PartialEq,
        ::hiprun::Access: std::fmt::Debug,
        ::hiprun::Access: std::marker::Send,
        ::hiprun::Access: std::marker::Sync,
        ::hiprun::Access: std::marker::Unpin,
        ::hiprun::Access: std::panic::RefUnwindSafe,
        ::hiprun::Access: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Access) { needs(it) }
};

fn Arg(it: &::hiprun::Arg) {
    match it {
        ::hiprun::Arg { .. } => { }
    }
}
fn Arg_bytes(a0: &[u8]) -> ::hiprun::Arg { <::hiprun::Arg>::bytes(a0) }
fn Arg_null() -> ::hiprun::Arg { <::hiprun::Arg>::null() }
const _: () = {
    fn needs(_: *mut ::hiprun::Arg) where
        ::hiprun::Arg: std::clone::Clone,
        ::hiprun::Arg: std::convert::From<::hiprun::Local>,
        ::hiprun::Arg: std::convert::From<bool>,
        ::hiprun::Arg: std::convert::From<f32>,
        ::hiprun::Arg: std::convert::From<f64>,
        ::hiprun::Arg: std::convert::From<i128>,
        ::hiprun::Arg: std::convert::From<i16>,
        ::hiprun::Arg: std::convert::From<i32>,
        ::hiprun::Arg: std::convert::From<i64>,
        ::hiprun::Arg: std::convert::From<i8>,
        ::hiprun::Arg: std::convert::From<isize>,
        ::hiprun::Arg: std::convert::From<u128>,
        ::hiprun::Arg: std::convert::From<u16>,
        ::hiprun::Arg: std::convert::From<u32>,
        ::hiprun::Arg: std::convert::From<u64>,
        ::hiprun::Arg: std::convert::From<u8>,
        ::hiprun::Arg: std::convert::From<usize>,
        ::hiprun::Arg: std::fmt::Debug,
        ::hiprun::Arg: std::marker::Send,
        ::hiprun::Arg: std::marker::Sync,
        ::hiprun::Arg: std::marker::Unpin {}
    fn has(it: *mut ::hiprun::Arg) { needs(it) }
};
const _: () = {
    fn needs<T: ::bytemuck::Pod>(_: *mut ::hiprun::Arg) where
        ::hiprun::Arg: std::convert::From<::hiprun::Value<T>> {}
    fn has<T: ::bytemuck::Pod>(it: *mut ::hiprun::Arg) { needs::<T>(it) }
};
const _: () = {
    fn needs<'any, T>(_: *mut ::hiprun::Arg) where T: 'any,
        ::hiprun::Arg: std::convert::From<&'any ::hiprun::Buffer<T>>,
        ::hiprun::Arg: std::convert::From<&'any mut ::hiprun::Buffer<T>> {}
    fn has<T>(it: *mut ::hiprun::Arg) { needs::<T>(it) }
};

fn Buffer<T>(it: &::hiprun::Buffer<T>) {
    match it {
        ::hiprun::Buffer { .. } => { }
    }
}
fn Buffer_address<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Buffer<T>) -> u64 { <::hiprun::Buffer<T>>::address(a0) }
fn Buffer_is_empty<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Buffer<T>) -> bool { <::hiprun::Buffer<T>>::is_empty(a0) }
fn Buffer_len<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Buffer<T>) -> usize { <::hiprun::Buffer<T>>::len(a0) }
fn Buffer_read<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Buffer<T>, a1: usize, a2: &mut [T]) -> ::hiprun::Result<()> { <::hiprun::Buffer<T>>::read(a0, a1, a2) }
fn Buffer_to_vec<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Buffer<T>) -> ::hiprun::Result<std::vec::Vec<T>> { <::hiprun::Buffer<T>>::to_vec(a0) }
fn Buffer_write<'this, T: ::bytemuck::Pod>(a0: &'this mut ::hiprun::Buffer<T>, a1: usize, a2: &[T]) -> ::hiprun::Result<()> { <::hiprun::Buffer<T>>::write(a0, a1, a2) }
const _: () = {
    fn needs<T>(_: *mut ::hiprun::Buffer<T>) where
        ::hiprun::Buffer<T>: std::marker::Send,
        ::hiprun::Buffer<T>: std::marker::Sync,
        ::hiprun::Buffer<T>: std::marker::Unpin {}
    fn has<T>(it: *mut ::hiprun::Buffer<T>) { needs::<T>(it) }
};
const _: () = {
    fn needs<T: ::bytemuck::Pod>(_: *mut ::hiprun::Buffer<T>) where
        ::hiprun::Buffer<T>: std::fmt::Debug {}
    fn has<T: ::bytemuck::Pod>(it: *mut ::hiprun::Buffer<T>) { needs::<T>(it) }
};
const _: () = {
    fn needs<'any, T>(_: *mut ::hiprun::Arg) where T: 'any,
        ::hiprun::Arg: std::convert::From<&'any ::hiprun::Buffer<T>>,
        ::hiprun::Arg: std::convert::From<&'any mut ::hiprun::Buffer<T>> {}
    fn has<T>(it: *mut ::hiprun::Arg) { needs::<T>(it) }
};

fn Cancel(it: &::hiprun::Cancel) {
    match it {
        ::hiprun::Cancel { .. } => { }
    }
}
fn Cancel_cancel<'this>(a0: &'this ::hiprun::Cancel) { let () = <::hiprun::Cancel>::cancel(a0); }
fn Cancel_new() -> ::hiprun::Cancel { <::hiprun::Cancel>::new() }
const _: () = {
    fn needs(_: *mut ::hiprun::Cancel) where
        ::hiprun::Cancel: std::clone::Clone,
        ::hiprun::Cancel: std::default::Default,
        ::hiprun::Cancel: std::fmt::Debug,
        ::hiprun::Cancel: std::marker::Send,
        ::hiprun::Cancel: std::marker::Sync,
        ::hiprun::Cancel: std::marker::Unpin,
        ::hiprun::Cancel: std::panic::RefUnwindSafe,
        ::hiprun::Cancel: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Cancel) { needs(it) }
};

fn Cause(it: &::hiprun::Cause) {
    match it {
        ::hiprun::Cause { .. } => { }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Cause) where
        ::hiprun::Cause: std::fmt::Debug,
        ::hiprun::Cause: std::fmt::Display,
        ::hiprun::Cause: std::marker::Send,
        ::hiprun::Cause: std::marker::Sync,
        ::hiprun::Cause: std::marker::Unpin {}
    fn has(it: *mut ::hiprun::Cause) { needs(it) }
};

fn CodeObject(it: &::hiprun::CodeObject) {
    match it {
        ::hiprun::CodeObject { .. } => { }
    }
}
fn CodeObject_for_target<'this>(a0: &'this ::hiprun::CodeObject, a1: &str) -> ::hiprun::Result<::hiprun::CodeObject> { <::hiprun::CodeObject>::for_target(a0, a1) }
fn CodeObject_from_bytes(a0: impl std::convert::Into<std::vec::Vec<u8>>) -> ::hiprun::Result<::hiprun::CodeObject> { <::hiprun::CodeObject>::from_bytes(a0) }
fn CodeObject_open(a0: impl std::convert::AsRef<std::path::Path>) -> ::hiprun::Result<::hiprun::CodeObject> { <::hiprun::CodeObject>::open(a0) }
fn CodeObject_targets<'this>(a0: &'this ::hiprun::CodeObject) -> std::vec::Vec<std::string::String> { <::hiprun::CodeObject>::targets(a0) }
const _: () = {
    fn needs(_: *mut ::hiprun::CodeObject) where
        ::hiprun::CodeObject: std::clone::Clone,
        ::hiprun::CodeObject: std::fmt::Debug,
        ::hiprun::CodeObject: std::marker::Send,
        ::hiprun::CodeObject: std::marker::Sync,
        ::hiprun::CodeObject: std::marker::Unpin,
        ::hiprun::CodeObject: std::panic::RefUnwindSafe,
        ::hiprun::CodeObject: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::CodeObject) { needs(it) }
};

fn Device(it: &::hiprun::Device) {
    match it {
        ::hiprun::Device { .. } => { }
    }
}
fn Device_auto(a0: &::hiprun::CodeObject) -> ::hiprun::Result<::hiprun::Device> { unsafe { <::hiprun::Device>::auto(a0) } }
fn Device_emulator(a0: &str) -> ::hiprun::Result<::hiprun::Device> { <::hiprun::Device>::emulator(a0) }
fn Device_emulator_for(a0: &::hiprun::CodeObject) -> ::hiprun::Result<::hiprun::Device> { <::hiprun::Device>::emulator_for(a0) }
fn Device_hip(a0: usize) -> ::hiprun::Result<::hiprun::Device> { unsafe { <::hiprun::Device>::hip(a0) } }
fn Device_hip_count() -> ::hiprun::Result<usize> { <::hiprun::Device>::hip_count() }
fn Device_id<'this>(a0: &'this ::hiprun::Device) -> &'this str { <::hiprun::Device>::id(a0) }
fn Device_is_emulator<'this>(a0: &'this ::hiprun::Device) -> bool { <::hiprun::Device>::is_emulator(a0) }
fn Device_load<'this>(a0: &'this ::hiprun::Device, a1: &::hiprun::CodeObject) -> ::hiprun::Result<::hiprun::Module> { <::hiprun::Device>::load(a0, a1) }
fn Device_name<'this>(a0: &'this ::hiprun::Device) -> &'this str { <::hiprun::Device>::name(a0) }
fn Device_target<'this>(a0: &'this ::hiprun::Device) -> &'this str { <::hiprun::Device>::target(a0) }
fn Device_upload<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Device, a1: &[T]) -> ::hiprun::Result<::hiprun::Buffer<T>> { <::hiprun::Device>::upload::<T>(a0, a1) }
fn Device_zeroed<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Device, a1: usize) -> ::hiprun::Result<::hiprun::Buffer<T>> { <::hiprun::Device>::zeroed::<T>(a0, a1) }
const _: () = {
    fn needs(_: *mut ::hiprun::Device) where
        ::hiprun::Device: std::clone::Clone,
        ::hiprun::Device: std::fmt::Debug,
        ::hiprun::Device: std::marker::Send,
        ::hiprun::Device: std::marker::Sync,
        ::hiprun::Device: std::marker::Unpin {}
    fn has(it: *mut ::hiprun::Device) { needs(it) }
};

fn Dim3(it: &::hiprun::Dim3) {
    match it {
        ::hiprun::Dim3 { x: _x, y: _y, z: _z } => { let _: *const u32 = _x; let _: *const u32 = _y; let _: *const u32 = _z; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Dim3) where
        ::hiprun::Dim3: std::clone::Clone,
        ::hiprun::Dim3: std::cmp::Eq,
        ::hiprun::Dim3: std::cmp::PartialEq,
        ::hiprun::Dim3: std::convert::From<(u32, u32, u32,)>,
        ::hiprun::Dim3: std::convert::From<(u32, u32,)>,
        ::hiprun::Dim3: std::convert::From<[u32; 3]>,
        ::hiprun::Dim3: std::convert::From<u32>,
        ::hiprun::Dim3: std::fmt::Debug,
        ::hiprun::Dim3: std::fmt::Display,
        ::hiprun::Dim3: std::hash::Hash,
        ::hiprun::Dim3: std::marker::Copy,
        ::hiprun::Dim3: std::marker::Send,
        ::hiprun::Dim3: std::marker::Sync,
        ::hiprun::Dim3: std::marker::Unpin,
        ::hiprun::Dim3: std::panic::RefUnwindSafe,
        ::hiprun::Dim3: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Dim3) { needs(it) }
};
const _: () = {
    fn needs(_: *mut [u32; 3]) where
        [u32; 3]: std::convert::From<::hiprun::Dim3> {}
    fn has(it: *mut [u32; 3]) { needs(it) }
};

fn End(it: &::hiprun::End) {
    match it {
        ::hiprun::End::Finished => { }
        ::hiprun::End::Fault(_0) => { let _: *const std::boxed::Box<::hiprun::Fault> = _0; }
        ::hiprun::End::TimedOut(_0) => { let _: *const std::vec::Vec<::hiprun::WavePosition> = _0; }
        ::hiprun::End::Cancelled(_0) => { let _: *const std::vec::Vec<::hiprun::WavePosition> = _0; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::End) where
        ::hiprun::End: std::clone::Clone,
        ::hiprun::End: std::cmp::Eq,
        ::hiprun::End: std::cmp::PartialEq,
        ::hiprun::End: std::fmt::Debug,
        ::hiprun::End: std::marker::Send,
        ::hiprun::End: std::marker::Sync,
        ::hiprun::End: std::marker::Unpin,
        ::hiprun::End: std::panic::RefUnwindSafe,
        ::hiprun::End: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::End) { needs(it) }
};

fn Error(it: &::hiprun::Error) {
    match it {
        ::hiprun::Error::Code { path: _path, cause: _cause, .. } => { let _: *const std::option::Option<std::path::PathBuf> = _path; let _: *const ::hiprun::Cause = _cause; }
        ::hiprun::Error::WrongTarget { wanted: _wanted, found: _found, .. } => { let _: *const std::string::String = _wanted; let _: *const std::vec::Vec<std::string::String> = _found; }
        ::hiprun::Error::Emulator { cause: _cause, place: _place, .. } => { let _: *const ::hiprun::Cause = _cause; let _: *const std::option::Option<std::boxed::Box<::hiprun::Frame>> = _place; }
        ::hiprun::Error::Hip(_0) => { let _: *const ::hiprun::HipError = _0; }
        ::hiprun::Error::Misfit(_0) => { let _: *const ::hiprun::Misfit = _0; }
        ::hiprun::Error::UnsupportedArgument { kernel: _kernel, kind: _kind } => { let _: *const std::string::String = _kernel; let _: *const std::string::String = _kind; }
        ::hiprun::Error::NoCode { kernel: _kernel, .. } => { let _: *const std::string::String = _kernel; }
        ::hiprun::Error::NoHostAtomics { kernel: _kernel, device: _device, .. } => { let _: *const std::string::String = _kernel; let _: *const std::string::String = _device; }
        ::hiprun::Error::Constructors(_0) => { let _: *const ::hiprun::Cause = _0; }
        ::hiprun::Error::NoKernels => { }
        ::hiprun::Error::Hostcall(_0) => { let _: *const ::hiprun::Cause = _0; }
        ::hiprun::Error::Unmeasured(_0) => { let _: *const std::boxed::Box<::hiprun::Error> = _0; }
        ::hiprun::Error::Fault(_0) => { let _: *const std::boxed::Box<::hiprun::Fault> = _0; }
        ::hiprun::Error::TimedOut => { }
        ::hiprun::Error::Cancelled => { }
        ::hiprun::Error::Loss(_0) => { let _: *const ::hiprun::Loss = _0; }
        ::hiprun::Error::Damaged(_0) => { let _: *const ::hiprun_decoder::Problem = _0; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Error) where
        ::hiprun::Error: std::convert::From<::hiprun::HipError>,
        ::hiprun::Error: std::convert::From<::hiprun::Misfit>,
        ::hiprun::Error: std::error::Error,
        ::hiprun::Error: std::fmt::Debug,
        ::hiprun::Error: std::fmt::Display,
        ::hiprun::Error: std::marker::Send,
        ::hiprun::Error: std::marker::Sync,
        ::hiprun::Error: std::marker::Unpin {}
    fn has(it: *mut ::hiprun::Error) { needs(it) }
};

fn Fault(it: &::hiprun::Fault) {
    match it {
        ::hiprun::Fault { kind: _kind, message: _message, block: _block, thread: _thread, access: _access, backtrace: _backtrace, help: _help, .. } => { let _: *const ::hiprun::FaultKind = _kind; let _: *const std::string::String = _message; let _: *const std::option::Option<u64> = _block; let _: *const std::option::Option<u32> = _thread; let _: *const std::option::Option<::hiprun::Access> = _access; let _: *const std::vec::Vec<::hiprun::Frame> = _backtrace; let _: *const std::option::Option<std::string::String> = _help; }
    }
}
fn Fault_location<'this>(a0: &'this ::hiprun::Fault) -> std::option::Option<&'this ::hiprun::Location> { <::hiprun::Fault>::location(a0) }
const _: () = {
    fn needs(_: *mut ::hiprun::Fault) where
        ::hiprun::Fault: std::clone::Clone,
        ::hiprun::Fault: std::cmp::Eq,
        ::hiprun::Fault: std::cmp::PartialEq,
        ::hiprun::Fault: std::fmt::Debug,
        ::hiprun::Fault: std::fmt::Display,
        ::hiprun::Fault: std::marker::Send,
        ::hiprun::Fault: std::marker::Sync,
        ::hiprun::Fault: std::marker::Unpin,
        ::hiprun::Fault: std::panic::RefUnwindSafe,
        ::hiprun::Fault: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Fault) { needs(it) }
};

fn FaultKind(it: &::hiprun::FaultKind) {
    match it {
        ::hiprun::FaultKind::OutOfBounds => { }
        ::hiprun::FaultKind::StackOverflow => { }
        ::hiprun::FaultKind::BadCall => { }
        ::hiprun::FaultKind::Trap => { }
        ::hiprun::FaultKind::Deadlock => { }
        _ => {}
    }
}
fn FaultKind_name(a0: ::hiprun::FaultKind) -> &'static str { <::hiprun::FaultKind>::name(a0) }
const _: () = {
    fn needs(_: *mut ::hiprun::FaultKind) where
        ::hiprun::FaultKind: std::clone::Clone,
        ::hiprun::FaultKind: std::cmp::Eq,
        ::hiprun::FaultKind: std::cmp::PartialEq,
        ::hiprun::FaultKind: std::fmt::Debug,
        ::hiprun::FaultKind: std::hash::Hash,
        ::hiprun::FaultKind: std::marker::Copy,
        ::hiprun::FaultKind: std::marker::Send,
        ::hiprun::FaultKind: std::marker::Sync,
        ::hiprun::FaultKind: std::marker::Unpin,
        ::hiprun::FaultKind: std::panic::RefUnwindSafe,
        ::hiprun::FaultKind: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::FaultKind) { needs(it) }
};

fn Frame(it: &::hiprun::Frame) {
    match it {
        ::hiprun::Frame { function: _function, offset: _offset, location: _location, inlined: _inlined, count: _count, .. } => { let _: *const std::string::String = _function; let _: *const u64 = _offset; let _: *const std::option::Option<::hiprun::Location> = _location; let _: *const bool = _inlined; let _: *const usize = _count; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Frame) where
        ::hiprun::Frame: std::clone::Clone,
        ::hiprun::Frame: std::cmp::Eq,
        ::hiprun::Frame: std::cmp::PartialEq,
        ::hiprun::Frame: std::fmt::Debug,
        ::hiprun::Frame: std::fmt::Display,
        ::hiprun::Frame: std::marker::Send,
        ::hiprun::Frame: std::marker::Sync,
        ::hiprun::Frame: std::marker::Unpin,
        ::hiprun::Frame: std::panic::RefUnwindSafe,
        ::hiprun::Frame: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Frame) { needs(it) }
};

fn HipError(it: &::hiprun::HipError) {
    match it {
        ::hiprun::HipError::NoLibrary => { }
        ::hiprun::HipError::BadLibrary { path: _path, reason: _reason, .. } => { let _: *const std::path::PathBuf = _path; let _: *const std::string::String = _reason; }
        ::hiprun::HipError::MissingFunction { path: _path, function: _function, .. } => { let _: *const std::path::PathBuf = _path; let _: *const &'static str = _function; }
        ::hiprun::HipError::NoGpu => { }
        ::hiprun::HipError::NoSuchGpu { index: _index, count: _count, .. } => { let _: *const usize = _index; let _: *const usize = _count; }
        ::hiprun::HipError::NoTempDir { path: _path, version: _version, .. } => { let _: *const std::path::PathBuf = _path; let _: *const std::string::String = _version; }
        ::hiprun::HipError::OutOfMemory { bytes: _bytes, host: _host, .. } => { let _: *const u64 = _bytes; let _: *const bool = _host; }
        ::hiprun::HipError::ObjectRefused { object: _object, gpu: _gpu, version: _version, .. } => { let _: *const std::string::String = _object; let _: *const std::string::String = _gpu; let _: *const std::string::String = _version; }
        ::hiprun::HipError::NoSymbol { name: _name, .. } => { let _: *const std::string::String = _name; }
        ::hiprun::HipError::StackRefused { bytes: _bytes, version: _version, .. } => { let _: *const u32 = _bytes; let _: *const std::string::String = _version; }
        ::hiprun::HipError::Lost => { }
        ::hiprun::HipError::Call { call: _call, code: _code, .. } => { let _: *const &'static str = _call; let _: *const i32 = _code; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::HipError) where
        ::hiprun::HipError: std::clone::Clone,
        ::hiprun::HipError: std::error::Error,
        ::hiprun::HipError: std::fmt::Debug,
        ::hiprun::HipError: std::fmt::Display,
        ::hiprun::HipError: std::marker::Send,
        ::hiprun::HipError: std::marker::Sync,
        ::hiprun::HipError: std::marker::Unpin,
        ::hiprun::HipError: std::panic::RefUnwindSafe,
        ::hiprun::HipError: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::HipError) { needs(it) }
};
const _: () = {
    fn needs(_: *mut ::hiprun::Error) where
        ::hiprun::Error: std::convert::From<::hiprun::HipError> {}
    fn has(it: *mut ::hiprun::Error) { needs(it) }
};

fn Launch<'a>(it: &::hiprun::Launch<'a>) {
    match it {
        ::hiprun::Launch { .. } => { }
    }
}
fn Launch_arg<'a>(a0: ::hiprun::Launch<'a>, a1: impl std::convert::Into<::hiprun::Arg>) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::arg(a0, a1) }
fn Launch_block<'a>(a0: ::hiprun::Launch<'a>, a1: impl std::convert::Into<::hiprun::Dim3>) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::block(a0, a1) }
fn Launch_cancel_on<'a>(a0: ::hiprun::Launch<'a>, a1: &::hiprun::Cancel) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::cancel_on(a0, a1) }
fn Launch_finalize<'a>(a0: ::hiprun::Launch<'a>, a1: bool) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::finalize(a0, a1) }
fn Launch_grid<'a>(a0: ::hiprun::Launch<'a>, a1: impl std::convert::Into<::hiprun::Dim3>) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::grid(a0, a1) }
fn Launch_on_print<'a>(a0: ::hiprun::Launch<'a>, a1: impl std::ops::FnMut(&::hiprun_decoder::Output) + 'a) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::on_print(a0, a1) }
fn Launch_origins<'a>(a0: ::hiprun::Launch<'a>, a1: bool) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::origins(a0, a1) }
fn Launch_printf_buffer<'a>(a0: ::hiprun::Launch<'a>, a1: u64) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::printf_buffer(a0, a1) }
fn Launch_run<'a>(a0: ::hiprun::Launch<'a>) -> ::hiprun::Result<::hiprun::Report> { <::hiprun::Launch<'a>>::run(a0) }
fn Launch_shared<'a>(a0: ::hiprun::Launch<'a>, a1: u64) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::shared(a0, a1) }
fn Launch_stack<'a>(a0: ::hiprun::Launch<'a>, a1: ::hiprun::Stack) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::stack(a0, a1) }
fn Launch_threads<'a>(a0: ::hiprun::Launch<'a>, a1: usize) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::threads(a0, a1) }
fn Launch_timeout<'a>(a0: ::hiprun::Launch<'a>, a1: std::time::Duration) -> ::hiprun::Launch<'a> { <::hiprun::Launch<'a>>::timeout(a0, a1) }
const _: () = {
    fn needs<'a>(_: *mut ::hiprun::Launch<'a>) where
        ::hiprun::Launch<'a>: std::marker::Unpin {}
    fn has<'a>(it: *mut ::hiprun::Launch<'a>) { needs(it) }
};
const _: () = {
    fn needs<'any>(_: *mut ::hiprun::Launch<'any>) where
        ::hiprun::Launch<'any>: std::fmt::Debug {}
    fn has<'any>(it: *mut ::hiprun::Launch<'any>) { needs(it) }
};

fn Local(it: &::hiprun::Local) {
    match it {
        ::hiprun::Local(_0) => { let _: *const u32 = _0; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Local) where
        ::hiprun::Local: std::clone::Clone,
        ::hiprun::Local: std::fmt::Debug,
        ::hiprun::Local: std::marker::Copy,
        ::hiprun::Local: std::marker::Send,
        ::hiprun::Local: std::marker::Sync,
        ::hiprun::Local: std::marker::Unpin,
        ::hiprun::Local: std::panic::RefUnwindSafe,
        ::hiprun::Local: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Local) { needs(it) }
};
const _: () = {
    fn needs(_: *mut ::hiprun::Arg) where
        ::hiprun::Arg: std::convert::From<::hiprun::Local> {}
    fn has(it: *mut ::hiprun::Arg) { needs(it) }
};

fn Location(it: &::hiprun::Location) {
    match it {
        ::hiprun::Location { file: _file, line: _line, column: _column, .. } => { let _: *const std::string::String = _file; let _: *const u32 = _line; let _: *const std::option::Option<u32> = _column; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Location) where
        ::hiprun::Location: std::clone::Clone,
        ::hiprun::Location: std::cmp::Eq,
        ::hiprun::Location: std::cmp::PartialEq,
        ::hiprun::Location: std::fmt::Debug,
        ::hiprun::Location: std::fmt::Display,
        ::hiprun::Location: std::hash::Hash,
        ::hiprun::Location: std::marker::Send,
        ::hiprun::Location: std::marker::Sync,
        ::hiprun::Location: std::marker::Unpin,
        ::hiprun::Location: std::panic::RefUnwindSafe,
        ::hiprun::Location: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Location) { needs(it) }
};

fn Loss(it: &::hiprun::Loss) {
    match it {
        ::hiprun::Loss { buffer: _buffer, records: _records, needed: _needed, .. } => { let _: *const u64 = _buffer; let _: *const std::option::Option<u64> = _records; let _: *const std::option::Option<u64> = _needed; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Loss) where
        ::hiprun::Loss: std::clone::Clone,
        ::hiprun::Loss: std::cmp::Eq,
        ::hiprun::Loss: std::cmp::PartialEq,
        ::hiprun::Loss: std::fmt::Debug,
        ::hiprun::Loss: std::fmt::Display,
        ::hiprun::Loss: std::marker::Copy,
        ::hiprun::Loss: std::marker::Send,
        ::hiprun::Loss: std::marker::Sync,
        ::hiprun::Loss: std::marker::Unpin,
        ::hiprun::Loss: std::panic::RefUnwindSafe,
        ::hiprun::Loss: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Loss) { needs(it) }
};

fn Misfit(it: &::hiprun::Misfit) {
    match it {
        ::hiprun::Misfit::Target(_0) => { let _: *const ::hiprun::Cause = _0; }
        ::hiprun::Misfit::UnknownKernel { name: _name, kernels: _kernels } => { let _: *const std::string::String = _name; let _: *const std::vec::Vec<std::string::String> = _kernels; }
        ::hiprun::Misfit::AmbiguousKernel { kernels: _kernels, .. } => { let _: *const std::vec::Vec<std::string::String> = _kernels; }
        ::hiprun::Misfit::ArgumentCount { signature: _signature, wanted: _wanted, found: _found, .. } => { let _: *const std::string::String = _signature; let _: *const usize = _wanted; let _: *const usize = _found; }
        ::hiprun::Misfit::Argument { signature: _signature, index: _index, wanted: _wanted, found: _found, .. } => { let _: *const std::string::String = _signature; let _: *const usize = _index; let _: *const std::string::String = _wanted; let _: *const std::string::String = _found; }
        ::hiprun::Misfit::ForeignBuffer { index: _index, .. } => { let _: *const usize = _index; }
        ::hiprun::Misfit::Empty { grid: _grid, block: _block, .. } => { let _: *const ::hiprun::Dim3 = _grid; let _: *const ::hiprun::Dim3 = _block; }
        ::hiprun::Misfit::BlockTooLarge { kernel: _kernel, block: _block, max: _max, .. } => { let _: *const std::string::String = _kernel; let _: *const ::hiprun::Dim3 = _block; let _: *const u32 = _max; }
        ::hiprun::Misfit::RequiredBlock { kernel: _kernel, block: _block, required: _required, .. } => { let _: *const std::string::String = _kernel; let _: *const ::hiprun::Dim3 = _block; let _: *const ::hiprun::Dim3 = _required; }
        ::hiprun::Misfit::GridTooLarge { grid: _grid, block: _block, axis: _axis, max: _max, .. } => { let _: *const ::hiprun::Dim3 = _grid; let _: *const ::hiprun::Dim3 = _block; let _: *const char = _axis; let _: *const u32 = _max; }
        ::hiprun::Misfit::SharedTooLarge { fixed: _fixed, dynamic: _dynamic, max: _max, .. } => { let _: *const u32 = _fixed; let _: *const u64 = _dynamic; let _: *const u32 = _max; }
        ::hiprun::Misfit::StackTooLarge { bytes: _bytes, max: _max, target: _target, .. } => { let _: *const u64 = _bytes; let _: *const u32 = _max; let _: *const std::string::String = _target; }
        ::hiprun::Misfit::StackNotReserved { bytes: _bytes, loaded: _loaded, .. } => { let _: *const u32 = _bytes; let _: *const u32 = _loaded; }
        ::hiprun::Misfit::PrintfBuffer { bytes: _bytes, min: _min, max: _max, .. } => { let _: *const u64 = _bytes; let _: *const u64 = _min; let _: *const u64 = _max; }
        ::hiprun::Misfit::NoOrigins { device: _device, .. } => { let _: *const std::string::String = _device; }
        ::hiprun::Misfit::UnknownGlobal { name: _name, globals: _globals, .. } => { let _: *const std::string::String = _name; let _: *const std::vec::Vec<std::string::String> = _globals; }
        ::hiprun::Misfit::GlobalSize { name: _name, bytes: _bytes, element: _element, .. } => { let _: *const std::string::String = _name; let _: *const u64 = _bytes; let _: *const usize = _element; }
        ::hiprun::Misfit::Range { start: _start, count: _count, len: _len, .. } => { let _: *const usize = _start; let _: *const usize = _count; let _: *const usize = _len; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Misfit) where
        ::hiprun::Misfit: std::error::Error,
        ::hiprun::Misfit: std::fmt::Debug,
        ::hiprun::Misfit: std::fmt::Display,
        ::hiprun::Misfit: std::marker::Send,
        ::hiprun::Misfit: std::marker::Sync,
        ::hiprun::Misfit: std::marker::Unpin {}
    fn has(it: *mut ::hiprun::Misfit) { needs(it) }
};
const _: () = {
    fn needs(_: *mut ::hiprun::Error) where
        ::hiprun::Error: std::convert::From<::hiprun::Misfit> {}
    fn has(it: *mut ::hiprun::Error) { needs(it) }
};

fn Module(it: &::hiprun::Module) {
    match it {
        ::hiprun::Module { .. } => { }
    }
}
fn Module_global<'this, T: ::bytemuck::Pod>(a0: &'this ::hiprun::Module, a1: &str) -> ::hiprun::Result<::hiprun::Buffer<T>> { <::hiprun::Module>::global::<T>(a0, a1) }
fn Module_kernels<'this>(a0: &'this ::hiprun::Module) -> std::vec::Vec<&'this str> { <::hiprun::Module>::kernels(a0) }
fn Module_launch<'this>(a0: &'this ::hiprun::Module, a1: &str) -> ::hiprun::Result<::hiprun::Launch<'this>> { <::hiprun::Module>::launch(a0, a1) }
fn Module_launch_only<'this>(a0: &'this ::hiprun::Module) -> ::hiprun::Result<::hiprun::Launch<'this>> { <::hiprun::Module>::launch_only(a0) }
fn Module_reserve_stack(a0: ::hiprun::Module, a1: u32) -> ::hiprun::Module { <::hiprun::Module>::reserve_stack(a0, a1) }
const _: () = {
    fn needs(_: *mut ::hiprun::Module) where
        ::hiprun::Module: std::fmt::Debug,
        ::hiprun::Module: std::marker::Send,
        ::hiprun::Module: std::marker::Sync,
        ::hiprun::Module: std::marker::Unpin {}
    fn has(it: *mut ::hiprun::Module) { needs(it) }
};

fn Output(it: *mut ::hiprun::Output) -> *mut ::hiprun_decoder::Output { it }

use ::hiprun::Pod as _;

fn Problem(it: *mut ::hiprun::Problem) -> *mut ::hiprun_decoder::Problem { it }

fn Record<'a>(it: *mut ::hiprun::Record<'a>) -> *mut ::hiprun_decoder::Record<'a> { it }

fn Region(it: &::hiprun::Region) {
    match it {
        ::hiprun::Region::Argument(_0) => { let _: *const usize = _0; }
        ::hiprun::Region::Global(_0) => { let _: *const std::string::String = _0; }
        ::hiprun::Region::Lds => { }
        ::hiprun::Region::Stack => { }
        ::hiprun::Region::Other(_0) => { let _: *const std::string::String = _0; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Region) where
        ::hiprun::Region: std::clone::Clone,
        ::hiprun::Region: std::cmp::Eq,
        ::hiprun::Region: std::cmp::PartialEq,
        ::hiprun::Region: std::fmt::Debug,
        ::hiprun::Region: std::marker::Send,
        ::hiprun::Region: std::marker::Sync,
        ::hiprun::Region: std::marker::Unpin,
        ::hiprun::Region: std::panic::RefUnwindSafe,
        ::hiprun::Region: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Region) { needs(it) }
};

fn Report(it: &::hiprun::Report) {
    match it {
        ::hiprun::Report { .. } => { }
    }
}
fn Report_check<'this>(a0: &'this ::hiprun::Report) -> ::hiprun::Result<()> { <::hiprun::Report>::check(a0) }
fn Report_elapsed<'this>(a0: &'this ::hiprun::Report) -> std::time::Duration { <::hiprun::Report>::elapsed(a0) }
fn Report_end<'this>(a0: &'this ::hiprun::Report) -> &'this ::hiprun::End { <::hiprun::Report>::end(a0) }
fn Report_fault<'this>(a0: &'this ::hiprun::Report) -> std::option::Option<&'this ::hiprun::Fault> { <::hiprun::Report>::fault(a0) }
fn Report_loss<'this>(a0: &'this ::hiprun::Report) -> std::option::Option<::hiprun::Loss> { <::hiprun::Report>::loss(a0) }
fn Report_output<'this>(a0: &'this ::hiprun::Report) -> &'this ::hiprun_decoder::Output { <::hiprun::Report>::output(a0) }
fn Report_stack<'this>(a0: &'this ::hiprun::Report) -> ::hiprun::StackUse { <::hiprun::Report>::stack(a0) }
fn Report_stack_peak<'this>(a0: &'this ::hiprun::Report) -> std::option::Option<u32> { <::hiprun::Report>::stack_peak(a0) }
fn Report_wave_instructions<'this>(a0: &'this ::hiprun::Report) -> std::option::Option<u64> { <::hiprun::Report>::wave_instructions(a0) }
const _: () = {
    fn needs(_: *mut ::hiprun::Report) where
        ::hiprun::Report: std::fmt::Debug,
        ::hiprun::Report: std::marker::Send,
        ::hiprun::Report: std::marker::Sync,
        ::hiprun::Report: std::marker::Unpin {}
    fn has(it: *mut ::hiprun::Report) { needs(it) }
};

fn Result<T, E>(it: *mut ::hiprun::Result<T, E>) -> *mut std::result::Result<T, E> { it }
fn Result_defaults<T, E>(it: *mut ::hiprun::Result<T>) -> *mut ::hiprun::Result<T, ::hiprun::Error> { it }

fn Stack(it: &::hiprun::Stack) {
    match it {
        ::hiprun::Stack::Auto => { }
        ::hiprun::Stack::Measure => { }
        ::hiprun::Stack::Bytes(_0) => { let _: *const u64 = _0; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun::Stack) where
        ::hiprun::Stack: std::clone::Clone,
        ::hiprun::Stack: std::cmp::Eq,
        ::hiprun::Stack: std::cmp::PartialEq,
        ::hiprun::Stack: std::default::Default,
        ::hiprun::Stack: std::fmt::Debug,
        ::hiprun::Stack: std::marker::Copy,
        ::hiprun::Stack: std::marker::Send,
        ::hiprun::Stack: std::marker::Sync,
        ::hiprun::Stack: std::marker::Unpin,
        ::hiprun::Stack: std::panic::RefUnwindSafe,
        ::hiprun::Stack: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::Stack) { needs(it) }
};

fn StackUse(it: &::hiprun::StackUse) {
    match it {
        ::hiprun::StackUse { dynamic: _dynamic, fixed: _fixed, limit: _limit, peak: _peak, .. } => { let _: *const bool = _dynamic; let _: *const u32 = _fixed; let _: *const u32 = _limit; let _: *const std::option::Option<u32> = _peak; }
    }
}
const fn StackUse_HIP_DEFAULT() -> u32 { <::hiprun::StackUse>::HIP_DEFAULT }
const _: () = {
    fn needs(_: *mut ::hiprun::StackUse) where
        ::hiprun::StackUse: std::clone::Clone,
        ::hiprun::StackUse: std::cmp::Eq,
        ::hiprun::StackUse: std::cmp::PartialEq,
        ::hiprun::StackUse: std::fmt::Debug,
        ::hiprun::StackUse: std::marker::Copy,
        ::hiprun::StackUse: std::marker::Send,
        ::hiprun::StackUse: std::marker::Sync,
        ::hiprun::StackUse: std::marker::Unpin,
        ::hiprun::StackUse: std::panic::RefUnwindSafe,
        ::hiprun::StackUse: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::StackUse) { needs(it) }
};

fn Value<T>(it: &::hiprun::Value<T>) {
    match it {
        ::hiprun::Value(_0) => { let _: *const T = _0; }
    }
}
const _: () = {
    fn needs<T>(_: *mut ::hiprun::Value<T>) where T: std::marker::Send,
        ::hiprun::Value<T>: std::marker::Send {}
    fn has<T>(it: *mut ::hiprun::Value<T>) where T: std::marker::Send { needs::<T>(it) }
};
const _: () = {
    fn needs<T>(_: *mut ::hiprun::Value<T>) where T: std::marker::Sync,
        ::hiprun::Value<T>: std::marker::Sync {}
    fn has<T>(it: *mut ::hiprun::Value<T>) where T: std::marker::Sync { needs::<T>(it) }
};
const _: () = {
    fn needs<T>(_: *mut ::hiprun::Value<T>) where T: std::marker::Unpin,
        ::hiprun::Value<T>: std::marker::Unpin {}
    fn has<T>(it: *mut ::hiprun::Value<T>) where T: std::marker::Unpin { needs::<T>(it) }
};
const _: () = {
    fn needs<T>(_: *mut ::hiprun::Value<T>) where T: std::panic::UnwindSafe,
        ::hiprun::Value<T>: std::panic::UnwindSafe {}
    fn has<T>(it: *mut ::hiprun::Value<T>) where T: std::panic::UnwindSafe { needs::<T>(it) }
};
const _: () = {
    fn needs<T>(_: *mut ::hiprun::Value<T>) where T: std::panic::RefUnwindSafe,
        ::hiprun::Value<T>: std::panic::RefUnwindSafe {}
    fn has<T>(it: *mut ::hiprun::Value<T>) where T: std::panic::RefUnwindSafe { needs::<T>(it) }
};
const _: () = {
    fn needs<T: std::clone::Clone>(_: *mut ::hiprun::Value<T>) where
        ::hiprun::Value<T>: std::clone::Clone {}
    fn has<T: std::clone::Clone>(it: *mut ::hiprun::Value<T>) { needs::<T>(it) }
};
const _: () = {
    fn needs<T: std::marker::Copy>(_: *mut ::hiprun::Value<T>) where
        ::hiprun::Value<T>: std::marker::Copy {}
    fn has<T: std::marker::Copy>(it: *mut ::hiprun::Value<T>) { needs::<T>(it) }
};
const _: () = {
    fn needs<T: std::fmt::Debug>(_: *mut ::hiprun::Value<T>) where
        ::hiprun::Value<T>: std::fmt::Debug {}
    fn has<T: std::fmt::Debug>(it: *mut ::hiprun::Value<T>) { needs::<T>(it) }
};
const _: () = {
    fn needs<T: ::bytemuck::Pod>(_: *mut ::hiprun::Arg) where
        ::hiprun::Arg: std::convert::From<::hiprun::Value<T>> {}
    fn has<T: ::bytemuck::Pod>(it: *mut ::hiprun::Arg) { needs::<T>(it) }
};

fn WavePosition(it: &::hiprun::WavePosition) {
    match it {
        ::hiprun::WavePosition { waves: _waves, block: _block, thread: _thread, at_barrier: _at_barrier, backtrace: _backtrace, .. } => { let _: *const usize = _waves; let _: *const u64 = _block; let _: *const u32 = _thread; let _: *const bool = _at_barrier; let _: *const std::vec::Vec<::hiprun::Frame> = _backtrace; }
    }
}
fn WavePosition_location<'this>(a0: &'this ::hiprun::WavePosition) -> std::option::Option<&'this ::hiprun::Location> { <::hiprun::WavePosition>::location(a0) }
const _: () = {
    fn needs(_: *mut ::hiprun::WavePosition) where
        ::hiprun::WavePosition: std::clone::Clone,
        ::hiprun::WavePosition: std::cmp::Eq,
        ::hiprun::WavePosition: std::cmp::PartialEq,
        ::hiprun::WavePosition: std::fmt::Debug,
        ::hiprun::WavePosition: std::marker::Send,
        ::hiprun::WavePosition: std::marker::Sync,
        ::hiprun::WavePosition: std::marker::Unpin,
        ::hiprun::WavePosition: std::panic::RefUnwindSafe,
        ::hiprun::WavePosition: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun::WavePosition) { needs(it) }
};

fn catch_hip_aborts() { unsafe { ::hiprun::catch_hip_aborts() } }

mod decoder { use ::hiprun::decoder::{Batch, Error, Fault, Format, Input, Loss, Origin, Output, Problem, ProblemKind, Reader, Record, Records, Run, Stop, Stream, Table, Value}; }

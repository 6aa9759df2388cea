// Release d6751ec, written by tests/interface/record.

fn Batch<'a>(it: &::hiprun_decoder::Batch<'a>) {
    match it {
        ::hiprun_decoder::Batch { .. } => { }
    }
}
fn Batch_records<'this, 'a>(a0: &'this ::hiprun_decoder::Batch<'a>) -> ::hiprun_decoder::Records<'this> { <::hiprun_decoder::Batch<'a>>::records(a0) }
const _: () = {
    fn needs<'a>(_: *mut ::hiprun_decoder::Batch<'a>) where
        ::hiprun_decoder::Batch<'a>: std::marker::Send,
        ::hiprun_decoder::Batch<'a>: std::marker::Sync,
        ::hiprun_decoder::Batch<'a>: std::marker::Unpin {}
    fn has<'a>(it: *mut ::hiprun_decoder::Batch<'a>) { needs(it) }
};
const _: () = {
    fn needs<'any>(_: *mut ::hiprun_decoder::Batch<'any>) where
        ::hiprun_decoder::Batch<'any>: std::fmt::Debug {}
    fn has<'any>(it: *mut ::hiprun_decoder::Batch<'any>) { needs(it) }
};

fn Error(it: &::hiprun_decoder::Error) {
    match it {
        ::hiprun_decoder::Error::Io(_0) => { let _: *const std::io::Error = _0; }
        ::hiprun_decoder::Error::NotADump { start: _start, .. } => { let _: *const [u8; 8] = _start; }
        ::hiprun_decoder::Error::UnknownVersion { found: _found } => { let _: *const u32 = _found; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Error) where
        ::hiprun_decoder::Error: std::convert::From<std::io::Error>,
        ::hiprun_decoder::Error: std::error::Error,
        ::hiprun_decoder::Error: std::fmt::Debug,
        ::hiprun_decoder::Error: std::fmt::Display,
        ::hiprun_decoder::Error: std::marker::Send,
        ::hiprun_decoder::Error: std::marker::Sync,
        ::hiprun_decoder::Error: std::marker::Unpin {}
    fn has(it: *mut ::hiprun_decoder::Error) { needs(it) }
};

fn Fault(it: &::hiprun_decoder::Fault) {
    match it {
        ::hiprun_decoder::Fault { kind: _kind, message: _message, block: _block, thread: _thread, file: _file, line: _line, .. } => { let _: *const std::string::String = _kind; let _: *const std::string::String = _message; let _: *const std::option::Option<u64> = _block; let _: *const std::option::Option<u32> = _thread; let _: *const std::option::Option<std::string::String> = _file; let _: *const std::option::Option<u32> = _line; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Fault) where
        ::hiprun_decoder::Fault: std::clone::Clone,
        ::hiprun_decoder::Fault: std::cmp::Eq,
        ::hiprun_decoder::Fault: std::cmp::PartialEq,
        ::hiprun_decoder::Fault: std::default::Default,
        ::hiprun_decoder::Fault: std::fmt::Debug,
        ::hiprun_decoder::Fault: std::marker::Send,
        ::hiprun_decoder::Fault: std::marker::Sync,
        ::hiprun_decoder::Fault: std::marker::Unpin,
        ::hiprun_decoder::Fault: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Fault: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Fault) { needs(it) }
};

fn Format(it: &::hiprun_decoder::Format) {
    match it {
        ::hiprun_decoder::Format { .. } => { }
    }
}
fn Format_text<'this>(a0: &'this ::hiprun_decoder::Format) -> &'this [u8] { <::hiprun_decoder::Format>::text(a0) }
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Format) where
        ::hiprun_decoder::Format: std::clone::Clone,
        ::hiprun_decoder::Format: std::fmt::Debug,
        ::hiprun_decoder::Format: std::marker::Send,
        ::hiprun_decoder::Format: std::marker::Sync,
        ::hiprun_decoder::Format: std::marker::Unpin,
        ::hiprun_decoder::Format: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Format: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Format) { needs(it) }
};

fn Input<'a>(it: &::hiprun_decoder::Input<'a>) {
    match it {
        ::hiprun_decoder::Input { .. } => { }
    }
}
fn Input_bytes<'a>(a0: &'a [u8]) -> ::hiprun_decoder::Input<'a> { <::hiprun_decoder::Input<'a>>::bytes(a0) }
fn Input_stream<'a>(a0: impl std::io::Read + std::marker::Send + 'a) -> ::hiprun_decoder::Input<'a> { <::hiprun_decoder::Input<'a>>::stream(a0) }
const _: () = {
    fn needs<'a>(_: *mut ::hiprun_decoder::Input<'a>) where
        ::hiprun_decoder::Input<'a>: std::marker::Send,
        ::hiprun_decoder::Input<'a>: std::marker::Unpin {}
    fn has<'a>(it: *mut ::hiprun_decoder::Input<'a>) { needs(it) }
};

fn Loss(it: &::hiprun_decoder::Loss) {
    match it {
        ::hiprun_decoder::Loss::None => { }
        ::hiprun_decoder::Loss::Suspected => { }
        ::hiprun_decoder::Loss::Counted(_0) => { let _: *const u64 = _0; }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Loss) where
        ::hiprun_decoder::Loss: std::clone::Clone,
        ::hiprun_decoder::Loss: std::cmp::Eq,
        ::hiprun_decoder::Loss: std::cmp::PartialEq,
        ::hiprun_decoder::Loss: std::default::Default,
        ::hiprun_decoder::Loss: std::fmt::Debug,
        ::hiprun_decoder::Loss: std::marker::Copy,
        ::hiprun_decoder::Loss: std::marker::Send,
        ::hiprun_decoder::Loss: std::marker::Sync,
        ::hiprun_decoder::Loss: std::marker::Unpin,
        ::hiprun_decoder::Loss: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Loss: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Loss) { needs(it) }
};

fn Origin<'a>(it: &::hiprun_decoder::Origin<'a>) {
    match it {
        ::hiprun_decoder::Origin { block: _block, thread: _thread, source: _source, .. } => { let _: *const u64 = _block; let _: *const u32 = _thread; let _: *const std::option::Option<(&'a str, u32,)> = _source; }
    }
}
const _: () = {
    fn needs<'a>(_: *mut ::hiprun_decoder::Origin<'a>) where
        ::hiprun_decoder::Origin<'a>: std::clone::Clone,
        ::hiprun_decoder::Origin<'a>: std::cmp::Eq,
        ::hiprun_decoder::Origin<'a>: std::cmp::PartialEq,
        ::hiprun_decoder::Origin<'a>: std::fmt::Debug,
        ::hiprun_decoder::Origin<'a>: std::marker::Copy,
        ::hiprun_decoder::Origin<'a>: std::marker::Send,
        ::hiprun_decoder::Origin<'a>: std::marker::Sync,
        ::hiprun_decoder::Origin<'a>: std::marker::Unpin,
        ::hiprun_decoder::Origin<'a>: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Origin<'a>: std::panic::UnwindSafe {}
    fn has<'a>(it: *mut ::hiprun_decoder::Origin<'a>) { needs(it) }
};

fn Output(it: &::hiprun_decoder::Output) {
    match it {
        ::hiprun_decoder::Output { .. } => { }
    }
}
fn Output_first_problem<'this>(a0: &'this ::hiprun_decoder::Output) -> std::option::Option<::hiprun_decoder::Problem> { <::hiprun_decoder::Output>::first_problem(a0) }
fn Output_records<'this>(a0: &'this ::hiprun_decoder::Output) -> impl std::iter::Iterator<Item = std::result::Result<::hiprun_decoder::Record<'this>, ::hiprun_decoder::Problem>> { <::hiprun_decoder::Output>::records(a0) }
fn Output_run<'this>(a0: &'this ::hiprun_decoder::Output) -> &'this ::hiprun_decoder::Run { <::hiprun_decoder::Output>::run(a0) }
fn Output_save_dump<'this>(a0: &'this ::hiprun_decoder::Output, a1: impl std::convert::AsRef<std::path::Path>) -> std::io::Result<()> { <::hiprun_decoder::Output>::save_dump(a0, a1) }
fn Output_write_dump<'this>(a0: &'this ::hiprun_decoder::Output, a1: impl std::io::Write) -> std::io::Result<()> { <::hiprun_decoder::Output>::write_dump(a0, a1) }
fn Output_write_to<'this>(a0: &'this ::hiprun_decoder::Output, a1: impl std::io::Write) -> std::io::Result<()> { <::hiprun_decoder::Output>::write_to(a0, a1) }
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Output) where
        ::hiprun_decoder::Output: std::default::Default,
        ::hiprun_decoder::Output: std::fmt::Debug,
        ::hiprun_decoder::Output: std::marker::Send,
        ::hiprun_decoder::Output: std::marker::Sync,
        ::hiprun_decoder::Output: std::marker::Unpin {}
    fn has(it: *mut ::hiprun_decoder::Output) { needs(it) }
};

fn Problem(it: &::hiprun_decoder::Problem) {
    match it {
        ::hiprun_decoder::Problem { offset: _offset, kind: _kind, .. } => { let _: *const u64 = _offset; let _: *const ::hiprun_decoder::ProblemKind = _kind; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Problem) where
        ::hiprun_decoder::Problem: std::clone::Clone,
        ::hiprun_decoder::Problem: std::cmp::Eq,
        ::hiprun_decoder::Problem: std::cmp::PartialEq,
        ::hiprun_decoder::Problem: std::error::Error,
        ::hiprun_decoder::Problem: std::fmt::Debug,
        ::hiprun_decoder::Problem: std::fmt::Display,
        ::hiprun_decoder::Problem: std::marker::Send,
        ::hiprun_decoder::Problem: std::marker::Sync,
        ::hiprun_decoder::Problem: std::marker::Unpin,
        ::hiprun_decoder::Problem: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Problem: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Problem) { needs(it) }
};

fn ProblemKind(it: &::hiprun_decoder::ProblemKind) {
    match it {
        ::hiprun_decoder::ProblemKind::UnknownHash { hash: _hash } => { let _: *const u64 = _hash; }
        ::hiprun_decoder::ProblemKind::UnknownId { id: _id, skipped: _skipped } => { let _: *const u32 = _id; let _: *const usize = _skipped; }
        ::hiprun_decoder::ProblemKind::Damaged { skipped: _skipped } => { let _: *const usize = _skipped; }
        ::hiprun_decoder::ProblemKind::Unwritten { skipped: _skipped } => { let _: *const usize = _skipped; }
        ::hiprun_decoder::ProblemKind::PacketCutShort { present: _present } => { let _: *const usize = _present; }
        ::hiprun_decoder::ProblemKind::Ambiguous { format: _format } => { let _: *const std::string::String = _format; }
        ::hiprun_decoder::ProblemKind::ArgumentNotStored { conversion: _conversion } => { let _: *const std::string::String = _conversion; }
        ::hiprun_decoder::ProblemKind::TooWide { conversion: _conversion, wanted: _wanted } => { let _: *const std::string::String = _conversion; let _: *const u64 = _wanted; }
        ::hiprun_decoder::ProblemKind::UnreadString { address: _address } => { let _: *const u64 = _address; }
        ::hiprun_decoder::ProblemKind::UnknownControl { control: _control } => { let _: *const u64 = _control; }
        ::hiprun_decoder::ProblemKind::InputCutShort => { }
        ::hiprun_decoder::ProblemKind::BufferHeader { used: _used, size: _size } => { let _: *const u32 = _used; let _: *const u32 = _size; }
        ::hiprun_decoder::ProblemKind::Checksum { length: _length } => { let _: *const usize = _length; }
        ::hiprun_decoder::ProblemKind::DumpLength { written: _written } => { let _: *const u64 = _written; }
        ::hiprun_decoder::ProblemKind::TrailingBytes => { }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::ProblemKind) where
        ::hiprun_decoder::ProblemKind: std::clone::Clone,
        ::hiprun_decoder::ProblemKind: std::cmp::Eq,
        ::hiprun_decoder::ProblemKind: std::cmp::PartialEq,
        ::hiprun_decoder::ProblemKind: std::error::Error,
        ::hiprun_decoder::ProblemKind: std::fmt::Debug,
        ::hiprun_decoder::ProblemKind: std::fmt::Display,
        ::hiprun_decoder::ProblemKind: std::marker::Send,
        ::hiprun_decoder::ProblemKind: std::marker::Sync,
        ::hiprun_decoder::ProblemKind: std::marker::Unpin,
        ::hiprun_decoder::ProblemKind: std::panic::RefUnwindSafe,
        ::hiprun_decoder::ProblemKind: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::ProblemKind) { needs(it) }
};

fn Reader<'a>(it: &::hiprun_decoder::Reader<'a>) {
    match it {
        ::hiprun_decoder::Reader { .. } => { }
    }
}
fn Reader_dump<'a>(a0: ::hiprun_decoder::Input<'a>) -> std::result::Result<::hiprun_decoder::Reader<'a>, ::hiprun_decoder::Error> { <::hiprun_decoder::Reader<'a>>::dump(a0) }
fn Reader_following<'a>(a0: ::hiprun_decoder::Reader<'a>) -> std::option::Option<std::result::Result<::hiprun_decoder::Reader<'a>, ::hiprun_decoder::Error>> { <::hiprun_decoder::Reader<'a>>::following(a0) }
fn Reader_raw<'a>(a0: std::sync::Arc<::hiprun_decoder::Table>, a1: ::hiprun_decoder::Input<'a>) -> std::result::Result<::hiprun_decoder::Reader<'a>, ::hiprun_decoder::Error> { <::hiprun_decoder::Reader<'a>>::raw(a0, a1) }
fn Reader_run<'this, 'a>(a0: &'this ::hiprun_decoder::Reader<'a>) -> &'this ::hiprun_decoder::Run { <::hiprun_decoder::Reader<'a>>::run(a0) }
fn Reader_table<'this, 'a>(a0: &'this ::hiprun_decoder::Reader<'a>) -> &'this ::hiprun_decoder::Table { <::hiprun_decoder::Reader<'a>>::table(a0) }
const _: () = {
    fn needs<'a>(_: *mut ::hiprun_decoder::Reader<'a>) where
        ::hiprun_decoder::Reader<'a>: std::iter::Iterator<Item = std::result::Result<::hiprun_decoder::Batch<'a>, ::hiprun_decoder::Error>>,
        ::hiprun_decoder::Reader<'a>: std::marker::Send,
        ::hiprun_decoder::Reader<'a>: std::marker::Unpin {}
    fn has<'a>(it: *mut ::hiprun_decoder::Reader<'a>) { needs(it) }
};

fn Record<'a>(it: &::hiprun_decoder::Record<'a>) {
    match it {
        ::hiprun_decoder::Record { .. } => { }
    }
}
fn Record_args<'this, 'a>(a0: &'this ::hiprun_decoder::Record<'a>) -> impl std::iter::Iterator<Item = ::hiprun_decoder::Value<'this>> { <::hiprun_decoder::Record<'a>>::args(a0) }
fn Record_format<'this, 'a>(a0: &'this ::hiprun_decoder::Record<'a>) -> &'this ::hiprun_decoder::Format { <::hiprun_decoder::Record<'a>>::format(a0) }
fn Record_origin<'this, 'a>(a0: &'this ::hiprun_decoder::Record<'a>) -> std::option::Option<::hiprun_decoder::Origin<'a>> { <::hiprun_decoder::Record<'a>>::origin(a0) }
fn Record_problem<'this, 'a>(a0: &'this ::hiprun_decoder::Record<'a>) -> std::option::Option<::hiprun_decoder::Problem> { <::hiprun_decoder::Record<'a>>::problem(a0) }
fn Record_stream<'this, 'a>(a0: &'this ::hiprun_decoder::Record<'a>) -> ::hiprun_decoder::Stream { <::hiprun_decoder::Record<'a>>::stream(a0) }
fn Record_text<'this, 'a>(a0: &'this ::hiprun_decoder::Record<'a>) -> std::string::String { <::hiprun_decoder::Record<'a>>::text(a0) }
fn Record_write_text<'this, 'a>(a0: &'this ::hiprun_decoder::Record<'a>, a1: &mut std::vec::Vec<u8>) -> std::result::Result<(), ::hiprun_decoder::Problem> { <::hiprun_decoder::Record<'a>>::write_text(a0, a1) }
const _: () = {
    fn needs<'a>(_: *mut ::hiprun_decoder::Record<'a>) where
        ::hiprun_decoder::Record<'a>: std::clone::Clone,
        ::hiprun_decoder::Record<'a>: std::marker::Send,
        ::hiprun_decoder::Record<'a>: std::marker::Sync,
        ::hiprun_decoder::Record<'a>: std::marker::Unpin {}
    fn has<'a>(it: *mut ::hiprun_decoder::Record<'a>) { needs(it) }
};
const _: () = {
    fn needs<'any>(_: *mut ::hiprun_decoder::Record<'any>) where
        ::hiprun_decoder::Record<'any>: std::fmt::Debug {}
    fn has<'any>(it: *mut ::hiprun_decoder::Record<'any>) { needs(it) }
};

fn Records<'a>(it: &::hiprun_decoder::Records<'a>) {
    match it {
        ::hiprun_decoder::Records { .. } => { }
    }
}
const _: () = {
    fn needs<'a>(_: *mut ::hiprun_decoder::Records<'a>) where
        ::hiprun_decoder::Records<'a>: std::fmt::Debug,
        ::hiprun_decoder::Records<'a>: std::iter::Iterator<Item = std::result::Result<::hiprun_decoder::Record<'a>, ::hiprun_decoder::Problem>>,
        ::hiprun_decoder::Records<'a>: std::marker::Send,
        ::hiprun_decoder::Records<'a>: std::marker::Sync,
        ::hiprun_decoder::Records<'a>: std::marker::Unpin {}
    fn has<'a>(it: *mut ::hiprun_decoder::Records<'a>) { needs(it) }
};

fn Run(it: &::hiprun_decoder::Run) {
    match it {
        ::hiprun_decoder::Run { kernel: _kernel, device: _device, target: _target, grid: _grid, block: _block, origins: _origins, loss: _loss, unfinished: _unfinished, fault: _fault, stop: _stop, stack_peak: _stack_peak, wave_instructions: _wave_instructions, .. } => { let _: *const std::string::String = _kernel; let _: *const std::string::String = _device; let _: *const std::string::String = _target; let _: *const [u32; 3] = _grid; let _: *const [u32; 3] = _block; let _: *const bool = _origins; let _: *const ::hiprun_decoder::Loss = _loss; let _: *const u64 = _unfinished; let _: *const std::option::Option<::hiprun_decoder::Fault> = _fault; let _: *const std::option::Option<::hiprun_decoder::Stop> = _stop; let _: *const std::option::Option<u64> = _stack_peak; let _: *const std::option::Option<u64> = _wave_instructions; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Run) where
        ::hiprun_decoder::Run: std::clone::Clone,
        ::hiprun_decoder::Run: std::cmp::Eq,
        ::hiprun_decoder::Run: std::cmp::PartialEq,
        ::hiprun_decoder::Run: std::default::Default,
        ::hiprun_decoder::Run: std::fmt::Debug,
        ::hiprun_decoder::Run: std::marker::Send,
        ::hiprun_decoder::Run: std::marker::Sync,
        ::hiprun_decoder::Run: std::marker::Unpin,
        ::hiprun_decoder::Run: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Run: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Run) { needs(it) }
};

fn Stop(it: &::hiprun_decoder::Stop) {
    match it {
        ::hiprun_decoder::Stop::Timeout => { }
        ::hiprun_decoder::Stop::Interrupt => { }
        _ => {}
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Stop) where
        ::hiprun_decoder::Stop: std::clone::Clone,
        ::hiprun_decoder::Stop: std::cmp::Eq,
        ::hiprun_decoder::Stop: std::cmp::PartialEq,
        ::hiprun_decoder::Stop: std::fmt::Debug,
        ::hiprun_decoder::Stop: std::marker::Copy,
        ::hiprun_decoder::Stop: std::marker::Send,
        ::hiprun_decoder::Stop: std::marker::Sync,
        ::hiprun_decoder::Stop: std::marker::Unpin,
        ::hiprun_decoder::Stop: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Stop: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Stop) { needs(it) }
};

fn Stream(it: &::hiprun_decoder::Stream) {
    match it {
        ::hiprun_decoder::Stream::Stdout => { }
        ::hiprun_decoder::Stream::Stderr => { }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Stream) where
        ::hiprun_decoder::Stream: std::clone::Clone,
        ::hiprun_decoder::Stream: std::cmp::Eq,
        ::hiprun_decoder::Stream: std::cmp::PartialEq,
        ::hiprun_decoder::Stream: std::default::Default,
        ::hiprun_decoder::Stream: std::fmt::Debug,
        ::hiprun_decoder::Stream: std::hash::Hash,
        ::hiprun_decoder::Stream: std::marker::Copy,
        ::hiprun_decoder::Stream: std::marker::Send,
        ::hiprun_decoder::Stream: std::marker::Sync,
        ::hiprun_decoder::Stream: std::marker::Unpin,
        ::hiprun_decoder::Stream: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Stream: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Stream) { needs(it) }
};

fn Table(it: &::hiprun_decoder::Table) {
    match it {
        ::hiprun_decoder::Table { .. } => { }
    }
}
fn Table_formats<'this>(a0: &'this ::hiprun_decoder::Table) -> impl std::iter::ExactSizeIterator<Item = &'this ::hiprun_decoder::Format> { <::hiprun_decoder::Table>::formats(a0) }
fn Table_parse(a0: impl std::iter::IntoIterator<Item = impl std::convert::AsRef<[u8]>>) -> ::hiprun_decoder::Table { <::hiprun_decoder::Table>::parse(a0) }
const _: () = {
    fn needs(_: *mut ::hiprun_decoder::Table) where
        ::hiprun_decoder::Table: std::clone::Clone,
        ::hiprun_decoder::Table: std::default::Default,
        ::hiprun_decoder::Table: std::fmt::Debug,
        ::hiprun_decoder::Table: std::marker::Send,
        ::hiprun_decoder::Table: std::marker::Sync,
        ::hiprun_decoder::Table: std::marker::Unpin,
        ::hiprun_decoder::Table: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Table: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_decoder::Table) { needs(it) }
};

fn Value<'a>(it: &::hiprun_decoder::Value<'a>) {
    match it {
        ::hiprun_decoder::Value::Signed(_0) => { let _: *const i128 = _0; }
        ::hiprun_decoder::Value::Unsigned(_0) => { let _: *const u128 = _0; }
        ::hiprun_decoder::Value::Float(_0) => { let _: *const f64 = _0; }
        ::hiprun_decoder::Value::Bool(_0) => { let _: *const bool = _0; }
        ::hiprun_decoder::Value::Char(_0) => { let _: *const char = _0; }
        ::hiprun_decoder::Value::Str(_0) => { let _: *const std::borrow::Cow<'a, [u8]> = _0; }
        ::hiprun_decoder::Value::Pointer(_0) => { let _: *const u64 = _0; }
        ::hiprun_decoder::Value::Vector(_0) => { let _: *const std::vec::Vec<::hiprun_decoder::Value<'a>> = _0; }
        _ => {}
    }
}
const _: () = {
    fn needs<'a>(_: *mut ::hiprun_decoder::Value<'a>) where
        ::hiprun_decoder::Value<'a>: std::clone::Clone,
        ::hiprun_decoder::Value<'a>: std::cmp::PartialEq,
        ::hiprun_decoder::Value<'a>: std::fmt::Debug,
        ::hiprun_decoder::Value<'a>: std::marker::Send,
        ::hiprun_decoder::Value<'a>: std::marker::Sync,
        ::hiprun_decoder::Value<'a>: std::marker::Unpin,
        ::hiprun_decoder::Value<'a>: std::panic::RefUnwindSafe,
        ::hiprun_decoder::Value<'a>: std::panic::UnwindSafe {}
    fn has<'a>(it: *mut ::hiprun_decoder::Value<'a>) { needs(it) }
};

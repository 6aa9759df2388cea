// Release d6751ec, written by tests/interface/record.

fn Dim3(it: &::hiprun_device::Dim3) {
    match it {
        ::hiprun_device::Dim3 { x: _x, y: _y, z: _z } => { let _: *const u32 = _x; let _: *const u32 = _y; let _: *const u32 = _z; }
    }
}
const _: () = {
    fn needs(_: *mut ::hiprun_device::Dim3) where
        ::hiprun_device::Dim3: std::clone::Clone,
        ::hiprun_device::Dim3: std::cmp::Eq,
        ::hiprun_device::Dim3: std::cmp::PartialEq,
        ::hiprun_device::Dim3: std::fmt::Debug,
        ::hiprun_device::Dim3: std::marker::Copy,
        ::hiprun_device::Dim3: std::marker::Send,
        ::hiprun_device::Dim3: std::marker::Sync,
        ::hiprun_device::Dim3: std::marker::Unpin,
        ::hiprun_device::Dim3: std::panic::RefUnwindSafe,
        ::hiprun_device::Dim3: std::panic::UnwindSafe {}
    fn has(it: *mut ::hiprun_device::Dim3) { needs(it) }
};

fn block_dim() -> ::hiprun_device::Dim3 { ::hiprun_device::block_dim() }

fn block_idx() -> ::hiprun_device::Dim3 { ::hiprun_device::block_idx() }

use ::hiprun_device::eprint as _;

use ::hiprun_device::eprintln as _;

fn grid_dim() -> ::hiprun_device::Dim3 { ::hiprun_device::grid_dim() }

use ::hiprun_device::print as _;

use ::hiprun_device::printf as _;

use ::hiprun_device::println as _;

fn thread_idx() -> ::hiprun_device::Dim3 { ::hiprun_device::thread_idx() }

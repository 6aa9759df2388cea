//! The kernels of `tests/suites/tests/device`. `calls`, `packets` and `flood` have twins in `../twins.hip`.

#![no_std]
#![feature(abi_gpu_kernel)]

use hiprun_device::{block_dim, block_idx, eprintln, grid_dim, printf, println, thread_idx};

const WORDS: &str = "a rather long line of words";

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn calls() {
    print_calls();
}

fn print_calls() {
    let id = thread_idx().x;
    printf!("no arguments: 100%%\n");
    printf!("%d %u %#x %hhd %hu %c\n", -2 - id as i32, u32::MAX, id, -3_i8, 65535_u16, 'x');
    printf!("%lld %llu %zx\n", i64::MIN, u64::MAX, id as usize + 255);
    printf!("%f %.3e %g %a\n", 0.1_f32 + id as f32, -1234.5678, 1e-9, 1.5);
    printf!("[%*d] [%.*f] [%p]\n", 6, 42, 2, 2.0 / 3.0, 0x1000 as *const u8);
    printf!("%s|%s|%s|%s|%d\n", "", "seven..", c"eight...", &WORDS[id as usize + 2..], true);
    // The hash of this format starts with a zero digit.
    printf!("n16\n");
}

/// Copies the packets of [`calls`] to `out`.
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn packets(out: *mut u8) {
    unsafe extern "C" {
        safe fn __hiprun_reserve(bytes: u32) -> *mut u8;
    }
    let start = __hiprun_reserve(0);
    print_calls();
    for at in 0..__hiprun_reserve(0).addr() - start.addr() {
        unsafe { out.add(at).write(start.add(at).read_volatile()) };
    }
}

/// Threads differ in how often they print, and in the size of their packets.
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn flood() {
    let id = block_idx().x * block_dim().x + thread_idx().x;
    for round in 0..id % 4 {
        println!("{id} {round} {}", &WORDS[(id * 7 + round) as usize % 27..]);
    }
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn formats() {
    include!("formats.rs")(thread_idx().x);
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn coordinates() {
    let [t, b, d, g] = [thread_idx(), block_idx(), block_dim(), grid_dim()];
    println!(
        "{}{}{} {}{}{} {}{}{} {}{}{}",
        t.x, t.y, t.z, b.x, b.y, b.z, d.x, d.y, d.z, g.x, g.y, g.z
    );
    eprintln!("done");
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn index(at: u32) {
    println!("looking up {at}");
    println!("{}", [10, 20, 30][at as usize]); // out of bounds here
}

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn refuse() {
    assert!(thread_idx().x != 2, "not thread 2");
}

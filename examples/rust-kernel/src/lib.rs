//! A kernel in Rust: `hiprun examples/rust-kernel 2.5 --block 4`

#![no_std]
#![feature(abi_gpu_kernel)]

use hiprun_device::{block_idx, printf, println, thread_idx};

#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn hello(step: f32) {
    let thread = thread_idx().x;
    printf!("hello from block %u, thread %u\n", block_idx().x, thread);
    println!("{thread} steps of {step} make {:.2}", thread as f32 * step);
}

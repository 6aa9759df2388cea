//! Buffered printf for AMDGPU kernels written in Rust.

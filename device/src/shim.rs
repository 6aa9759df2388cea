//! The functions of `shim/shim.cpp`, which the linker inlines.

unsafe extern "C" {
    /// That many bytes of the printf buffer, 4-aligned, or null after counting the loss.
    pub safe fn __hiprun_reserve(bytes: u32) -> *mut u8;
    pub safe fn __hiprun_keep_format(marker: extern "C" fn(), entry: *const u8);
    #[cfg(all(feature = "panic-handler", target_arch = "amdgpu"))]
    pub safe fn __hiprun_trap() -> !;
    pub safe fn __hiprun_thread_index(axis: u32) -> u32;
    pub safe fn __hiprun_block_index(axis: u32) -> u32;
    pub safe fn __hiprun_block_size(axis: u32) -> u32;
    pub safe fn __hiprun_grid_threads(axis: u32) -> u32;
}

/// Takes the place of the shim's weak definition, because rustc exports only what Rust defines.
#[cfg(target_arch = "amdgpu")]
#[unsafe(export_name = "__hiprun_counts_losses")]
static COUNTS_LOSSES: u32 = 1;

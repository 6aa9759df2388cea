// What a Rust kernel cannot say itself: Rust has no way to name the constant address space, where the
// hidden arguments are. The allocator is that of hiprun.h. build.sh turns this into shim.bc.
#include "../include/hiprun.h"

#define SHIM extern "C" __attribute__((always_inline))

// The bitcode names no code object version, so clang asks this. Rust writes v5 or later.
extern "C" const HIPRUN_CONSTANT int __oclc_ABI_version = 500;

SHIM char *__hiprun_reserve(unsigned bytes) { return (char *)__printf_alloc(bytes); }

// Keeps a function alive until code generation, where LLVM collects formats, at the cost of no instruction.
// The linker then drops it as unused. The entry is passed for tests on the host, which stand in for this file.
SHIM void __hiprun_keep_format(void (*marker)(), const char *) { asm volatile("" : : "X"(marker)); }

SHIM void __hiprun_trap() {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  __builtin_trap();
}

#define PER_AXIS(name, builtin) \
  SHIM unsigned __hiprun_##name(unsigned axis) { \
    return axis == 0 ? __builtin_amdgcn_##builtin##_x() \
         : axis == 1 ? __builtin_amdgcn_##builtin##_y() \
                     : __builtin_amdgcn_##builtin##_z(); \
  }
PER_AXIS(thread_index, workitem_id)
PER_AXIS(block_index, workgroup_id)
PER_AXIS(block_size, workgroup_size)
PER_AXIS(grid_threads, grid_size)

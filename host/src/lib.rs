//! Launches an AMDGPU code object, on a GPU or an embedded emulator, and prints what it prints.

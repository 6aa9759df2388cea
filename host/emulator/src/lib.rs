//! Internal to hiprun: runs AMDGPU machine code on the host.

//! Internal to hiprun: reads and edits AMDGPU code objects.

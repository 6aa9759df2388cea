//! Turns AMDGPU printf buffers and hiprun dumps into text or typed records.

//! Keeps output when the HIP runtime aborts the process.

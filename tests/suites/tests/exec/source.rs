//! Source with a `main` is compiled and run, with or without ROCm.

//! AMD's runtime and compilers.

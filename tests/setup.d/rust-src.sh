#!/bin/bash
# Installs the source of Rust's library, in the toolchain's own version, unless the toolchain has it.
# provides: rust-src
source "$(dirname "$0")/../setup.sh"
[ ! -d "$(rustc --print sysroot)/lib/rustlib/src/rust/library" ] || exit 0

library_source() {
  command -v micromamba >/dev/null || { echo "$0: run 'rustup component add rust-src', or put micromamba on PATH" >&2; exit 1; }
  conda_forge "$1" --no-deps "rust-src=$2"
}

step rust-src library_source "$(rustc --version | cut -d' ' -f2)"

#!/bin/bash
# Installs the source of Rust's library, in the toolchain's own version, unless the toolchain has it.
# It goes to $HIPRUN_TOOLS/rust-src (default target/tools/rust-src).
# provides: rust-src
set -euo pipefail
[ ! -d "$(rustc --print sysroot)/lib/rustlib/src/rust/library" ] || exit 0

prefix=$(realpath -m "${HIPRUN_TOOLS:-$(dirname "$0")/../../target/tools}/rust-src")
version=$(rustc --version | cut -d' ' -f2)
! compgen -G "$prefix/conda-meta/rust-src-$version-*.json" >/dev/null || exit 0

command -v micromamba >/dev/null || { echo "$0: run 'rustup component add rust-src', or put micromamba on PATH" >&2; exit 1; }
rm -rf "$prefix"
micromamba create --yes --quiet --override-channels --channel conda-forge --no-deps --prefix "$prefix" "rust-src=$version"

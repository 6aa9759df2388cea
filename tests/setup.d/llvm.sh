#!/bin/bash
# Installs the compilers and LLVM's tools from Debian's packages.
# provides: clang|llvm|lld|gcc|g[+][+]
source "$(dirname "$0")/../setup.sh"

packages=()
for pair in clang-22:clang-22 ld.lld-22:lld-22 llvm-objdump-22:llvm-22 clang-offload-bundler-22:clang-tools-22 \
  clang-19:clang-19 ld.lld-19:lld-19 clang-offload-bundler-19:clang-tools-19 g++:g++; do
  command -v "${pair%:*}" >/dev/null || packages+=("${pair#*:}")
done
[ ${#packages[@]} -gt 0 ] || exit 0

command -v apt-get >/dev/null || { echo "$0: please install ${packages[*]}" >&2; exit 1; }
apt_get update
apt_get install -y --no-install-recommends "${packages[@]}"

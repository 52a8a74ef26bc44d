# shellcheck shell=bash
# What the shell scripts share: where the checkout and the build are, and how to speak.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath -m "${GPUKIT_BUILD_DIR:-$root/build}")
export root build

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 2
}

have() { command -v "$1" >/dev/null; }

# Prints the calling script's opening comment if it was asked for help.
help_if_asked() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    exit 0
  fi
}

# One compiler for each core, as far as memory goes: a Kokkos source takes up to 2 GiB.
job_count() {
  local by_memory cores
  by_memory=$(awk '/^MemAvailable/ {print int($2 / 2^21) + 1}' /proc/meminfo)
  cores=$(env -u OMP_NUM_THREADS nproc)
  echo "${GPUKIT_JOBS:-$((by_memory < cores ? by_memory : cores))}"
}

# The value of a variable in the build's CMake cache.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null || true; }

# shellcheck shell=bash
# What the scripts share. SOLVENT_BUILD_DIR moves the build out of build/.

set -euo pipefail

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)"
build_dir="$(realpath --canonicalize-missing "${SOLVENT_BUILD_DIR:-$root/build}")"
readonly root
readonly venv="$root/.venv"
readonly tools="$root/.cache/tools"

export PATH="$PATH:$tools/conda/bin:$tools/debian/usr/bin:$tools/debian/usr/sbin"

# Messages go to standard error, which leaves standard output to results.
say() { echo "==> $*" >&2; }

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the comment at the head of the running script, and exits.
usage() {
  sed -n '2,/^$/s/^# \?//p' "$0" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

# The virtual environment's Python, with this checkout's package on its path.
venv_python() {
  PYTHONPATH="$root/client/python${PYTHONPATH:+:$PYTHONPATH}" "$venv/bin/python" "$@"
}

# The files that match the patterns and that git does not ignore, from the root.
source_files() {
  local file
  git -C "$root" ls-files --cached --others --exclude-standard -- "$@" |
    while read -r file; do
      if [[ -f "$root/$file" ]]; then echo "$file"; fi
    done
}

# Whether the configured build compiles $1, a path from the root.
is_compiled() {
  grep --quiet --recursive --include={compile_commands.json,'unity_*.cxx'} \
    --fixed-strings "\"$root/$1\"" "$build_dir"
}

# One job a core, as far as memory allows: gRPC's headers and CUDA templates can
# take a compiler to 2 GiB.
parallel_jobs() {
  local bytes limit jobs
  bytes=$(($(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo) * 1024))
  limit="$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)"
  if [[ "$limit" =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi

  jobs=$((bytes >> 31))
  if ((jobs > $(nproc))); then jobs=$(nproc); fi
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs > 0 ? jobs : 1))}"
}

# configure [CMAKE_OPTION...]
configure() {
  if ! have cmake || ! have ninja; then die "CMake or Ninja is missing: run scripts/setup"; fi
  local launchers=()
  if have ccache; then launchers=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache); fi
  cmake -S "$root" -B "$build_dir" -G Ninja --no-warn-unused-cli "${launchers[@]}" "$@" >&2
}

# compile TARGET...
compile() {
  # With paths hashed from the root, a clone in another folder hits the same cache.
  CCACHE_BASEDIR="$root" CCACHE_NOHASHDIR=1 \
    cmake --build "$build_dir" --parallel "$(parallel_jobs)" --target "$@" >&2
}

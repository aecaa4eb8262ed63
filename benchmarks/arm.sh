#!/usr/bin/env bash
# Run the installed package on an emulated Cortex-A72 with both back ends, and compare its reads with
# this machine's. It checks results, never speed. Needs Debian 12 on x86, as root, and the tflite extra.
set -euo pipefail
usage="usage: benchmarks/arm.sh WORK_FOLDER [--crops] PICTURE..."
work=$(realpath -m "${1:?$usage}")
shift
: "${1:?$usage}"
checkout=$(realpath "$(dirname "$0")/..")
root=$work/root site=$work/site

if [ ! -e "$root/proc/cpuinfo" ]; then
  apt-get install -y -qq --no-install-recommends qemu-user-static >/dev/null
  # A package list of its own leaves the system's architectures as they are.
  mkdir -p "$work"/apt/{lists,archives}/partial "$root/proc"
  touch "$work/apt/status"
  arm_apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State::Lists="$work/apt/lists" -o Dir::State::Status="$work/apt/status"
    -o Dir::Cache="$work/apt" -o Dir::Cache::Archives="$work/apt/archives" -o APT::Sandbox::User=root)
  "${arm_apt[@]}" update
  "${arm_apt[@]}" install -y --download-only --no-install-recommends python3.11 libstdc++6 libgomp1
  for package in "$work"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  # ONNX Runtime reads this as it loads, and crashes on an x86 one.
  printf '%s\t: %s\n' processor 0 Features "fp asimd evtstrm crc32 cpuid" "CPU implementer" 0x41 \
    "CPU architecture" 8 "CPU variant" 0x0 "CPU part" 0xd08 "CPU revision" 3 >"$root/proc/cpuinfo"
fi

rm -rf "$work/dist" "$site"
python -m pip wheel -q --no-deps --wheel-dir "$work/dist" "$checkout"
python -m pip install -q --no-compile --target "$site" --only-binary=:all: --python-version 3.11 \
  --platform=manylinux{_2_28,_2_27,2014}_aarch64 "$(echo "$work"/dist/*.whl)[tflite]"

for backend in onnx tflite; do
  read=(-m edge read --json --set "runtime.backend=$backend" --set runtime.threads=1 "$@")
  python "${read[@]}" >"$work/x86-$backend.jsonl"
  PYTHONPATH=$site PYTHONSAFEPATH=1 qemu-aarch64-static -L "$root" -cpu cortex-a72 \
    "$root/usr/bin/python3.11" "${read[@]}" >"$work/arm-$backend.jsonl"
  echo -n "$backend: "
  PYTHONPATH=$checkout python -m benchmarks.same_reads "$work"/{x86,arm}-$backend.jsonl
done

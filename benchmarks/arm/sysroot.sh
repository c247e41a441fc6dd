#!/usr/bin/env bash
# sysroot.sh aarch64|armv7l FOLDER: Debian 12's ARM Python, and FOLDER/python to run it under QEMU.
# It needs a Debian 12 host's apt sources, and no root: packages are unpacked, not installed.
set -euo pipefail
machine=$1 root=$2
[[ -x $root/python ]] && exit
rm -rf "$root"
mkdir -p "$root/proc"

# unpack ARCHITECTURE FOLDER PACKAGE...
unpack() {
    local state
    state=$(mktemp -d)
    mkdir -p "$state"/{lists,archives}/partial
    touch "$state/status"
    local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "${@:3}"
    for package in "$state"/archives/*.deb; do dpkg-deb -x "$package" "$2"; done
    rm -rf "$state"
}

qemu=$(dirname "$root")/qemu
[[ -x $qemu/usr/bin/qemu-arm-static ]] || unpack "$(dpkg --print-architecture)" "$qemu" qemu-user-static

if [[ $machine == aarch64 ]]; then
    unpack arm64 "$root" python3.11 libstdc++6
    emulator="qemu-aarch64-static -cpu cortex-a72"
    features="fp asimd evtstrm crc32 cpuid"
else # PyPI has no 32-bit NumPy or Pillow
    unpack armhf "$root" python3.11 libstdc++6 python3-numpy python3-pil
    emulator="qemu-arm-static -cpu cortex-a15"
    features="half thumb fastmult vfp edsp neon vfpv3 tls vfpv4 idiva idivt vfpd32 lpae evtstrm"
fi

# QEMU 7 shows the guest the host's cpuinfo, on which both engines crash.
for core in $(seq 0 $(($(nproc --all) - 1))); do
    printf 'processor\t: %s\nFeatures\t: %s\nCPU implementer\t: 0x41\n' "$core" "$features"
    if [[ $machine == aarch64 ]]; then
        printf 'CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n'
    else
        printf 'CPU architecture: 7\nCPU variant\t: 0x2\nCPU part\t: 0xc0f\nCPU revision\t: 1\n\n'
    fi
done >"$root/proc/cpuinfo"

# -0 makes this script sys.executable, so that the processes that bench starts are emulated too.
libraries=$root/usr/lib/arm-linux-gnueabihf
cat >"$root/python" <<SCRIPT
#!/bin/sh
exec "$qemu"/usr/bin/$emulator -L "$root" -0 "$root/python" -E PYTHONHOME="$root/usr" \\
    -E LD_LIBRARY_PATH="$libraries/blas:$libraries/lapack" "$root/usr/bin/python3.11" "\$@"
SCRIPT
chmod +x "$root/python"

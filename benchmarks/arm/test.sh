#!/usr/bin/env bash
# Installs the wheel for each ARM system, with the engines' real wheels, and compares it with x86.
# PYTHON names an x86 Python 3.11 that has polyp-edge installed.
set -euo pipefail
cd "$(dirname "$0")"
PYTHON=${PYTHON:-python3}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/polyp-edge/arm
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pip=("$PYTHON" -m pip --quiet --disable-pip-version-check)
"${pip[@]}" wheel --no-deps --wheel-dir "$scratch" ../..
wheel=("$scratch"/*.whl)

# install MACHINE ARGUMENT...
install() {
    bash sysroot.sh "$1" "$cache/$1"
    local platforms=(--platform "manylinux2014_$1")
    for glibc in {17..36}; do platforms+=(--platform "manylinux_2_${glibc}_$1"); done
    "${pip[@]}" install --target "$scratch/$1" "${platforms[@]}" --python-version 3.11 \
        --only-binary :all: --root-user-action ignore "${@:2}"
}

# pip reads a requirement's marker as the host's, so what differs is named here.
install aarch64 "${wheel[0]}[onnx]"
install armv7l --no-deps "${wheel[0]}" click tifffile==2023.2.3 tqdm tflite-runtime

"$PYTHON" compare.py "$cache" "$scratch" ../../../shared/data

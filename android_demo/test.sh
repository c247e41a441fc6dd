#!/usr/bin/env bash
# Checks what needs neither Maven nor a phone: :core against the Python runtime, and the resources.
# PYTHON names an interpreter that has polyp-edge installed.
set -euo pipefail
cd "$(dirname "$0")"
PYTHON=${PYTHON:-python3}
repository=$(dirname "$PWD")

data=("$repository/../shared/data")
if [[ ! -d ${data[0]} ]]; then
    if [[ ${CI:-} == true ]]; then
        echo "error: CI must compare real frames, but ../shared/data is absent" >&2
        exit 1
    fi
    echo "Skipping the real-frame tests: ../shared/data is absent."
    data=()
fi

source scripts/tools.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

bash scripts/check-resources.sh "$scratch"

echo "Compiling :core and its tests"
kotlinc -cp "$GSON" -d "$scratch/main" core/src/main/kotlin
classpath=$scratch/main:$GSON:$TEST_JARS
kotlinc -cp "$classpath" -Xfriend-paths="$scratch/main" -d "$scratch/test" core/src/test/kotlin

echo "Asking the Python runtime for the expected answers"
export POLYP_EDGE_EXPECTED=$scratch/expected POLYP_EDGE_LITERT=$LITERT/ai_edge_litert/libLiteRt.so
mkdir "$POLYP_EDGE_EXPECTED"
# Both sides use the pinned LiteRT, so that any difference is the port's.
PYTHONPATH=$LITERT "$PYTHON" core/src/test/python/expected.py \
    "$repository/polyp_edge/zoo/polypedge-s.int8.tflite" "$POLYP_EDGE_EXPECTED" "${data[@]}"

mapfile -t classes < <(find "$scratch/test" -name '*Test.class' -printf '%P\n' |
    sed 's/\.class$//; s|/|.|g' | sort)
cd core
java -cp "$scratch/test:$classpath:$KOTLIN/lib/kotlin-stdlib.jar" \
    org.junit.runner.JUnitCore "${classes[@]}" \
    2> >(grep -Ev '^(INFO|WARNING): ' >&2) # LiteRT lists every accelerator that it looks for

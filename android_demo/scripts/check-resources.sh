#!/usr/bin/env bash
# Links the app's manifest and resources with aapt2, in the scratch folder given, and checks them.
set -euo pipefail
out=$1
main=$(dirname "$0")/../app/src/main

fail() {
    echo "error: $1" >&2
    exit 1
}

# Gradle writes the namespace into the manifest.
namespace=$(sed -n 's/^ *namespace = "\(.*\)"$/\1/p' "$main/../../build.gradle.kts")
sed "s/<manifest /<manifest package=\"$namespace\" /" "$main/AndroidManifest.xml" \
    >"$out/AndroidManifest.xml"
aapt2 compile --dir "$main/res" -o "$out/resources.zip"
aapt2 link -I /usr/share/android-framework-res/framework-res.apk --min-sdk-version 28 \
    --manifest "$out/AndroidManifest.xml" --output-text-symbols "$out/R.txt" \
    -o "$out/resources.apk" "$out/resources.zip"

permissions=$(aapt2 dump permissions "$out/resources.apk" |
    sed -n "s/^uses-permission.*'\(.*\)'/\1/p")
[[ $permissions == android.permission.CAMERA ]] || fail "the app asks for: $permissions"
manifest=$(aapt2 dump xmltree "$out/resources.apk" --file AndroidManifest.xml)
grep -Eq 'allowBackup.*=(false|\(type 0x12\)0x0)$' <<<"$manifest" || fail "the app allows backups"

mapfile -t used < <(grep -rhoE '\bR\.[a-z]+\.\w+' "$main/kotlin" | sort -u)
for name in "${used[@]}"; do
    IFS=. read -r _ kind entry <<<"$name"
    grep -q "^int $kind $entry " "$out/R.txt" || fail "the code uses $name, which does not exist"
done
echo "aapt2: linked; camera permission only; no backup; all ${#used[@]} resources in use exist"

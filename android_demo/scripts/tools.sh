# shellcheck shell=bash disable=SC2034
# Sourced by test.sh. Installs whichever tools are missing, on Debian 12, and says where they are.

kotlin_version=$(sed -n 's/^kotlin = "\(.*\)"$/\1/p' gradle/libs.versions.toml)
litert_version=2.4.1 # DesktopEngine.kt calls this release's C API
cache=${XDG_CACHE_HOME:-$HOME/.cache}/polyp-edge/android-tools

KOTLIN=$cache/kotlin-$kotlin_version/libexec/kotlin
LITERT=$cache/litert-$litert_version
GSON=/usr/share/java/gson.jar
TEST_JARS=/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar:/usr/share/java/jna.jar

# The Debian release fixes these packages' versions.
missing=()
for package in openjdk-17-jdk-headless junit4 libjna-java libgoogle-gson-java aapt \
    android-framework-res; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
done
if ((${#missing[@]})); then
    if ((EUID)); then
        echo "error: first run: sudo apt-get install ${missing[*]}" >&2
        exit 1
    fi
    echo "Installing ${missing[*]}"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" \
        >/dev/null
fi

# install_once FOLDER COMMAND...: an install that was interrupted starts again.
install_once() {
    [[ -f $1/.installed ]] && return
    echo "Installing ${1##*/}"
    rm -rf "$1"
    mkdir -p "$cache"
    "${@:2}" "$1"
    touch "$1/.installed"
}

install_once "$cache/kotlin-$kotlin_version" micromamba create --yes --quiet --no-deps \
    --override-channels --channel conda-forge "kotlin=$kotlin_version" --prefix
install_once "$LITERT" "$PYTHON" -m pip install --quiet --disable-pip-version-check --no-deps \
    "ai-edge-litert==$litert_version" --target

# With Java 8's class library, as in the Gradle build.
kotlinc() {
    JAVA_OPTS="-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1" \
        "$KOTLIN/bin/kotlinc" -Werror -Xjdk-release=1.8 "$@"
}

name: Android

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  apk:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
        working-directory: android_demo
    env:
      APK: app/build/outputs/apk/release/app-release.apk
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: gradle/actions/setup-gradle@v5

      - name: Test the core, publish the library locally and assemble the APK
        run: ./gradlew :core:test publishToMavenLocal :app:assembleRelease

      - name: Check that the APK has the model and cannot reach the network
        run: |
          tools=$ANDROID_HOME/build-tools/35.0.0
          unzip -v "$APK" | grep 'Stored .* assets/.*\.tflite$'
          permissions=$("$tools/aapt2" dump permissions "$APK")
          echo "$permissions"
          [[ $permissions != *android.permission.INTERNET* ]]

      - name: Check that the 64-bit libraries suit 16 KB pages
        run: |
          "$ANDROID_HOME/build-tools/35.0.0/zipalign" -c -P 16 4 "$APK"
          unzip -q "$APK" 'lib/arm64-v8a/*' 'lib/x86_64/*' -d "$RUNNER_TEMP"
          for library in "$RUNNER_TEMP"/lib/*/*.so; do
            for alignment in $(readelf -lW "$library" | awk '$1 == "LOAD" { print $NF }'); do
              ((alignment >= 16384)) || { echo "$library is aligned to $alignment"; exit 1; }
            done
          done

      - uses: actions/upload-artifact@v5
        with:
          name: polyp-edge-apk
          path: android_demo/${{ env.APK }}
          if-no-files-found: error

# Builds with each system's own compiler. docs/installing.md says which builds have run.
name: Native builds
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  windows:
    runs-on: windows-2022
    steps:
      - uses: actions/checkout@v4
      - uses: ilammy/msvc-dev-cmd@v1
      - uses: Jimver/cuda-toolkit@v0.2.30
        with:
          cuda: "13.0.0"
      - run: choco install nsis
      - run: cmake --preset msvc
        env:
          VCPKG_ROOT: C:/vcpkg
      - run: cmake --build build-msvc
      - run: ctest --test-dir build-msvc --output-on-failure --tests-regex "^(core-.|command-line)$"
      - run: |
          $env:PATH += ";${env:ProgramFiles(x86)}\NSIS"
          cpack --config build-msvc/CPackConfig.cmake -B "$PWD/build-msvc"
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: build-msvc/cellreel-*-windows-*

  macos:
    runs-on: macos-26
    steps:
      - uses: actions/checkout@v4
      - run: brew install autoconf autoconf-archive automake libtool nasm ninja pkgconf
      - run: VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT cmake --preset macos
      - run: cmake --build build-macos
      - run: ctest --test-dir build-macos --output-on-failure --tests-regex '^(core-.|command-line)$'

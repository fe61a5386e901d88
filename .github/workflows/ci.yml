# UNTESTED: this workflow has never run on GitHub.
#
# The stages of .ci/run, spread over several machines. Each installs what it needs.
name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12 # The release that the compilers' and linters' versions are known for.
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        stages:
          - tests gpu toolkit bench packaging old_cpus fast_math
          - python frameworks models
          - lint structure
          - sanitizers threads
          - aarch64 armhf s390x
          - wine wasm
          - musl macos managers
    env:
      STAGES: ${{ matrix.stages }}
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: xargs .ci/run <<<"$STAGES"
        shell: bash

  # The library and its tests, with each system's own compilers. No test of restride has run on these
  # systems yet, so a failure here does not fail the workflow. Remove continue-on-error once they pass.
  native:
    name: ${{ matrix.name }} (untested)
    runs-on: ${{ matrix.os }}
    continue-on-error: true
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: "Windows, MSVC", os: windows-latest, flags: ""}
          - {name: "Windows, clang-cl", os: windows-latest, flags: -T ClangCL}
          - {name: "macOS, universal", os: macos-latest, flags: "-DCMAKE_OSX_ARCHITECTURES='x86_64;arm64'"}
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false # A test checks a stored file's checksum.
      - uses: actions/checkout@v4
      - run: cmake -S . -B build -DRESTRIDE_BUILD_TOOLS=OFF -DRESTRIDE_BUILD_CUDA=OFF ${{ matrix.flags }}
      - run: cmake --build build --config Release --parallel 3 --target restride-cpu-tests
      - run: ctest --test-dir build --build-config Release --parallel 3 --label-regex cpu --no-tests=error --output-on-failure

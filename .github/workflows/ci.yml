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
          - aarch64 armhf s390x mingw
    env:
      STAGES: ${{ matrix.stages }}
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: xargs .ci/run <<<"$STAGES"
        shell: bash

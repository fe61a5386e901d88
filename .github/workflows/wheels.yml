# The Python package's sdist and wheels, as artifacts. pyproject.toml says which Pythons, and how each is tested.
# This workflow has not run yet. The wheels have no CUDA back end, since the runners have no toolkit.
name: Wheels
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  wheels:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - run: pipx run 'cibuildwheel>=3.2' --output-dir dist
      - uses: actions/upload-artifact@v4
        with: {name: "wheels-${{ matrix.system }}", path: dist/*.whl}
  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with: {name: sdist, path: dist/*.tar.gz}

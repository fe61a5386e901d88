# shellcheck shell=bash
# `need NAME...` installs whichever of the things below are missing.
#
# A tool is essential. A library is not: CMake fetches it, or leaves out what uses it.
# The probe is a command, a header, a Python module, or a file that the compiler can find.

packages='
name         kind    probe                              apt-get                 dnf                    pacman       brew
compiler     tool    command:c++                        g++                     gcc-c++                gcc          -
cmake        tool    command:cmake                      cmake                   cmake                  cmake        cmake
make         tool    command:make                       make                    make                   make         make
git          tool    command:git                        git                     git                    git          git
xsimd        library header:xsimd/xsimd.hpp             libxsimd-dev            xsimd-devel            xsimd        xsimd
cli11        library header:CLI/CLI.hpp                 libcli11-dev            cli11-devel            cli11        cli11
json         library header:nlohmann/json.hpp           nlohmann-json3-dev      json-devel             nlohmann-json nlohmann-json
libzip       library header:zip.h                       libzip-dev              libzip-devel           libzip       libzip
gtest        library header:gtest/gtest.h               libgtest-dev            gtest-devel            gtest        googletest
benchmark    library header:benchmark/benchmark.h       libbenchmark-dev        google-benchmark-devel benchmark    google-benchmark
eigen        library header:eigen3/Eigen/Core           libeigen3-dev           eigen3-devel           eigen        eigen
opencv       library header:opencv4/opencv2/core.hpp    libopencv-core-dev      opencv-devel           opencv       opencv
imgproc      library header:opencv4/opencv2/imgproc.hpp libopencv-imgproc-dev  opencv-devel           opencv       opencv
vips         library header:vips/vips8                  libvips-dev             vips-devel             libvips      vips
pillow       library python:PIL                         python3-pil             python3-pillow         python-pillow pillow
onednn       library header:oneapi/dnnl/dnnl.hpp        libdnnl-dev             onednn-devel           onednn       onednn
openblas     library header:openblas_config.h           libopenblas-serial-dev  openblas-devel         openblas     openblas
dlpack       library header:dlpack/dlpack.h             libdlpack-dev           -                      -            -
numpy        library python:numpy                       python3-numpy           python3-numpy          python-numpy numpy
venv         tool    python:ensurepip                   python3-venv            python3                python       python
python-dev   library pyheader:Python.h                  python3-dev             python3-devel          python       python
clang        tool    command:clang++                    clang                   clang                  clang        llvm
clang-format tool    command:clang-format               clang-format            clang-tools-extra      clang        clang-format
clang-tidy   tool    command:clang-tidy                 clang-tidy              clang-tools-extra      clang        llvm
shellcheck   tool    command:shellcheck                 shellcheck              ShellCheck             shellcheck   shellcheck
openmp-clang library clang:include/omp.h                libomp-dev              libomp-devel           openmp       libomp
sanitizers   tool    clang:include/sanitizer/asan_interface.h libclang-rt-dev   compiler-rt            compiler-rt  llvm
qemu         tool    command:qemu-aarch64               qemu-user               qemu-user              qemu-user    -
aarch64      tool    command:aarch64-linux-gnu-g++      g++-aarch64-linux-gnu   -                      -            -
armhf        tool    command:arm-linux-gnueabihf-g++    g++-arm-linux-gnueabihf -                      -            -
s390x        tool    command:s390x-linux-gnu-g++        g++-s390x-linux-gnu     -                      -            -
mingw        tool    command:x86_64-w64-mingw32-g++-posix g++-mingw-w64-x86-64-posix -                 -            -
wine         tool    file:/usr/lib/wine/wine64          wine64                  -                      -            -
emscripten   tool    command:em++                       emscripten              -                      emscripten   emscripten
llvm         tool    command:llvm-config                llvm                    llvm-devel             llvm         llvm
curl         tool    command:curl                       curl                    curl                   curl         curl
zip          tool    command:zip                        zip                     zip                    zip          zip
unzip        tool    command:unzip                      unzip                   unzip                  unzip        unzip
ninja        tool    command:ninja                      ninja-build             ninja-build            ninja        ninja
pkg-config   tool    command:pkg-config                 pkgconf                 pkgconf-pkg-config     pkgconf      pkgconf
dpkg-dev     tool    command:dpkg-shlibdeps             dpkg-dev                dpkg-dev               dpkg         dpkg
file         tool    command:file                       file                    file                   file         file-formula
gtest-source tool    file:/usr/src/googletest           googletest              -                      -            -
'

is_present() {
  local subject=${1#*:}
  case "$1" in
    command:*) command -v "$subject" ;;
    file:*) [[ -e $subject ]] ;;
    header:*) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$subject" | "${CXX:-c++}" -E -x c++ - ;;
    python:*) python3 -c "import $subject" || /usr/bin/python3 -c "import $subject" ;;
    pyheader:*) [[ -e $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/$subject ]] ;;
    clang:*) [[ -e $(clang++ -print-resource-dir)/$subject ]] ;;
  esac >/dev/null 2>&1
}

# install_packages MANAGER PACKAGE...
install_packages() {
  local as_root=(env)
  [[ $EUID == 0 || $1 == brew ]] || as_root=(sudo env)
  case "$1" in
    apt-get)
      "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}" >/dev/null
      ;;
    dnf) "${as_root[@]}" dnf install -y "${@:2}" ;;
    pacman) "${as_root[@]}" pacman -S --needed --noconfirm "${@:2}" ;;
    brew) brew install "${@:2}" ;;
  esac
}

# Prints the rows of the table for the names given that are not present.
missing_rows() {
  local row
  while read -r -a row; do
    [[ ${#row[@]} != 0 && " $* " == *" ${row[0]} "* ]] || continue
    is_present "${row[2]}" || echo "${row[*]}"
  done <<<"$packages"
}

need() {
  local missing manager column=4 names
  missing=$(missing_rows "$@")
  [[ -n $missing ]] || return 0

  for manager in apt-get dnf pacman brew; do
    if command -v "$manager" >/dev/null; then
      read -r -a names <<<"$(awk -v c=$column '$c != "-" { printf "%s ", $c }' <<<"$missing")"
      [[ ${#names[@]} != 0 ]] || break
      echo "Installing with $manager: ${names[*]}"
      install_packages "$manager" "${names[@]}" || echo "That failed." >&2
      missing=$(missing_rows "$@")
      break
    fi
    column=$((column + 1))
  done
  [[ -n $missing ]] || return 0

  echo "These are missing, and could not be installed:" >&2
  awk '{ printf "  %-13s (on Debian: %s)\n", $1, $4 }' <<<"$missing" >&2
  if grep -q ' tool ' <<<"$missing"; then
    echo "Install them, and run this again." >&2
    exit 1
  fi
  echo "Going on: CMake fetches the libraries that it needs, and leaves out the optional ones." >&2
}

# need_python_groups FOLDER GROUP...: a virtual environment with those groups of pyproject.toml.
need_python_groups() {
  local project group install=("$1/bin/python" -m pip install --quiet --disable-pip-version-check)
  project=$(dirname "${BASH_SOURCE[0]}")/../pyproject.toml
  need venv python-dev
  [[ -x $1/bin/python ]] || python3 -m venv "$1" || return
  for group in "${@:2}"; do
    [[ ! $1/has-$group -nt $project ]] || continue
    echo "Installing Python's $group packages from PyPI into $1"
    "${install[@]}" 'pip>=25.1' && "${install[@]}" --group "$project:$group" && touch "$1/has-$group" || return
  done
}

# need_everything_but PATTERN: in one transaction, for callers that cannot take turns with the package manager.
need_everything_but() {
  local names
  read -r -a names <<<"$(awk -v but="^($1)$" 'NR > 2 && $1 !~ but { printf "%s ", $1 }' <<<"$packages")"
  need "${names[@]}"
}

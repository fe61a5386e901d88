# Debian's cross compiler, with qemu-user to run the tests.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

# Header-only packages serve any target, but Debian files xsimd's under the host's architecture.
file(GLOB host_xsimd /usr/lib/*/cmake/xsimd)
if(host_xsimd)
  list(GET host_xsimd 0 host_xsimd)
  set(xsimd_DIR ${host_xsimd} CACHE PATH "")
endif()
# GoogleTest has to be built for the target, and Debian ships its source.
if(EXISTS /usr/src/googletest)
  set(FETCHCONTENT_SOURCE_DIR_GTEST /usr/src/googletest CACHE PATH "")
endif()

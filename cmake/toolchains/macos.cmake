# A universal static library for macOS, from Linux. `zig` and `llvm-config` must be on the path.
#
# `zig c++` takes one architecture at a time, so this calls the plain clang inside it, as Xcode would call
# its own. Zig's headers for macOS and libc++ then have to be named, with the settings that Zig gives libc++.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_OSX_ARCHITECTURES "x86_64;arm64" CACHE STRING "")
set(CMAKE_APPLE_ARCH_SYSROOTS / /)  # Or CMake asks Xcode for an SDK for each.
find_program(ZIG zig REQUIRED)
set(CMAKE_CXX_COMPILER ${ZIG} clang --driver-mode=g++ --target=x86_64-apple-macos13)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

# Zig shortens the paths that lie under the working folder, so it is run where none does.
execute_process(COMMAND ${ZIG} c++ -target aarch64-macos -v -E -x c++ /dev/null ERROR_VARIABLE command OUTPUT_QUIET
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
string(REGEX MATCHALL "-isystem [^ ]+|-D _LIBCPP[^ ]+" settings "${command}")
list(JOIN settings " " settings)
execute_process(COMMAND llvm-config --bindir OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_CXX_FLAGS_INIT "-nostdinc ${settings} -B${llvm} -fuse-lipo=llvm-lipo")
set(CMAKE_CXX_CREATE_STATIC_LIBRARY "${llvm}/llvm-libtool-darwin -static -o <TARGET> <OBJECTS>")
set(CMAKE_INSTALL_NAME_TOOL ${llvm}/llvm-install-name-tool CACHE FILEPATH "")

include(${CMAKE_CURRENT_LIST_DIR}/host_sources.cmake)

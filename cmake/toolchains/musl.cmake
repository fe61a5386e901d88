# Linux with musl, by the clang inside Zig, which brings that library's source. `zig` must be on the path.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_HOST_SYSTEM_PROCESSOR})
find_program(ZIG zig REQUIRED)
set(CMAKE_C_COMPILER ${ZIG} cc -target ${CMAKE_SYSTEM_PROCESSOR}-linux-musl)
set(CMAKE_CXX_COMPILER ${ZIG} c++ -target ${CMAKE_SYSTEM_PROCESSOR}-linux-musl)

# Unlike clang, Zig adds debug information and a sanitizer unless it is told not to.
set(CMAKE_C_FLAGS_INIT "-g0 -fno-sanitize=undefined")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
# musl gives each thread the stack that the linker asks for, and Zig asks for 16 MiB. This is what a
# program gets on Alpine.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-z,stack-size=131072)
# The programs are static, so they run on any Linux.
set(CMAKE_CROSSCOMPILING_EMULATOR env)

include(${CMAKE_CURRENT_LIST_DIR}/host_sources.cmake)

# Debian's cross compilers. Set TRIPLE, as the presets do. qemu-user or Wine runs the tests.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TRIPLE)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${TRIPLE})

if(TRIPLE MATCHES "mingw")
  set(CMAKE_SYSTEM_NAME Windows)
  # The other variant has no std::thread.
  set(CMAKE_C_COMPILER ${TRIPLE}-gcc-posix)
  set(CMAKE_CXX_COMPILER ${TRIPLE}-g++-posix)
  # Wine looks for the compiler's run-time DLLs in WINEPATH.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
  cmake_path(GET libgcc PARENT_PATH compiler_dlls)
  set(CMAKE_CROSSCOMPILING_EMULATOR env WINEDEBUG=-all WINEPREFIX=${CMAKE_BINARY_DIR}/wine
    WINEPATH=${compiler_dlls} /usr/lib/wine/wine64)
  # Wine makes its folder when it first runs, and of two tests that do so at once, one can fail.
  get_property(is_a_check GLOBAL PROPERTY IN_TRY_COMPILE)
  if(NOT is_a_check AND NOT EXISTS ${CMAKE_BINARY_DIR}/wine)
    execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} wineboot OUTPUT_QUIET ERROR_QUIET)
  endif()
  file(COPY /usr/${TRIPLE}/lib/libwinpthread-1.dll DESTINATION ${CMAKE_BINARY_DIR}/bin)
else()
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_C_COMPILER ${TRIPLE}-gcc)
  set(CMAKE_CXX_COMPILER ${TRIPLE}-g++)
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${TRIPLE})
  set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)  # Notes on what GCC 7 changed for 32-bit Arm.
endif()

include(${CMAKE_CURRENT_LIST_DIR}/host_sources.cmake)

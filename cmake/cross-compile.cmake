# A toolchain file for Debian's cross compilers. Set TRIPLE, as the presets do. qemu-user runs the tests.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TRIPLE)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${TRIPLE})

if(TRIPLE MATCHES "mingw")
  set(CMAKE_SYSTEM_NAME Windows)
  # The other variant has no std::thread.
  set(CMAKE_C_COMPILER ${TRIPLE}-gcc-posix)
  set(CMAKE_CXX_COMPILER ${TRIPLE}-g++-posix)
else()
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_C_COMPILER ${TRIPLE}-gcc)
  set(CMAKE_CXX_COMPILER ${TRIPLE}-g++)
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${TRIPLE})
  set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)  # Notes on what GCC 7 changed for 32-bit Arm.
endif()

# xsimd's headers serve any target, but the host's other headers, which lie beside them, do not.
if(EXISTS /usr/include/xsimd AND NOT FETCHCONTENT_SOURCE_DIR_RESTRIDE_XSIMD)
  file(COPY /usr/include/xsimd DESTINATION ${CMAKE_BINARY_DIR}/xsimd/include)
  set(FETCHCONTENT_SOURCE_DIR_RESTRIDE_XSIMD ${CMAKE_BINARY_DIR}/xsimd CACHE PATH "")
endif()
# GoogleTest has to be built for the target, and Debian ships its source.
if(EXISTS /usr/src/googletest)
  set(FETCHCONTENT_SOURCE_DIR_GTEST /usr/src/googletest CACHE PATH "")
endif()

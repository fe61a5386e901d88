# What a cross build can take from the host's packages, where it would otherwise fetch it.

# xsimd's headers serve any target, but the host's other headers, which lie beside them, do not.
if(EXISTS /usr/include/xsimd AND NOT FETCHCONTENT_SOURCE_DIR_RESTRIDE_XSIMD)
  file(COPY /usr/include/xsimd DESTINATION ${CMAKE_BINARY_DIR}/xsimd/include)
  set(FETCHCONTENT_SOURCE_DIR_RESTRIDE_XSIMD ${CMAKE_BINARY_DIR}/xsimd CACHE PATH "")
endif()
# GoogleTest has to be built for the target, and Debian ships its source.
if(EXISTS /usr/src/googletest)
  set(FETCHCONTENT_SOURCE_DIR_GTEST /usr/src/googletest CACHE PATH "")
endif()

# The host's own libraries must not be found for the target.
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
list(APPEND CMAKE_FIND_ROOT_PATH ${CMAKE_BINARY_DIR})

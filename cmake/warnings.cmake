# The warnings for restride's own targets. They are private, so consumers never inherit them.
function(restride_enable_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:/W4>)
    return()
  endif()
  set(for_host -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
  # Outside the library, vectors are indexed with int64_t.
  if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_CURRENT_SOURCE_DIR MATCHES "/(tests|bench|cli)$")
    list(REMOVE_ITEM for_host -Wconversion)
  endif()
  set(for_cuda -Xcompiler=-Wall,-Wextra)
  if(RESTRIDE_WARNINGS_AS_ERRORS)
    list(APPEND for_host -Werror)
    list(APPEND for_cuda --Werror=all-warnings)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:${for_host}>" "$<$<COMPILE_LANGUAGE:CUDA>:${for_cuda}>")
endfunction()

# Compiles and runs the C++ blocks of the README and the manual. Each block becomes the body of a
# function, after its #include lines. The variables that blocks take for granted are in the template.
# A comment right after a block, <!-- check: CONDITION -->, says what its result must be.
file(GLOB pages ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(includes "")
set(blocks "")
foreach(page ${pages})
  file(READ ${page} rest)
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    string(REGEX MATCHALL "#include [^\n]*\n" block_includes "${block}")
    string(APPEND includes ${block_includes})
    string(REGEX REPLACE "#include [^\n]*\n" "" block "${block}")
    set(condition true)
    if(rest MATCHES "^\n<!-- check: ([^\n]*) -->")
      set(condition "${CMAKE_MATCH_1}")
    endif()
    string(APPEND blocks "{\n${block}check(s, ${condition});\n}\n")
  endwhile()
endforeach()

configure_file(consumer/readme.cpp.in readme.cpp @ONLY)
add_executable(restride-readme ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp)
target_link_libraries(restride-readme PRIVATE restride_cuda_simulated)
add_test(NAME consumer.readme COMMAND restride-readme)

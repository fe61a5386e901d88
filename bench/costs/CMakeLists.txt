add_executable(restride-costs main.cpp casts.cpp overheads.cpp weights.cpp)
target_link_libraries(restride-costs PRIVATE restride_race)
restride_enable_warnings(restride-costs)
set_target_properties(restride-costs PROPERTIES UNITY_BUILD OFF)

# The plain loops, as a user's -O3 would compile them, and again with all that this machine has.
function(restride_add_plain_loops flavour)
  add_library(restride_loops_${flavour} OBJECT plain_loops.cpp)
  target_link_libraries(restride_loops_${flavour} PRIVATE restride_presenting)
  target_compile_definitions(restride_loops_${flavour} PRIVATE RESTRIDE_PLAIN_LOOPS=${flavour}_loops)
  target_compile_options(restride_loops_${flavour} PRIVATE -O3 ${ARGN})
  restride_enable_warnings(restride_loops_${flavour})
  target_link_libraries(restride-costs PRIVATE restride_loops_${flavour})
endfunction()

restride_add_plain_loops(default)
restride_add_plain_loops(native $<$<BOOL:${RESTRIDE_HAS_MARCH_NATIVE}>:-march=native>)

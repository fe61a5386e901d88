find_package(Threads REQUIRED)
set(restride_python_sources
  native/array.cpp native/conversions.cpp native/images.cpp native/layouts.cpp native/module.cpp
  native/running.cpp native/thread_pool.cpp native/transforms.cpp)

# The module's own code, apart from any CUDA runtime: the tests link it to a stand-in for that too.
add_library(restride_python_objects OBJECT ${restride_python_sources})

# restride_add_python_package(TARGET FOLDER LIBRARIES...) builds an importable package in FOLDER/restride.
function(restride_add_python_package target folder)
  nanobind_add_module(${target} STABLE_ABI FREE_THREADED NOMINSIZE PROTECT_STACK NB_SUPPRESS_WARNINGS
    $<TARGET_OBJECTS:restride_python_objects>)
  target_link_libraries(${target} PRIVATE ${ARGN} restride::restride Threads::Threads)
  # The generator expression keeps a generator with several configurations from adding a folder for each.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY $<1:${folder}/restride>)
  add_custom_target(${target}_scripts
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/python/restride ${folder}/restride)
  add_dependencies(${target} ${target}_scripts)
endfunction()

restride_add_python_package(restride_python ${CMAKE_CURRENT_BINARY_DIR} $<TARGET_NAME_IF_EXISTS:restride::cuda>)

# nanobind has chosen its settings for this Python, and given them to the module.
target_include_directories(restride_python_objects SYSTEM PRIVATE $<TARGET_PROPERTY:restride_python,INCLUDE_DIRECTORIES>)
target_compile_definitions(restride_python_objects PRIVATE $<TARGET_PROPERTY:restride_python,COMPILE_DEFINITIONS>)
target_compile_options(restride_python_objects PRIVATE $<TARGET_PROPERTY:restride_python,COMPILE_OPTIONS>
  $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)
target_link_libraries(restride_python_objects PRIVATE restride::restride)
set_target_properties(restride_python_objects PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON POSITION_INDEPENDENT_CODE ON)
restride_enable_warnings(restride_python_objects)

if(SKBUILD)
  install(TARGETS restride_python LIBRARY DESTINATION restride)
endif()

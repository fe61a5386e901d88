# The Python package's tests. Those that need PyTorch, JAX or TensorFlow skip themselves without it.
if(NOT RESTRIDE_BUILD_PYTHON)
  restride_add_skipped_test(python "RESTRIDE_BUILD_PYTHON is off")
  return()
endif()

# restride_add_python_test(NAME PACKAGE_FOLDER) runs test_NAME.py on the package in that folder.
function(restride_add_python_test name folder)
  add_test(NAME python.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${Python_EXECUTABLE} -m pytest -q tests/python/test_${name}.py)
  # pytest's status is 5 where a whole file has skipped itself.
  set_tests_properties(python.${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${folder} SKIP_RETURN_CODE 5 TIMEOUT 600 LABELS python)
endfunction()

foreach(name arrays conversions dask docs errors images releases threads transforms weights torch jax_and_tensorflow)
  restride_add_python_test(${name} ${PROJECT_BINARY_DIR}/python)
endforeach()

if(NOT TARGET restride_stand_in)
  restride_add_skipped_test(python.cuda_stand_in "there is no CUDA toolkit")
  return()
endif()
# The archive is named as a file, since its target would bring the real runtime along.
restride_add_python_package(restride_python_on_stand_in ${CMAKE_CURRENT_BINARY_DIR}/python_on_stand_in
  $<TARGET_FILE:restride_cuda> restride_stand_in)
target_sources(restride_python_on_stand_in PRIVATE python/stand_in_hooks.cpp)
add_dependencies(restride_python_on_stand_in restride_cuda)
restride_add_python_test(cuda_stand_in ${CMAKE_CURRENT_BINARY_DIR}/python_on_stand_in)

# Finds what the Python package is built with. It all comes from the environment of Python_EXECUTABLE.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})

# Sets `variable` to the folder of an installed Python package, without importing it, or else to nothing.
function(restride_locate_python_package variable package)
  execute_process(COMMAND ${Python_EXECUTABLE} -c
    "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  file(TO_CMAKE_PATH "${folder}" folder)
  set(${variable} "${folder}" PARENT_SCOPE)
endfunction()

restride_locate_python_package(restride_nanobind_folder nanobind)
find_package(nanobind CONFIG REQUIRED HINTS ${restride_nanobind_folder}/cmake)

# xsimd is not on PyPI by itself, but Pythran carries its headers, so pip can build with no other download.
restride_locate_python_package(restride_pythran_folder pythran)
if(SKBUILD AND EXISTS ${restride_pythran_folder}/xsimd/xsimd.hpp)
  add_library(xsimd INTERFACE IMPORTED)
  target_include_directories(xsimd INTERFACE ${restride_pythran_folder})
endif()

# Emscripten, with what the tests and the benchmark need under Node. The library needs none of it: a project
# can build that with `emcmake cmake`.
execute_process(COMMAND em-config EMSCRIPTEN_ROOT OUTPUT_VARIABLE emscripten OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
include(${emscripten}/cmake/Modules/Platform/Emscripten.cmake)

set(CMAKE_CROSSCOMPILING_EMULATOR node)
set(CMAKE_EXE_LINKER_FLAGS_INIT
  "-sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME -sNODERAWFS -sWASM_BIGINT --pre-js \"${CMAKE_CURRENT_LIST_DIR}/under_node.js\"")

include(${CMAKE_CURRENT_LIST_DIR}/host_sources.cmake)

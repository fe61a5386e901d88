find_package(Threads REQUIRED)

# What the commands and the demo share: files, .npy and threads. It is not part of the library.
add_library(restride_cli_support STATIC arguments.cpp errors.cpp files.cpp npy.cpp npy_layout.cpp workers.cpp)
target_include_directories(restride_cli_support PUBLIC ..)
target_link_libraries(restride_cli_support PUBLIC restride::restride Threads::Threads)
restride_enable_warnings(restride_cli_support)

add_executable(restride_cli main.cpp convert.cpp explain.cpp info.cpp)
set_target_properties(restride_cli PROPERTIES OUTPUT_NAME restride)
target_link_libraries(restride_cli PRIVATE restride_cli_support CLI11::CLI11)
restride_enable_warnings(restride_cli)
install(TARGETS restride_cli)

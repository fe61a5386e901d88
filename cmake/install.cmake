# What cmake --install installs. No file records the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/restride)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)

set_target_properties(restride_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS restride restride_headers EXPORT restride-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT restride-targets NAMESPACE restride:: DESTINATION ${config_dir})
install(DIRECTORY include/restride TYPE INCLUDE)
install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/restride)
if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md CHANGELOG.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
else()
  # So that a parent can export() a target that links this one.
  export(TARGETS restride NAMESPACE restride:: FILE restride-targets.cmake)
endif()

# An export of its own, so that only those who ask for it need the CUDA toolkit.
if(RESTRIDE_HAS_CUDA)
  set_target_properties(restride_cuda PROPERTIES EXPORT_NAME cuda)
  install(TARGETS restride_cuda EXPORT restride-cuda-targets)
  install(EXPORT restride-cuda-targets NAMESPACE restride:: DESTINATION ${config_dir})
endif()

# Every release accepts the programs that were written for an earlier one.
write_basic_package_version_file(restride-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/restride-config.cmake.in restride-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/restride-config.cmake ${PROJECT_BINARY_DIR}/restride-config-version.cmake
  DESTINATION ${config_dir})

# A C compiler does not link the C++ runtime unless it is told to.
set(pc_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER pc_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(TRANSFORM pc_runtime PREPEND " -l")
string(JOIN "" pc_runtime ${pc_runtime})
if(NOT BUILD_SHARED_LIBS)
  set(pc_static_runtime ${pc_runtime})
endif()
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/restride.pc.in restride.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/restride.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(tool restride_cli restride-bench restride-images)
  if(NOT TARGET ${tool})
    continue()
  endif()
  if(BUILD_SHARED_LIBS)
    set_property(TARGET ${tool} APPEND PROPERTY INSTALL_RPATH
      $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${bin_to_lib})
  endif()
  install(TARGETS ${tool} COMPONENT tools)
endforeach()

# libvips reads and writes files for this tool alone, and the libraries that it is built on read what it cannot.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
  # A prefix that holds the benchmark's peers has a GLib of its own. PKG_CONFIG_PATH finds another libvips.
  pkg_check_modules(restride_vips QUIET NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH IMPORTED_TARGET
    vips-cpp>=8.12 libpng>=1.6 libtiff-4 libexif)
endif()
if(NOT TARGET PkgConfig::restride_vips)
  message(STATUS "restride: restride-images is left out: it needs libvips, libpng, libtiff and libexif")
  return()
endif()

add_executable(restride-images
  main.cpp settings.cpp file_list.cpp decode.cpp palette.cpp png_orientation.cpp rare_tiffs.cpp
  manifest.cpp pack.cpp unpack.cpp output_folder.cpp)
target_link_libraries(restride-images PRIVATE restride_cli_support CLI11::CLI11 PkgConfig::restride_vips)
restride_enable_warnings(restride-images)

# Optimising CLI11 takes most of a minute, and parsing options takes no time.
if(NOT MSVC)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

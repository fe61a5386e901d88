# libvips decodes for this tool alone, and OpenCV resizes and writes PNG files.
restride_find_peers()
restride_find_peer(peer::opencv_imgproc opencv2/imgproc.hpp opencv_imgproc)
restride_find_peer(peer::opencv_imgcodecs opencv2/imgcodecs.hpp opencv_imgcodecs)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
  pkg_check_modules(restride_vips QUIET IMPORTED_TARGET vips-cpp>=8.12)
endif()
if(NOT TARGET PkgConfig::restride_vips OR NOT TARGET peer::opencv OR NOT TARGET peer::opencv_imgproc
    OR NOT TARGET peer::opencv_imgcodecs)
  message(STATUS "restride: restride-images is left out: it needs libvips, and OpenCV's imgcodecs and imgproc")
  return()
endif()

add_executable(restride-images
  main.cpp settings.cpp file_list.cpp decode.cpp fit.cpp resize.cpp manifest.cpp pack.cpp
  unpack.cpp output_folder.cpp)
target_link_libraries(restride-images PRIVATE
  restride_cli_support CLI11::CLI11 PkgConfig::restride_vips peer::opencv_imgcodecs peer::opencv_imgproc peer::opencv)
restride_enable_warnings(restride-images)

# Optimising CLI11 takes most of a minute, and parsing options takes no time.
if(NOT MSVC)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

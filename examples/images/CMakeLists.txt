# OpenCV decodes and resizes for this tool alone. The library does neither.
restride_find_peers()
restride_find_peer(peer::opencv_imgproc opencv2/imgproc.hpp opencv_imgproc)
restride_find_peer(peer::opencv_imgcodecs opencv2/imgcodecs.hpp opencv_imgcodecs)
if(NOT TARGET peer::opencv OR NOT TARGET peer::opencv_imgproc OR NOT TARGET peer::opencv_imgcodecs)
  message(STATUS "restride: OpenCV's imgcodecs and imgproc were not found, so restride-images is left out")
  return()
endif()

add_executable(restride-images
  main.cpp settings.cpp file_list.cpp probe.cpp decode.cpp resize.cpp manifest.cpp pack.cpp
  unpack.cpp output_folder.cpp)
target_link_libraries(restride-images PRIVATE
  restride_cli_support CLI11::CLI11 peer::opencv_imgcodecs peer::opencv_imgproc peer::opencv)
restride_enable_warnings(restride-images)

# Optimising CLI11 takes most of a minute, and parsing options takes no time.
if(NOT MSVC)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

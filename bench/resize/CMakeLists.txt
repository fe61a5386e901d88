restride_find_peer(peer::opencv_imgproc opencv2/imgproc.hpp opencv_imgproc)
if(NOT TARGET peer::opencv_imgproc)
  message(STATUS "restride: restride-resizing is left out: it needs OpenCV's imgproc")
  return()
endif()

add_executable(restride-resizing main.cpp)
target_compile_definitions(restride-resizing PRIVATE
  RESTRIDE_BENCH_PILLOW_PEERS="${CMAKE_CURRENT_SOURCE_DIR}/pillow_peers.py")
target_link_libraries(restride-resizing PRIVATE
  restride_presenting OpenMP::OpenMP_CXX peer::opencv_imgproc peer::opencv)
restride_enable_warnings(restride-resizing)

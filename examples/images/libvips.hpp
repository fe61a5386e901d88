// libvips, which reads and writes the image files.
#pragma once

#include <vips/vips8>

#include "cli/errors.hpp"

namespace restride::images {

inline void start_libvips() {
  if (VIPS_INIT("restride-images") != 0) throw cli::Failure(vips_error_buffer());
  vips_concurrency_set(1);  // Each thread has an image of its own.
  vips_cache_set_max(0);    // A cached image would refer to a file that has been closed.
  // Its warnings name no file. Those that are to stop a run come back as errors too.
  g_log_set_handler(
      "VIPS", G_LOG_LEVEL_WARNING, [](auto... /*message*/) {}, nullptr);
}

}  // namespace restride::images

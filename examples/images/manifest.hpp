// The manifest: one line of JSON for each file, which says what row it became.
#pragma once

#include "file_list.hpp"

namespace restride::images {

std::string manifest_line(const char* path, const Record& record);

}  // namespace restride::images

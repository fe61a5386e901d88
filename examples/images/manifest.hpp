// The manifest: one line of JSON for each file, which says what row it became.
#pragma once

#include "file_list.hpp"

namespace restride::images {

std::string manifest_line(const char* path, const Record& record);

// `given`, or else the batch's path with .jsonl. Throws if a file is there that is no manifest:
// people keep their labels under just such names.
std::string choose_manifest_path(const std::string& batch_path, const std::string& given);

}  // namespace restride::images

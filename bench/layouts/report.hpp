#pragma once

#include "layouts/study.hpp"

namespace restride::bench {

std::string as_tables(const std::vector<Study>& studies);
std::string as_json(const std::vector<Study>& studies);
// One page that needs no other file, and no script.
std::string as_html(const std::vector<Study>& studies);

}  // namespace restride::bench

// The C API's structs as the C++ API takes them, and its way of reporting a failure.
#pragma once

#include "restride/layout.hpp"
#include "restride/options.hpp"
#include "restride/restride.h"
#include "restride/stream.hpp"
#include "restride/transform.hpp"

namespace restride::detail {

restride_code report(const Status& status, restride_error* error);

Status is_null(const char* what);
Status unknown(const char* what, int value);
Status check_count(const char* what, int count, int most = max_rank);
Status check_list(const char* what, const void* list, int64_t count);
Status check_reserved(const void* reserved);

// A result that is passed in holds its default, which stays if nothing else is given.
Status read_dtype(restride_dtype given, DType& type);
Status read_device(const restride_device& given, Device& device);
Status read_values(const char* what, const double* numbers, int64_t count, Values& values);
Status read_transform(const restride_transform& given, Transform& transform);
Status read_options(const restride_options& given, const Layout& to, Options& options);
Layout layout_of(const restride_layout* given);
Stream stream_of(const restride_stream& given);

}  // namespace restride::detail

// The names that inference engines and accelerators give their layouts, each in the grammar.
#pragma once

#include "restride/format.hpp"

namespace restride::detail {

enum class Quirk {
  none,
  cube_block,     // '#' defaults to 32 bytes, for the 1- and 2-byte types where vendors agree.
  grey_unpadded,  // A single channel is not padded.
  ambiguous,      // Refused: `spellings` lists the meanings.
};

struct FormatName {
  std::string_view name;
  const char* owner;
  // One for each rank, separated by spaces. "MN:" in front lists the extents in that order.
  std::string_view spellings;
  FormatRule rules[2] = {};  // An axis of 0 marks an unused rule.
  Quirk quirk = Quirk::none;
};

inline constexpr FormatRule pad_c4{FormatRule::Kind::pad, 'C', 4};
inline constexpr FormatRule pad_c8{FormatRule::Kind::pad, 'C', 8};
inline constexpr FormatRule pad_c16{FormatRule::Kind::pad, 'C', 16};
inline constexpr FormatRule align_rows_64{FormatRule::Kind::align, 'H', 64};
inline constexpr FormatRule align_planes_16{FormatRule::Kind::align, 'C', 16};

// Names are matched with their case, so "KHWC" stays four plain axes.
inline constexpr FormatName format_names[] = {
    {"kLINEAR", "TensorRT", "C NC CHW NCHW NCDHW"},
    {"kCHW2", "TensorRT", "CHW2c NCHW2c"},
    {"kCHW4", "TensorRT", "CHW4c NCHW4c"},
    {"kCHW16", "TensorRT", "CHW16c NCHW16c"},
    {"kCHW32", "TensorRT", "CHW32c NCHW32c"},
    {"kHWC", "TensorRT", "HWC NHWC"},
    {"kHWC8", "TensorRT", "HWC NHWC", {pad_c8}},
    {"kHWC16", "TensorRT", "HWC NHWC", {pad_c16}},
    {"kDHWC", "TensorRT", "DHWC NDHWC"},
    {"kDHWC8", "TensorRT", "DHWC NDHWC", {pad_c8}},
    {"kCDHW32", "TensorRT", "CDHW32c NCDHW32c"},
    {"kDLA_LINEAR", "TensorRT", "CHW NCHW", {align_rows_64}},
    {"kDLA_HWC4", "TensorRT", "HWC NHWC", {pad_c4, align_rows_64}, Quirk::grey_unpadded},
    {"NCHW_VECT_C", "TensorFlow, cuDNN", "NCHW4c"},
    {"NHWC_VECT_W", "TensorFlow", "NHWC4w"},
    {"OIHW_VECT_I", "TensorFlow", "OIHW4i"},
    {"channels_first", "Keras", "NCW NCHW NCDHW"},
    {"channels_last", "Keras, PyTorch", "NWC NHWC NDHWC"},
    {"NC4HW4", "MNN", "NCHW4c in older releases and CNHW4c in newer ones", {}, Quirk::ambiguous},
    {"elempack", "ncnn", "CHW#c CDHW#c", {align_planes_16}},
    {"PHWC4", "TFLite GPU", "NCHW4c"},
    {"NC1HWC2", "RKNN", "NCHW#c"},
    {"NC1HWC0", "Ascend", "NCHW#c", {}, Quirk::cube_block},
    {"FRACTAL_NZ", "Ascend", "MN:NM16m#n BMN:BNM16m#n", {}, Quirk::cube_block},
    {"FRACTAL_Z", "Ascend", "OIHW:IHWO16o#i", {}, Quirk::cube_block},
    {"b_fs_yx_fsv16", "OpenVINO", "NCHW16c"},
};

}  // namespace restride::detail

// Gives the kernels some columns of a frame's row, as a line of interleaved pixels.
//
// Bytes that need no preparing are read where they lie. Anything else is made into a line in a
// buffer: YUV, a frame that is turned, colour that becomes grey or is premultiplied, and wider
// samples, which become floats.
#pragma once

#include <cstring>

#include "restride/detail/cpu/arena.hpp"
#include "restride/detail/cpu/resize/kernel_table.hpp"
#include "restride/detail/lower/share.hpp"
#include "restride/detail/sampling/sample.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

struct HostMemory {
  static const Byte* pointer(std::uint64_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a GPU shares the struct that holds it.
    return reinterpret_cast<const Byte*>(static_cast<std::uintptr_t>(address));
  }

  template <class T>
  static T load(std::uint64_t address) {
    return read_element<T>(pointer(address));
  }
};

// Rows that lie far enough apart let a kernel read past the end of any but the last of them.
inline bool is_read_in_place(const PixelSource& source) {
  const Component& first = source.components[0];
  return source.sample_bytes == 1 && source.preparation == Preparation::none &&
         magnitude(first.row_step_bytes) >= line_slack_bytes;
}

// Where the channels that are read begin, counted from the red.
inline int pixel_begin_of(const PixelSource& source) {
  const auto blue =
      static_cast<int64_t>(source.components[2].address - source.components[0].address);
  return static_cast<int>(
      lesser(lesser(blue, 0), source.channels == 4 ? source.alpha_offset_bytes : 0));
}

inline LineFormat line_format_of(const PixelSource& source) {
  if (!is_read_in_place(source)) {
    const int bytes = source.sample_bytes == 1 ? 1 : 4;
    const bool is_one_sample = source.channels == 1 && source.preparation != Preparation::from_yuv;
    return {is_one_sample ? bytes : 4 * bytes, source.channels, {0, bytes, 2 * bytes, 3 * bytes}};
  }
  LineFormat format{source.components[0].col_step_bytes, source.channels, {}};
  for (int c = 0; c < source.channels; ++c) {
    const std::uint64_t from_red =
        c < 3 ? source.components[c].address - source.components[0].address : 0;
    format.offsets_bytes[c] =
        (c < 3 ? static_cast<int>(from_red) : source.alpha_offset_bytes) - pixel_begin_of(source);
  }
  return format;
}

class LineReader {
 public:
  // For a buffer that read() is given.
  static int64_t line_bytes_for(const LineFormat& format, int64_t cols) {
    return Arena::room_for<Byte>(round_up(cols, resize_group) * format.pixel_bytes +
                                 line_slack_bytes);
  }

  static int64_t scratch_bytes(const PixelSource& source, int64_t cols) {
    return source.preparation == Preparation::from_yuv ? 3 * gathered_bytes(cols) : 0;
  }

  // The columns of a YUV frame begin at an even one.
  LineReader(const Sampling& sampling, const ResizeKernels& kernels, Interval cols, Arena& scratch)
      : sampling_(sampling),
        source_(sampling.source),
        kernels_(kernels),
        format_(line_format_of(source_)),
        first_col_(static_cast<std::int32_t>(cols.begin)),
        cols_(static_cast<std::int32_t>(cols.count)),
        last_row_(sampling.rows.begin +
                  (source_.components[0].row_step_bytes > 0 ? sampling.rows.length - 1 : 0)),
        top_(address_in(source_, 0, 0, first_col_) +
             static_cast<std::uint64_t>(int64_t{pixel_begin_of(source_)})),
        // With an unread alpha before the first pixel, a whole last pixel would end past the row.
        bytes_in_place_(is_read_in_place(source_)
                            ? (cols.count - 1) * format_.pixel_bytes + format_.channels
                            : 0),
        gathered_(scratch.take<Byte>(scratch_bytes(source_, cols.count))) {}

  const LineFormat& format() const { return format_; }

  // The line is in `buffer`, or else in the frame. `next_row` will be read soon.
  RESTRIDE_INLINE const Byte* read(std::int32_t row, std::int32_t next_row, Byte* buffer) const {
    if (bytes_in_place_ != 0 && row != last_row_) return HostMemory::pointer(address_of(row));
    write_line(row, next_row, buffer);
    return buffer;
  }

  // For prefetching a line that is read in place. Of any other, the bytes are 0.
  int64_t bytes_in_place() const { return bytes_in_place_; }
  std::uintptr_t address_of(std::int32_t row) const {
    return static_cast<std::uintptr_t>(
        top_ + static_cast<std::uint64_t>(int64_t{row} * source_.components[0].row_step_bytes));
  }

 private:
  RESTRIDE_NOINLINE void write_line(std::int32_t row, std::int32_t next_row, Byte* buffer) const {
    if (bytes_in_place_ != 0) {
      std::memcpy(buffer, HostMemory::pointer(address_of(row)), to_size(bytes_in_place_));
    } else if (source_.sample_bytes != 1) {
      convert_each(row, buffer, read_real_pixel<HostMemory>);
    } else if (source_.preparation != Preparation::from_yuv) {
      prepare_bytes(row, buffer);
    } else if (kernels_.convert_yuv != nullptr && source_.chroma_col_shift == 1) {
      convert_yuv(row, next_row, buffer);
    } else {
      convert_each(row, buffer, read_byte_pixel<HostMemory>);
    }
  }

  static int64_t gathered_bytes(int64_t cols) {
    return Arena::room_for<Byte>(cols + yuv_slack_bytes);
  }

  const Byte* samples_at(int component, std::int32_t row) const {
    return HostMemory::pointer(address_in(source_, component, row, first_col_));
  }

  template <class Number>
  RESTRIDE_INLINE void write_pixel(Byte* dst, const Pixel<Number>& pixel,
                                   int64_t pixel_bytes) const {
    using Sample = std::conditional_t<std::is_same_v<Number, float>, float, Byte>;
    const auto sample = [&](int c) { return static_cast<Sample>(pixel.channels[c]); };
    if (pixel_bytes == sizeof(Sample)) return write_element(dst, sample(0));
    write_element(dst, Pixel<Sample>{{sample(0), sample(1), sample(2), sample(3)}});
  }

  template <class Read>
  RESTRIDE_INLINE void convert_each(std::int32_t row, Byte* buffer, Read read_pixel) const {
    const PixelSource source = source_;
    const int64_t pixel_bytes = format_.pixel_bytes;
    for (std::int32_t i = 0; i < cols_; ++i) {
      write_pixel(buffer + i * pixel_bytes,
                  read_pixel(source, sampling_.formulas, row, first_col_ + i), pixel_bytes);
    }
  }

  // The same for the channels of one plane, with a loop for each preparation.
  void prepare_bytes(std::int32_t row, Byte* buffer) const {
    const ColourFormulas formulas = sampling_.formulas;
    const Byte* const red = samples_at(0, row);
    const Byte* const green = samples_at(1, row);
    const Byte* const blue = samples_at(2, row);
    const Byte* const alpha = source_.channels == 4 ? red + source_.alpha_offset_bytes : red;
    const int64_t step_bytes = source_.components[0].col_step_bytes;
    const auto prepare_each = [&, cols = cols_](Preparation preparation,
                                                int64_t pixel_bytes) RESTRIDE_INLINE_LAMBDA {
      for (int64_t i = 0, at = 0; i < cols; ++i, at += step_bytes) {
        write_pixel(buffer + i * pixel_bytes,
                    prepared(preparation, formulas, {{red[at], green[at], blue[at], alpha[at]}}),
                    pixel_bytes);
      }
    };
    if (source_.preparation == Preparation::to_grey) return prepare_each(Preparation::to_grey, 1);
    if (source_.preparation == Preparation::premultiply)
      return prepare_each(Preparation::premultiply, 4);
    source_.channels == 1 ? prepare_each(Preparation::none, 1) : prepare_each(Preparation::none, 4);
  }

  // Samples that lie too far apart for the kernel, or too near their plane's end, are gathered.
  void convert_yuv(std::int32_t row, std::int32_t next_row, Byte* buffer) const {
    YuvJob job{sampling_.formulas.yuv, {}, {}, {}, buffer, cols_};
    for (int plane = 0; plane < 3; ++plane) {
      const Component& component = source_.components[plane];
      const Byte* const first = samples_at(plane, row);
      const bool has_slack = component.row_step_bytes >= yuv_slack_bytes && row + 2 <= last_row_;
      if (has_slack && component.col_step_bytes <= (plane == 0 ? 2 : 4)) {
        job.samples[plane] = first;
        job.steps_bytes[plane] = component.col_step_bytes;
        if (plane < 2) {
          job.upcoming_bytes[plane] = static_cast<std::uintptr_t>(
              address_in(source_, plane, next_row, 0) - address_in(source_, plane, row, 0));
        }
        continue;
      }
      Byte* const gathered = gathered_ + plane * gathered_bytes(cols_);
      const int64_t count = plane == 0 ? cols_ : (cols_ + 1) / 2;
      const int64_t step_bytes = component.col_step_bytes;
      for (int64_t i = 0; i < count; ++i) gathered[i] = first[i * step_bytes];
      job.samples[plane] = gathered;
      job.steps_bytes[plane] = 1;
    }
    kernels_.convert_yuv(job);
  }

  const Sampling& sampling_;
  const PixelSource& source_;
  const ResizeKernels& kernels_;
  LineFormat format_;
  std::int32_t first_col_;
  std::int32_t cols_;
  std::int32_t last_row_;  // The box's row with the highest address.
  std::uint64_t top_;      // Where the line of row 0 would be.
  int64_t bytes_in_place_;
  Byte* gathered_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#include "cuda/plan/frames.hpp"

#include <cstring>

#include "cuda/plan/target.hpp"

namespace restride::detail::gpu {
namespace {

// What every GPU gives a block without being asked.
constexpr int64_t max_shared_bytes = int64_t{48} * 1024;
// Along each axis. So many leave room for a tile of one pixel.
constexpr int64_t max_taps = 6000;

// A thread prepares its column once for all its rows, which matters only if they are cheap.
constexpr Index two_tap_tile_rows = 128;
constexpr Index any_tap_tile_rows = 16;

int64_t most_taps(const Sampling& sampling, bool is_vertical) {
  return AxisFilter(is_vertical ? sampling.rows : sampling.cols, sampling.method, is_vertical)
      .most_taps();
}

bool is_same(const PixelSource& a, const PixelSource& b) {
  return std::memcmp(&a, &b, offsetof(PixelSource, preparation) + sizeof a.preparation) == 0;
}

FrameCut cut_of(const Sampling& sampling, Index source) {
  const SampledAxis& rows = sampling.rows;
  const SampledAxis& cols = sampling.cols;
  const auto side = [](std::int32_t pixels) { return static_cast<std::uint16_t>(pixels); };
  return {{rows.scaled_length, cols.scaled_length}, {rows.start, cols.start},
          {side(rows.begin), side(cols.begin)},     {side(rows.length), side(cols.length)},
          {rows.is_reversed, cols.is_reversed},     sampling.is_vertical_first,
          static_cast<std::uint8_t>(source)};
}

}  // namespace

Status check_within_limits(const Frame& frame, const Target& batch) {
  const ConstImage& image = Access::state(frame).image;
  if (image.height > max_frame_side || image.width > max_frame_side) {
    return fail(StatusCode::unsupported, "on a GPU, no side of a frame may be over {}",
                {max_frame_side});
  }
  const Sampling sampling = sampling_of(frame, batch);
  if (most_taps(sampling, true) <= max_taps && most_taps(sampling, false) <= max_taps) return {};
  return fail(StatusCode::unsupported,
              "on a GPU, a filter may take no more than {} pixels along an axis into one",
              {max_taps});
}

FrameLaunch::FrameLaunch(const Target& batch, Address dst, int64_t first_row)
    : batch_(batch), job_(launch_.job.emplace<FramesJob>()) {
  job_.dst = moved(dst, origin_bytes_of(batch));
  set_axis(axis_of(batch, 'N'), job_.images);
  set_axis(axis_of(batch, 'H'), job_.rows);
  set_axis(axis_of(batch, 'W'), job_.cols);
  job_.images.begin = static_cast<Index>(first_row);
  job_.has_two_taps = true;
}

// A launch has one dtype, and one YUV formula. That of a frame without YUV is all zeros.
bool FrameLaunch::suits(const Sampling& sampling) const {
  if (cuts_ == 0) return true;
  const YuvFormula& own = job_.formulas.yuv;
  const YuvFormula& other = sampling.formulas.yuv;
  return sampling.source.sample_bytes == job_.sources[first_source_].sample_bytes &&
         (own.luma == 0 || other.luma == 0 || std::memcmp(&own, &other, sizeof own) == 0);
}

bool FrameLaunch::add(const Sampling& sampling) {
  Index source = first_source_;
  while (source < FramesJob::most_sources && !is_same(job_.sources[source], sampling.source))
    ++source;
  const bool is_new = source == FramesJob::most_sources;
  const Index first_source = first_source_ - (is_new ? 1 : 0);
  if (cuts_ >= first_source * FramesJob::cuts_in_a_source || !suits(sampling)) return false;

  first_source_ = first_source;
  if (is_new) job_.sources[source = first_source] = sampling.source;
  job_.cuts[cuts_++] = cut_of(sampling, source);
  job_.method = sampling.method;
  if (job_.formulas.yuv.luma == 0) job_.formulas = sampling.formulas;
  job_.has_two_taps = job_.has_two_taps &&
                      sampling.method.arithmetic == Arithmetic::opencv_linear &&
                      sampling.source.preparation != Preparation::premultiply;
  job_.most_col_taps = static_cast<Index>(greater(job_.most_col_taps, most_taps(sampling, false)));
  most_row_taps_ = greater(most_row_taps_, most_taps(sampling, true));
  return true;
}

// Whichever axis has more weights is halved until they all fit.
void FrameLaunch::choose_tile() {
  const bool has_cheap_rows = job_.has_two_taps && launch_.elements.have_own_codec();
  job_.tile_rows = has_cheap_rows ? two_tap_tile_rows : any_tap_tile_rows;
  job_.tile_cols = warp_threads;
  while (TileTaps::shared_bytes(job_, most_row_taps_) > max_shared_bytes) {
    const bool cuts_rows = job_.tile_cols == 1 ||
                           (job_.tile_rows > 1 && job_.tile_rows * most_row_taps_ >
                                                      int64_t{job_.tile_cols} * job_.most_col_taps);
    (cuts_rows ? job_.tile_rows : job_.tile_cols) /= 2;
  }
  job_.row_blocks = Divisor(divide_up(job_.cols.end, job_.tile_cols));
  job_.picture_blocks = Divisor(job_.row_blocks.value() * divide_up(job_.rows.end, job_.tile_rows));
  launch_.grid = {cuts_ * job_.picture_blocks.value(), block_threads,
                  static_cast<Index>(TileTaps::shared_bytes(job_, most_row_taps_))};
}

const Launch& FrameLaunch::finish() {
  const Recipe recipe = recipe_in_tensor_order(pixel_type_of(job_.sources[first_source_]), batch_);
  fill_table(recipe, batch_, table_);
  set_channels(batch_, recipe, job_.channels, job_.alpha);
  for (const char letter : channel_letters(batch_.packing.pixel_format)) {
    job_.sampled_channels[job_.channel_count++] =
        static_cast<std::uint8_t>(greater(position_of(letter, "RGBA"), 0));
  }
  const auto dst_bytes = static_cast<Index>(recipe.to.bytes);
  launch_.strategy = "frames";
  launch_.elements = {static_cast<Index>(recipe.from.bytes), dst_bytes, 1,
                      (job_.dst | stride_bits(batch_, "NCHW")) % dst_bytes == 0, &table_};
  choose_tile();
  return launch_;
}

}  // namespace restride::detail::gpu

#include "cuda/plan/images.hpp"

#include <algorithm>

#include "cuda/plan/target.hpp"

namespace restride::detail::gpu {
namespace {

// A thread's preparations cost about as much as 30 elements do. A taller band spreads that cost,
// but leaves fewer and longer blocks, so that more of the GPU idles while the last ones finish. So
// a band is only as tall as this where there are enough threads all the same.
constexpr int64_t tall_band_rows = 16;
constexpr int64_t threads_to_fill_a_multiprocessor = 1024;

bool is_plain(const Axis& axis) {
  return axis.digits.size() == 1 && padded_extent(axis) == axis.extent;
}

// Whether each row of each picture is already, byte for byte, its row of the tensor.
bool only_copies(const Pictures& pictures, const Batch& batch, const Recipe& recipe) {
  if (!only_moves(recipe)) return false;
  int64_t bytes = recipe.to.bytes;
  for (const char name : {'C', 'W'}) {
    const Axis& inner = axis_of(batch, name);
    if (!is_plain(inner) || (inner.extent > 1 && inner.digits[0].stride_bytes != bytes))
      return false;
    bytes *= inner.extent;
  }
  for (const Picture& picture : pictures) {
    if (picture.height != axis_of(batch, 'H').extent ||
        picture.width != axis_of(batch, 'W').extent ||
        int64_t{picture.pixel_bytes} * picture.width != bytes) {
      return false;
    }
    for (int c = 0; c < axis_of(batch, 'C').extent; ++c) {
      if (picture.source_offsets_bytes[c] != c * recipe.to.bytes) return false;
    }
  }
  return bytes * axis_of(batch, 'H').extent <= int64_t{1} << 30;
}

// The bits that are set in any address, or difference of addresses, on each side.
std::pair<Address, Address> address_bits(const Pictures& pictures, const Batch& batch,
                                         std::string_view axes) {
  Address src = 0;
  Address dst = 0;
  for (const Picture& picture : pictures) {
    src |= picture.src | static_cast<Address>(picture.pitch_bytes);
    dst |= picture.dst;
  }
  return {src, dst | stride_bits(batch, axes)};
}

// Treats a row as one channel of elements that are as wide as the addresses allow.
Elements set_copying(const Pictures& pictures, const Batch& batch, ImagesJob& job) {
  const int64_t row_bytes = int64_t{pictures[0].pixel_bytes} * pictures[0].width;
  int64_t corner_bytes = 0;
  for (const char name : {'C', 'W'})
    corner_bytes += slot_offset_bytes(axis_of(batch, name), axis_of(batch, name).first);
  const auto [src_bits, dst_bits] = address_bits(pictures, batch, "H");
  const Address bits =
      src_bits | dst_bits | static_cast<Address>(row_bytes | corner_bytes | chunk_bytes);
  const auto bytes = static_cast<Index>(bits & ~(bits - 1));

  job.channel_count = 1;
  job.channels[0].offset_bytes = corner_bytes;
  job.slots = Divisor(1);
  job.cols.end = static_cast<Index>(row_bytes / bytes);
  job.cols.step_bytes = bytes;
  job.cols_in_patch = patch_cols;
  for (int i = 0; i < pictures.size(); ++i) {
    job.pictures[i].width = job.cols.end;
    job.pictures[i].pixel_bytes = bytes;
  }
  return {bytes, bytes, 1, true, nullptr};
}

Elements set_converting(const Pictures& pictures, const Batch& batch, const Recipe& recipe,
                        const HostTable& table, ImagesJob& job) {
  const DType from = recipe.from;
  const DType to = recipe.to;
  const Axis& channels = axis_of(batch, 'C');
  job.channel_count = static_cast<Index>(channels.extent);
  job.slots = Divisor(channels.extent + tail_of(batch).slots);
  job.bits_below_slot = magnitude(channels.digits[0].stride_bytes) == to.bytes ? 0 : 5;
  job.padding = read_element<Chunk>(batch.padding.bytes);
  set_axis(axis_of(batch, 'W'), job.cols);
  job.cols_in_patch = job.cols.step_bytes != 0 ? patch_cols : 1;

  set_channels(batch, recipe, job.channels, job.alpha);
  const auto [src_bits, dst_bits] = address_bits(pictures, batch, "CHW");
  return {static_cast<Index>(from.bytes), static_cast<Index>(to.bytes), 1,
          src_bits % to_size(from.bytes) == 0 && dst_bits % to_size(to.bytes) == 0, &table};
}

int64_t choose_band_rows(const ImagesJob& job, const Elements& elements, int64_t pictures,
                         int multiprocessors) {
  if (job.rows.step_bytes == 0) return 1;
  const int64_t tall_threads = pictures * divide_up(job.rows.end, tall_band_rows) *
                               divide_up(job.cols.end, job.cols_in_patch) * job.slots.value();
  const bool is_tall = elements.table != nullptr &&
                       tall_threads >= multiprocessors * threads_to_fill_a_multiprocessor;
  return is_tall ? tall_band_rows : elements.steps() / patch_cols;
}

// Cuts the tensor's rows and columns until no picture has more than about `most_threads`.
bool for_each_part(Launch& launch, int64_t pictures, int64_t most_threads, Sink<Launch> sink) {
  ImagesJob& job = *std::get_if<ImagesJob>(&launch.job);
  const int64_t height = job.rows.end;
  const int64_t width = job.cols.end;
  const int64_t patch_width = int64_t{warp_threads} * job.cols_in_patch;
  const int64_t patch_threads = int64_t{warp_threads} * job.slots.value();
  const int64_t patches = clamp(most_threads / patch_threads, 1, divide_up(width, patch_width));
  const int64_t bands =
      clamp(most_threads / (patches * patch_threads), 1, divide_up(height, job.band_rows));
  job.row_patches = Divisor(patches);
  job.picture_blocks = Divisor(divide_up(bands * patches * patch_threads, block_threads));
  launch.grid = {static_cast<Index>(pictures) * job.picture_blocks.value(), block_threads, 0};

  for (int64_t top = 0; top < height; top = job.rows.end) {
    job.rows.begin = static_cast<Index>(top);
    job.rows.end = static_cast<Index>(lesser(top + bands * job.band_rows, height));
    for (int64_t left = 0; left < width; left = job.cols.end) {
      job.cols.begin = static_cast<Index>(left);
      job.cols.end = static_cast<Index>(lesser(left + patches * patch_width, width));
      if (!sink(launch)) return false;
    }
  }
  return true;
}

}  // namespace

bool for_each_launch(const Pictures& pictures, DType from, const Batch& batch,
                     const LaunchChoices& choices, int multiprocessors, Sink<Launch> sink) {
  const Recipe recipe = recipe_in_tensor_order(from, batch);
  HostTable table;
  fill_table(recipe, batch, table);

  Launch launch;
  ImagesJob& job = launch.job.emplace<ImagesJob>();
  std::copy(pictures.begin(), pictures.end(), job.pictures);
  const bool gathers = only_copies(pictures, batch, recipe);
  launch.strategy = gathers ? "gather" : "images";
  launch.elements = gathers ? set_copying(pictures, batch, job)
                            : set_converting(pictures, batch, recipe, table, job);
  job.dst_bytes = launch.elements.dst_bytes;
  set_axis(axis_of(batch, 'H'), job.rows);
  job.band_rows =
      static_cast<Index>(choose_band_rows(job, launch.elements, pictures.size(), multiprocessors));
  return for_each_part(launch, pictures.size(), choices.max_launch_elements, sink);
}

}  // namespace restride::detail::gpu

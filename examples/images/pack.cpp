// Image files to a batch. Each thread decodes one image at a time, straight into the mapped output.
#include <iostream>
#include <mutex>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "cli/workers.hpp"
#include "commands.hpp"
#include "decode.hpp"
#include "manifest.hpp"

namespace restride::images {
namespace {

using cli::Failure;

std::string size_text(ImageSize size) {
  return std::to_string(size.height) + " x " + std::to_string(size.width);
}

class Packer {
 public:
  explicit Packer(const Request& request)
      : request_(request),
        format_(cli::parse_format(request.format)),
        dtype_(cli::parse_dtype(request.dtype)),
        colours_(parse_colours(request, dtype_, 0)),
        sizing_(parse_sizing(request)),
        fill_(parse_fill(request, colours_.channels)),
        decoder_(request, colours_.channels),
        shard_(parse_shard(request.shard)),
        files_(request.inputs, request.recursive),
        first_(files_.size() * shard_.index / shard_.count),
        count_(files_.size() * (shard_.index + 1) / shard_.count - first_) {}

  void run() {
    if (std::filesystem::path(request_.output).extension() != ".npy")
      throw cli::UsageError("-o " + request_.output + ": the output must end in .npy");
    const std::string manifest_path = choose_manifest_path(request_.output, request_.manifest);
    layout_for(count_, {2, 2});  // A bad format is reported before any image is read.
    if (count_ == 0) {
      throw Failure(files_.size() != 0 ? "this shard has no images"
                                       : "no images were found; --recursive looks in subfolders, "
                                         "but not through links to folders");
    }
    const int64_t rows = number_rows();
    const Layout layout = layout_for(rows, row_size());
    const cli::Shape shape = cli::physical_shape(layout, format_);
    cli::NpyOutput batch(request_.output, cli::npy_header(dtype_, shape));
    for_each_file("packing", [&](int64_t file) {
      pack_file(file, view(batch.data(), layout));
      // Files are started in order, so those well before this one are done.
      constexpr int64_t rows_at_once = 32;
      const int64_t row = files_[file].row;
      if (layout.axis_name(0) == 'N' && row % rows_at_once == 0)
        batch.start_saving(layout.size_bytes() / rows * (row - request_.threads - 4));
    });

    int64_t manifest_bytes = 0;
    for_each_manifest_line(
        [&](const std::string& line) { manifest_bytes += static_cast<int64_t>(line.size()); });
    cli::OutputFile manifest(manifest_path, manifest_bytes);
    char* end = manifest.data();
    for_each_manifest_line([&](const std::string& line) { end += line.copy(end, line.size()); });
    manifest.sync();
    batch.commit();
    manifest.commit();

    std::cout << cli::printable(request_.output) << ": " << request_.dtype << ' '
              << cli::shape_text(shape) << ", listed in " << cli::printable(manifest_path) << '\n';
    if (rows != count_) std::cout << "skipped " << count_ - rows << " of " << count_ << " images\n";
    if (files_.ignored() != 0)
      std::cout << "ignored " << files_.ignored()
                << " other files, subfolders or links to folders\n";
  }

 private:
  Layout layout_for(int64_t rows, ImageSize size) const {
    const Layout layout =
        Layout(dtype_, "NCHW", {rows, channel_count(colours_.channels), size.height, size.width})
            .as(format_);
    cli::require(layout.status());
    return layout;
  }

  void for_each_file(const char* label, const std::function<void(int64_t)>& work) const {
    cli::for_each_in_parallel(count_, request_.threads, label, [&](int64_t i) {
      if (files_[first_ + i].row >= 0) work(first_ + i);
    });
  }

  template <class Visit>
  void for_each_manifest_line(Visit visit) const {
    for (int64_t file = first_; file < first_ + count_; ++file)
      visit(manifest_line(files_.path(file), files_[file]));
  }

  // For one image, into a row of this layout.
  PackPlan plan_for(int64_t file, const Pixels& pixels, const Layout& row) const {
    const DType pixel_type = pixels.image().dtype;
    std::vector<double> fill = fill_;
    for (double& value : fill) value *= dtype::full_scale(pixel_type) / 255;
    Packing packing{colours_.channels,
                    request_.palette_indices ? Transform::cast()
                                             : pixels_to_tensor(colours_, pixel_type, dtype_),
                    Placement::centre(), Values(fill.data(), static_cast<int64_t>(fill.size()))};
    packing.resize =
        sizing_.resize.value_or(Resize::stretch(pixels.size(), Filter::opencv_nearest));
    const PackPlan plan(Frame(pixels.image()), row, packing);
    if (plan.ok()) return plan;
    throw Failure("cannot resize " + std::string(files_.path(file)) + ": " +
                  plan.status().message());
  }

  // The batch's size must be known before it is written, so skipping takes a pass of its own.
  int64_t number_rows() const {
    std::mutex report;
    if (request_.skip_bad) {
      for_each_file("checking", [&](int64_t file) {
        try {
          const Pixels pixels = decoder_.decode(files_.path(file));
          plan_for(file, pixels, layout_for(1, sizing_.result.value_or(pixels.size())));
        } catch (const Failure& failure) {
          files_[file].row = -1;
          const std::lock_guard lock(report);
          std::cerr << "restride-images: skipped: " << cli::printable(failure.what()) << '\n';
        }
      });
    }
    int64_t rows = 0;
    for (int64_t file = first_; file < first_ + count_; ++file) {
      if (files_[file].row >= 0) files_[file].row = rows++;
    }
    if (rows == 0) throw Failure("none of the images could be read");
    return rows;
  }

  int64_t first_good_file() const {
    int64_t file = first_;
    while (files_[file].row < 0) ++file;
    return file;
  }

  ImageSize row_size() const {
    return sizing_.result ? *sizing_.result
                          : decoder_.decode(files_.path(first_good_file())).size();
  }

  void pack_file(int64_t file, const View& batch) const {
    const Pixels pixels = decoder_.decode(files_.path(file));
    const auto [height, width] = pixels.size();
    const ImageSize size{batch.layout().extent('H'), batch.layout().extent('W')};
    if (!sizing_.result && (height != size.height || width != size.width)) {
      throw Failure(std::string(files_.path(file)) + " is " + size_text(pixels.size()) + ", but " +
                    files_.path(first_good_file()) + " is " + size_text(size) +
                    "; give --resize, --crop, --letterbox or --preset");
    }
    Record& record = files_[file];
    const View row =
        batch.layout().extent('N') == 1 ? batch : batch.crop('N', record.row, record.row + 1);
    PackPlan plan = plan_for(file, pixels, row.layout());
    const std::unique_ptr<char[]> workspace(
        new char[static_cast<std::size_t>(plan.workspace_bytes())]);
    cli::require(plan.lend(workspace.get(), plan.workspace_bytes()));
    Mapping mapping{};
    cli::require(plan.run(Frame(pixels.image()), row.data(), &mapping));
    record = {record.path_offset, record.row,  pixels.size(),
              mapping.scaled,     mapping.top, mapping.left};
  }

  const Request& request_;
  Format format_;
  DType dtype_;
  Colours colours_;
  Sizing sizing_;
  std::vector<double> fill_;
  Decoder decoder_;
  Shard shard_;
  FileList files_;
  int64_t first_;
  int64_t count_;
};

}  // namespace

void pack_command(const Request& request) { Packer(with_preset(request)).run(); }

}  // namespace restride::images

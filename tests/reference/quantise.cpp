// For images.py, since no command quantises with a scale. It reads x.npy, scale.npy and zero.npy as
// f32, and writes quantised.npy and dequantised.npy. The argument is "u1" or "i1".
#include "cli/errors.hpp"
#include "cli/npy_layout.hpp"

int main(int argc, char** argv) {
  using namespace restride;
  return cli::run_reporting_errors("restride-quantise", [&] {
    const DType type = argc > 1 && argv[1][0] == 'i' ? dtype::i8 : dtype::u8;
    const auto values = [](const char* path) {
      const cli::NpyInput file(path);
      const auto* first = static_cast<const float*>(file.data());
      return std::vector<float>(first, first + file.header().shape.at(0));
    };
    const std::vector<float> scale = values("scale.npy");
    const std::vector<float> zero_point = values("zero.npy");
    const cli::NpyInput x("x.npy");
    const Layout floats = cli::layout_of_file(x.header(), "NCHW", {});

    cli::NpyOutput quantised("quantised.npy", cli::npy_header(type, x.header().shape));
    cli::NpyOutput dequantised("dequantised.npy", x.header());
    const View integers = view(quantised.data(), floats.as("NCHW", type));
    cli::require(
        convert(view(x.data(), floats), integers, Transform::quantise(scale, zero_point).exact()));
    cli::require(convert(integers, view(dequantised.data(), floats),
                         Transform::dequantise(scale, zero_point)));
    quantised.commit();
    dequantised.commit();
    return 0;
  });
}

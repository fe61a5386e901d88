// The restride-images command's options.
#include "cli/command_line.hpp"
#include "commands.hpp"

namespace restride::images {
namespace {

void add_shared_options(CLI::App* command, Request& request) {
  command
      ->add_option("--preset", request.preset,
                   "A model family's sizes and constants; other options override it")
      ->transform(CLI::IsMember({"imagenet", "clip", "yolo"}, CLI::ignore_case));
  command->add_option("--channels", request.channels, "The tensor's channels (default: rgb)")
      ->transform(
          CLI::IsMember({"rgb", "bgr", "rgba", "bgra", "argb", "grey", "gray"}, CLI::ignore_case));
  command
      ->add_option("--mean", request.mean, "In the tensor's channel order, where a full pixel is 1")
      ->type_name("R,G,B");
  command->add_option("--std", request.deviation, "Likewise")->type_name("R,G,B");
  command
      ->add_option("--max-pixels", request.max_pixels, "Refuse larger images (default: 100000000)")
      ->check(CLI::Range(int64_t{1}, int64_t{1} << 30).description(""));
  cli::add_threads(*command, request.threads);
}

void add_pack(CLI::App& app, Request& request) {
  CLI::App* pack = app.add_subcommand(
      "pack", "Turn JPEG, PNG, BMP, WebP, TIFF, GIF, AVIF and HEIC files into a batch .npy");
  pack->add_option("FILE_OR_DIR", request.inputs, "A folder gives its images in name order")
      ->required()
      ->type_name("");
  pack->add_option("-o,--output", request.output,
                   "BATCH.jsonl beside it says which file is which row")
      ->required()
      ->type_name("BATCH.npy");
  pack->add_option("--manifest", request.manifest, "Another place for that list")
      ->type_name("FILE.jsonl");
  pack->add_option("--to", request.format, "Any format of N, C, H and W (default: NCHW)")
      ->type_name("FORMAT");
  pack->add_option("--dtype", request.dtype, "f32 (the default), f16, bf16, u8, i8, u16 and so on")
      ->type_name("DTYPE");
  add_shared_options(pack, request);
  pack->add_option("--resize", request.resize, "Stretch to this size")->type_name("N|HxW");
  pack->add_option("--short-side", request.short_side,
                   "Before --crop, resize so that the shorter side is this")
      ->type_name("N");
  pack->add_option("--crop", request.crop,
                   "Take the centre, with a border where the image is smaller")
      ->type_name("N|HxW");
  pack->add_option("--letterbox", request.letterbox,
                   "Resize to fit in this size, and centre in a border")
      ->type_name("N|HxW");
  pack->add_option("--fill", request.fill, "The border, from 0 to 255 (default: 0)")
      ->type_name("R,G,B");
  pack->add_option("--background", request.background,
                   "Put transparent images on this colour, from 0 to 255 (default: drop the alpha)")
      ->type_name("R,G,B");
  pack->add_option("--filter", request.filter,
                   "Whose pixels a resize gives (default: smooth, which is pillow-bilinear)")
      ->transform(CLI::IsMember(filter_names(), CLI::ignore_case));
  pack->add_option("--alpha", request.alpha,
                   "How a resize treats a fourth channel (default: as the filter's library does)")
      ->transform(CLI::IsMember({"premultiplied", "independent"}, CLI::ignore_case));
  pack->add_flag("--palette-indices", request.palette_indices,
                 "Take a palette PNG's numbers, such as a mask's classes, and not its colours")
      ->excludes("--mean")
      ->excludes("--std");
  pack->add_option("--shard", request.shard, "Pack only part I of N, counting from 0")
      ->type_name("I/N");
  pack->add_flag("-r,--recursive", request.recursive, "Look in subfolders too");
  pack->add_flag("--skip-bad", request.skip_bad, "Report and leave out images that cannot be read");
  pack->add_flag("--strict", request.strict, "Count a JPEG as bad if its decoder so much as warns");
  pack->footer(
      "A float dtype holds (pixel / 255 - mean) / std.\n\nExamples:\n"
      "  restride-images pack photos/ -o batch.npy --preset imagenet\n"
      "  restride-images pack a.jpg b.png -o batch.npy --to NHWC --dtype u8 --letterbox 480x640");
  pack->callback([&request] { pack_command(request); });
}

void add_unpack(CLI::App& app, Request& request) {
  CLI::App* unpack =
      app.add_subcommand("unpack", "Turn a batch .npy into PNG files or one contact sheet");
  unpack->add_option("BATCH.npy", request.inputs, "The tensor to look at")
      ->required()
      ->expected(1)
      ->type_name("");
  unpack->add_option("-o,--output", request.output, "A folder, or with --sheet a .png")
      ->required()
      ->type_name("DIR");
  unpack->add_option("--from", request.format, "The tensor's format (default: NCHW)")
      ->type_name("FORMAT");
  unpack->add_option("--size", request.sizes, "The logical extent of a blocked or padded axis")
      ->allow_extra_args(false)
      ->type_name("C=3");
  add_shared_options(unpack, request);
  unpack
      ->add_option("--bits", request.bits,
                   "For each channel of the PNGs (default: 16 for u16, else 8)")
      ->check(CLI::IsMember({8, 16}));
  unpack->add_flag("--sheet", request.sheet, "Write one picture of the whole batch");
  unpack->footer(
      "Example:\n  restride-images unpack batch.npy -o look.png --sheet --from NCHW --preset "
      "imagenet");
  unpack->callback([&request] { unpack_command(request); });
}

int run(int argc, char** argv) {
  Request request;

  CLI::App app("Packs image files into a model's input, and shows what is in one.",
               "restride-images");
  app.footer("Exit status: 0 done, 1 failed, 2 bad usage. A failed run leaves no output.");
  add_pack(app, request);
  add_unpack(app, request);
  return cli::parse_and_run(app, argc, argv);
}

}  // namespace
}  // namespace restride::images

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-images",
                                             [&] { return restride::images::run(argc, argv); });
}

// The `restride` command's options.
#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"

namespace restride::cli {
namespace {

void add_planning(CLI::App* command, Request& request) {
  command->add_option("--tuning", request.tuning, "Use what `restride tune` has measured")
      ->type_name("FILE");
  command->add_option("--device", request.device, "cpu (the default), cuda or cuda:N")
      ->type_name("DEVICE");
}

void add_input(CLI::App* command, Request& request) {
  command->add_option("IN", request.input, "An .npy, .npz or .safetensors; - is a pipe")
      ->required()
      ->type_name("");
  command
      ->add_option(
          "--max-unzipped", request.max_unzipped_bytes,
          "The most that an .npz may hold, such as 20GB (default: 1 GiB and 100 times its size)")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->type_name("SIZE");
}

void add_pitches(CLI::App* convert, const char* name, std::vector<std::string>& pitches,
                 const char* raw_option) {
  convert
      ->add_option(name, pitches, "The bytes from one index of an axis to the next, in a raw dump")
      ->allow_extra_args(false)
      ->needs(raw_option)
      ->type_name("AXIS=N");
}

CLI::App* add_file_command(CLI::App& app, const char* name, const char* description,
                           Request& request, void (*run)(const Request&)) {
  CLI::App* command = app.add_subcommand(name, description);
  add_input(command, request);
  command
      ->add_option("OUT", request.output,
                   "Of the kind that its name says; - is a pipe, and it may be IN")
      ->required()
      ->type_name("");
  command
      ->add_option("--only", request.only, "Convert the tensors of these names, not all that fit")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  CLI::Option* input_dtype =
      command
          ->add_option("--input-dtype", request.input_dtype,
                       "A raw dump's, or what a file's bytes really are, such as u4")
          ->type_name("DTYPE");
  command
      ->add_option("--input-shape", request.input_shape,
                   "IN is a raw dump, with these logical extents")
      ->needs(input_dtype)
      ->type_name("N,C,...");
  command->add_flag("--raw-output", request.raw_output,
                    "Write only the bytes, with any gaps and padding");
  command
      ->add_option("--dtype", request.dtype,
                   "Cast to u8, i8, f16, bf16, f32 and so on, rounding; integers saturate")
      ->type_name("DTYPE");
  add_threads(*command, request.threads);
  add_planning(command, request);
  return command->callback([&request, run] { run(request); });
}

void add_formats(CLI::App* command, Request& request) {
  command->add_option("--from", request.from, "The source's format, such as NCHW, NCHW8c or kHWC8")
      ->required()
      ->type_name("FORMAT");
  command->add_option("--to", request.to, "The destination's format; see `restride formats`")
      ->required()
      ->type_name("FORMAT");
}

// A command that takes a conversion by its shape, with no data.
CLI::App* add_shape_command(CLI::App& app, const char* name, const char* description,
                            Request& request, void (*run)(const Request&)) {
  CLI::App* command = app.add_subcommand(name, description);
  add_formats(command, request);
  command->add_option("--shape", request.shape, "Logical extents, in the order of --from")
      ->required()
      ->type_name("N,C,...");
  command->add_option("--dtype", request.dtype, "u8, i8, f16, bf16, f32 (the default) and so on")
      ->type_name("DTYPE");
  return command->callback([&request, run] {
    if (request.dtype.empty()) request.dtype = "f32";
    run(request);
  });
}

void add_sizes(CLI::App* command, Request& request, const char* description) {
  command->add_option("--size", request.sizes, description)
      ->allow_extra_args(false)
      ->type_name("NAME=N");
}

void add_commands(CLI::App& app, Request& request) {
  CLI::App* convert =
      add_file_command(app, "convert", "Convert a file's tensors from one format to another",
                       request, convert_command);
  add_formats(convert, request);
  add_sizes(convert, request, "The logical extent of a blocked or padded axis of the source");
  add_pitches(convert, "--input-pitch", request.input_pitches, "--input-shape");
  add_pitches(convert, "--output-pitch", request.output_pitches, "--raw-output");
  convert->footer(
      "A blocked file holds the physical shape: NCHW8c with C=20 is (N, 3, H, W, 8).\n\nExamples:\n"
      "  restride convert photos.npy input.npy --from NHWC --to NCHW\n"
      "  restride convert model.safetensors last.safetensors --from OIHW --to OHWI\n"
      "  restride convert blocked.npy plain.npy --from NCHW8c --to NCHW --size C=20");

  CLI::App* permute = add_file_command(
      app, "permute", "Reorder tensors' axes, as numpy.transpose does", request, permute_command);
  permute
      ->add_option("--axes", request.axes,
                   "For each axis of the output, the input's; -1 is the last")
      ->required()
      ->type_name("I,J,...");
  permute->footer("Example:\n  restride permute nchw.npy nhwc.npy --axes 0,2,3,1");

  CLI::App* rearrange =
      add_file_command(app, "rearrange", "Split, reorder and merge tensors' axes, as einops does",
                       request, rearrange_command);
  rearrange->add_option("PATTERN", request.pattern, "In einops' notation")
      ->required()
      ->type_name("");
  add_sizes(rearrange, request, "The size of one of the pattern's axes");
  rearrange->footer(
      "Example:\n  restride rearrange in.npy out.npy 'n c (h y) (w x) -> n (y x c) h w' --size y=2 "
      "--size x=2");

  add_input(
      app.add_subcommand("info", "List a file's tensors")->callback([&] { info_command(request); }),
      request);

  CLI::App* explain =
      add_shape_command(app, "explain", "Show how a conversion would run, and where elements land",
                        request, explain_command);
  add_planning(explain, request);
  explain->footer("Example:\n  restride explain --from NCHW --to NCHW4c --shape 1,6,2,2");

  CLI::App* tune =
      add_shape_command(app, "tune", "Measure the ways to do a conversion, and record the fastest",
                        request, tune_command);
  tune->add_option("FILE", request.tuning, "Made if it does not exist, and added to if it does")
      ->required()
      ->type_name("");
  tune->add_option("--seconds", request.seconds,
                   "How long to measure for, on one thread (default: 1)")
      ->check(CLI::Range(0.001, 3600.0).description(""));
  tune->footer("Example:\n  restride tune model.tuning --from NCHW --to NHWC --shape 1,64,56,56");

  CLI::App* profile =
      app.add_subcommand("profile",
                         "Measure the sizes from which prefetching and streaming pay on this CPU")
          ->callback([&] { profile_command(request); });
  profile
      ->add_option("FILE", request.tuning,
                   "A tuning file to keep them in; made if it does not exist")
      ->type_name("");
  profile->footer("Example:\n  restride profile machine.tuning");

  app.add_subcommand("formats", "List the format grammar and the vendors' names")
      ->callback(formats_command);
  app.add_subcommand("devices", "List the CPU's cores, caches and SIMD tiers, and the GPUs")
      ->callback(devices_command);
}

int run(int argc, char** argv) {
  Request request;

  CLI::App app("Converts tensors between memory layouts, at the speed of a copy.", "restride");

  app.footer(
      "Exit status: 0 done, 1 failed, 2 bad usage.\nRESTRIDE_MAX_TIER=sse2 caps the SIMD tier.");
  add_commands(app, request);
  return parse_and_run(app, argc, argv);
}

}  // namespace
}  // namespace restride::cli

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride",
                                             [&] { return restride::cli::run(argc, argv); });
}

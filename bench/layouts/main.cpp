// restride-bench: which layout to pick, for the user's own shapes.
#include <unistd.h>

#include "cli/arguments.hpp"
#include "cli/command_line.hpp"
#include "cli/files.hpp"
#include "layouts/report.hpp"

namespace restride::bench {
namespace {

struct Request {
  std::vector<std::string> shapes;
  std::vector<std::string> dtypes{"f32"};
  std::vector<std::string> layouts{"NCHW", "NHWC", "NCHW8c", "NCHW16c"};
  int threads = 1;
  int rounds = 9;
  std::string json;
  std::string html;
};

std::vector<NamedLayout> layouts_of(const Request& request, const std::string& shape,
                                    const std::string& type) {
  const Layout first(cli::parse_dtype(type), cli::parse_format(request.layouts.at(0)),
                     cli::parse_integers("--shape", shape));
  std::vector<NamedLayout> layouts;
  double bytes = 0;
  for (const std::string& name : request.layouts) {
    layouts.push_back({name, layouts.empty() ? first : first.as(cli::parse_format(name))});
    cli::require(layouts.back().layout.status());
    bytes += 2 * static_cast<double>(layouts.back().layout.size_bytes());
  }
  if (first.element_count() == 0)
    throw cli::UsageError("--shape " + shape + " has no elements to time");
  // Two more copies in f64 are for comparing the consumers' results.
  bytes += 16 * static_cast<double>(first.element_count());
  if (bytes >
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE))) {
    throw cli::Failure("--shape " + shape +
                       " in these layouts needs more memory than this machine has");
  }
  return layouts;
}

// Everything that can be refused is, before anything is timed.
void compare(const Request& request) {
  std::vector<std::vector<NamedLayout>> cases;
  for (const std::string& shape : request.shapes) {
    for (const std::string& type : request.dtypes)
      cases.push_back(layouts_of(request, shape, type));
  }
  if (!request.json.empty() && request.json == request.html)
    throw cli::UsageError("--json and --html name the same file");
  for (const std::string& path : {request.json, request.html}) {
    if (!path.empty()) const cli::OutputFile never_committed(path, 1);
  }
  std::vector<Study> studies;
  for (const std::vector<NamedLayout>& layouts : cases) {
    studies.push_back(run_study(layouts, request.threads, request.rounds));
    std::cout << as_tables({studies.back()}) << std::flush;
  }
  if (!request.json.empty()) cli::write_text(request.json, as_json(studies));
  if (!request.html.empty()) cli::write_text(request.html, as_html(studies));
}

int run(int argc, char** argv) {
  Request request;
  CLI::App app(
      "Times conversions between layouts, and real layers in each, to show which layout to pick.",
      "restride-bench");
  app.add_option("--shape", request.shapes,
                 "Extents, in the order of the first layout; may be repeated")
      ->required()
      ->allow_extra_args(false)
      ->type_name("N,C,...");
  app.add_option("--dtype", request.dtypes, "One or more (default: f32)")
      ->delimiter(',')
      ->type_name("DTYPE,...");
  app.add_option("--layouts", request.layouts,
                 "Your data's first (default: NCHW,NHWC,NCHW8c,NCHW16c)")
      ->delimiter(',')
      ->expected(1, 16)
      ->type_name("FORMAT,...");
  app.add_option("--threads", request.threads, "Threads to use (default: 1)")
      ->check(CLI::Range(1, 4096).description(""));
  app.add_option("--rounds", request.rounds, "Samples of each time (default: 9)")
      ->check(CLI::Range(1, 10000).description(""));
  app.add_option("--json", request.json, "Also write the results as JSON")->type_name("FILE");
  app.add_option("--html", request.html, "Also write a page with charts")->type_name("FILE");
  app.footer("Example:\n  restride-bench --shape 1,64,56,56 --shape 1,512,7,7 --html layouts.html");
  app.callback([&] { compare(request); });
  return cli::parse_and_run(app, argc, argv);
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-bench",
                                             [&] { return restride::bench::run(argc, argv); });
}

// restride-resizing [ROUNDS [PYTHON]]: from a frame to normalised f32 planes, beside the routes
// that resize with another library and then call pack().
//
// PYTHON has NumPy, and Pillow-SIMD or torchvision. Those run in a process of their own.
#include <cstring>
#include <iostream>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <restride/interop/openmp.hpp>
#include <restride/restride.hpp>
#include <sstream>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "present.hpp"
#include "script.hpp"
#include "stopwatch.hpp"

namespace restride::bench {
namespace {

struct Case {
  std::string name;
  bool is_nv12;
  cv::Size frame;
  ImageSize tensor;
  Resize resize;
  const char* pillow_filter = nullptr;  // Null for OpenCV's linear one.
  int boxes = 0;
};

std::vector<Case> all_cases() {
  const cv::Size hd(1920, 1080);
  const auto of = [](cv::Size frame, int64_t side) {
    return std::to_string(frame.height) + " x " + std::to_string(frame.width) + " to " +
           std::to_string(side);
  };
  std::vector<Case> cases;
  for (const bool is_nv12 : {false, true}) {
    for (const auto& [frame, side] :
         {std::pair(hd, 640), {hd, 608}, {hd, 320}, {{1280, 720}, 608}, {{3840, 2160}, 1024}}) {
      cases.push_back({(is_nv12 ? "NV12 letterbox, " : "BGR letterbox, ") + of(frame, side),
                       is_nv12,
                       frame,
                       {side, side},
                       Resize::letterbox()});
    }
  }
  const Resize linear = Resize::stretch(Filter::opencv_linear);
  cases.push_back({"32 BGR boxes to 256 x 128", false, hd, {256, 128}, linear, nullptr, 32});
  cases.push_back({"32 BGR boxes to 112 x 112", false, hd, {112, 112}, linear, nullptr, 32});
  const auto add_pillow = [&](const char* name, cv::Size frame, int64_t side, const Resize& resize,
                              const char* fit) {
    cases.push_back(
        {name + (", " + of(frame, side)) + fit, false, frame, {side, side}, resize, name});
  };
  add_pillow("bilinear", {500, 375}, 224, Resize::short_side(256), ", cropped");
  add_pillow("bilinear", hd, 512, Resize::stretch(Filter::pillow_bilinear), "");
  add_pillow("bicubic", {640, 480}, 224, Resize::short_side(224, Filter::pillow_bicubic),
             ", cropped");
  add_pillow("bicubic", {320, 240}, 448, Resize::stretch(Filter::pillow_bicubic), "");
  add_pillow("bicubic", {4032, 3024}, 336, Resize::stretch(Filter::pillow_bicubic), "");
  add_pillow("lanczos", {1280, 720}, 384, Resize::stretch(Filter::pillow_lanczos), "");
  return cases;
}

class Contest {
 public:
  // A batch has `count` rows, unless the case has boxes.
  Contest(const Case& job, int count, int threads)
      : job_(job),
        source_(job.frame.height * (job.is_nv12 ? 3 : 2) / 2, job.frame.width,
                job.is_nv12 ? CV_8UC1 : CV_8UC3),
        layout_(dtype::f32, "NCHW",
                {job.boxes != 0 ? job.boxes : count, 3, job.tensor.height, job.tensor.width}),
        tensor_(static_cast<int>(layout_.element_count()), 1, CV_32F),
        packing_{PixelFormat::rgb,
                 Transform::normalise(0.45, 0.23, Units::zero_to_one),
                 Placement::centre(),
                 114,
                 {},
                 job.resize},
        plan_(whole_frame(), layout_, packing_, threads),
        workspace_(static_cast<std::size_t>(plan_.workspace_bytes())) {
    cv::randu(source_, 0, 256);
    cv::RNG random(1);
    for (int64_t row = 0; row < layout_.extent('N'); ++row) {
      cv::Rect box({0, 0}, job.frame);
      if (job.boxes != 0)
        box = {random.uniform(0, 1600), random.uniform(0, 480), random.uniform(60, 320),
               random.uniform(120, 600)};
      boxes_.push_back(box);
      frames_.push_back(whole_frame().box(box.y, box.x, box.height, box.width));
    }
    cli::require(plan_.lend(workspace_.data(), plan_.workspace_bytes()));
    cli::require(plan_.run(frames_.data(), layout_.extent('N'), tensor_.data, mappings_));
    resized_.resize(frames_.size(), cv::Mat());
  }

  void run_plan(const Executor& threads) {
    cli::require(plan_.run(frames_.data(), layout_.extent('N'), tensor_.data, threads));
  }

  void run_once() { cli::require(pack(frames_, view(tensor_.data, layout_), packing_)); }

  void resize_with_opencv() {
    if (job_.is_nv12) cv::cvtColor(source_, converted_, cv::COLOR_YUV2BGR_NV12);
    for (std::size_t i = 0; i < boxes_.size(); ++i)
      cv::resize((job_.is_nv12 ? converted_ : source_)(boxes_[i]), resized_[i], scaled_size());
  }

  // The rest of a peer's route.
  void pack_resized() {
    images_.clear();
    for (const cv::Mat& pixels : resized_) {
      const cv::Mat shown = pixels(shown_area());
      images_.push_back(image(shown.data, shown.rows, shown.cols, PixelFormat::bgr,
                              static_cast<int64_t>(shown.step)));
    }
    Packing plain = packing_;
    plain.resize = {};
    cli::require(pack(images_, view(tensor_.data, layout_), plain));
  }

  // Reads a word from each cache line of the rows that are needed, and writes the result.
  void run_floor() {
    std::uint64_t total = 0;
    for (const cv::Rect& box : boxes_) {
      const int rows = job_.pillow_filter != nullptr
                           ? box.height
                           : std::min(box.height, taps_down() * scaled_size().height);
      const int64_t row_bytes = job_.is_nv12 ? int64_t{box.width} * 3 / 2 : int64_t{box.width} * 3;
      for (int i = 0; i < rows; ++i) {
        const std::uint8_t* const row = source_.ptr(box.y + i * box.height / rows, box.x);
        for (int64_t at = 0; at < row_bytes; at += 64) total += row[at];
      }
    }
    std::memset(tensor_.data, static_cast<int>(total % 2),
                static_cast<std::size_t>(layout_.size_bytes()));
  }

  // Pillow's pixels are not OpenCV's, and the tests compare them.
  void check() {
    const cv::Mat planned = tensor_.clone();
    const auto require_same = [&] {
      if (cv::norm(planned, tensor_, cv::NORM_INF) != 0)
        throw cli::Failure("the results differ for " + job_.name);
      tensor_ = 0;
    };
    tensor_ = 0;
    run_once();
    require_same();
    resize_with_opencv();
    pack_resized();
    if (job_.pillow_filter == nullptr) require_same();
  }

  cv::Size scaled_size() const {
    return {static_cast<int>(mappings_[0].scaled.width),
            static_cast<int>(mappings_[0].scaled.height)};
  }

 private:
  Frame whole_frame() const {
    const auto [width, height] = job_.frame;
    return job_.is_nv12
               ? Frame::nv12(height, width, {source_.data, static_cast<int64_t>(source_.total())})
               : Frame(image(source_.data, height, width, PixelFormat::bgr));
  }

  // At an odd whole ratio, each row of the result is one of the frame's.
  int taps_down() const {
    return job_.frame.height % (2 * scaled_size().height) == scaled_size().height ? 1 : 2;
  }

  cv::Rect shown_area() const {
    const auto corner =
        cv::Point(static_cast<int>(mappings_[0].left), static_cast<int>(mappings_[0].top));
    return cv::Rect(-corner, cv::Size(static_cast<int>(job_.tensor.width),
                                      static_cast<int>(job_.tensor.height))) &
           cv::Rect({0, 0}, scaled_size());
  }

  const Case& job_;
  cv::Mat source_;
  Layout layout_;
  cv::Mat tensor_;
  Packing packing_;
  PackPlan plan_;
  std::vector<char> workspace_;
  std::vector<cv::Rect> boxes_;
  std::vector<Frame> frames_;
  Mapping mappings_[32] = {};
  cv::Mat converted_;
  std::vector<cv::Mat> resized_;
  std::vector<ConstImage> images_;
};

// A peer's route is its own resize, and then the same pack() as the others'.
Row race(const Case& job, int rounds, const Script* python) {
  const auto one = openmp_executor(1);
  const auto two = openmp_executor(2);
  Contest contest(job, 1, 1);
  contest.check();
  std::vector<Stopwatch> watches;
  watches.emplace_back(Route([&] { contest.run_floor(); }));
  watches.emplace_back(Route([&] { contest.run_plan(one); }));
  watches.emplace_back(Route([&] { contest.run_once(); }));
  watches.emplace_back(Route([&] {
    if (job.pillow_filter == nullptr) contest.resize_with_opencv();
    contest.pack_resized();
  }));
  std::vector<std::string> peers;
  if (job.pillow_filter != nullptr && python != nullptr) {
    const cv::Size scaled = contest.scaled_size();
    std::string request = job.pillow_filter;
    for (const int side : {job.frame.height, job.frame.width, scaled.height, scaled.width})
      request += " " + std::to_string(side);
    std::istringstream names(python->answer(request + "\n"));
    for (std::string name; names >> name; peers.push_back(name)) {
      watches.emplace_back(Timer([=](int64_t calls) {
        return std::stod(python->answer(name + " " + std::to_string(calls) + "\n"));
      }));
    }
  }
  const std::vector<double> seconds = take_turns(watches, rounds);
  std::string peer = job.pillow_filter == nullptr ? "OpenCV" : "";
  double peer_seconds = seconds[3];
  if (!peers.empty()) {
    const auto fastest = std::min_element(seconds.begin() + 4, seconds.end());
    peer = peers[static_cast<std::size_t>(fastest - seconds.begin() - 4)];
    peer_seconds += *fastest;
  }

  Contest batch(job, 8, 2);
  const std::vector<double> shared =
      median_seconds({[&] { batch.run_plan(one); }, [&] { batch.run_plan(two); }}, rounds);
  const bool has_peer = !peer.empty();
  return {job.name,
          fixed(1e3 * seconds[0], 2),
          fixed(1e3 * seconds[1], 2),
          fixed(1e3 * seconds[2], 2),
          has_peer ? peer + " " + fixed(1e3 * peer_seconds, 2) : "-",
          has_peer ? fixed(peer_seconds / seconds[1], 2) : "-",
          fixed(shared[0] / shared[1], 1)};
}

int run(const std::vector<std::string>& arguments) {
  const cli::Shape rounds = cli::parse_integers("ROUNDS", arguments.empty() ? "21" : arguments[0]);
  if (arguments.size() > 2 || rounds.size() != 1 || rounds[0] < 1 || rounds[0] > 10'000)
    throw cli::UsageError("usage: restride-resizing [ROUNDS [PYTHON]]");
  cv::setNumThreads(0);
  std::optional<Script> python;
  if (arguments.size() > 1) python.emplace(arguments[1], RESTRIDE_BENCH_PILLOW_PEERS);
  std::vector<Row> rows{
      {"job", "floor, ms", "plan", "one shot", "peer and pack", "over the plan", "two threads"}};
  for (const Case& job : all_cases())
    rows.push_back(race(job, static_cast<int>(rounds[0]), python ? &*python : nullptr));
  std::cout << "OpenCV " << cv::getVersionString() << "\n\n";
  print_rows(std::cout, rows);
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-resizing", [&] {
    return restride::bench::run({argv + 1, argv + argc});
  });
}

// `restride explain`: the plan for a conversion, and for a small one a picture of both buffers.
#include <algorithm>
#include <iomanip>
#include <iostream>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/gpu.hpp"

namespace restride::cli {
namespace {

constexpr int64_t max_drawn_slots = 256;

// Elements are numbered by their coordinates in `numbering`, so both pictures agree.
std::string element_label(const std::map<char, int64_t>& coordinates, const Layout& numbering) {
  for (const auto& [axis, coordinate] : coordinates) {
    if (coordinate >= numbering.extent(axis)) return ".";
  }
  int64_t number = 0;
  for (int i = 0; i < numbering.rank(); ++i) {
    const auto found = coordinates.find(numbering.axis_name(i));
    number = number * numbering.extent(numbering.axis_name(i)) +
             (found == coordinates.end() ? 0 : found->second);
  }
  return std::to_string(number);
}

// One line for each run of the innermost term, in memory order, after its first slot's coordinates.
void draw(const Layout& layout, const Format& format, const Layout& numbering) {
  std::vector<PhysicalAxis> terms = physical_axes(layout, format);
  while (terms.size() > 1 && terms.back().size == 1) terms.pop_back();
  const int64_t line_slots = terms.empty() ? 1 : terms.back().size;
  const auto width = [](int64_t limit) {
    return static_cast<int>(std::to_string(limit - 1).size());
  };
  const int64_t slots = slot_count(layout, format);
  for (int64_t slot = 0; slot < slots; ++slot) {
    std::map<char, int64_t> coordinates;
    int64_t rest = slot;
    for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
      coordinates[term->axis] += rest % term->size * term->place;
      rest /= term->size;
    }
    if (slot % line_slots == 0) {
      std::cout << ' ';
      for (int i = 0; i < layout.rank(); ++i) {
        const char axis = layout.axis_name(i);
        std::cout << ' ' << axis << '=' << std::left << std::setw(width(layout.extent(axis)))
                  << coordinates[axis];
      }
      std::cout << " |";
    }
    std::cout << std::right << std::setw(width(numbering.element_count()) + 1)
              << element_label(coordinates, numbering)
              << ((slot + 1) % line_slots == 0 ? "\n" : "");
  }
}

}  // namespace

void explain_command(const Request& request) {
  const Format from_format = parse_format(request.from);
  const Format to_format = parse_format(request.to);
  const Layout from =
      Layout(parse_dtype(request.dtype), from_format, parse_integers("--shape", request.shape))
          .on(parse_device(request.device));
  const Layout to = from.as(to_format);
  require(to.status());
  const Tuning tuning = load_tuning(request.tuning);
  Options options;
  options.tuning = &tuning;
  const Plan plan = make_plan(from, to, options);
  require(plan.status());
  std::cout << plan.describe();

  if (from.element_count() == 0) return;
  if (std::max(slot_count(from, from_format), slot_count(to, to_format)) > max_drawn_slots) {
    std::cout << "\nA shape of up to " << max_drawn_slots << " elements also gets a picture.\n";
    return;
  }
  std::cout << "\nEach number is one element, and a dot is padding. Memory runs like text.\n";
  std::cout << '\n' << request.from << '\n';
  draw(from, from_format, from);
  std::cout << '\n' << request.to << '\n';
  draw(to, to_format, from);
}

}  // namespace restride::cli

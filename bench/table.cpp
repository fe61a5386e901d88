#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace restride::bench {
namespace {

using Row = std::vector<std::string>;

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string duration(double seconds) {
  return seconds < 1e-6 ? fixed(seconds * 1e9, 0) + " ns"
                        : fixed(seconds * 1e6, seconds < 1e-4 ? 1 : 0) + " us";
}

// The geomean of copy's time over the contender's. A star marks one that lacks some of the cases.
std::string fraction(const std::vector<const Result*>& results, const std::string& contender) {
  double log_sum = 0;
  std::size_t count = 0;
  for (const Result* result : results) {
    if (result->times.count(contender) == 0) continue;
    log_sum += std::log(result->times.at("copy") / result->times.at(contender));
    ++count;
  }
  if (count == 0) return "-";
  return fixed(std::exp(log_sum / static_cast<double>(count)), 2) +
         (count < results.size() ? "*" : "");
}

void print_rows(std::ostream& out, const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      out << "| " << row[i] << std::string(widths[i] + 1 - row[i].size(), ' ');
    out << "|\n";
    if (&row != &rows.front()) continue;
    for (const std::size_t width : widths) out << "|" << std::string(width + 2, '-');
    out << "|\n";
  }
}

}  // namespace

void print_table(std::ostream& out, const std::vector<Result>& results,
                 const std::vector<Contender>& contenders) {
  std::vector<std::string> names;
  out << "\nSpeed as a fraction of the fastest plain copy, on the "
      << tier_name(make_plan(Layout(), Layout()).tier()) << " tier.\n";
  for (auto contender = contenders.begin() + 1; contender != contenders.end(); ++contender) {
    if (contender->routes == nullptr)
      out << contender->name << " was not found when this was built, so it is missing.\n";
    if (contender->routes != nullptr) names.push_back(contender->name);
    if (!contender->version.empty()) out << contender->name << " " << contender->version << "\n";
  }

  std::vector<Row> rows{{"threads", "group", "case", "kernel", "time"}};
  rows[0].insert(rows[0].end(), names.begin(), names.end());
  const auto add_row = [&](Row row, const std::vector<const Result*>& covered) {
    for (const std::string& name : names) row.push_back(fraction(covered, name));
    rows.push_back(row);
  };
  std::vector<const Result*> group;
  for (auto result = results.begin(); result != results.end(); ++result) {
    const Workload& workload = *result->workload;
    const std::string threads = std::to_string(result->threads);
    group.push_back(&*result);
    add_row({threads, workload.group, workload.name, workload.plan().strategy(),
             duration(result->times.at("restride"))},
            {&*result});
    const auto next = result + 1;
    if (next != results.end() && next->threads == result->threads &&
        next->workload->group == workload.group)
      continue;
    add_row({threads, workload.group, "**geomean**", "", ""}, group);
    group.clear();
  }
  out << "\n";
  print_rows(out, rows);
  out << "\n- cannot do this case; * over the cases that it can do\n";
}

}  // namespace restride::bench

#include "table.hpp"

#include <set>

#include "present.hpp"

namespace restride::bench {
namespace {

using Cases = std::vector<const Result*>;

const std::string best_peer = "best peer";
const std::string headline = "core, blocked, fused";

// Empty if no peer can do the case.
std::string fastest_peer(const Result& result) {
  std::string fastest;
  for (const auto& [name, seconds] : result.times) {
    if (is_peer(name) && (fastest.empty() || seconds < result.times.at(fastest))) fastest = name;
  }
  return fastest;
}

// For each case that both have run, the time of one over the other's.
std::vector<double> ratios(const Cases& cases, const std::string& over, const std::string& under) {
  std::vector<double> found;
  for (const Result* result : cases) {
    const auto time_of = [&](const std::string& name) {
      return result->times.find(name == best_peer ? fastest_peer(*result) : name);
    };
    if (time_of(over) != result->times.end() && time_of(under) != result->times.end())
      found.push_back(time_of(over)->second / time_of(under)->second);
  }
  return found;
}

// A star marks a geomean that lacks some of the cases.
std::string figure(const Cases& cases, const std::string& over, const std::string& under) {
  const std::vector<double> found = ratios(cases, over, under);
  return found.empty() ? "-" : fixed(geomean(found), 2) + (found.size() < cases.size() ? "*" : "");
}

struct Group {
  std::string name;
  int threads;
  Cases cases;
};

std::vector<Group> groups_of(const std::vector<Result>& results) {
  std::vector<Group> groups;
  const auto add = [&](const std::string& name, const Result& result) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](const Group& known) {
      return known.name == name && known.threads == result.threads;
    });
    if (group == groups.end()) group = groups.insert(group, {name, result.threads, {}});
    group->cases.push_back(&result);
  };
  for (const Result& result : results) {
    const std::string& group = result.workload->group;
    if (group == "core" || group == "blocked" || group == "fused") add(headline, result);
  }
  for (const Result& result : results) add(result.workload->group, result);
  return groups;
}

}  // namespace

std::vector<Result> merge_runs(const std::vector<Result>& results) {
  std::vector<Result> merged;
  std::set<std::pair<const Workload*, int>> seen;
  for (const Result& first : results) {
    if (!seen.emplace(first.workload, first.threads).second) continue;
    Cases runs;
    std::vector<double> copy_seconds;
    for (const Result& run : results) {
      if (run.workload != first.workload || run.threads != first.threads) continue;
      runs.push_back(&run);
      copy_seconds.push_back(run.times.at("copy"));
    }
    merged.push_back(first);
    for (auto& [name, seconds] : merged.back().times)
      seconds = median(copy_seconds) * median(ratios(runs, name, "copy"));
  }
  return merged;
}

void print_tables(std::ostream& out, const std::vector<Result>& results,
                  const std::vector<std::string>& names) {
  const auto with_figures = [&](Row row, const Cases& cases, const Row& more) {
    for (const std::string& name : names)
      row.push_back(cases.empty() ? name : figure(cases, "copy", name));
    row.insert(row.end(), more.begin(), more.end());
    return row;
  };
  std::vector<Row> rows{
      with_figures({"threads", "group", "case", "kernel", "time"}, {}, {"over the best peer"})};
  for (const Result& result : results) {
    const Workload& workload = *result.workload;
    rows.push_back(with_figures({std::to_string(result.threads), workload.group, workload.name,
                                 workload.plan().strategy(), duration(result.times.at("restride"))},
                                {&result}, {figure({&result}, best_peer, "restride")}));
  }
  print_rows(out << '\n', rows);

  rows = {with_figures({"threads", "geomean"}, {}, {best_peer, "over the best peer", "at worst"})};
  for (const Group& group : groups_of(results)) {
    const std::vector<double> leads = ratios(group.cases, best_peer, "restride");
    rows.push_back(with_figures(
        {std::to_string(group.threads), group.name}, group.cases,
        {figure(group.cases, "copy", best_peer), figure(group.cases, best_peer, "restride"),
         leads.empty() ? "-" : fixed(*std::min_element(leads.begin(), leads.end()), 2)}));
  }
  print_rows(out << '\n', rows);
  out << "\n- cannot do this case; * over the cases that it can do\n";
}

std::string chart(const std::vector<Result>& results, const std::vector<std::string>& names) {
  std::vector<BarGroup> drawn;
  for (const Group& group : groups_of(results)) {
    if (group.name != headline && group.name != "models") continue;
    std::vector<Bar> bars;
    const auto add = [&](const std::string& name, const std::string& label) {
      const std::vector<double> found = ratios(group.cases, "copy", name);
      if (found.empty() || name == one_shot || name == "released") return;
      const std::string share =
          found.size() == group.cases.size()
              ? ""
              : " (on the " + std::to_string(found.size()) + " cases that it can do)";
      bars.push_back({label, geomean(found), fixed(geomean(found), 2) + share, name == "restride"});
    };
    add(best_peer, "best peer in each case");
    for (const std::string& name : names) add(name, name);
    std::sort(bars.begin(), bars.end(),
              [](const Bar& a, const Bar& b) { return a.value > b.value; });
    drawn.push_back({group.name + ": " + std::to_string(group.threads) +
                         (group.threads == 1 ? " thread, " : " threads, ") +
                         std::to_string(group.cases.size()) + " cases",
                     bars});
  }
  return bar_chart("Speed as a fraction of a plain copy (geomean)", drawn, 1);
}

}  // namespace restride::bench

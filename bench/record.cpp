#include "record.hpp"

#include <restride/detail/cpu/families.hpp>
#include <restride/detail/tuning/file.hpp>
#include <sstream>

#include "present.hpp"

namespace restride::bench {

std::string record(const std::string& commit, const std::vector<Contender>& contenders,
                   const std::vector<Result>& results, const std::vector<std::string>& names) {
  std::ostringstream out;
  out << "# Speed as a fraction of the fastest plain copy. A dash is a case that a contender "
         "cannot do.\n"
      << "# commit " << commit << "\n# machine "
      << detail::machine_identity(detail::tuning_version).chars << "\n# tier "
      << tier_name(make_plan(Layout(), Layout()).tier()) << "\n# "
      << detail::text_of_profile(detail::built_in_profile()) << '\n';
  for (const Contender& contender : contenders) {
    if (!contender.version.empty())
      out << "# " << contender.name << ' ' << contender.version << '\n';
  }
  out << "threads\tgroup\tcase\tkernel\tmicroseconds";
  for (const std::string& name : names) out << '\t' << name;
  for (const Result& result : results) {
    const Workload& workload = *result.workload;
    out << '\n'
        << result.threads << '\t' << workload.group << '\t' << workload.name << '\t'
        << workload.plan().strategy() << '\t' << fixed(1e6 * result.times.at("restride"), 3);
    for (const std::string& name : names) {
      const auto seconds = result.times.find(name);
      out << '\t'
          << (seconds == result.times.end() ? "-"
                                            : fixed(result.times.at("copy") / seconds->second, 2));
    }
  }
  out << '\n';
  return out.str();
}

}  // namespace restride::bench

// PyTorch and NumPy run in python_peers.py.
#include <memory>
#include <sstream>

#include "contenders.hpp"
#include "script.hpp"

namespace restride::bench {
namespace {

Contender python_contender(const std::shared_ptr<Script>& script, const std::string& name,
                           const std::string& version) {
  const auto timer = [=](const Job& job) -> Timer {
    const auto permutation = as_permutation(job.workload);
    if (!permutation) return nullptr;
    const std::string fields = permutation_fields(job.workload, *permutation);
    return [=, threads = std::to_string(job.threads)](int64_t calls) {
      return std::stod(script->answer(name + '\t' + threads + '\t' + std::to_string(calls) + '\t' +
                                      fields + '\n'));
    };
  };
  return {name, version, nullptr, name == "PyTorch", timer};
}

}  // namespace

std::vector<Contender> python_contenders(const std::string& python) {
  const auto script = std::make_shared<Script>(python, RESTRIDE_BENCH_PYTHON_PEERS);
  std::string torch_version;
  std::string numpy_version;
  std::istringstream(script->answer("")) >> torch_version >> numpy_version;
  return {python_contender(script, "PyTorch", torch_version),
          python_contender(script, "NumPy", numpy_version)};
}

}  // namespace restride::bench

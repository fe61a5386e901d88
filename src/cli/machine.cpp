// The subcommands that list what this build and this machine have.
#include <iomanip>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/gpu.hpp"
#include "cli/workers.hpp"

namespace restride::cli {

void devices_command() {
  const Plan probe = make_plan(Layout(), Layout());
  require(probe.status());
  const CacheSizes caches = cache_sizes();
  std::cout << "cpu\n  cores   " << available_cores() << "\n  caches  L1 " << caches.l1_bytes / 1024
            << " KiB, L2 " << caches.l2_bytes / 1024 << " KiB, last level "
            << caches.last_level_bytes / 1024 << " KiB\n  tiers  ";
  for (const Tier tier : all_tiers) {
    if (tier_available(tier)) std::cout << ' ' << tier_name(tier);
  }
  std::cout << "\n  in use  " << tier_name(probe.tier()) << '\n';
  print_gpus();
}

void formats_command() {
  std::cout << "Letters name axes, outermost first, in either case: NCHW, NHWC, OIHW, BSHD.\n"
               "A number and a letter add an inner block: NCHW8c, nChw16c, OIhw4i16o4i.\n"
               "These names work too, with one spelling for each rank. Give a '#' its block size\n"
               "after a colon, as in NC1HWC2:16. \"MN:\" is the order of the extents.\n\n";
  for (const NamedFormat& known : named_formats()) {
    std::cout << std::left << std::setw(16) << known.name << std::setw(19) << known.owner
              << known.meaning << '\n';
  }
}

}  // namespace restride::cli

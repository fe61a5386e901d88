// The subcommands that list what this build and this machine have.
#include <iomanip>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/gpu.hpp"
#include "cli/workers.hpp"

namespace restride::cli {
namespace {

std::string meaning_of(const detail::FormatName& known) {
  if (known.quirk == detail::Quirk::ambiguous) return "refused: " + std::string(known.spellings);
  std::string meaning(known.spellings);
  for (const detail::FormatRule& rule : known.rules) {
    if (rule.axis == 0) continue;
    const bool pads = rule.kind == detail::FormatRule::Kind::pad;
    meaning +=
        detail::text(pads ? "; {} padded to a multiple of {}" : "; each {} aligned to {} bytes",
                     {rule.axis, rule.value})
            .chars;
  }
  if (known.quirk == detail::Quirk::grey_unpadded) meaning += "; C=1 is not padded";
  if (known.quirk == detail::Quirk::cube_block) meaning += "; # defaults to 32 for i8, 16 for f16";
  return meaning;
}

}  // namespace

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
  for (const detail::FormatName& known : detail::format_names) {
    std::cout << std::left << std::setw(16) << known.name << std::setw(19) << known.owner
              << meaning_of(known) << '\n';
  }
}

}  // namespace restride::cli

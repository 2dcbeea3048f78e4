// Builds the loops that make one site's calls. A loop has as many rounds as wait for one another in the
// traces. If fewer ranks than all can make the site's calls in that many rounds, only the first ranks take
// part, so that rank 0 carries every chain of dependence.
#pragma once

#include "scale/description.hpp"
#include "scale/sites/peer_layout.hpp"
#include "scale/sites/tables.hpp"

namespace forerun::scale {

// A site with its extrapolated totals.
struct SiteModel {
  const CallSite* site;
  std::optional<PeerLayout> peers;  // for messages and one-sided accesses
  Table calls;
  Table bytes;  // the total of the first quantity
};

struct SiteLoops {
  std::vector<Step> steps;
  // Whether every rank runs the last step, a loop, at least once at every size. Compute can then go into it.
  bool has_common_loop = false;
};

// Adds the parameters and groups that the loops need to the draft. `file` is the name of the site's file.
SiteLoops site_loops(const SiteModel& model, const std::string& file, const Tables& tables,
                     ModelDescription& draft);

}  // namespace forerun::scale

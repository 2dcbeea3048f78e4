// Sums up what a program does at each of its call sites, and in each phase of its compute.
#pragma once

#include <cmath>

#include "scale/run.hpp"

namespace forerun::scale {

// How the members of a communicator lie among the ranks.
enum class GroupShape : std::uint8_t { all, alone, consecutive, strided };

struct SizeClass {
  double calls = 0;
  double bytes = 0;
  double squares = 0;

  // Returns the standard deviation of the sizes, relative to their mean.
  double spread() const {
    return bytes > 0 ? std::sqrt(std::max(squares * calls / (bytes * bytes) - 1, 0.0)) : 0;
  }
};

// One site in one run. The totals are over all ranks.
struct SiteUse {
  double calls = 0;
  Quantities quantities{};
  double rounds = 0;  // the number of calls, or of batches of messages, that wait for one another
  double width = 0;   // the mean size of the communicator, or the mean number of peers of a sender
  double time = 0;    // the mean time of the calls, as a share of their rank's events
  SizeClass small;
  SizeClass large;  // the calls of more than twice the mean size
  std::int64_t element =
      16;  // the largest size up to a complex double's that divides all, or 0 if a call is empty
  std::map<std::pair<Rank, Rank>, double> pairs;  // the messages or accesses from one rank to another
};

struct CallSite {
  EventType type;  // A site of messages has the type of their sends.
  std::string caller;
  GroupShape shape = GroupShape::all;
  std::vector<SiteUse> uses;  // by run
};

struct ComputePhase {
  int phase = none;
  std::vector<Work> totals;  // by run
  double imbalance = 0;      // the busiest rank's excess over the mean, in the largest run
  bool is_serial = false;    // One rank does most of it, and no other work keeps the others as busy.
  int site = none;           // the site that most of the compute precedes or overlaps
  bool overlaps = false;
};

struct CallSites {
  std::vector<CallSite> sites;
  std::vector<ComputePhase> phases;
  std::vector<double> sleep;  // of all ranks, by run
};

// Sites and phases that are minor in every run are merged with others of their kind.
CallSites find_call_sites(const Runs& runs, const SymbolTable& symbols);

// Returns the events on the longest chain of messages and collectives that wait for one another.
std::vector<EventRef> longest_chain(const Run& run, const SymbolTable& symbols);

}  // namespace forerun::scale

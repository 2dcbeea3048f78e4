// A model before it is written out.
#pragma once

#include "scale/amounts.hpp"

namespace forerun::scale {

struct Step {
  std::string when;
  std::string repeat;
  std::string counter;
  bool is_plain_repeat = false;
  bool is_collective = false;
  std::string verb;
  Keys keys;
  std::vector<Step> body;

  int column = none;       // one of those that it stands for
  std::set<int> channels;  // of its messages
};

struct Draft {
  std::string remark;
  Keys settings;
  Keys params;
  Keys needs;
  std::map<std::string, Keys> groups;
  std::map<std::string, Keys> files;
  std::vector<std::string> notes;
  std::vector<Step> steps;
};

struct Script {
  std::string text;
  std::map<int, Step*> steps;  // by line
};

// A rehearsal goes round each plain repeat twice only, and has no compute.
Script write(Draft& draft, bool is_rehearsal = false);

// One round of the loops around a column, in one run.
struct Visit {
  Point point;
  const Column* column;

  const std::vector<Place>& places() const { return column->places[point.run]; }
  Point at(Rank rank) const { return {point.run, point.round, point.rounds, rank}; }
};

// All that becomes one step. The visits are in the order of the runs.
struct Site {
  std::vector<Visit> visits;
  Setting setting;
  Terms& terms;

  const Evidence& evidence() const { return terms.evidence(); }
  const Event& event(const Visit& visit, Place place) const {
    return evidence().runs[visit.point.run].at(place);
  }

  // Of one amount of all its events.
  std::vector<Sample> samples(std::size_t amount) const;
};

// The compute before a column. Its phase is named unless that is to stay secret.
std::vector<Step> work_steps(const Site& site, bool names_phase);

// The keys of a compute step, or of a kernel, from samples of its time, flops and bytes.
Keys work_keys(const std::array<std::vector<Sample>, 3>& samples, const Setting& setting, Terms& terms);

// Absent where the peers or the ranks follow no rule.
std::optional<Step> message_step(const Site& site, bool skips_self);

// A collective, or a call that involves no other rank. `is_rough` is set where its ranks follow no rule.
Step call_step(const Site& site, bool& is_rough);

// `local_step` gives the step of a form, without its amounts.
std::vector<Step> burst_steps(const Site& site, int seed, const std::function<Step(const Form&)>& local_step);

}  // namespace forerun::scale

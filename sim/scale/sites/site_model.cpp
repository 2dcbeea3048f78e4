// Builds a model in which each call site is a loop of its own, with the compute that belongs to it.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "scale/learn.hpp"
#include "scale/sites/site_loops.hpp"

namespace forerun::scale {
namespace {

using Role = EventType::Role;

struct PhaseModel {
  const ComputePhase* phase;
  Table total;  // of all ranks
};

std::string name_of(const CallSite& site) {
  const auto& place = site.type.file.empty() ? site.caller : site.type.file;
  return site.type.action +
         (place.empty() ? " at minor sites" : (site.type.file.empty() ? " in " : " of ") + place);
}

class SiteModelBuilder {
 public:
  SiteModelBuilder(const Runs& runs, SymbolTable& symbols, bool is_anonymous)
      : runs_(runs),
        symbols_(symbols),
        is_anonymous_(is_anonymous),
        found_(find_call_sites(runs, symbols)),
        tables_(runs, found_),
        files_(symbols, is_anonymous),
        model_{.is_by_site = true, .grid = "one loop for each call site"} {}

  Model build() && {
    extrapolate_sites();
    extrapolate_phases();
    add_params();
    std::vector<int> order(sites_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int site) { return sites_[site].site->uses.back().time; });
    for (const int site : order) add_site(site);
    add_phases(none, model_.draft.steps, nullptr);
    add_imbalance_and_sleep();
    describe();
    return std::move(model_);
  }

 private:
  std::vector<double> by_run(const auto& value_of) const {
    std::vector<double> values(runs_.size());
    for (std::size_t run = 0; run < runs_.size(); ++run) values[run] = value_of(run);
    return values;
  }

  // The messages of all sites are extrapolated together. Any other site stands alone.
  void extrapolate_sites() {
    for (const CallSite& site : found_.sites) {
      SiteModel& entry = sites_.emplace_back(SiteModel{&site});
      if (site.type.has_peer()) entry.peers = find_peer_layout(site, runs_);
      entry.calls = tables_.extrapolate(by_run([&](std::size_t run) { return site.uses[run].calls; }),
                                        trend_of_calls(entry));
      entry.bytes = tables_.extrapolate(by_run([&](std::size_t run) { return site.uses[run].quantities[0]; }),
                                        Trend::bytes);
    }
    std::vector<Table*> calls;
    double among_all = 0;
    double all = 0;
    for (SiteModel& entry : sites_) {
      if (!entry.peers) continue;
      calls.push_back(&entry.calls);
      all += entry.site->uses.back().calls;
      among_all += trend_of_calls(entry) == Trend::calls ? entry.site->uses.back().calls : 0;
    }
    model_.doubts["messages"] =
        tables_.share_out(calls, among_all > 0.1 * all ? Trend::calls : Trend::neighbour_calls).doubt;
    extrapolate_sizes();
  }

  // Calls whose size has not changed keep it. Data that is divided among ever more ranks ends as one element
  // in each message, and further peers get no message.
  void extrapolate_sizes() {
    const std::size_t last = tables_.ranks().traced - 1;
    const auto has_fixed_size = [&](const SiteModel& entry) {
      const Values sizes = entry.bytes.values / entry.calls.values;
      return last > 0 && std::abs(sizes[last] / sizes[last - 1] - 1) < 0.02 &&
             std::abs(sizes[last] / sizes[last - std::min<std::size_t>(last, 2)] - 1) < 0.04;
    };
    std::vector<Table*> shrinking;
    for (SiteModel& entry : sites_) {
      if (entry.peers && !has_fixed_size(entry)) shrinking.push_back(&entry.bytes);
    }
    model_.doubts["bytes_sent"] =
        shrinking.empty() ? model_.doubts["messages"] : tables_.share_out(shrinking, Trend::bytes).doubt;
    for (SiteModel& entry : sites_) {
      Values& calls = entry.calls.values;
      Values& bytes = entry.bytes.values;
      const auto element = static_cast<double>(entry.site->uses.back().element);
      const bool is_fixed = has_fixed_size(entry);
      for (std::size_t i = last + 1; i < calls.size(); ++i) {
        if (is_fixed) bytes[i] = calls[i] * bytes[last] / calls[last];
        if (entry.peers && element > 0 && !tables_.has_local_size())
          calls[i] = std::min(calls[i], bytes[i] / element);
      }
    }
  }

  // Messages among neighbours can still multiply with the ranks, if they pass data all around a ring, and a
  // fixed amount of them can be divided among the ranks.
  Trend trend_of_calls(const SiteModel& entry) const {
    const std::size_t largest = tables_.ranks().traced - 1;
    const std::size_t smaller = largest - std::min<std::size_t>(largest, 2);
    const double ratio = tables_.ranks().sizes[largest] / tables_.ranks().sizes[smaller];
    const auto growth_of = [&](double SiteUse::*total) {
      const auto values =
          tables_
              .extrapolate(by_run([&](std::size_t run) { return entry.site->uses[run].*total; }),
                           Trend::rounds)
              .values;
      return values[largest] / values[smaller];
    };
    const bool has_bounded_peers = entry.peers && entry.peers->layout != PeerGraph::Layout::all;
    const bool is_ring = growth_of(&SiteUse::rounds) > std::pow(ratio, 0.7);
    const bool is_divided = growth_of(&SiteUse::calls) < std::pow(ratio, 0.85);
    return has_bounded_peers && !is_ring && !is_divided ? Trend::neighbour_calls : Trend::calls;
  }

  // A total along the local size is that of as many ranks as the local size says.
  Table total_compute(const auto& weight_of, bool is_serial) const {
    const auto& sizes = tables_.axis(!is_serial).by_run;
    return tables_.extrapolate(
        by_run([&](std::size_t run) { return weight_of(run) * sizes[run] / runs_[run].ranks(); }),
        Trend::compute, !is_serial);
  }

  void extrapolate_phases() {
    for (const ComputePhase& phase : found_.phases)
      phases_.push_back({&phase, total_compute([&](std::size_t run) { return phase.totals[run].weight(); },
                                               phase.is_serial)});
    std::vector<Table*> parallel;
    for (PhaseModel& entry : phases_) {
      if (!entry.phase->is_serial) parallel.push_back(&entry.total);
    }
    const Table sum = tables_.share_out(parallel, Trend::compute, true);
    parallel_ = total_compute(
                    [&](std::size_t run) {
                      return std::accumulate(
                          phases_.begin(), phases_.end(), 0.0, [&](double weight, const PhaseModel& entry) {
                            return weight + (entry.phase->is_serial ? 0 : entry.phase->totals[run].weight());
                          });
                    },
                    false)
                    .with(sum.values);
    model_.doubts["time_s"] = sum.doubt;
  }

  std::string per_rank(const Table& total) const {
    return tables_.text(total.with(total.values / tables_.axis(total.is_local).sizes));
  }

  // Rank 0 does the work that the others wait for, and that work is taken out of everyone's share.
  void add_params() {
    auto& params = model_.draft.params;
    if (tables_.has_local_size()) params.emplace_back("local_size", tables_.local_size_definition());
    params.insert(
        params.end(),
        {{"compute_factor", "1"},
         {imbalance_param, "0"},
         {"work_share", "compute_factor * max(0, 1 + min(imbalance, -imbalance / max(1, ranks - 1)))"}});
    model_.size_variable = tables_.axis(true).variable;
    model_.sizes = tables_.axis(true).by_run;
  }

  Step compute_step(const Work& total, const std::string& amount) const {
    constexpr std::array names{"time", "flops", "bytes"};
    KeyValues keys;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const double share = total.quantities.at(i) / total.weight();
      if (share > 0) keys.emplace_back(names.at(i), amount + (share != 1 ? " * " + number_text(share) : ""));
    }
    keys = as_measured(keys, total);
    if (!is_anonymous_ && total.phase != none) keys.emplace_back("name", symbols_.phases[total.phase]);
    return {.action = "compute", .keys = keys};
  }

  // Returns the work of the largest run that has the phase.
  static Work work_of(const ComputePhase& phase) {
    const auto found = std::find_if(phase.totals.rbegin(), phase.totals.rend(),
                                    [](const Work& work) { return work.weight() > 0; });
    Work work = found != phase.totals.rend() ? *found : Work();
    work.phase = phase.phase;
    return work;
  }

  // Compute goes into the site's loop if there is one, and otherwise before it.
  void add_phases(int site, std::vector<Step>& before, Step* loop) const {
    std::vector<Step> overlapping;
    for (const auto& [phase, total] : phases_) {
      const bool is_serial = phase->is_serial;
      const Work work = work_of(*phase);
      if (phase->site != site || work.weight() == 0) continue;
      const bool is_in_loop = loop != nullptr && !is_serial;
      Step step = compute_step(
          work, is_serial ? "compute_factor * " + tables_.text(total)
                          : "work_share * " + per_rank(total) + (is_in_loop ? " / " + loop->repeat : ""));
      if (is_serial) step.when = "rank == 0";
      auto& steps = !is_in_loop                                        ? before
                    : phase->overlaps && is_in_mpi(*sites_[site].site) ? overlapping
                                                                       : loop->body;
      steps.insert(is_in_loop ? steps.begin() : steps.end(), std::move(step));
    }
    if (overlapping.empty()) return;
    loop->body.back().keys.emplace_back("request", "open");
    std::ranges::move(overlapping, std::back_inserter(loop->body));
    loop->body.push_back({.action = "wait", .keys = {{"request", "open"}}});
  }

  static bool is_in_mpi(const CallSite& site) {
    return site.type.role != Role::access && !site.type.action.starts_with("nccl");
  }

  void add_site(int number) {
    const CallSite& site = *sites_[number].site;
    auto& steps = model_.draft.steps;
    auto [loops, has_common_loop] =
        site_loops(sites_[number], files_.declare(site.type.file, model_.draft), tables_, model_.draft);
    const std::size_t first = steps.size();
    KeyValues window;
    std::ranges::copy_if(loops.front().body.front().keys, std::back_inserter(window),
                         [](const auto& key) { return key.first == "group"; });
    if (site.type.role == Role::access)
      steps.push_back({.action = "win_lock_all", .keys = {window.begin(), window.end()}});
    if (site.type.role == Role::access) steps.back().keys.emplace_back("no_check", "true");
    // Work on the GPU runs beside the compute of its loop.
    const bool is_on_gpu = site.type.role == Role::local && site.type.file.empty();
    for (Step& loop : loops) {
      if (is_on_gpu) loop.body.front().keys.emplace_back("stream", "work");
    }
    add_phases(number, steps, has_common_loop ? &loops.back() : nullptr);
    std::ranges::move(loops, std::back_inserter(steps));
    if (is_on_gpu) steps.push_back({.action = "gpu_sync"});
    if (site.type.role == Role::access) steps.push_back({.action = "win_unlock_all", .keys = window});
    if (!is_anonymous_) steps[first].comment = name_of(site);
  }

  void add_imbalance_and_sleep() {
    auto& steps = model_.draft.steps;
    const auto most_uneven = std::ranges::max_element(phases_, {}, [](const PhaseModel& entry) {
      return entry.phase->is_serial ? -1 : entry.phase->imbalance;
    });
    if (const Work work = work_of(*most_uneven->phase); work.weight() > 0) {
      steps.push_back(compute_step(
          work, "compute_factor * max(0, imbalance) * ranks / max(1, ranks - 1) * " + per_rank(parallel_)));
      steps.back().when = "rank == 0 and imbalance > 0";
      steps.back().comment = "The time for which the ranks wait for the slowest";
    }
    const Table sleep = total_compute([&](std::size_t run) { return found_.sleep[run]; }, false);
    if (sleep.values.max() > 0)
      steps.insert(steps.begin(), {.action = "sleep", .keys = {{"time", per_rank(sleep)}}});
  }

  void describe() {
    model_.cautions = tables_.roles();
    double messages = 0;
    for (const SiteModel& entry : sites_) messages += entry.peers ? entry.site->uses.back().calls : 0;
    for (const SiteModel& entry : sites_) {
      const auto& uses = entry.site->uses;
      if (!entry.peers || uses.back().calls == 0) continue;
      const auto label =
          is_anonymous_ ? fmt::format("part {}", model_.fallbacks.size() + 1) : name_of(*entry.site);
      model_.fallbacks.push_back(
          {label, entry.peers->name(), entry.peers->description(), uses.back().calls / messages});
      if (uses.back().calls > 0.1 * messages && uses.end()[-2].calls == 0)
        model_.cautions.push_back(
            fmt::format("Only the largest trace has the {}, so its growth is a guess.", label));
    }
    if (std::ranges::any_of(sites_,
                            [](const SiteModel& entry) { return entry.site->type.action == "kernel"; }))
      symbols_.left_out.insert("the order among GPU streams, and GPU allocations");
    model_.draft.notes.emplace_back(
        "Each call site is one loop, which keeps its totals and its kind of peers, but not its place among "
        "the other sites.");
  }

  const Runs& runs_;
  SymbolTable& symbols_;
  bool is_anonymous_;
  CallSites found_;
  Tables tables_;
  FileNames files_;
  std::vector<SiteModel> sites_;
  std::vector<PhaseModel> phases_;
  Table parallel_;  // the total of all phases that are not serial
  Model model_;
};

}  // namespace

Model learn_sites(const Runs& runs, SymbolTable& symbols, bool is_anonymous) {
  return finished(SiteModelBuilder(runs, symbols, is_anonymous).build(), runs, symbols);
}

}  // namespace forerun::scale

#include "scale/sites/site_loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace forerun::scale {
namespace {

using Layout = PeerGraph::Layout;
using Role = EventType::Role;

// Rounding this many messages to a whole number changes their total by less than 1%.
constexpr double min_messages = 200;

// The members of a site's groups and the rounds of its loop, at one number of ranks.
struct Schedule {
  double group_size = 0;
  double groups = 0;
  double rounds = 0;
  double calls = 0;  // in each round, on each rank that takes part
  double degree = 0;

  bool is_for_all(double ranks) const {
    return 2 * group_size * groups > ranks && group_size * (groups + 1) > ranks;
  }
};

class LoopBuilder {
 public:
  LoopBuilder(const SiteModel& model, const Tables& tables, ModelDescription& draft)
      : model_(model),
        site_(*model.site),
        type_(site_.type),
        tables_(tables),
        ranks_(tables.ranks().sizes),
        draft_(draft) {
    const double own_rank = model.peers && !is_lattice() ? 1 : 0;
    const auto rounds = table_of([](const SiteUse& use) { return use.rounds; }, Trend::rounds).values;
    const auto widths = table_of([&](const SiteUse& use) { return use.calls > 0 ? use.width + own_rank : 0; },
                                 is_lattice() ? Trend::degree : Trend::group_size)
                            .values;
    for (std::size_t i = 0; i < ranks_.size(); ++i) {
      const double calls = model.calls.values[i];
      // A site that all ranks take part in stays so.
      const bool stays_for_all =
          i >= tables.ranks().traced && !has_hub() && schedules_.back().is_for_all(ranks_[i - 1]);
      const double most = stays_for_all ? calls / ranks_[i] : calls;
      schedules_.push_back(schedule(ranks_[i], calls,
                                    std::max(std::min(rounds[i], most), stays_for_all ? 1e-9 : 1),
                                    std::max(widths[i], 1.0)));
    }
  }

  // The large calls get a loop of their own if they are few but carry most of the bytes, because the cost of
  // a call is not linear in its size.
  SiteLoops build(const std::string& file) {
    Step call = model_.peers ? peers_step() : Step{.action = type_.action, .keys = type_.settings};
    if (!file.empty()) call.keys.emplace(call.keys.begin(), "file", file);
    const auto when = select_ranks(call);
    const SiteUse& largest = site_.uses.back();
    const Values rounds = column(&Schedule::rounds);
    const double large_bytes = largest.large.bytes / std::max(largest.quantities[0], 1.0);
    const bool has_large_calls = large_bytes > 0.7 && largest.rounds >= 4 && type_.quantities.size() == 1;
    Values large(0.0, rounds.size());
    std::array<Values, 2> factors{Values(1.0, rounds.size()), Values(1.0, rounds.size())};
    for (std::size_t i = 0; has_large_calls && i < rounds.size(); ++i) {
      if (rounds[i] < 2) continue;
      large[i] = std::clamp(std::round(largest.large.calls / largest.calls * rounds[i]), 1.0, rounds[i] - 1);
      factors[0][i] = large_bytes * rounds[i] / large[i];
      factors[1][i] = std::max(1 - large_bytes, 0.0) * rounds[i] / (rounds[i] - large[i]);
    }
    SiteLoops loops{.has_common_loop = when.empty() && rounds.min() >= 1 && is_for_all_ranks()};
    const auto& [calls, bytes, squares] = largest.large;
    const SizeClass all{largest.small.calls + calls, largest.small.bytes + bytes,
                        largest.small.squares + squares};
    if (has_large_calls)
      loops.steps.push_back(loop(with_spread(call, largest.large), when, large, factors[0]));
    loops.steps.push_back(
        loop(with_spread(call, has_large_calls ? largest.small : all), when, rounds - large, factors[1]));
    return loops;
  }

 private:
  Table table_of(const auto& value_of, Trend trend) const {
    std::vector<double> by_run(site_.uses.size());
    std::ranges::transform(site_.uses, by_run.begin(), value_of);
    return tables_.extrapolate(by_run, trend);
  }

  Values column(double Schedule::*member) const {
    Values values(schedules_.size());
    std::ranges::transform(schedules_, std::begin(values), member);
    return values;
  }

  std::string text(const Values& by_ranks) const { return tables_.ranks().text(by_ranks); }

  std::string whole_number(const Table& table, int least) const {
    const auto value = tables_.text(table);
    return parse_number(value) ? value
           : least > 0         ? fmt::format("max({}, round({}))", least, value)
                               : "round(" + value + ")";
  }

  GroupShape shape() const {
    return model_.peers ? model_.peers->shape : type_.role == Role::local ? GroupShape::alone : site_.shape;
  }

  bool is_lattice() const { return model_.peers && model_.peers->is_lattice(); }
  bool has_hub() const { return model_.peers && model_.peers->layout > Layout::all; }

  bool is_for_all_ranks() const {
    for (std::size_t i = 0; i < ranks_.size(); ++i) {
      if (shape() == GroupShape::all ? schedules_[i].group_size < ranks_[i]
                                     : !schedules_[i].is_for_all(ranks_[i]))
        return false;
    }
    return true;
  }

  Schedule schedule(double ranks, double calls, double rounds, double width) const {
    constexpr double nearly_all = 0.7;
    constexpr double max_degree = 500;
    const double needed = calls > 0 && !has_hub() ? calls / rounds : ranks;
    Schedule result{.group_size = shape() == GroupShape::all ? ranks
                                  : shape() == GroupShape::alone
                                      ? 1
                                      : std::min(ranks, std::max(std::round(width), 2.0))};
    if (model_.peers && !is_lattice())
      result.group_size = std::floor(ranks / std::round(ranks / result.group_size));
    if (is_lattice() && needed < nearly_all * ranks) result.group_size = std::max(std::round(needed), 2.0);
    const double available = is_lattice() ? 1 : std::floor(ranks / result.group_size);
    result.groups = needed < nearly_all * ranks
                        ? std::clamp(std::round(needed / result.group_size), 1.0, available)
                        : available;
    const double members = result.group_size * result.groups;
    result.degree =
        is_lattice() ? std::min({width, result.group_size - 1, max_degree}) : result.group_size - 1;
    // A grid does not gain the neighbours across its edges and corners as it grows.
    if (is_lattice() && model_.peers->layout == Layout::grid &&
        site_.uses.back().width <= 2 * model_.peers->dimensions)
      result.degree = std::min(result.degree, 2.0 * model_.peers->dimensions);
    if (calls <= 0) return result;
    result.rounds = std::max(1.0, std::round(has_hub()      ? rounds
                                             : model_.peers ? std::min(rounds, calls / members)
                                                            : calls / members));
    result.calls = model_.peers ? calls / (members * result.rounds) : 1;
    return result;
  }

  // Gives the call its group, or returns the condition for a call without one.
  std::string select_ranks(Step& call) {
    const auto size = whole_number({column(&Schedule::group_size)}, 1);
    const auto groups = whole_number({column(&Schedule::groups)}, 1);
    const bool is_for_all = is_for_all_ranks();
    if (type_.role == Role::local) return is_for_all ? "" : "rank < " + groups;
    if (is_for_all && shape() == GroupShape::all) return {};
    KeyValues keys;
    if (shape() == GroupShape::strided) {
      const auto stride = fmt::format("max(1, floor(ranks / {}))", size);
      keys = {{"color", "rank % " + stride}, {"when", fmt::format("rank < {} * {}", size, stride)}};
      if (!is_for_all) keys.back().second += fmt::format(" and rank % {} < {}", stride, groups);
    } else {
      const auto count = is_for_all ? fmt::format("max(1, floor(ranks / {}))", size) : groups;
      keys = {{"color", fmt::format("floor(rank / {})", size)},
              {"when", fmt::format("rank < {} * {}", size, count)}};
    }
    const auto known = std::ranges::find(draft_.groups, keys, [](const auto& entry) { return entry.second; });
    group_ = known != draft_.groups.end() ? known->first : fmt::format("group{}", draft_.groups.size() + 1);
    draft_.groups[group_] = keys;
    call.keys.emplace_back("group", group_);
    return is_for_all ? "" : group_ + ".size > 0";
  }

  std::string define(const std::string& stem, const std::string& value) {
    if (parse_number(value)) return value;
    const auto known = std::ranges::find(draft_.params, value, &KeyValues::value_type::second);
    if (known != draft_.params.end()) return known->first;
    return draft_.params.emplace_back(stem + std::to_string(draft_.params.size()), value).first;
  }

  // The turns repeat once they have used every edge, so that a simulation can skip most rounds.
  Step peers_step() {
    const PeerLayout& peers = *model_.peers;
    Values turns(1.0, ranks_.size());
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const Schedule& at = schedules_[i];
      const double edges = peers.layout <= Layout::all ? at.degree : peers.layout == Layout::star ? 2 : 1;
      if (at.calls > 0) turns[i] = std::ceil(std::max(edges, min_messages / at.group_size) / at.calls - 0.01);
    }
    Step step{.action = "peers", .keys = {{"layout", peers.name()}}};
    if (peers.is_lattice())
      step.keys.insert(step.keys.end(), {{"dims", std::to_string(peers.dimensions)},
                                         {"degree", text(column(&Schedule::degree))}});
    step.keys.insert(step.keys.end(), {{"messages", text(column(&Schedule::calls))},
                                       {"turn", "i % " + define("turns", whole_number({turns}, 1))}});
    if (type_.action != "send")
      step.keys.emplace_back("via", type_.role == Role::access ? type_.action : "nccl");
    step.keys.insert(step.keys.end(), type_.settings.begin(), type_.settings.end());
    return step;
  }

  // A few messages cannot have a spread and still keep their total.
  Step with_spread(Step call, const SizeClass& sizes) const {
    const auto has_few = [](const SiteUse& use) { return use.calls > 0 && use.calls < min_messages; };
    if (model_.peers && sizes.spread() > 0.05 && std::ranges::none_of(site_.uses, has_few))
      call.keys.emplace_back("spread", fmt::format("{:.2g}", std::min(sizes.spread(), 1.0)));
    return call;
  }

  // Returns the mean of one of the calls' quantities. Where a rank has a block for each member, the sum of
  // its blocks is what follows from its share of the data.
  std::string mean_of(std::size_t quantity, const Values& factors) const {
    const bool has_blocks =
        tables_.has_local_size() && !type_.has_blocks &&
        (type_.action == "alltoall" || (model_.peers && model_.peers->layout == Layout::all));
    Values blocks(1.0, ranks_.size());
    if (has_blocks)
      blocks = model_.peers ? Values(model_.calls.values / ranks_) : column(&Schedule::group_size);
    blocks[blocks <= 0.0] = 1;
    std::vector<double> by_run;
    for (const SiteUse& use : site_.uses) {
      const double ranks = tables_.ranks().by_run[by_run.size()];
      const double count = blocks[std::ranges::find(ranks_, ranks) - std::begin(ranks_)];
      by_run.push_back(use.calls > 0 ? use.quantities.at(quantity) / use.calls * count : 0);
    }
    Table table = tables_.extrapolate(by_run, Trend::size, true);
    if (table.is_local) {
      const auto factor = text(factors / blocks);
      return tables_.text(table) + (factor != "1" ? " * " + factor : "");
    }
    for (std::size_t i = 0; i < ranks_.size() && quantity == 0; ++i) {
      const auto& [size, groups, rounds, calls, degree] = schedules_[i];
      table.values[i] =
          rounds > 0 ? factors[i] * model_.bytes.values[i] / (size * groups * rounds * calls) : 0;
    }
    return tables_.text(table);
  }

  // The first quantity of a kernel's shape is stored as the product of all, so that the means keep the work.
  void add_quantities(Step& call, const Values& factors) const {
    std::string others;
    for (std::size_t i = type_.quantities.size(); i-- > 0;) {
      auto mean = mean_of(i, factors);
      if (type_.has_shape()) mean = fmt::format("max(1, round({}{}))", mean, i == 0 ? others : "");
      if (type_.quantities[i] == "gpu") mean = "(rank + 1) % 2";
      others += " / " + mean;
      if (mean != "0" || i == 0) call.keys.emplace_back(type_.quantities[i], mean);
    }
    if (type_.has_blocks) spread_over_blocks(call.keys.back().second);
  }

  // If a rank of an alltoallv has blocks for only a few members, the model sends them to those that follow
  // it.
  void spread_over_blocks(std::string& bytes) const {
    const auto size = group_.empty() ? "ranks" : group_ + ".size";
    const SiteUse& largest = site_.uses.back();
    if (largest.quantities[1] >= 0.6 * largest.width * largest.calls) return void(bytes += " / " + size);
    const auto blocks = table_of(
        [](const SiteUse& use) { return use.quantities[1] / std::max(use.calls, 1.0); }, Trend::rounds);
    const auto count = fmt::format("min({}, max(1, round({})))", size, tables_.text(blocks));
    bytes = fmt::format("if((peer - {0} - 1) % {1} < {2}, {3} / {2}, 0)",
                        group_.empty() ? "rank" : group_ + ".rank", size, count, bytes);
  }

  // Each rank goes through a part of a shared file of its own, unless the traces have all ranks at its start.
  void add_file_keys(KeyValues& keys, const std::string& rounds) const {
    const bool is_shared = std::ranges::count(type_.settings, "shared", &KeyValues::value_type::first) > 0;
    if (type_.quantities.empty())
      return void(keys.emplace_back("index", is_shared ? "i" : "i * ranks + rank"));
    const Quantities& largest = site_.uses.back().quantities;
    std::string& bytes = keys.back().second;
    if (largest[file_call_size] <= 0 || largest[file_bytes] < 1.5 * largest[file_call_size]) {
      bytes = "round(" + bytes + ")";
      const bool has_own_part = largest[file_offset] > largest[file_bytes] * site_.uses.back().rounds;
      if (is_shared && type_.role == Role::local)
        keys.emplace_back("offset", (has_own_part ? "(rank * " + rounds + " + i) * " : "i * ") + bytes);
      return;
    }
    const auto piece = fmt::format("max(1, round({}))", mean_of(file_call_size, Values(1.0, ranks_.size())));
    bytes = fmt::format("round({0} / {1}) * {1}", bytes, piece);
    keys.insert(keys.end(), {{"call_size", piece}, {"stride", (is_shared ? "ranks * " : "2 * ") + piece}});
  }

  Step loop(Step call, const std::string& when, const Values& rounds, const Values& factors) {
    add_quantities(call, factors);
    const auto count = define("rounds", whole_number(model_.calls.with(rounds), rounds.min() >= 1 ? 1 : 0));
    if (!type_.file.empty()) add_file_keys(call.keys, count);
    const bool has_counter = model_.peers || !type_.file.empty();
    return {.when = when, .repeat = count, .counter = has_counter ? "i" : "", .body = {std::move(call)}};
  }

  const SiteModel& model_;
  const CallSite& site_;
  const EventType& type_;
  const Tables& tables_;
  const Values& ranks_;
  ModelDescription& draft_;
  std::vector<Schedule> schedules_;  // for each of `ranks_`
  std::string group_;
};

}  // namespace

SiteLoops site_loops(const SiteModel& model, const std::string& file, const Tables& tables,
                     ModelDescription& draft) {
  return LoopBuilder(model, tables, draft).build(file);
}

}  // namespace forerun::scale

#include "scale/rules/step_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/pending/disjoint_sets.hpp>

#include "scale/rules/queues.hpp"

namespace forerun::scale {
namespace {

using Role = EventType::Role;

struct ItemInstance {
  Point point;
  const LoopItem* item;
};

void replace_in(Step& step, const std::string& word, const std::string& with) {
  for (auto* text : {&step.when, &step.repeat}) boost::replace_all(*text, word, with);
  for (auto& [key, value] : step.keys) {
    if (key != "file" && key != "name") boost::replace_all(value, word, with);
  }
  for (auto& inner : step.body) replace_in(inner, word, with);
}

bool mentions(const Step& step, const std::string& name) {
  const auto is_in = [&](const std::string& text) { return std::ranges::count(names_in(text), name) > 0; };
  return is_in(step.when) || is_in(step.repeat) ||
         std::ranges::any_of(step.keys, is_in, &KeyValues::value_type::second) ||
         std::ranges::any_of(step.body, [&](const Step& inner) { return mentions(inner, name); });
}

// Returns whether the peer expression of the step, or of any step within it, contains the text.
bool peer_contains(const Step& step, const std::string& text) {
  return (!step.channels.empty() && step.keys.front().second.find(text) != std::string::npos) ||
         std::ranges::any_of(step.body, [&](const Step& inner) { return peer_contains(inner, text); });
}

class StepBuilder {
 public:
  StepBuilder(const Columns& columns, const TraceSet& trace_set, bool is_anonymous)
      : columns_(columns),
        trace_set_(trace_set),
        is_anonymous_(is_anonymous),
        evaluator_(trace_set),
        tags_(columns.size()),
        requests_(columns.size()) {
    for (const auto& run : trace_set.runs) {
      for (Rank rank = 0; rank < run.ranks(); ++rank)
        skips_self_ &= std::ranges::none_of(run.rank_traces[rank].events, [&](const Event& event) {
          return event.channel != none && event.partner.rank == rank;
        });
    }
  }

  BuildResult draft() && {
    for (const auto& item : fold(columns_, trace_set_)) {
      std::vector<ItemInstance> instances;
      for (int run = 0; run <= trace_set_.largest(); ++run) instances.push_back({{run}, &item});
      add(instances, {}, result_.draft.steps);
    }
    join_partners();
    share_conditions_of_sends();
    name_tags_and_requests(result_.draft.steps);
    return std::move(result_);
  }

 private:
  // Adds the steps for one item. An item that only smaller runs have is left out.
  void add(const std::vector<ItemInstance>& instances, const StepContext& context, std::vector<Step>& steps) {
    const auto is_in_largest = [&](const ItemInstance& entry) {
      return entry.point.run == trace_set_.largest() &&
             (entry.item->runs >> static_cast<unsigned>(entry.point.run)) != 0;
    };
    if (std::ranges::none_of(instances, is_in_largest)) return;
    if (instances.back().item->column == none) return add_loop(instances, context, steps);
    StepData data{{}, context, evaluator_};
    const int first = instances.back().item->column;
    for (const auto& [point, item] : instances) {
      data.instances.push_back({point, &columns_[item->column]});
      tags_.union_set(first, item->column);
      requests_.union_set(first, item->column);
    }
    data.context.split = columns_[first].split;
    auto item_steps = work_steps(data, !is_anonymous_);
    add_action(data, first, item_steps);
    for (auto& step : item_steps) {
      if (data.context.split != 0) replace_in(step, "GROUP", group_name(data.context.split));
      steps.push_back(std::move(step));
    }
  }

  void add_loop(const std::vector<ItemInstance>& instances, StepContext context, std::vector<Step>& steps) {
    const LoopItem& model = *instances.back().item;
    const auto depth = static_cast<int>(context.grows.size());
    std::vector<std::vector<ItemInstance>> body(model.iterations.front().size());
    std::vector<Sample> counts;
    for (auto [point, item] : instances) {
      // A run that has left a loop may still join a part of the next iteration by chance, so an iteration of
      // a growing loop counts only if the run has more than half of its usual items there.
      const auto count_items_of_run =
          [run = static_cast<unsigned>(point.run)](const std::vector<LoopItem>& iteration) {
            return std::ranges::count_if(
                iteration, [&](const LoopItem& entry) { return (entry.runs >> run & 1U) != 0; });
          };
      const auto usual =
          count_items_of_run(*std::ranges::max_element(item->iterations, {}, count_items_of_run));
      const auto has_run = [&](const std::vector<LoopItem>& iteration) {
        return 2 * count_items_of_run(iteration) > (model.grows ? usual : 0);
      };
      point.iterations[depth] = static_cast<int>(std::ranges::count_if(item->iterations, has_run));
      counts.push_back({point, static_cast<double>(point.iterations[depth])});
      for (const auto& iteration : item->iterations) {
        if (!has_run(iteration)) continue;
        for (std::size_t i = 0; i < body.size(); ++i) body[i].push_back({point, &iteration[i]});
        ++point.iteration[depth];
      }
    }
    Step loop{.repeat = std::to_string(model.iterations.size()), .is_plain_repeat = !model.grows};
    context.grows.push_back(model.grows);
    for (const auto& inner : body) add(inner, context, loop.body);
    if (model.grows) {
      loop.repeat = define_count_param(fit_count(counts, {.axis = axis_of(model)},
                                                 peer_contains(loop, "2^" + counter_name(depth)) ||
                                                     peer_contains(loop, "2^(" + iteration_count_name(depth)),
                                                 evaluator_));
      replace_in(loop, iteration_count_name(depth), loop.repeat);
    }
    if (mentions(loop, counter_name(depth))) loop.counter = counter_name(depth);
    if (!loop.body.empty()) steps.push_back(std::move(loop));
  }

  int axis_of(const LoopItem& loop) const {
    int axis = none;
    for (const int column : loop.columns) {
      for (const Peer& peer : columns_[column].peers) axis = std::max(axis, peer.axis());
    }
    return axis;
  }

  std::string define_count_param(const std::string& count) {
    const int previous_count = counts_.size();
    auto name = fmt::format("rounds{}", counts_.number_of(count) + 1);
    if (counts_.size() > previous_count) result_.draft.params.emplace_back(name, count);
    return name;
  }

  void add_action(const StepData& data, int column, std::vector<Step>& steps) {
    const EventType& type = trace_set_.type_of(columns_[column]);
    if (type.role == Role::end) return;
    if (type.role == Role::queue) {
      const auto local_step = [&](const EventType& local) {
        return with_settings({.action = local.action}, local);
      };
      if (auto queue = queue_step(data, local_step)) return steps.push_back(std::move(*queue));
      return void(result_.irregular.insert(none));
    }
    std::set<int> channels;
    for (const auto& instance : data.instances) {
      for (const int poster : instance.column->awaited) requests_.union_set(column, poster);
      for (const EventRef place : instance.event_refs()) {
        if (type.is_message() && instance.point.run == trace_set_.largest())
          channels.insert(data.event(instance, place).channel);
      }
    }
    auto step = type.is_message()         ? message_step(data, skips_self_)
                : type.role == Role::wait ? Step{.action = type.action}
                                          : call_step(data, result_.has_approximate_ranks);
    if (!step) return result_.irregular.merge(channels);
    result_.needs_square |= type.is_message() && step->keys.front().second.find("sqrt") != std::string::npos;
    step->column = column;
    step->channels = channels;
    if (data.context.split != 0) step->keys.emplace_back("group", group_name(data.context.split));
    steps.push_back(with_settings(*step, type));
  }

  Step with_settings(Step step, const EventType& type) {
    step.keys.insert(step.keys.end(), type.settings.begin(), type.settings.end());
    if (type.file.empty()) return step;
    step.keys.emplace(step.keys.begin(), "file", files_.declare(type.file, result_.draft));
    return step;
  }

  std::string group_name(int split) {
    auto name = fmt::format("group{}", groups_.number_of(split) + 1);
    result_.draft.groups[name] = trace_set_.splits.keys(split);
    return name;
  }

  void join_partners() {
    const Run& run = trace_set_.runs.back();
    std::vector<std::vector<int>> column_of(run.ranks());
    for (int i = 0; i < std::ssize(columns_); ++i) {
      if (trace_set_.type_of(columns_[i]).role == Role::wait) continue;
      for (const EventRef place : columns_[i].event_refs.back()) column_of[place.rank].push_back(i);
    }
    for (Rank rank = 0; rank < run.ranks(); ++rank) {
      for (int i = 0; i < std::ssize(column_of[rank]); ++i) {
        const Event& event = run.at({rank, i});
        if (event.channel != none)
          tags_.union_set(column_of[rank][i], column_of[event.partner.rank][event.partner.event]);
      }
    }
  }

  void list_by_tag(std::vector<Step>& steps, std::map<int, std::vector<Step*>>& by_tag) {
    for (auto& step : steps) {
      list_by_tag(step.body, by_tag);
      if (!step.channels.empty()) by_tag[tags_.find_set(step.column)].push_back(&step);
    }
  }

  // A message is left out on both sides, and only if all sends with its tag agree.
  void share_conditions_of_sends() {
    std::map<int, std::vector<Step*>> by_tag;
    list_by_tag(result_.draft.steps, by_tag);
    for (const auto& [tag, steps] : by_tag) {
      std::set<std::string> conditions;
      for (const Step* step : steps) {
        if (step->when_sent) conditions.insert(*step->when_sent);
      }
      if (conditions.size() != 1) continue;
      for (Step* step : steps) step->when = join_conditions({*conditions.begin(), step->when});
    }
  }

  // Steps that exchange messages share a tag, and those that are waited for together share a request.
  void name_tags_and_requests(std::vector<Step>& steps) {
    for (auto& step : steps) {
      name_tags_and_requests(step.body);
      if (step.column == none) continue;
      const EventType& type = trace_set_.type_of(columns_[step.column]);
      if (type.is_message() && !type.action.starts_with("nccl"))
        step.keys.emplace_back("tag", std::to_string(tag_numbers_.number_of(tags_.find_set(step.column))));
      if (type.has_request || type.role == Role::wait)
        step.keys.emplace_back(
            "request", fmt::format("r{}", request_numbers_.number_of(requests_.find_set(step.column)) + 1));
    }
  }

  const Columns& columns_;
  const TraceSet& trace_set_;
  bool is_anonymous_;
  bool skips_self_ = true;
  Evaluator evaluator_;
  boost::disjoint_sets_with_storage<> tags_;
  boost::disjoint_sets_with_storage<> requests_;
  Numbering<std::size_t> tag_numbers_;
  Numbering<std::size_t> request_numbers_;
  Numbering<int> groups_;
  FileNames files_{trace_set_.symbols, is_anonymous_};
  Numbering<std::string> counts_;
  BuildResult result_;
};

}  // namespace

BuildResult build_steps(const Columns& columns, const TraceSet& trace_set, bool is_anonymous) {
  return StepBuilder(columns, trace_set, is_anonymous).draft();
}

}  // namespace forerun::scale
